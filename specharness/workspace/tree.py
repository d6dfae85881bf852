"""One scan of the file system: what a pattern matches, by name and version."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specharness.ledger.errors import InputError
from specharness.workspace.files import FOLDER, Files
from specharness.workspace.ignores import Ignores
from specharness.workspace.listing import LISTED, Listing
from specharness.workspace.paths import all_spelled, beneath, name_of, spelled
from specharness.workspace.patterns import ANY_DEPTH, Segment, alternatives

Members = dict[str, str]


class _Place(NamedTuple):
    """Something reached on the way. `named` is true in an ignored folder that a pattern names."""

    path: str
    version: str
    named: bool = False
    links: tuple[tuple[str, str], ...] = ()

    @property
    def is_folder(self) -> bool:
        return self.version.rpartition(":")[2] == FOLDER

    @property
    def is_link(self) -> bool:
        return self.version.startswith("link:")


class Tree:
    """Each folder is listed once and each file read once, however many patterns reach it."""

    def __init__(self, root: str, ignores: Ignores, files: Files) -> None:
        self.root = root
        self.files = files
        self.listings: dict[tuple[str, bool], Listing] = {}
        self._ignores = ignores

    def matching(self, pattern: str) -> Members:
        """All that an absolute pattern matches, with the links that lead there."""
        inside = beneath(pattern, self.root)
        start = _Place("/" if inside is None else self.root, FOLDER)
        found: Members = {}
        for segments in alternatives(pattern if inside is None else inside):
            for place in self._reached(start, segments):
                found.update(place.links)
                found[self.name(place.path)] = place.version
                if place.is_folder and not (place.is_link and self._surrounds(place.path)):
                    self._gather(place, found)
        return found

    def name(self, path: str) -> str:
        return spelled(name_of(path, self.root)) or "."

    def version(self, path: str) -> str | None:
        """The version of one thing, with nothing under it. None if it is absent."""
        try:
            status = os.lstat(path)
            if not stat.S_ISLNK(status.st_mode):
                return self.files.version(path, status)
            self.files.touch(f"{path}\0", status)
            link = f"link:{spelled(os.readlink(path))}"
        except (OSError, ValueError):
            return None
        try:
            return f"{link}:{self.files.version(path, os.stat(path))}"
        except OSError:
            return f"{link}:nothing"

    def folders(self) -> Iterator[Listing]:
        """The listing of every folder of the workspace that is not ignored, without links."""
        pending = [self.root]
        while pending:
            yield (listing := self._listing(pending.pop(), False))
            pending += listing.paths(listing.folders)

    def _reached(self, start: _Place, segments: Sequence[Segment]) -> Iterator[_Place]:
        pending = [(start, 0)]
        seen: set[tuple[str, int]] = set()
        followed: dict[int, set[str]] = {}
        while pending:
            place, index = pending.pop()
            if (place.path, index) in seen:
                continue
            seen.add((place.path, index))
            if index == len(segments):
                yield place
            elif not place.is_folder:
                continue
            elif segments[index].text == ANY_DEPTH:
                if place.is_link and self._surrounds(place.path):
                    continue
                pending.append((place, index + 1))
                listing = self._listing(place.path, place.named)
                names = self._entered(listing, followed.setdefault(index, set()))
                pending += [(c, index) for name in names if (c := self._child(place, name))]
            else:
                names = self._names(place, segments[index])
                pending += [(c, index + 1) for name in names if (c := self._child(place, name))]

    def _names(self, folder: _Place, segment: Segment) -> list[str]:
        if segment.glob is None:
            return [segment.text]
        listing = self._listing(folder.path, folder.named)
        names = listing.visible if segment.blank else listing.names
        return [name for name in names if name == segment.text or segment.glob(name)]

    def _child(self, parent: _Place, name: str) -> _Place | None:
        path = os.path.join(parent.path, name)
        if (version := self.version(path)) is None:
            return None
        links = parent.links
        if parent.is_link:
            links += ((self.name(parent.path), parent.version),)
        child = _Place(path, version, parent.named, links)
        if child.is_folder and not parent.named:
            listing = self.listings.get((parent.path, False))
            if not (listing and name in listing.folders):
                hides = self._ignores.within(name_of(parent.path, self.root))
                return child._replace(named=hides(name, True))
        return child

    def _gather(self, top: _Place, found: Members) -> None:
        followed = {os.path.realpath(top.path)}
        pending = [top.path]
        while pending:
            listing = self._listing(folder := pending.pop(), top.named)
            prefix = "" if folder == self.root else self.name(folder).rstrip("/") + "/"
            names, rest = listing.files, listing.folders + listing.others
            if versions := self.files.versions(listing):
                found.update(zip(all_spelled(prefix, names), versions, strict=True))
            else:
                rest += names
            for name, path in zip(all_spelled(prefix, rest), listing.paths(rest), strict=True):
                if version := self.version(path):
                    found[name] = version
            pending += listing.paths(self._entered(listing, followed))

    def _entered(self, listing: Listing, followed: set[str]) -> list[str]:
        """The folders in it, and links to folders. Each linked folder is entered once."""
        names = list(listing.folders)
        for name, link in zip(listing.others, listing.paths(listing.others), strict=True):
            target = os.path.realpath(link)
            if os.path.isdir(target) and target not in followed and not self._surrounds(target):
                followed.add(target)
                names.append(name)
        return names

    def _surrounds(self, link: str) -> bool:
        """Whether it leads to a folder above the workspace, where a scan would never end."""
        return bool(beneath(self.root, os.path.realpath(link)))

    def _listing(self, folder: str, named: bool) -> Listing:
        if (folder, named) not in self.listings:
            try:
                self.listings[folder, named] = self._listed(folder, named)
            except OSError as error:
                if isinstance(error, PermissionError) and os.access(folder, os.X_OK):
                    problem = "its files can be read but not listed, so changes would go unseen"
                    raise InputError(f"{self.name(folder)}: {problem}") from error
                self.listings[folder, named] = Listing(folder, [], [], [], [])
        return self.listings[folder, named]

    def _listed(self, folder: str, named: bool) -> Listing:
        """A folder's stamp stands for its names, as a file's does for its bytes."""
        status = os.stat(folder)
        key = folder + LISTED + "\0" * named
        if not (listing := Listing.unpacked(folder, self.files.recall(key, status))):
            hides = self._ignores.within(name_of(folder, self.root), fixed_only=named)
            listing = Listing.read(folder, hides)
            self.files.reads += 1
        self.files.touch(key, status, listing.packed)
        return listing
