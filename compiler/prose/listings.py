"""A list of fields as a shape, or as a refinement of a template's."""

import re
from collections.abc import Sequence

from specharness.compiler.prose.fields import Field
from specharness.compiler.prose.passages import plain
from specharness.compiler.prose.shapes import CONTAINERS, Shape, array_of, described

NAMES_KEYS = re.compile(
    r"\b(keys?|fields?|properties|attributes|structure|schema|format|objects?|contain\w*|includes?"
    r"|requires?)\b"
)
SEVERAL = re.compile(
    r"\b(arrays?|lists?|each|every|per|entries|records|objects|items|mapping|keyed|maps)\b"
)
_OPENS_MORE = re.compile(r"\b(below|following|each (with|has|containing):?)\W*$")
_ASIDE = re.compile(r"\((?:an? )?(\w+)(?:,[^()]*)?\)|, (?:as )?(?:an? )?(\w+)\.?$")
_CHOICES = re.compile(r"\b(one of|either|values?|options|enum|e\.g|such as)\b")


def shape_of(fields: Sequence[Field]) -> Shape:
    """`a.b` and `a[].b` lie inside `a`."""
    shape = Shape({"object"})
    for entry in fields:
        *route, last = entry.name.removeprefix("[].").removeprefix("$.").split(".")
        name = last.removesuffix("[]")
        if all(re.fullmatch(r"[\w$@#%][\w /()%#-]*(\[\])?", step) for step in (*route, last)):
            holder = shape
            for step in route:
                holder = _record_at(holder, step)
            holder.keys[name] = _value(entry, array_of(None) if name != last else type_of(entry))
            holder.keys[name].types = holder.keys[name].types or _implied(entry)
            holder.optional |= {name} if entry.optional or re.search(r"_[NXi]$", name) else set()
        if not entry.children and _OPENS_MORE.search(plain(entry.description)):
            break  # The fields that follow may be its own, listed flat.
    return shape


def holding(container: Shape, record: Shape, *, alone: bool) -> Shape:
    """The container with the record in it. `alone` says that the record is not one of several."""
    if container.types == {"array"}:
        container.items = record
        return container
    record.loose = not (container.types == {"object"} and alone)
    return record


def refine(shape: Shape, fields: Sequence[Field]) -> None:
    """A description types a key that a template left open, and widens a type that it shows."""
    for entry in fields:
        name, stated = entry.name.rpartition(".")[2], type_of(entry)
        holders = shape.holders(name)
        for holder in holders:
            shown = holder.keys[name]
            holder.optional |= {name} if entry.optional else set()
            if shown.types & CONTAINERS:
                shown.items = shown.items or stated.items
                shown.length = stated.length if len(holders) == 1 else None
            elif shown.types - {"null"} or len(holders) == 1:
                shown.types |= stated.types
        refine(shape, entry.children)


def _record_at(holder: Shape, step: str) -> Shape:
    inner = holder.keys.setdefault(step.removesuffix("[]"), Shape())
    if step.endswith("[]") or "array" in inner.types:
        inner.types, inner.items = {"array"}, inner.items or Shape()
        inner = inner.items
    else:
        inner.loose = inner.loose or not inner.types
    inner.types = {"object"}
    return inner


def type_of(entry: Field) -> Shape:
    """A type opens the description, or stands alone in brackets or after its last comma."""
    shape = described(entry.description)
    aside = _ASIDE.search(entry.description)
    if shape.types or not aside or SEVERAL.search(entry.description):
        return shape
    return described(aside[1] or aside[2])


def _implied(entry: Field) -> set[str]:
    """What is rounded is no text, and a date no number. Either may be one of several."""
    text = plain(entry.description)
    if entry.children or re.search(r"\b(or|otherwise|if|string)\b|[%$€£]", text):
        return set()
    if re.search(r"\biso[ -]?8601\b|\byyyy-mm", text):
        return {"string", *CONTAINERS}
    rounded = re.search(r"\bround(ed)? to\b", text) and "format" not in text
    return {"number", *CONTAINERS} if rounded else set()


def _value(entry: Field, stated: Shape) -> Shape:
    """The items under a field are its keys, unless they are the values that it may take."""
    text = plain(entry.description)
    announced = len(text.split()) < 2 or NAMES_KEYS.search(text) or SEVERAL.search(text)
    structured = stated.types & CONTAINERS if stated.types else announced
    scalars = stated.items and stated.items.types - CONTAINERS
    if not (entry.children and structured) or scalars:
        return stated
    if _CHOICES.search(text) and "object" not in text:
        return stated
    return holding(stated, shape_of(entry.children), alone=not SEVERAL.search(text))
