"""From a layout to bubblewrap's mount options."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

from specharness.ledger.errors import RunError
from specharness.sandbox import caches
from specharness.sandbox.layout import Layout, outermost, within
from specharness.workspace.paths import beneath

TEMPORARY = "/tmp/.specharness"
"""`TMPDIR` inside. In /tmp itself, a name may be taken by a folder that is kept in sight."""

_SCRATCH = ("/tmp", "/var/tmp", "/dev/shm")
_RUNTIME = "/run"
_ACCELERATORS = ("nvidia*", "dri", "kfd", "dxg")
_SYSTEM_LINKS = ("/etc/resolv.conf", "/run/current-system", "/run/opengl-driver")


class Mounts:
    """`options` name `descriptors`, which the caller passes on and closes.

    What an agent can write to is mounted by descriptor: a path could be swapped for a link to the
    state folder between our look at it and bubblewrap's.
    """

    def __init__(self, layout: Layout, home: str, overlays: bool) -> None:
        self.descriptors: list[int] = []
        self._layout = layout
        real = {os.path.realpath(path) for path in (*_SCRATCH, _RUNTIME) if os.path.isdir(path)}
        self._private = [path for path in sorted(real) if not within(path, layout.writable)]
        try:
            self.options = self._options(home, overlays)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.pop())

    def _options(self, home: str, overlays: bool) -> list[str]:
        layout = self._layout
        shown = outermost(self._kept_in_sight())
        mounts = {"/": ["--ro-bind", "/", "/"], "/dev": ["--dev", "/dev"]}
        mounts["/proc"] = ["--proc", "/proc"]
        mounts |= {path: ["--perms", "1777", "--tmpfs", path] for path in self._private}
        mounts[TEMPORARY] = ["--perms", "1777", "--tmpfs", TEMPORARY]
        mounts |= {path: ["--ro-bind-try", path, path] for path in shown}
        mounts |= caches.mounts(home, layout, overlays)
        devices = [path for name in _ACCELERATORS for path in glob(f"/dev/{name}")]
        for path in {*devices, *layout.writable, *layout.pinned, *layout.reopened}:
            if within(path, ["/dev"]) and not within(path, _SCRATCH):
                mounts[path] = ["--dev-bind-try", path, path]
            else:
                mounts[path] = self._bound("--bind-fd", path)
        for path in layout.protected:
            mounts[path] = self._bound("--ro-bind-fd", path)
        # The probe hides nothing, so that a socket that comes and goes cannot make it fail.
        found = _sockets(layout.needed, self._private) if layout.hidden else ()
        sockets = [path for path in found if not within(path, [*layout.writable, "/dev"])]
        sealed = []
        for path in outermost([*layout.hidden, *sockets]):
            if not within(path, self._private) or within(path, shown + layout.writable):
                if os.path.isdir(path):
                    mounts[path] = ["--tmpfs", path]
                    sealed += ["--remount-ro", path]
                elif os.path.exists(path):
                    mounts[path] = ["--ro-bind", os.devnull, path]
        ordered = sorted(mounts, key=lambda path: Path(path).parts)
        return [option for path in ordered for option in mounts[path]] + sealed

    def _bound(self, option: str, path: str) -> list[str]:
        try:
            self.descriptors.append(descriptor := os.open(path, os.O_PATH))
        except FileNotFoundError:
            return []
        if os.readlink(f"/proc/self/fd/{descriptor}") != path:
            raise RunError(f"{path} has become a link, so the sandbox cannot be set up")
        return [option, str(descriptor), path]

    def _kept_in_sight(self) -> Iterator[str]:
        """Under /tmp the whole top folder is kept, since a project reads what lies beside it."""
        layout = self._layout
        for path in _spellings([*layout.writable, *layout.needed, *_SYSTEM_LINKS]):
            for folder in (TEMPORARY, *self._private):
                if (rest := beneath(path, folder)) is not None:
                    top = path if folder == _RUNTIME else f"{folder}/{rest.partition('/')[0]}"
                    if rest and (os.path.isdir(top) or os.path.isfile(top)):
                        yield top
                    break


def _spellings(paths: Iterable[str]) -> set[str]:
    given = {os.path.normpath(path) for path in paths if path.startswith("/")}
    return given | {os.path.realpath(path) for path in given}


def _sockets(named: Iterable[str], private: Iterable[str]) -> Iterator[str]:
    """Sockets in the file system. A read-only mount would not keep anyone from connecting.

    The kernel lists them by the names that they were bound to, and ssh renames its own. So their
    neighbours are looked at too. One that a variable names may come from another namespace.
    """
    rows = Path("/proc/net/unix").read_bytes().split(b"\n")
    bound = {os.fsdecode(b"/" + row.partition(b" /")[2]) for row in rows if b" /" in row}
    paths = bound.union(path for path in named if path.startswith("/"))
    for folder in set(map(os.path.dirname, bound)).difference(private):
        with suppress(OSError), os.scandir(folder) as entries:
            paths.update(e.path for e in entries if not (e.is_file() or e.is_dir()))
    for path in paths:
        with suppress(OSError):
            if stat.S_ISSOCK(os.stat(path).st_mode):
                yield os.path.realpath(path)
