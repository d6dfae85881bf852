"""Stamps kept between commands, so that `status` reads only what changed. Never for evidence."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from specharness.workspace.files import Files, Stamped

_decode = msgspec.msgpack.Decoder(dict[str, Stamped]).decode


def load(path: Path) -> dict[str, Stamped]:
    try:
        return _decode(path.read_bytes())
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return {}


def save(path: Path, files: Files) -> None:
    """A scan that read nothing has nothing to add. A cache that cannot be saved costs only time."""
    if files.reads:
        stamps = {k: s for k, s in files.settled().items() if k.rstrip("\0").isprintable()}
        partial = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(msgspec.msgpack.encode(stamps))
            partial.replace(path)
