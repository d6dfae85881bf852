"""Which of a plan's resources a change to a path would alter, by the rules of the observer."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from specharness.actions.effects import Touch
from specharness.ledger.events import Workspace
from specharness.ledger.view import View
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import beneath, locate, name_of, spelled, unspelled
from specharness.workspace.patterns import ANY_DEPTH, Segment, alternatives

_PATH = "path:"
_WORKSPACE = "workspace"


def spellings(touch: Touch) -> list[str]:
    """Where the change lands, and then the other names that lead there."""
    folder, name = os.path.split(touch.path)
    real = os.path.realpath(touch.path)
    entry = real if name in ("", ".", "..") else os.path.join(os.path.realpath(folder), name)
    as_written = [] if "/../" in touch.path else [os.path.normpath(touch.path)]
    return list(dict.fromkeys([entry if touch.removal else real, entry, *as_written]))


class Matcher:
    def __init__(self, view: View, workspace: Workspace) -> None:
        self._members = cache(view.members)
        self._workspace = workspace

    def name(self, path: str) -> str:
        return spelled(name_of(path, self._workspace.root)) or "."

    def reached(self, resource: str, touch: Touch, paths: Sequence[str]) -> str:
        """The name by which the change alters the resource, or nothing."""
        for path in paths:
            ways, name = list(self._ways(resource, path)), self.name(path)
            if ways and (name in self._members(resource) or any(map(self._shown, ways))):
                return name
        if touch.removal and os.path.isdir(paths[0]):
            members = self._members(resource)
            places = (os.path.join(self._workspace.root, unspelled(name)) for name in members)
            if any(beneath(place, path) is not None for place in places for path in paths):
                return self.name(paths[0])
        return ""

    def may_reach(self, resource: str, paths: Sequence[str]) -> bool:
        """As `reached`, but without the ignore files, which take long to load."""
        return any(True for path in paths for _ in self._ways(resource, path))

    def _ways(self, resource: str, path: str) -> Iterator[list[tuple[str, bool]]]:
        """For each way in which it matches: the steps to the path, and whether each is named."""
        if resource != _WORKSPACE and not resource.startswith(_PATH):
            return
        root = self._workspace.root
        pattern = locate(
            self._workspace, resource[len(_PATH) :] if resource != _WORKSPACE else "**"
        )
        inside = beneath(pattern, root)
        for segments in alternatives(pattern if inside is None else inside):
            literal = next((n for n, s in enumerate(segments) if s.glob), len(segments))
            texts = (segment.text for segment in segments[:literal])
            base = os.path.join("/" if inside is None else root, *texts)
            for top in dict.fromkeys([base, os.path.realpath(base)]):
                if (rest := beneath(path, top)) is not None:
                    parts = rest.split("/") if rest else []
                    steps = [os.path.join(base, *parts[: n + 1]) for n in range(len(parts))]
                    for named in _matches(segments[literal:], parts):
                        yield [(base, True), *zip(steps, named, strict=True)]

    @cached_property
    def _ignores(self) -> Ignores:
        return Ignores(self._workspace.ignores)

    def _shown(self, way: list[tuple[str, bool]]) -> bool:
        """Nothing hides what a pattern names, and in an ignored folder only the fixed list does."""
        root = self._workspace.root
        base, in_ignored = way[0][0], False
        while beneath(base := os.path.dirname(base), root):
            way = [(base, True), *way]
        for path, named in way if not all(named for _, named in way) else ():
            folder, name = os.path.split(path)
            hides = self._ignores.within(name_of(folder, root), fixed_only=in_ignored)
            if path != root and hides(name, path != way[-1][0] or os.path.isdir(path)):
                if not named:
                    return False
                in_ignored = True
        return True


def _matches(segments: Sequence[Segment], parts: Sequence[str]) -> Iterator[list[bool]]:
    """For each part, whether the pattern spells some of it out. A folder means all under it."""
    if not segments:
        yield [False] * len(parts)
    elif segments[0].text == ANY_DEPTH:
        for skipped in range(len(parts)):
            for rest in _matches(segments[1:], parts[skipped:]):
                yield [False] * skipped + rest
    elif parts:
        segment, part = segments[0], parts[0]
        if part == segment.text or (segment.glob and segment.glob(part)):
            for rest in _matches(segments[1:], parts[1:]):
                yield [not segment.blank, *rest]
