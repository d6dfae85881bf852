"""Checks that no workspace could satisfy together."""

from fnmatch import fnmatchcase

from specharness.compiler.check import Check
from specharness.compiler.resources import PATH, named, path_resource


def conflict(one: Check, other: Check) -> str:
    """What the two disagree about, or nothing."""
    return (
        _writes_protected(one, other)
        or _writes_protected(other, one)
        or one.contradiction(other)
        or other.contradiction(one)
    )


def paths_of(check: Check) -> list[str]:
    return named(PATH, tuple(map(path_resource, check.named_paths())))


def covers(pattern: str, path: str) -> bool:
    return pattern == "." or fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")


def _writes_protected(protecting: Check, producing: Check) -> str:
    if protecting.name == "unchanged" and producing.name != "unchanged":
        for path in paths_of(producing):
            if any(covers(pattern, path) for pattern in paths_of(protecting)):
                return f"{path} is to be both written and left alone"
    return ""
