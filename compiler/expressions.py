"""Conditions in CEL, the Common Expression Language. It has no loops without end, and no I/O."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from specharness.ledger.rules.planning import suggestion

MAX_CHARACTERS = 4000

_TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"}
_FUNCTIONS = {
    *("bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"),
    *("contains", "endsWith", "matches", "size", "startsWith"),
    *("getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear", "getFullYear", "getHours"),
    *("getMilliseconds", "getMinutes", "getMonth", "getSeconds"),
}
_WRONG_TYPE = "; a value has the wrong type, or whole and decimal numbers are mixed in a sum"
_BOUND = re.compile(r"\.\s*(?:all|exists|exists_one|filter|map)\s*\(\s*(\w+)\s*,")


class Undecided(Exception):
    """The values do not settle the condition."""


class Condition:
    """`names` are the variables that it reads. Raises `ValueError` unless it is standard CEL."""

    def __init__(self, text: str) -> None:
        import cel

        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it is over the limit of {MAX_CHARACTERS} characters")
        try:
            self._program = cel.compile(normalize("NFC", text))
        except ValueError as error:
            cause = str(error).partition("ERROR: <input>:")[2].partition("\n")[0]
            raise ValueError(f"it is not CEL: {cause.partition(' expecting')[0]}") from error
        for function in self._program.functions():
            if function[0].isalpha() and function not in _FUNCTIONS:
                raise ValueError(f"CEL has no `{function}`{suggestion(function, _FUNCTIONS)}")
        types = _TYPES.intersection(self._program.variables())
        if types and "type" not in self._program.functions():
            raise ValueError(f"`{min(types)}` is a type in CEL; give the fact another name")
        self.text = text
        bound = _TYPES.union(_BOUND.findall(text))
        self.names = tuple(name for name in self._program.variables() if name not in bound)

    def holds(self, values: Mapping[str, Any]) -> bool:
        """A null counts as a missing value."""
        known = _plain({name: values.get(name) for name in self.names})
        try:
            result = self._program.execute(known)
        except KeyError as error:
            raise Undecided(f"`{self.text}` reads the field {error}, which is missing") from error
        except Exception as error:
            if absent := [name for name in self.names if name not in known]:
                raise Undecided(f"`{self.text}` reads {absent[0]}, which is missing") from error
            cause = str(error).partition(". ")[0].partition("\n")[0][:200]
            hint = _WRONG_TYPE if isinstance(error, TypeError) else ""
            raise Undecided(f"`{self.text}` cannot be evaluated: {cause}{hint}") from error
        if not isinstance(result, bool):
            raise Undecided(f"`{self.text}` gives a {type(result).__name__}, not true or false")
        return result


@lru_cache(maxsize=4096)
def condition(text: str) -> Condition:
    """Parsing costs far more than evaluating."""
    return Condition(text)


def _plain(value: Any) -> Any:
    """Without nulls, and with accents in one form: either could quietly make a condition false."""
    if isinstance(value, dict):
        given = [(key, item) for key, item in value.items() if item is not None]
        if len(plain := {_plain(key): _plain(item) for key, item in given}) < len(given):
            raise Undecided("two keys of an object differ only in how their accents are encoded")
        return plain
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return normalize("NFC", value) if isinstance(value, str) else value
