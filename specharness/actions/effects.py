"""What a tool call would do, as far as that can be told before it runs."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

UNKNOWN = "\ufffd"
"""Stands in a word for a part that only the running shell would know."""

MAX_ENTRIES = 20_000
MAX_STEPS = 20_000
_BULKY = frozenset({".git", ".venv", "node_modules"})

Edits = tuple[tuple[str | None, str], ...]
"""Pairs of old and new text. An old text of None is the whole file."""


class TooLongError(Exception):
    """A line takes more steps, or makes longer words, than are followed."""


def nameable(word: str) -> str:
    """JSON can spell characters that no file name has."""
    return word if word.isprintable() else re.sub("[\0\ud800-\udc7f\udd00-\udfff]", UNKNOWN, word)


class Touch(NamedTuple):
    """A `removal` takes all that is under the path, and does not follow a link at its end."""

    path: str
    removal: bool
    edits: Edits
    after: int


class Effects:
    """`named` holds a folder and a word for everything that may be a path which is read."""

    def __init__(self, tool: str, summary: str, arguments: dict[str, Any] | None = None) -> None:
        self.tool = tool
        self.summary = summary
        self.arguments = arguments or {}
        self.touches: list[Touch] = []
        self.commands: list[tuple[str, ...]] = []
        self.named: list[tuple[str, str]] = []
        self.unclear = ""
        self._steps = 0

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooLongError

    def doubt(self, reason: str) -> None:
        self.unclear = self.unclear or reason


class Place:
    """The folder from which a part of a call acts."""

    def __init__(self, effects: Effects, folder: str) -> None:
        self.effects = effects
        self.folder = folder

    def path(self, word: str) -> str:
        word = nameable(word)
        return word if word.startswith(UNKNOWN) else os.path.join(self.folder, word)

    def within(self, word: str) -> "Place":
        return Place(self.effects, self.path(word))

    def write(self, word: str, edits: Edits = ()) -> None:
        self._touch(word, False, edits)

    def remove(self, word: str) -> None:
        self._touch(word, True, ())

    def write_under(self, word: str) -> None:
        """A file, or in a folder some files that cannot be named."""
        self.write(f"{word}/{UNKNOWN}" if os.path.isdir(self.path(word)) else word)

    def entries(self, word: str) -> Iterator[str]:
        """What lies under a folder, by paths relative to it."""
        top, count = self.path(word), 0
        for folder, folders, files in os.walk(top):
            prefix = folder[len(top) :].lstrip("/")
            yield from (os.path.join(prefix, name) for name in folders + files)
            if (count := count + len(folders) + len(files)) > MAX_ENTRIES:
                self.effects.doubt(f"{word} holds more than {MAX_ENTRIES} files")
                return
            folders[:] = [name for name in folders if name not in _BULKY]

    def _touch(self, word: str, removal: bool, edits: Edits) -> None:
        path = self.path(word)
        if UNKNOWN in path:
            self.effects.doubt("what it writes is known only when it runs")
        if word and path.startswith("/") and not path.startswith(("/dev/null", "/dev/std")):
            self.effects.touches.append(Touch(path, removal, edits, len(self.effects.commands)))


class Arguments:
    """A command's options and operands, in the manner of getopt. `valued` options take a value."""

    def __init__(self, words: Sequence[str], valued: Container[str] = (), *, leading: bool = False):
        """With `leading`, the first operand ends the options."""
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                self.options.append(
                    (name, next(rest, "") if name in valued and not equals else value)
                )
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in valued:
                        self.options.append((f"-{letter}", word[index:] or next(rest, "")))
                        break
                    self.options.append((f"-{letter}", ""))
            else:
                self.operands += [word, *rest] if leading else [word]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]
