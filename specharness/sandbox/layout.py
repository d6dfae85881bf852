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
from specharness.ledger.events import Workspace
from specharness.ledger.view import View
from specharness.workspace.files import FOLDER
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import beneath, locate, name_of, unspelled
from specharness.workspace.patterns import ANY_DEPTH, alternatives

MAX_PROTECTED = 400
"""Each takes a mount and a file descriptor. Paths past this many are validated, not mediated."""

MAX_REOPENED = 100
_RUN_BY_GIT = ("hooks", "config", "config.worktree")
_OPEN_TASK = re.compile(rb"^[\s>]*(?:[-*+]|\d+[.)])\s+\[ \]", re.MULTILINE)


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
    kept = [*_operators_files(view, workspace.root, writable)]
    for resource in dict.fromkeys(name for _, name in guarded_paths(view)):
        kept += _covering(view, workspace, resource)
    real = [os.path.realpath(path) for path in kept if os.path.exists(path)]
    real += [folder for folder in writable if within(folder, real)]
    protected = outermost(path for path in real if within(path, writable))
    named = [
        stem(locate(workspace, pattern))
        for obligation in view.obligations()
        for pattern in resources.named(resources.PATH, obligation.resources)
    ]
    specs = [os.path.join(workspace.root, unspelled(spec.file)) for spec in view.summary.specs]
    reopened = [
        path
        for path in _skipped(view, workspace)
        if within(path, protected) and not any(within(other, [path]) for other in real)
    ]
    return Layout(
        writable,
        protected[:MAX_PROTECTED],
        tuple(reopened[:MAX_REOPENED]),
        needed=(*named, *specs),
    )


def guarded_paths(view: View) -> Iterator[tuple[str, str]]:
    """The id of each obligation that blocks writes for good, with each resource that it names."""
    for obligation in view.guarded():
        if obligation.guard and not obligation.guard.until:
            for resource in obligation.guard.resources:
                if resource.startswith(resources.PATH):
                    yield obligation.id, resource


def stem(pattern: str) -> str:
    """The part of an absolute pattern before its first glob."""
    return "/".join(takewhile(lambda part: not re.search(r"[*?\[{]", part), pattern.split("/")))


def wholes(workspace: Workspace, resource: str) -> list[str] | None:
    """The files and folders that a pattern stands for entirely. None if it picks among files."""
    pattern = locate(workspace, resource.removeprefix(resources.PATH))
    inside = beneath(pattern, workspace.root)
    start = "/" if inside is None else workspace.root
    choices = alternatives(pattern if inside is None else inside)
    found = []
    for segments in choices[1:] or choices:
        literal = [segment.text for segment in takewhile(lambda s: s.glob is None, segments)]
        rest = segments[len(literal) :]
        if rest and not (rest[-1].blank and all(s.text == ANY_DEPTH for s in rest[:-1])):
            return None
        found.append(os.path.join(start, *literal))
    return found


def at_start(view: View, root: str, resource: str) -> dict[str, str]:
    """The paths that the resource held at the start, with their versions."""
    members = view.baseline(resource).items()
    return {os.path.normpath(os.path.join(root, unspelled(name))): v for name, v in members}


def _covering(view: View, workspace: Workspace, resource: str) -> list[str]:
    """A folder that a pattern only passes through, by a link, is not protected."""
    pairs = at_start(view, workspace.root, resource).items()
    if (whole := wholes(workspace, resource)) is not None:
        links = [path for path, version in pairs if version.startswith("link:")]
        return whole + [link for link in links if within(link, whole)]
    return [path for path, v in pairs if not (v.startswith("link:") and v.endswith(":dir"))]


def _skipped(view: View, workspace: Workspace) -> Iterator[str]:
    """The ignored folders in protected ones, such as a build's. No obligation holds them fixed."""
    held: dict[str, str] = {}
    for _, resource in guarded_paths(view):
        held |= dict.fromkeys(wholes(workspace, resource) or (), FOLDER)
        held |= at_start(view, workspace.root, resource)
    ignores = Ignores(workspace.ignores)
    holding = {str(above) for at in set(map(os.path.dirname, held)) for above in _upwards(at)}
    for folder in (path for path, version in held.items() if version == FOLDER):
        hides = ignores.within(name_of(folder, workspace.root))
        for name in next(os.walk(folder), ("", [], []))[1]:
            path = os.path.join(folder, name)
            unheld = path not in held and path not in holding and name != "__pycache__"
            if unheld and hides(name, True) and os.path.realpath(path) == path:
                yield path


def _upwards(path: str) -> list[Path]:
    return [Path(path), *Path(path).parents]


def _operators_files(view: View, root: str, writable: Iterable[str]) -> Iterator[str]:
    """What programs outside the sandbox obey. A spec with boxes to tick stays writable."""
    for folder in dict.fromkeys([root, *writable]):
        git = folder if folder.endswith(".git") else os.path.join(folder, ".git")
        if os.path.isfile(git):
            yield git
        elif os.path.isfile(f"{git}/HEAD"):
            if not os.path.lexists(f"{git}/hooks") and os.access(git, os.W_OK):
                os.makedirs(f"{git}/hooks", exist_ok=True)
            for at in ("", *glob("modules/*/", root_dir=git)):
                yield from (os.path.join(git, at, name) for name in _RUN_BY_GIT)
    yield from (os.path.join(root, name) for name in HOOK_SETTINGS)
    for spec in view.summary.specs:
        path = os.path.join(root, unspelled(spec.file))
        if os.path.isfile(path) and not _has_open_task(path):
            yield path


def _has_open_task(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return bool(_OPEN_TASK.search(file.read(8 << 20)))
    except OSError:
        return False
