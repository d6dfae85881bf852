"""Sources that arrived with an old mtime, by a rename, `cp -p` or an archive.

We go by their bytes. But make, cargo and their like go by mtime, and would pass on an old build.
"""

import os
import time
from collections.abc import Container
from contextlib import suppress

from specharness.workspace.files import CLOCK_TICK
from specharness.workspace.paths import beneath
from specharness.workspace.tree import Tree

_BACKDATED_BY = CLOCK_TICK // 2
"""Nanoseconds. A file that is written and at once renamed into place is not backdated.

A validator waits a whole tick after the last change, so none can have built within this time.
"""


def bring_forward(tree: Tree, since: int, outputs: Container[str]) -> bool:
    """Date them now, in their old order. True if any came after `since`, in nanoseconds.

    Outputs and binary files are left alone: an old build must not come to look new.
    """
    found = sorted(
        (mtime, path)
        for path, (_, _, mtime, ctime, version) in tree.files.stamps.items()
        if ctime >= since and ctime - mtime > _BACKDATED_BY and not path.endswith("\0")
        if version.startswith(("file:", "exec:")) and tree.name(path) not in outputs
    )
    for place, (_, path) in enumerate(found):
        with suppress(OSError):
            _date(path, tree.root, time.time_ns() + place)
    return bool(found)


def _date(path: str, root: str, moment: int) -> None:
    if beneath(real := os.path.realpath(path), root):
        descriptor = os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            if b"\0" not in os.read(descriptor, 8192):
                os.utime(descriptor, ns=(moment, moment))
        finally:
            os.close(descriptor)
