"""A file's version: its bytes, kind and executable bit. Times only decide whether to read it."""

import os
import stat
import time
from collections.abc import Callable
from operator import attrgetter, itemgetter

from blake3 import blake3

from specharness.workspace.listing import Listing

Stamp = tuple[int, int, int, int]
"""Size, inode, mtime and ctime."""
Stamped = tuple[int, int, int, int, str]
"""A stamp, and the version that the file had with it."""

FOLDER = "dir"
_CHUNK = 8 << 20
CLOCK_TICK = 20_000_000
_COARSE_CLOCK_TICK = 2_000_000_000
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter(
    "st_size", "st_ino", "st_mtime_ns", "st_ctime_ns"
)
_kept_stamp = itemgetter(0, 1, 2, 3)


class Files:
    """Gives files their versions during one scan. `known` stamps spare a read when they match."""

    def __init__(self, known: dict[str, Stamped] | None = None) -> None:
        self._known = known or {}
        self.began = time.time_ns()
        self.stamps: dict[str, Stamped] = {}
        self.reads = 0

    def version(self, path: str, status: os.stat_result) -> str:
        """Pipes, sockets and devices are never opened."""
        mode = status.st_mode
        if not stat.S_ISREG(mode):
            return FOLDER if stat.S_ISDIR(mode) else f"special:{stat.filemode(mode)[0]}"
        stamp = stamp_of(status)
        known = self.stamps.get(path) or self._known.get(path)
        if known is None or known[:4] != stamp:
            self.reads += 1
            known = (*stamp, _read(path, status))
        self.stamps[path] = known
        return known[4]

    def versions(self, listing: Listing) -> list[str]:
        """The same for the files that were listed as regular. Nothing, if one no longer is."""
        try:
            statuses = listing.statuses()
        except OSError:
            return []
        return self._versions(listing, statuses) if statuses else []

    def _versions(self, listing: Listing, statuses: list[os.stat_result]) -> list[str]:
        paths = listing.paths(listing.files)
        known = [found for found in map(self._known.get, paths) if found]
        if list(map(_kept_stamp, known)) == list(map(stamp_of, statuses)):
            self.stamps.update(zip(paths, known, strict=True))
            return [found[4] for found in known]
        if not all(stat.S_ISREG(status.st_mode) for status in statuses):
            return []
        return list(map(self.version, paths, statuses))

    def touch(self, key: str, status: os.stat_result, content: str = "") -> None:
        """Keep the stamp of a link or folder, by which a change that was undone is seen.

        The key is its path and one or more NULs, which tell the ways of reading it apart.
        """
        self.stamps[key] = (*stamp_of(status), content)

    def recall(self, key: str, status: os.stat_result) -> str:
        """The content that an earlier scan kept with this very stamp, or nothing."""
        known = self._known.get(key)
        return known[4] if known and known[:4] == stamp_of(status) else ""

    def settled(self) -> dict[str, Stamped]:
        """The stamps that were older than this scan, so that no later write can have the same."""
        return {path: s for path, s in self.stamps.items() if s[3] + _tick(s[3]) < self.began}

    def wait_until_settled(self) -> None:
        """Return once any further write would get a new stamp."""
        newest = max((s[3] + _tick(s[3]) for s in self.stamps.values()), default=0)
        time.sleep(max(0, min(newest - time.time_ns(), _COARSE_CLOCK_TICK)) / 1e9)


def _tick(ctime: int) -> int:
    return CLOCK_TICK if ctime % 1_000_000_000 else _COARSE_CLOCK_TICK


def _read(path: str, status: os.stat_result) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            hasher = blake3(max_threads=blake3.AUTO) if status.st_size > _CHUNK else blake3()
            size = min(status.st_size + 4096, _CHUNK)
            while chunk := os.read(descriptor, size):
                hasher.update(chunk)
                if len(chunk) == status.st_size < size:
                    break  # All of it, though more was asked for.
        finally:
            os.close(descriptor)
    except OSError:
        return f"unreadable:{status.st_ctime_ns}"
    return ("exec:" if status.st_mode & stat.S_IXUSR else "file:") + hasher.hexdigest()
