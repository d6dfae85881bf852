"""What git tracks. An ignore rule does not hide such a file from git, so it hides none from us."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from specharness.ledger.events import IgnoreFile
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import beneath, spelled, unspelled
from specharness.workspace.programs import installed

GIT_SECONDS = 120
_FOR_GIT = re.compile(r"HOME|XDG_CONFIG_HOME|SUDO_UID|DEVELOPER_DIR|GIT_\w+")


def tracked_files(root: str) -> frozenset[str] | None:
    """What git tracks under the folder, or None if it is in no repository."""
    # The repository's own settings could name a monitor, which git would execute.
    listed = _git(root, "-c", "core.fsmonitor=", "ls-files", "-z", "--recurse-submodules")
    return None if listed is None else frozenset(map(spelled, filter(None, listed.split("\0"))))


def personal_ignore_file(root: str) -> Path:
    """The rules that git applies in all of this user's repositories."""
    named = _git(root, "config", "--type=path", "--get", "core.excludesFile") or ""
    usual = f"{os.environ.get('XDG_CONFIG_HOME') or os.path.expanduser('~/.config')}/git/ignore"
    return Path(root, named.strip() or usual)


def _git(root: str, *arguments: str) -> str | None:
    """Git runs outside any sandbox, so it may neither be nor load a file of the workspace."""
    workspace = os.path.realpath(root)
    program = next((at for at in installed("git") if beneath(at, workspace) is None), None)
    if program is None:
        return None
    variables = {name: value for name, value in os.environ.items() if _FOR_GIT.fullmatch(name)}
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=root,
            env=variables,
            capture_output=True,
            check=True,
            timeout=GIT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)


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
