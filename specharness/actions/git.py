"""The git commands that change the working files which they name."""

import os
from collections.abc import Sequence

from specharness.actions import patches, writers
from specharness.actions.effects import Arguments, Place


def analyse(place: Place, words: Sequence[str], stdin: str) -> None:
    outer = Arguments(words, ("-C", "-c", "--git-dir", "--work-tree"), leading=True)
    for folder in outer.values("-C"):
        place = place.within(folder)
    verb, *rest = outer.operands or [""]
    arguments = Arguments(rest, ("-s", "--source", "-b", "-B", "-p"))
    if arguments.has("-n", "--dry-run", "--cached", "--check", "--stat"):
        return
    match verb:
        case "rm":
            writers.remove(place, rest)
        case "mv":
            writers.move(place, rest)
        case "apply":
            patches.diffs(place, arguments.operands, stdin, 1)
        case "restore" if arguments.has("-W", "--worktree") or not arguments.has("-S", "--staged"):
            _restore(place, arguments.operands, arguments.values("-s", "--source"))
        case "checkout" if "--" in rest:
            cut = rest.index("--")
            _restore(place, rest[cut + 1 :], Arguments(rest[:cut]).operands)
        case "checkout" if len(operands := arguments.operands) > 1:
            _restore(place, operands[1:], operands[:1])


def _restore(place: Place, paths: Sequence[str], sources: Sequence[str]) -> None:
    """Discarding the edits in a whole folder is how an agent undoes its own work."""
    for path in paths:
        if set(sources) - {"HEAD"}:
            place.write_under(path)
        elif not os.path.isdir(place.path(path)):
            place.write(path)
