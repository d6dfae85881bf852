"""Values that satisfy a schema or a pattern, and values that break one, for qualification.

They are proposals. Not every schema has a sample that is cheap to find, so callers test them.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key, reduce
from itertools import islice
from random import Random
from typing import Any

from specharness.compiler.artifacts.schemas import Judge, Schema, in_order

ATTEMPTS = 12
MAX_SIZE = 20_000
"""Values, rows or lines in one sample."""
MAX_VIOLATIONS = 6
_STRANGERS: tuple[Any, ...] = ("?", -987654.321, 987654.321, [], {}, True, ["?"], {"?": "?"})
_FORMATS = {
    "date": "2026-01-31",
    "date-time": "2026-01-31T09:30:00Z",
    "time": "09:30:00Z",
    "email": "a@example.org",
    "uri": "https://example.org/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "ipv4": "192.0.2.1",
}
_IMPLIED = {
    "object": ("properties", "required", "additionalProperties", "minProperties"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "contains", "sortedBy"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "decimals"),
}


def matching(pattern: str, seed: int = 0) -> str:
    from rstr.xeger import Xeger

    with suppress(Exception):  # It knows only part of the syntax.
        return Xeger(Random(seed)).xeger(pattern)
    return ""


def satisfying(judge: Judge, start: int = 0) -> list[Any]:
    """One value that the schema accepts, or none. Another `start` tends to give another."""
    for seed in range(start, start + ATTEMPTS):
        with suppress(LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
            value = _Sampler(judge.schema).sample(judge.schema, seed, 0)
            if judge.accepts(value):
                return [value]
    return []


def violating(judge: Judge, good: Any) -> Iterator[tuple[str, Any]]:
    """Values that differ from a good one in one way that the schema refuses, each with its name."""
    refused = (pair for pair in islice(_changed(good, ""), 400) if not judge.accepts(pair[1]))
    first_of_each: dict[str, Any] = {}
    for name, value in refused:
        first_of_each.setdefault(name, value)
    return islice(first_of_each.items(), MAX_VIOLATIONS)


def _changed(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key in islice(value, 2):
            yield f"{place}/{key} dropped", {k: v for k, v in value.items() if k != key}
        for key in value:
            for name, inner in _changed(value[key], f"{place}/{key}"):
                yield name, value | {key: inner}
    if isinstance(value, list) and value:
        yield f"{place or '/'} shortened", value[1:]
        yield f"{place or '/'} reversed", value[::-1]
        for name, inner in _changed(value[0], f"{place}/0"):
            yield name, [inner, *value[1:]]
    for stranger in _STRANGERS:
        yield f"{place or '/'} replaced", stranger


def implied_type(schema: Schema) -> str:
    return next((t for t, keywords in _IMPLIED.items() if schema.keys() & keywords), "string")


class _Sampler:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._size = 0

    def sample(self, schema: Any, seed: int, depth: int) -> Any:
        self._size += 1
        if self._size > MAX_SIZE or depth > 40:
            raise ValueError("the sample is too large")
        schema = self._flat(schema, seed)
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("enum") or schema.get("examples"):
            return choices[seed % len(choices)]
        kinds = schema.get("type") or implied_type(schema)
        kind = kinds if isinstance(kinds, str) else min(kinds, key=lambda k: k == "null")
        if kind == "object":
            return self._object(schema, seed, depth + 1)
        if kind == "array":
            return self._array(schema, seed, depth + 1)
        if kind in ("number", "integer"):
            return _number(schema, seed)
        if kind == "string":
            if "pattern" in schema:
                return matching(schema["pattern"], seed)
            text = f"v{seed:05}".ljust(min(schema.get("minLength", 0), MAX_SIZE), "v")
            return _FORMATS.get(schema.get("format", ""), text[: schema.get("maxLength")])
        return None if kind == "null" else seed % 2 == 0

    def _flat(self, schema: Any, seed: int) -> Schema:
        """The schema with its reference, its `allOf` and one of its alternatives merged in."""
        if not isinstance(schema, dict):
            return {}
        parts = list(schema.get("allOf", ()))
        parts += [schema[k][seed % len(schema[k])] for k in ("anyOf", "oneOf") if k in schema]
        if "$ref" in schema:
            parts.append(reduce(lambda at, k: at[k], schema["$ref"].split("/")[1:], self._root))
        merged = dict(schema)
        for part in (self._flat(part, seed) for part in parts):
            required = [*merged.get("required", ()), *part.get("required", ())]
            properties = merged.get("properties", {}) | part.get("properties", {})
            both = {"required": required, "properties": properties}
            merged |= part | {keyword: value for keyword, value in both.items() if value}
        return merged

    def _object(self, schema: Schema, seed: int, depth: int) -> dict[str, Any]:
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        keys = dict.fromkeys(
            [*schema.get("required", ()), *(known if depth < 4 and seed < 6 else ())]
        )
        wanted = min(max(schema.get("minProperties", 0), isinstance(other, dict)), MAX_SIZE)
        keys |= dict.fromkeys(f"key{n}" for n in range(wanted - len(keys)))
        return {key: self.sample(known.get(key, other), seed, depth) for key in keys}

    def _array(self, schema: Schema, seed: int, depth: int) -> list[Any]:
        given = [*schema.get("prefixItems", ()), *filter(None, [schema.get("contains")])]
        usual = 2 if "sortedBy" in schema else int(depth < 8)
        length = max(schema.get("minItems", 0), len(given), usual)
        items = [
            self.sample(given[n] if n < len(given) else schema.get("items"), seed + n, depth)
            for n in range(min(length, schema.get("maxItems", MAX_SIZE + 1)))
        ]
        keys = schema.get("sortedBy", [])
        return in_sequence(items, [keys] if isinstance(keys, str) else keys)


def in_sequence(items: list[Any], keys: list[str]) -> list[Any]:
    return sorted(items, key=cmp_to_key(lambda a, b: 0 if in_order(b, a, keys) else -1))


def _number(schema: Schema, seed: int) -> float:
    high: Any = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", min(0, high - 100)))
    step = schema.get("multipleOf", 1)
    whole = (math.floor(low / step) + 1 + seed) * step
    between = round(low + (high - low) * (seed % 9 + 1) / 10, schema.get("decimals", 12))
    value: float = whole if whole < high else between
    return value
