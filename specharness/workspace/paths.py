"""Where the paths of a spec lead, and how files are named in the ledger."""

import os
import re

from specharness.ledger.events import Workspace


def locate(workspace: Workspace, path: str) -> str:
    """The absolute form of a path or pattern in the spec. The longest mapped prefix wins."""
    if path.startswith("~/") and "HOME" in workspace.variables:
        return os.path.join(workspace.variables["HOME"], path[2:])
    if not path.startswith("/"):
        root = workspace.root
        while path == ".." or path.startswith("../"):
            root, path = os.path.dirname(root), path[3:]
        return root if path in ("", ".") else os.path.join(root, path)
    for prefix in sorted(workspace.maps, key=len, reverse=True):
        if (rest := beneath(path, prefix)) is not None:
            return os.path.join(workspace.maps[prefix], rest) if rest else workspace.maps[prefix]
    return path


def beneath(path: str, folder: str) -> str | None:
    """The path relative to the folder: empty for the folder itself, None if it lies elsewhere."""
    prefix = folder.rstrip("/") + "/"
    return "" if path == folder else path[len(prefix) :] if path.startswith(prefix) else None


def name_of(path: str, root: str) -> str:
    """Files inside the workspace go by relative names, so that a clone has the same ones."""
    inside = beneath(path, root)
    return path if inside is None else inside


def spelled(name: str) -> str:
    r"""A name as text: a byte that is not UTF-8 becomes `\xNN`, and a backslash is doubled."""
    if name.isascii() and "\\" not in name:
        return name
    return os.fsencode(name).replace(b"\\", b"\\\\").decode(errors="backslashreplace")


def all_spelled(prefix: str, names: list[str]) -> list[str]:
    """The names behind a prefix that is spelled already. Most folders need no work."""
    joined = "".join(names)
    plain = joined.isascii() and "\\" not in joined
    return [prefix + name for name in (names if plain else map(spelled, names))]


def unspelled(name: str) -> str:
    def byte(found: re.Match[bytes]) -> bytes:
        return bytes.fromhex(found[1].decode()) if found[1] else b"\\"

    return os.fsdecode(re.sub(rb"\\(?:x(..)|\\)", byte, name.encode()))
