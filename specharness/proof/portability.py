"""Which files a clone of the workspace would have. The others are local to one machine."""

import posixpath
import re
from collections.abc import Container, Mapping
from functools import cache

from specharness.actions.off_limits import HOOK_SETTINGS
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import unspelled

_LINK = re.compile(r"link:(.*):(?:(?:file|exec|special|unreadable):[^:]*|dir|nothing)", re.DOTALL)


class Portability:
    """Judges the members of one workspace. `outputs` are the names that validators wrote."""

    def __init__(
        self,
        members: Mapping[str, str],
        ignores: Ignores,
        tracked: frozenset[str] | None,
        outputs: Container[str],
    ) -> None:
        self._members = members
        self._hides = cache(ignores.within)
        self._tracked = tracked
        self._outputs = outputs

    def is_portable(self, name: str) -> bool:
        if self._tracked is not None and name in self._tracked:
            return True
        if name in HOOK_SETTINGS or (self._tracked is not None and name in self._outputs):
            return False
        return not self.is_hidden(name)

    def is_hidden(self, name: str) -> bool:
        """Whether it lies outside, is ignored, or is reached through a link that leads away."""
        return self._is_ignored(name) or any(map(self.leads_away, parents(name)))

    def leads_away(self, name: str) -> bool:
        """Whether it is a link to something that a clone lacks."""
        passed = set()
        while name not in passed and (text := link_text(self._members.get(name, ""))):
            passed.add(name)
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), text))
            if self._is_ignored(target, self._members[name].endswith(":dir")):
                return True
            name = target
        return False

    def _is_ignored(self, name: str, is_folder: bool = False) -> bool:
        if name.startswith("/") or name.split("/")[0] == "..":
            return True
        folders = dict.fromkeys(parents(name), True)
        folders[name] = is_folder or self._members.get(name) == "dir"
        for path, folder in folders.items():
            above, entry = posixpath.split(unspelled(path))
            if self._hides(above)(entry, folder):
                return True
        return False


def is_file(version: str) -> bool:
    """Git carries no pipe or socket, and a list of packages is no file at all."""
    return not version.startswith(("special:", "list:"))


def link_text(version: str) -> str | None:
    return found[1] if (found := _LINK.fullmatch(version)) else None


def parents(name: str) -> list[str]:
    return [name[: slash.start()] for slash in re.finditer("/", name)]
