"""The files that a patch would change: in the `apply_patch` envelope, or as a unified diff."""

import os
import re
from collections.abc import Sequence

from specharness.actions.effects import UNKNOWN, Arguments, Edits, Place

_MAX_BYTES = 16 << 20
_HEADER = r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):[ \t]*(.*?)\s*$"


def envelope(place: Place, patch: str) -> None:
    parts = re.split(_HEADER, patch)
    sections = list(zip(parts[1::3], parts[2::3], parts[3::3], strict=True))
    if not sections:
        place.effects.doubt("the patch names no file")
    for number, (verb, path, body) in enumerate(sections, 1):
        moved = number < len(sections) and sections[number][0] == "Move to"
        if moved or verb == "Delete File":
            place.remove(path)
        else:
            place.write(path, _hunks(body) if verb == "Update File" else ())


def _hunks(body: str) -> Edits:
    def side(hunk: str, marks: tuple[str, str]) -> str:
        return "\n".join(line[1:] for line in hunk.splitlines() if line.startswith(marks))

    hunks = re.split(r"(?m)^@@.*", body)
    return tuple((side(h, (" ", "-")), side(h, (" ", "+"))) for h in hunks if h.strip())


def patch_command(place: Place, words: Sequence[str], stdin: str) -> None:
    arguments = Arguments(words, ("-p", "-i", "-d", "-o", "--input", "--directory", "--strip"))
    if arguments.has("--dry-run"):
        return
    for folder in arguments.values("-d", "--directory"):
        place = place.within(folder)
    if named := arguments.values("-o") or arguments.operands:
        place.write(named[0])
    else:
        strip = "".join(arguments.values("-p", "--strip"))
        files = arguments.values("-i", "--input")
        diffs(place, files, stdin, int(strip) if strip.isdecimal() else 0)


def diffs(place: Place, files: Sequence[str], stdin: str, strip: int) -> None:
    """`strip` leading folders are taken off each name."""
    for diff in [stdin if file == "-" else content(place.path(file)) for file in files] or [stdin]:
        pairs = re.findall(r"(?m)^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", diff)
        renamed = re.findall(r"(?m)^rename (?:from|to) ([^\r\n]+)", diff)
        names = [name.split("/", strip)[-1] for pair in pairs for name in pair if name[0] != "/"]
        for name in dict.fromkeys(names + renamed or [UNKNOWN]):
            place.write(name)


def content(path: str) -> str:
    """A file's text, if it is there to be read."""
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES:
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read()
    except OSError:
        pass
    return UNKNOWN
