"""What `start` freezes about a folder, beside the plan."""

import os
from collections.abc import Mapping

from specharness.ledger.errors import InputError
from specharness.ledger.events import Workspace
from specharness.workspace.ignores import current_ignores
from specharness.workspace.tracked import personal_ignore_file, sparing, tracked_files

FROZEN = ("PATH", "HOME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "VIRTUAL_ENV", "CONDA_PREFIX")
"""The only variables that a validator gets without declaring them."""


def freeze(root: str, maps: Mapping[str, str | os.PathLike[str]]) -> Workspace:
    """The workspace, as yet of no machine."""
    if not os.path.isdir(root):
        raise InputError(f"{root}: no such folder")
    variables = {name: os.environ[name] for name in FROZEN if name in os.environ}
    if ignores := current_ignores(root, personal_ignore_file(root)):
        ignores = sparing(ignores, tracked_files(root))
    return Workspace("", root, mappings(maps, root), variables, ignores)


def mappings(maps: Mapping[str, str | os.PathLike[str]], root: str) -> dict[str, str]:
    for prefix in maps:
        if not prefix.startswith("/"):
            raise InputError(f"cannot map '{prefix}': only absolute paths are mapped")
    return {
        "/" + os.path.normpath(prefix).strip("/"): os.path.realpath(
            os.path.join(root, os.path.expanduser(target))
        )
        for prefix, target in maps.items()
    }
