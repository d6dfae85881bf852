"""What a sandbox may write to, what it may only read, and what it may not see."""

import os
import re
from collections.abc import Iterable, Iterator
from glob import glob
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from specharness.actions.off_limits import HOOK_SETTINGS
from specharness.compiler import resources
from specharness.compiler.specfile import read_spec
from specharness.ledger.errors import InputError
from specharness.ledger.events import Workspace
from specharness.ledger.view import View
from specharness.sandbox.guarded import covering, guarded_paths, skipped
from specharness.workspace.paths import beneath, locate, unspelled

MAX_GUARDED = 400
"""Paths, and folders above them: each takes a mount and a descriptor. The rest are validated."""

_MAX_OTHERS = 100
_RUN_BY_GIT = ("hooks", "config", "config.worktree")
_OPEN_TASK = re.compile(r"^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[ \]", re.MULTILINE)


class Layout(NamedTuple):
    """Real, absolute paths. All else is read-only, or private like /tmp.

    `reopened` folders are writable within protected ones. `needed` paths are kept in sight even if
    they lie in a private folder.
    """

    writable: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    reopened: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()

    @property
    def pinned(self) -> set[str]:
        """The folders by whose renaming a protected or hidden path could be moved away."""
        return {
            folder
            for path in self.protected + self.hidden
            for folder in map(str, Path(path).parents)
            if within(folder, self.writable) and not within(folder, self.protected + self.hidden)
        }


def within(path: str, folders: Iterable[str]) -> bool:
    return any(beneath(path, folder) is not None for folder in folders)


def outermost(paths: Iterable[str]) -> tuple[str, ...]:
    """Those of the paths that lie in no other, in the order given."""
    known = dict.fromkeys(paths)
    return tuple(path for path in known if not any(str(at) in known for at in Path(path).parents))


def allowed(view: View, workspace: Workspace) -> tuple[str, ...]:
    """What the operator opened for writing."""
    return outermost([workspace.root, *workspace.maps.values(), *view.summary.policy.writable])


def layout_of(view: View, workspace: Workspace, opened: Iterable[str] = ()) -> Layout:
    """The run's layout on a workspace, as of now. `opened` folders are writable too."""
    writable = outermost([*allowed(view, workspace), *opened])
    for target in set(workspace.maps.values()).intersection(writable):
        os.makedirs(target, exist_ok=True)
    guarded = dict.fromkeys(resource for _, resource in guarded_paths(view))
    held = _real(path for name in guarded for path in covering(view, workspace, name))
    held += [folder for folder in writable if within(folder, held)]
    obeyed = _real(_operators_files(view, workspace.root, writable))
    # Each has a limit of its own, or an agent could crowd the guarded paths out with submodules.
    protected = outermost(
        [*_fitting(held, writable, MAX_GUARDED), *_fitting(obeyed, writable, _MAX_OTHERS)]
    )
    named = [
        stem(locate(workspace, pattern))
        for obligation in view.obligations()
        for pattern in resources.named(resources.PATH, obligation.resources)
    ]
    specs = [os.path.join(workspace.root, unspelled(spec.file)) for spec in view.summary.specs]
    reopened = [
        path
        for path in skipped(view, workspace)
        if within(path, protected) and not any(within(at, [path]) for at in held + obeyed)
    ]
    return Layout(writable, protected, tuple(reopened[:_MAX_OTHERS]), needed=(*named, *specs))


def stem(pattern: str) -> str:
    """The part of an absolute pattern before its first glob."""
    return "/".join(takewhile(lambda part: not re.search(r"[*?\[{]", part), pattern.split("/")))


def _real(paths: Iterable[str]) -> list[str]:
    return [os.path.realpath(path) for path in paths if os.path.exists(path)]


def _fitting(paths: list[str], writable: tuple[str, ...], limit: int) -> Iterator[str]:
    """The first of the paths that need a mount, and fit the limit with their pinned folders."""
    mounts: set[str] = set()
    for path in outermost(path for path in paths if within(path, writable)):
        mounts |= {path, *Layout(writable, (path,)).pinned}
        if len(mounts) > limit:
            return
        yield path


def _operators_files(view: View, root: str, writable: Iterable[str]) -> Iterator[str]:
    """What programs outside the sandbox obey. A spec with boxes to tick stays writable."""
    yield from (os.path.join(root, name) for name in HOOK_SETTINGS)
    for spec in view.summary.specs:
        path = os.path.join(root, unspelled(spec.file))
        if os.path.isfile(path) and not _has_open_task(path):
            yield path
    folders = dict.fromkeys([root, *writable])
    for git in [f"{at}/.git" for at in folders] + [at for at in folders if at.endswith(".git")]:
        if os.path.isfile(git):
            yield git
        elif os.path.isfile(f"{git}/HEAD"):
            if not os.path.lexists(f"{git}/hooks") and os.access(git, os.W_OK):
                os.makedirs(f"{git}/hooks", exist_ok=True)
            for at in ("", *glob("modules/*/", root_dir=git)):
                yield from (os.path.join(git, at, name) for name in _RUN_BY_GIT)


def _has_open_task(path: str) -> bool:
    try:
        return bool(_OPEN_TASK.search(read_spec(Path(path), path).text))
    except InputError:
        return False
