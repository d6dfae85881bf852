"""`find`: which files it would print, delete or hand to another command."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from specharness.actions.effects import UNKNOWN, Place

_Test = Callable[[str], bool]
_NEUTRAL = frozenset({"-print", "-print0", "-depth", "-a", "-and", "-delete"})
_RUNS = frozenset({"-exec", "-ok"})


def find(place: Place, words: Sequence[str], run: Callable[[list[str]], str], piped: bool) -> str:
    """The files are looked for only if something is done with them."""
    if not (piped or "-delete" in words or _RUNS.intersection(words)):
        return UNKNOWN
    roots = list(takewhile(lambda word: not word.startswith(("-", "!", "(")), words))
    expression, commands = [], []
    rest = iter(words[len(roots) :])
    for word in rest:
        if word in _RUNS:
            commands.append(list(takewhile(lambda part: part not in (";", "+"), rest)))
        else:
            expression.append(word)
    found = [path for root in roots or ["."] for path in _found(place, root, expression)]
    for path in found if "-delete" in expression else ():
        if not os.path.isdir(place.path(path)):  # A folder goes only once it is empty.
            place.remove(path)
    for command in commands:
        if command[-1:] == ["{}"] and sum("{}" in word for word in command) == 1:
            run(command[:-1] + found)
        else:
            for path in found:
                run([word.replace("{}", path) for word in command])
    return "\n".join(found)


def _found(place: Place, root: str, expression: Sequence[str]) -> list[str]:
    tests = _tests(place, root, expression)
    if tests is None or UNKNOWN in place.path(root):
        return [UNKNOWN]
    paths = [root, *(os.path.join(root, name) for name in place.entries(root))]
    return [path for path in paths if all(test(path) for test in tests)]


def _tests(place: Place, root: str, expression: Sequence[str]) -> list[_Test] | None:
    """None for an expression that is more than a row of the usual tests."""
    tests: list[_Test] = []
    rest, negated = iter(expression), False
    for word in rest:
        if word in ("!", "-not"):
            negated = not negated
        elif word not in _NEUTRAL:
            if (test := _test(place, root, word, next(rest, UNKNOWN))) is None:
                return None
            tests.append(_negation(test) if negated else test)
            negated = False
    return tests


def _negation(test: _Test) -> _Test:
    return lambda path: not test(path)


def _test(place: Place, root: str, name: str, value: str) -> _Test | None:
    def depth(path: str) -> int:
        return len([part for part in path[len(root) :].split("/") if part])

    match name:
        case _ if UNKNOWN in value:
            return None
        case "-name":
            return lambda path: fnmatchcase(os.path.basename(path), value)
        case "-iname":
            return lambda path: fnmatchcase(os.path.basename(path).lower(), value.lower())
        case "-path":
            return lambda path: fnmatchcase(path, value)
        case "-type" if value in ("d", "f"):
            return lambda path: os.path.isdir(place.path(path)) == (value == "d")
        case "-maxdepth" if value.isdecimal():
            return lambda path: depth(path) <= int(value)
        case "-mindepth" if value.isdecimal():
            return lambda path: depth(path) >= int(value)
    return None
