"""The spec files in a folder."""

import os
from collections.abc import Iterator
from itertools import islice

from specharness.ledger.errors import InputError

MAX_FILES = 1000
_NEVER_SPECS = frozenset({"node_modules", "site-packages"})


def spec_files(folder: str, name: str) -> list[str]:
    """Its Markdown files, in the order of their paths."""
    found = sorted(islice(_walk(folder), MAX_FILES + 1))
    if not found:
        raise InputError(f"{name}: the folder has no Markdown file")
    if len(found) > MAX_FILES:
        raise InputError(f"{name}: a folder may hold at most {MAX_FILES} specs; name one inside it")
    return found


def _walk(top: str) -> Iterator[str]:
    """What lies beneath a skill is its reference material, and an archived change is done with."""
    for folder, folders, files in os.walk(top, onerror=_refuse):
        if "SKILL.md" in files:
            folders[:], files = [], files if folder == top else ["SKILL.md"]
        skipped = _NEVER_SPECS | ({"archive"} if os.path.basename(folder) == "changes" else set())
        folders[:] = [name for name in folders if name[0] != "." and name not in skipped]
        for name in files:
            path = os.path.join(folder, name)
            markdown = name[0] != "." and name.lower().endswith((".md", ".markdown"))
            if markdown and (not os.path.isfile(path) or os.path.getsize(path)):
                yield path


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}") from error
