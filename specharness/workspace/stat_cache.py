"""Stamps kept between commands, so that `status` reads only what changed. Never for evidence."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from specharness.workspace.files import Files, Stamp, Stamped, stamp_of
from specharness.workspace.listing import Listing

Packed = tuple[bytes, str]
"""The names and stamps of a folder's files, to be compared at one go, and their versions."""

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[dict[str, Stamped], dict[str, Packed]]).decode
_decode_stamps = msgspec.msgpack.Decoder(tuple[list[str], list[Stamp]]).decode


class CachedFiles(Files):
    """A cache that is damaged, or cannot be saved, costs only time."""

    def __init__(self, path: Path) -> None:
        try:
            known, self._kept = _decode(path.read_bytes())
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            known, self._kept = {}, {}
        super().__init__(known)
        self._path = path
        self._packed: dict[str, Packed] = {}

    def _versions(self, listing: Listing, statuses: list[os.stat_result]) -> list[str]:
        folder, names = listing.folder, listing.files
        if not (folder + "".join(names)).isprintable():
            return super()._versions(listing, statuses)
        stamps, joined = kept = self._kept.get(folder, (b"", ""))
        versions, now = joined.split(), _encode((names, list(map(stamp_of, statuses))))
        if stamps == now and len(versions) == len(names):
            self._packed[folder] = kept
            return versions
        paths = listing.paths(names)
        known = _unpacked(listing, kept) | {p: self.stamps[p] for p in paths if p in self.stamps}
        apart = Files(known)
        apart.began = self.began
        versions = apart._versions(listing, statuses)
        self._known.update(apart.stamps)
        self._packed[folder] = self._kept[folder] = _packed(apart.settled())
        self.reads += 1
        return versions

    def save(self) -> None:
        """A scan that found all as it was has nothing to add."""
        if self.reads:
            stamps = {k: s for k, s in self.settled().items() if k.rstrip("\0").isprintable()}
            partial = self._path.with_suffix(f".{os.getpid()}")
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(_encode((stamps, self._packed)))
                partial.replace(self._path)


def _packed(files: dict[str, Stamped]) -> Packed:
    names, stamped = [path.rpartition("/")[2] for path in files], files.values()
    return _encode((names, [s[:4] for s in stamped])), " ".join(s[4] for s in stamped)


def _unpacked(listing: Listing, packed: Packed) -> dict[str, Stamped]:
    try:
        names, stamps = _decode_stamps(packed[0])
        rows = zip(listing.paths(names), stamps, packed[1].split(), strict=True)
        return {path: (*stamp, version) for path, stamp, version in rows}
    except (msgspec.DecodeError, ValueError):
        return {}
