"""What a JSON value is said to be like, and the most lenient schema that says so."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

_TYPE_WORDS = {
    "array": r"arrays?|lists?|tuples?|matrix|vector|\w+(?:\[\])+",
    "object": r"objects?|dict(?:ionary|ionaries|s)?|map(?:ping)?s?|record(?=<)",
    "number": r"numbers?|numeric|floats?|float\d\d|doubles?|decimals?|integers?|int(?:\d\d|s)?",
    "string": r"strings?|str",
    "boolean": r"bool(?:ean)?s?|true|false",
}
_TYPE = re.compile("|".join(rf"\b(?P<{t}>{words})(?!\w)" for t, words in _TYPE_WORDS.items()))
_QUALIFIERS = r"(?:(?:an?|the|json|optional|required|nullable|positive|non-negative|sorted|nested"
_QUALIFIERS += r"|must be|should be|is|type:?|either|single|\d+x\d+|\dd)[ ,]+)*"
_OR = re.compile(r"\s*(?:\\?\||/|,? or\b)\s*(?:an? )?")
_WORD = r"""(`?"[^"]*"`?|`(?!true|false|null|int|float|str|bool|number|list)[a-z][\w-]*`)"""
_WORD_CHOICES = re.compile(
    rf"(?i)(one of:? |either )?{_WORD}((, |,? or |\s*\|\s*){_WORD})+\s*($|[.;(])"
)
CONTAINERS = frozenset({"object", "array"})


@dataclass(eq=False)
class Shape:
    """With no `types` it is anything. `others` is the value of any key that is data.

    A `loose` object is a record whose container was not stated: it may stand alone, in an array,
    or as each value of an object.
    """

    types: set[str] = field(default_factory=set)
    keys: dict[str, "Shape"] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    items: "Shape | None" = None
    others: "Shape | None" = None
    length: int | None = None
    loose: bool = False
    literal: bool = False
    """Whether it was shown as a value, rather than described."""
    dated: bool = False
    unfinished: bool = False
    """Whether an ellipsis stood among its members."""
    called: str = ""
    """The noun for its items, as in "an array of day objects"."""

    def walk(self) -> Iterator["Shape"]:
        yield self
        for inner in (*self.keys.values(), self.items, self.others):
            if inner:
                yield from inner.walk()

    def holders(self, key: str) -> list["Shape"]:
        return [shape for shape in self.walk() if key in shape.keys]

    def is_part_of(self, whole: "Shape") -> bool:
        inner = list(whole.walk())[1:] if whole is not self and self.keys else []
        return any(shape.keys.keys() == self.keys.keys() for shape in inner)

    def share_items(self) -> None:
        """An array that is shown empty is like its twin in a like object, if that one is not."""
        for holder in list(self.walk()):
            for key, inner in holder.keys.items():
                if inner.types == {"array"} and not inner.items:
                    twins = (h for h in self.holders(key) if h.keys.keys() == holder.keys.keys())
                    inner.items = deepcopy(merged(twin.keys[key].items for twin in twins))

    def schema(self, *, nullable: bool, top: bool = True, alone: bool = False) -> dict[str, Any]:
        """A scalar may always be null, as a value that could not be computed often is."""

        def inner(shape: Shape) -> dict[str, Any]:
            return shape.schema(nullable=nullable, top=False)

        null = {"null"} if not top and (nullable or self.types - CONTAINERS) else set()
        found: dict[str, Any] = {"type": _spelled(self.types | null)} if self.types else {}
        if required := [key for key in self.keys if key not in self.optional]:
            found["required"] = required
        if properties := {key: schema for key, s in self.keys.items() if (schema := inner(s))}:
            found["properties"] = properties
        for keyword, shape in (("items", self.items), ("additionalProperties", self.others)):
            if shape and (schema := inner(shape)):
                found[keyword] = schema
        if self.length is not None:
            found |= {"minItems": self.length, "maxItems": self.length}
        if alone or not self.loose:
            return found
        keyed = {"type": "object", "additionalProperties": found, "minProperties": 1}
        return {"anyOf": [found, {"type": "array", "items": found}, *[keyed] * bool(required)]}


def _spelled(types: set[str]) -> str | list[str]:
    return min(types) if len(types) == 1 else sorted(types)


def array_of(items: Shape | None) -> Shape:
    return Shape({"array"}, items=items)


def _blank(shape: Shape) -> bool:
    return shape.types == {"null"} or shape.unfinished


def merged(shapes: Iterable[Shape | None]) -> Shape | None:
    """What all of them have in common. One that is only `null` or `{...}` says nothing."""
    given = [shape for shape in shapes if shape]
    given = [shape for shape in given if shape.types - {"null"} or not _blank(shape)] or given
    if len(given) < 2:
        return given[0] if given else None
    if not all(shape.types for shape in given):
        return Shape()
    objects = [s for s in given if "object" in s.types and (s.keys or not s.unfinished)]
    common = Shape(set().union(*(shape.types for shape in given)))
    for key in dict.fromkeys(key for shape in objects for key in shape.keys):
        common.keys[key] = merged(shape.keys.get(key) for shape in objects) or Shape()
        if any(
            key in shape.optional or not (key in shape.keys or shape.unfinished)
            for shape in objects
        ):
            common.optional.add(key)
    common.items = merged(shape.items for shape in given)
    common.others = merged(shape.others for shape in given)
    common.literal = all(shape.literal for shape in given)
    common.unfinished = any(shape.unfinished for shape in objects)
    return common


def described(text: str) -> Shape:
    """The type that a description opens with: `list of strings`, `int | null`, `(float) ...`."""
    opening = text.lstrip(" :–—-")
    if _WORD_CHOICES.match(opening):
        return Shape({"string"})
    if re.match(r"`?\[(float|int|number|str\w*)(, ?[\w.]+)*\]", opening):
        return array_of(None)
    text = re.sub(r"^[\s(<:–—=-]*(optional\[)?", "", re.sub(r"[`*]", "", text.lower()))
    shape, at = Shape(), 0
    while True:
        qualifiers = re.compile(_QUALIFIERS).match(text, at)
        word = _TYPE.match(text, qualifiers.end() if qualifiers else at)
        if not word or not word.lastgroup:
            break
        shape.types.add(word.lastgroup)
        rest = text[word.end() :]
        if word.lastgroup == "array":
            inside = re.match(r"\s*(?:of|[<\[])\s*(?:exactly (\d+) |\d+ )?(.*)", rest)
            element = word[0].removesuffix("[]") if word[0].endswith("[]") else inside and inside[2]
            shape.items = (
                described(element) if element and "of" not in element.split()[1:2] else None
            )
            shape.length = int(inside[1]) if inside and inside[1] else None
            noun = re.match(r"(\w+) (objects|records|entries)\b", element or "")
            shape.called = noun[1] if noun else ""
        elif re.match(r" (strings?|as (a )?strings?)\b|[^.;]{0,40}\bas (a )?string", rest):
            shape.types.add("string")
        if not (more := _OR.match(text, word.end())):
            if re.match(r"[^.;]{0,60}\bor [\"'“]", rest):
                shape.types.add("string")
            break
        at = more.end()
        if not (_TYPE.match(text, at) or re.match(r"null|none", text[at:])):
            return Shape(shape.types | {"string"}) if text[at : at + 1] in ('"', "“") else Shape()
    return shape
