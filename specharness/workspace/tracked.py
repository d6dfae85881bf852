"""What git tracks. An ignore rule does not hide such a file from git, so it hides none from us."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from os import fsdecode

from specharness.ledger.events import IgnoreFile
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import spelled, unspelled

GIT_SECONDS = 120


def tracked_files(root: str) -> frozenset[str] | None:
    """What git tracks under the folder, or None if it is in no repository."""
    # The repository's own settings could name a monitor, which git would execute.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--recurse-submodules"]
    try:
        done = subprocess.run(
            command, cwd=root, capture_output=True, check=True, timeout=GIT_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return frozenset(spelled(fsdecode(name)) for name in done.stdout.split(b"\0") if name)


def sparing(files: Sequence[IgnoreFile], tracked: Iterable[str] | None) -> tuple[IgnoreFile, ...]:
    """The ignore rules, and then exceptions for the tracked files that they would hide."""
    ignores, entries = Ignores(files), _entries(tracked or ())
    pending = [("", False)]
    while pending:
        folder, is_ignored = pending.pop()
        hides, always = ignores.within(folder), ignores.within(folder, fixed_only=True)
        lines = ["/*"] if is_ignored else []
        for name, is_folder in sorted(entries[folder]):
            hidden = is_ignored or hides(name, is_folder)
            if always(name, is_folder) or (hidden and not name.isprintable()):
                continue
            lines += ["!/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name)] if hidden else []
            pending += [(f"{folder}/{name}".lstrip("/"), hidden)] if is_folder else []
        if lines:
            ignores.add(IgnoreFile(spelled(folder), tuple(lines)))
    return ignores.files


def _entries(tracked: Iterable[str]) -> dict[str, set[tuple[str, bool]]]:
    """For each folder: the names in it, and whether each is a folder."""
    entries: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for name in tracked:
        path, is_folder = unspelled(name) if "\\" in name else name, False
        while path and not (is_folder and len(entries[path]) > 1):
            path, _, entry = path.rpartition("/")
            entries[path].add((entry, is_folder))
            is_folder = True
    return entries
