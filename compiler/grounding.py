"""An inferred check may block only if its parameters stand in the units that it cites."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from specharness.compiler.check import Check
from specharness.ledger.plan import Source

_QUOTES = re.compile("[\"'`‘’“”«»]|\\\\(?=[_*])")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.IGNORECASE)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_PLACEHOLDER = r"(?:\*|<[^<>]{1,40}>|\$?\{[^{}]{1,40}\}|\[[^][]{1,40}\]|%\d*[ds]|X+|N+|#+)"
_RANGE = re.compile(r"(?<![\w/.-])([\w/.-]*)\{(\d{1,2})(?:-|\.\.)(\d{1,2})\}([\w/.-]*)")
_SUBSCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


def ungrounded(check: Check, sources: Sequence[Source]) -> str:
    """Why the check is not grounded, or nothing."""
    text = plain("\n".join(source.text for source in sources))
    for path in check.named_paths():
        if not _has_path(text, plain(path)):
            return f"the path '{path}' is not in the text that it cites"
    own = check.literals()
    for literal in _literals(check) if own is None else own:
        if literal not in check.named_paths() and not _has(text, literal):
            return f"'{literal}' is not in the text that it cites"
    return ""


def plain(text: str) -> str:
    """Quote style and spacing are no part of what a text says."""
    return " ".join(_QUOTES.sub("'", unicodedata.normalize("NFKC", text)).split())


def schema_literals(schema: Any) -> Iterator[str | float]:
    """The names and values in a JSON Schema, without the vocabulary of JSON Schema itself."""
    if isinstance(schema, list):
        for member in schema:
            yield from schema_literals(member)
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        if keyword == "properties" and isinstance(value, dict):
            yield from value
            yield from schema_literals(list(value.values()))
        elif keyword in _SUBSCHEMAS:
            yield from schema_literals(value)
        elif keyword != "type":
            yield from _leaves(value)


def _literals(check: Check) -> Iterator[str | float]:
    """Every string and number, but for the choices that a field itself offers."""
    info = msgspec.inspect.type_info(type(check))
    assert isinstance(info, msgspec.inspect.StructType)
    params = check.params
    for field in info.fields:
        value, offered = params.get(field.encode_name), set(_choices(field.type))
        found = schema_literals(value) if field.encode_name == "schema" else _leaves(value)
        yield from (literal for literal in found if literal not in offered)


def _choices(type: msgspec.inspect.Type) -> Iterator[object]:
    match type:
        case msgspec.inspect.LiteralType():
            yield from type.values
        case msgspec.inspect.UnionType():
            yield from (choice for member in type.types for choice in _choices(member))
        case msgspec.inspect.CollectionType():
            yield from _choices(type.item_type)
        case msgspec.inspect.DictType():
            yield from _choices(type.value_type)
        case msgspec.inspect.StructType():
            for field in type.fields:
                yield field.encode_name
                yield from _choices(field.type)


def _leaves(value: Any) -> Iterator[str | float]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for member in value:
            yield from _leaves(member)
    elif value is not None and not isinstance(value, bool):
        yield value


def _has(text: str, literal: str | float) -> bool:
    if isinstance(literal, str):
        return _stands(text, plain(literal), r"\w", r"\w")
    written = _NUMBER.findall(f"{text} {re.sub(r'(?<=[0-9]),(?=[0-9]{3})', '', text)}")
    words = [n for n, word in enumerate(_NUMBER_WORDS.split()) if _has(text.lower(), word)]
    return literal in map(float, written) or literal in words


def _has_path(text: str, path: str) -> bool:
    """A folder and a name in it may be given apart, and `*` may stand for a placeholder."""
    text = re.sub(r"(?<![\w.])\./", "", text)
    text += "".join(
        f" {start}{number}{end}"
        for start, first, last, end in (_RANGE.findall(text) if "{" in text else ())
        for number in range(int(first), int(last) + 1)
    )

    def stands(part: str) -> bool:
        part = part.removeprefix("./").rstrip("/")
        return bool(part) and _stands(text, part, r"[\w/.-]", r"[./-]?\w", _PLACEHOLDER)

    cuts = (found.start() for found in re.finditer("/", path))
    return stands(path) or any(stands(path[:cut]) and stands(path[cut + 1 :]) for cut in cuts)


def _stands(text: str, part: str, before: str, after: str, star: str = r"\*") -> bool:
    """Whether the part is there, and not as a piece of a longer word."""
    start = f"(?<!{before})" if re.match(r"[\w/.]", part, re.ASCII) else ""
    end = f"(?!{after})" if re.match(r"\w", part[-1:], re.ASCII) else ""
    return bool(re.search(start + star.join(map(re.escape, part.split("*"))) + end, text, re.ASCII))
