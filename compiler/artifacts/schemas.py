"""JSON Schema, with two keywords of our own, and messages that point at the place."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import jsonschema_rs
import msgspec

from specharness.compiler.artifacts.artifact import shown
from specharness.ledger.rules.planning import suggestion

Schema = dict[str, Any]

_NAMING = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NESTING = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "not"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema"),
    *("allOf", "anyOf", "oneOf", "if", "then", "else"),
)
_BOUNDS = [("minimum", "maximum")] + [
    (f"min{what}", f"max{what}") for what in ("Items", "Length", "Properties", "Contains")
]
_KEYWORDS = (
    *_NAMING,
    *_NESTING,
    *(keyword for pair in _BOUNDS for keyword in pair),
    *("type", "enum", "const", "required", "dependentRequired", "dependencies", "uniqueItems"),
    *("pattern", "format", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"),
    *("title", "description", "default", "example", "examples", "deprecated", "id"),
    *("readOnly", "writeOnly", "contentEncoding", "contentMediaType", "decimals", "sortedBy"),
)
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


class _Decimals:
    def __init__(self, parent: Schema, value: Any, path: object) -> None:
        if type(value) is not int or value < 0:
            raise ValueError("`decimals` is a whole number, 0 or more")
        self._places = value

    def validate(self, instance: Any) -> None:
        if isinstance(instance, float) and round(instance, self._places) != instance:
            raise ValueError(f"is {instance}, expected at most {self._places} decimal places")


class _SortedBy:
    def __init__(self, parent: Schema, value: Any, path: object) -> None:
        self._keys = [value] if isinstance(value, str) else value
        if not (isinstance(self._keys, list) and all(isinstance(k, str) for k in self._keys)):
            raise ValueError("`sortedBy` is a key or a list of keys")

    def validate(self, instance: Any) -> None:
        for index, pair in enumerate(pairwise(instance if isinstance(instance, list) else ()), 1):
            if not in_order(*pair, self._keys):
                raise ValueError(f"is not sorted by {', '.join(self._keys)}: see item {index}")


def in_order(first: Any, second: Any, keys: Sequence[str]) -> bool:
    """`-key` descends, and `.` is the item itself. Unlike things are in no order."""
    for key in keys:
        name = key.removeprefix("-")
        try:
            a, b = (first, second) if name == "." else (first[name], second[name])
            if a != b:
                return bool(a > b if key.startswith("-") else a < b)
        except (KeyError, TypeError):
            return False
    return True


class Judge:
    """A compiled schema. Making one raises `ValueError` if the schema is not sound."""

    def __init__(self, schema: Schema | str, key: str = "schema") -> None:
        try:
            text = schema if isinstance(schema, str) else msgspec.json.encode(schema)
            self.schema: Schema = msgspec.json.decode(text, type=dict)
            _refuse_slips(self.schema)
            if self.schema.keys() & {"required", "properties"}:  # Or `[]` would have every key.
                self.schema.setdefault("type", "object")
            self._validator = jsonschema_rs.validator_for(
                self.schema,
                offline=True,
                validate_formats=True,
                keywords={"decimals": _Decimals, "sortedBy": _SortedBy},
            )
        except jsonschema_rs.ValidationError as error:
            place = f" at {_pointer(error.instance_path)}" if error.instance_path else ""
            raise ValueError(f"`{key}` is not a JSON Schema{place}: {error.message}") from error
        except (ValueError, RecursionError) as error:
            raise ValueError(f"`{key}` is not a JSON Schema: {error}") from error

    def accepts(self, value: Any) -> bool:
        return self._validator.is_valid(value)

    def problems(self, value: Any, whole: str = "the top level") -> Iterator[str]:
        if not self.accepts(value):
            for error in self._validator.iter_errors(value):
                yield _message(error, whole)


def _refuse_slips(schema: Any) -> None:
    """JSON Schema passes over a keyword that it does not know, so a typo would check nothing."""
    if isinstance(schema, list):
        for each in schema:
            _refuse_slips(each)
    if not isinstance(schema, dict):
        return
    for keyword, value in schema.items():
        if keyword in _NAMING and isinstance(value, dict):
            _refuse_slips(list(value.values()))
        elif keyword in _NESTING:
            _refuse_slips(value)
        elif keyword == "$ref" and not str(value).startswith("#"):
            raise ValueError(f"'{value}' is outside it, and no reference is fetched")
        elif keyword not in _KEYWORDS and not keyword.startswith(("$", "x-")):
            hint = suggestion(keyword, _KEYWORDS) or "; keys go under `properties`"
            raise ValueError(f"unknown keyword '{keyword}'{hint}")
    for least, most in _BOUNDS:
        bounds = [schema.get(least), schema.get(most)]
        if all(isinstance(b, int | float) for b in bounds) and schema[least] > schema[most]:
            raise ValueError(f"`{least}` is above `{most}`")


def _message(error: jsonschema_rs.ValidationError, whole: str) -> str:
    name, detail = error.kind.name, dict[str, Any](error.kind.as_dict())
    place = _pointer(error.instance_path) or whole
    value = error.instance
    if name == "required":
        return f"{_pointer([*error.instance_path, detail['property']])} is missing"
    if name == "type":
        kind = _TYPES.get(type(value), "number")
        found = kind if kind == "null" else f"the {kind} {_excerpt(value)}"
        return f"{place} is {found}, expected {' or '.join(sorted(detail['types']))}"
    if name in ("decimals", "sortedBy"):
        return f"{place} {error.message}"
    if name in ("anyOf", "oneOf") and all(detail.get("context") or [()]):
        # The alternative that the value got furthest into is the one that was meant.
        nearest = max(
            detail["context"],
            key=lambda errors: (
                errors[0].kind.name != "type"
                or len(errors[0].instance_path) > len(error.instance_path),
                -len(errors),
            ),
        )
        return _message(nearest[0], whole)
    said = error.message
    if len(said) > 200:
        said = f"{said[:60]}...{said[-120:]}"
    return f"{place}: {shown(said, 200)}"


def _excerpt(value: Any) -> str:
    return shown(json.dumps(value, ensure_ascii=False), 40)


def _pointer(path: Sequence[str | int]) -> str:
    return "".join("/" + shown(str(p).replace("~", "~0").replace("/", "~1")) for p in path)
