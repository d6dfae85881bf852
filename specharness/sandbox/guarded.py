"""The paths that obligations hold fixed."""

import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from specharness.compiler import resources
from specharness.ledger.events import Workspace
from specharness.ledger.view import View
from specharness.workspace.files import FOLDER
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import beneath, locate, name_of, unspelled
from specharness.workspace.patterns import ANY_DEPTH, alternatives


def guarded_paths(view: View) -> Iterator[tuple[str, str]]:
    """The id of each obligation that blocks writes for good, with each resource that it names."""
    for obligation in view.guarded():
        if obligation.guard and not obligation.guard.until:
            for resource in obligation.guard.resources:
                if resource.startswith(resources.PATH):
                    yield obligation.id, resource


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


def covering(view: View, workspace: Workspace, resource: str) -> list[str]:
    """A folder that a pattern only passes through, by a link, is not protected."""
    pairs = at_start(view, workspace.root, resource).items()
    if (whole := wholes(workspace, resource)) is not None:
        links = [path for path, version in pairs if version.startswith("link:")]
        return whole + [
            link for link in links if any(beneath(link, at) is not None for at in whole)
        ]
    return [path for path, v in pairs if not (v.startswith("link:") and v.endswith(":dir"))]


def skipped(view: View, workspace: Workspace) -> Iterator[str]:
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
