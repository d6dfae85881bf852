"""Checks that no workspace could satisfy together."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from specharness.compiler.check import Check
from specharness.compiler.resources import PATH, named, path_resource

_EXCLUSIVE_FORMATS = frozenset({"json", "toml", "csv", "xlsx", "npy"})
_BOUNDS = {
    "min_rows": "max_rows",
    "min_lines": "max_lines",
    "minimum": "maximum",
    "minItems": "maxItems",
    "minLength": "maxLength",
}


def conflict(one: Check, other: Check) -> str:
    """What the two disagree about, or nothing."""
    if problem := _writes_protected(one, other) or _writes_protected(other, one):
        return problem
    if len(paths := paths_of(one)) != 1 or paths != paths_of(other):
        return ""
    if one.name != other.name:
        exclusive = {one.name, other.name} <= _EXCLUSIVE_FORMATS
        return f"{paths[0]} cannot be both {one.name} and {other.name}" if exclusive else ""
    a, b = one.params, other.params
    if any(a.get(part) != b.get(part) for part in ("sheet", "array")):
        return ""
    about = next(_clashes(a, b), "") or next(_clashes(b, a), "")
    return f"they disagree on {about} in {paths[0]}" if about else ""


def paths_of(check: Check) -> list[str]:
    return named(PATH, tuple(map(path_resource, check.named_paths())))


def covers(pattern: str, path: str) -> bool:
    if pattern == ".":
        return not path.startswith("/")
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")


def _writes_protected(protecting: Check, producing: Check) -> str:
    if protecting.name == "unchanged" and producing.name != "unchanged":
        for path in paths_of(producing):
            if any(covers(pattern, path) for pattern in paths_of(protecting)):
                return f"{path} is to be both written and left alone"
    return ""


def _clashes(a: Any, b: Any) -> Iterator[str]:
    """What `a` requires that `b` rules out. Both are parameters of one kind, or JSON Schemas."""
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return
    for least, most in _BOUNDS.items():
        if least in a and most in b and a[least] > b[most]:
            yield f"`{least}` {a[least]} and `{most}` {b[most]}"
    if "type" in a and "type" in b and _types(a).isdisjoint(_types(b)):
        yield "the type"
    allowed = [[s["const"]] if "const" in s else s.get("enum") for s in (a, b)]
    if allowed[0] and allowed[1] and not any(value in allowed[1] for value in allowed[0]):
        yield "the allowed values"
    if "shape" in a and "shape" in b and not _same_shape(a["shape"], b["shape"]):
        yield "the shape"
    if b.get("exact") and (
        a["columns"] != b["columns"]
        if a.get("exact")
        else set(a.get("columns", ())) - set(b["columns"])
    ):
        yield "the columns"
    if b.get("additionalProperties") is False:
        unknown = (key for key in a.get("required", ()) if key not in b.get("properties", {}))
        yield from (f"the key '{key}'" for key in unknown)
    yield from (f"'{p}'" for p in b.get("lacks", ()) if any(p in q for q in a.get("contains", ())))
    for key in ("schema", "items"):
        yield from _clashes(a.get(key), b.get(key))
    for key in ("properties", "values"):
        for name, schema in a.get(key, {}).items():
            yield from (f"{c} of '{name}'" for c in _clashes(schema, b.get(key, {}).get(name)))


def _types(schema: dict[str, Any]) -> set[str]:
    names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    return {"number" if name == "integer" else name for name in names}


def _same_shape(a: list[int], b: list[int]) -> bool:
    return len(a) == len(b) and all(m == n or min(m, n) < 0 for m, n in zip(a, b, strict=True))
