"""Which obligations a change affects, worked out from the manual's rules with the standard library.

It imports nothing of the product: no index, no glob code, no digest, no stat cache.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping
from glob import glob
from pathlib import Path
from typing import Any

Terms = Mapping[str, Mapping[str, Any]]
"""For each obligation, the keys of its block."""
Sight = dict[str, dict[str, Any]]

_SKIPPED = {".git", ".venv", "node_modules", "__pycache__", ".pytest_cache"}
_RUNNER_SETTINGS = ("pyproject.toml", "conftest.py", "package.json", "Makefile", "uv.lock")


class Oracle:
    """An absolute path begins at `root`, and any other at `workspace`."""

    def __init__(self, root: Path, workspace: Path) -> None:
        self._root, self._workspace = root, workspace

    def look(self, terms: Terms) -> Sight:
        """All that each obligation depends on, but for its prerequisites."""
        produced = self.matching(p for keys in terms.values() for p in keys.get("outputs", ()))
        return {id: self._dependencies(keys, produced) for id, keys in terms.items()}

    def matching(self, patterns: Iterable[str]) -> dict[str, Any]:
        """The version of each path. A folder means all that is under it."""
        found = {}
        for pattern in patterns:
            base = self._root if pattern.startswith("/") else self._workspace
            for wide in (pattern.lstrip("/"), f"{pattern.strip('/')}/**"):
                for name in glob(wide, root_dir=base, recursive=True, include_hidden=True):
                    if _SKIPPED.isdisjoint(Path(name).parts) and os.path.lexists(base / name):
                        found[str(base / name)] = _version(base / name)
        return found

    def _dependencies(self, keys: Mapping[str, Any], produced: Mapping[str, Any]) -> dict[str, Any]:
        named = [keys["path"]] if "path" in keys else []
        named += [path for key in ("paths", "inputs", "outputs") for path in keys.get(key, ())]
        seen = {"terms": dict(keys), **self.matching(named)}
        seen |= {f"${name}": os.environ.get(name) for name in keys.get("env", ())}
        if keys["check"] == "command":
            program, *words = keys["run"].split()
            scripts = words[:1] if program == "sh" else []
            seen |= self.matching([*scripts, *(f"**/{name}" for name in _RUNNER_SETTINGS)])
            seen["program"] = (path := shutil.which(program)) and (path, _version(Path(path)))
            seen["packages"] = sorted(self._workspace.glob(".venv/lib/*/site-packages/*"))
            if "inputs" not in keys:
                seen |= {k: v for k, v in self.matching(["**"]).items() if k not in produced}
        return seen


def affected(before: Sight, after: Sight, terms: Terms) -> set[str]:
    """Those whose dependencies differ, and all that need one of them."""
    found = {id for id in before if before[id] != after.get(id)}
    while more := {id for id in terms if found.intersection(terms[id].get("needs", ()))} - found:
        found |= more
    return found


def _version(path: Path) -> tuple:
    link = os.readlink(path) if path.is_symlink() else None
    if not path.is_file():
        return link, path.is_dir()
    return link, hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mode & 0o100
