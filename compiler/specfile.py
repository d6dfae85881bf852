"""A spec file as text, and the digest by which a receipt names it."""

import re
from pathlib import Path
from typing import NamedTuple

from specharness.ledger.errors import InputError
from specharness.ledger.values import digest

MAX_BYTES = 4 << 20
_TICK = re.compile(r"^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[)[xX-](?=\])", re.MULTILINE)


class SpecFile(NamedTuple):
    """`name` is how sources cite the file. Lines of `text` end in a line feed alone."""

    name: str
    text: str

    @property
    def digest(self) -> str:
        return digest(unticked(self.text).rstrip("\n"))


def unticked(text: str) -> str:
    """A ticked task box is a claim, so it is no part of what the spec requires."""
    return _TICK.sub(r"\1 ", text)


def read_spec(path: Path, name: str, limit: int = MAX_BYTES) -> SpecFile:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{name}: not a regular file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    if len(data) > limit:
        raise InputError(f"{name}: a spec may be at most {limit >> 20} MiB")
    if (position := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, position) + 1
        raise InputError(f"{name}:{line}: a binary or UTF-16 file; save the spec as UTF-8 text")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not UTF-8; save the spec as UTF-8 text") from error
    if not text.strip():
        raise InputError(f"{name}:1: the spec is empty")
    return SpecFile(name, re.sub(r"\r\n?", "\n", text))
