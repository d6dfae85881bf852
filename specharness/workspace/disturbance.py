"""Which inputs were written between two scans, even if they were put back."""

import os

from specharness.ledger.plan import Obligation
from specharness.ledger.rules.freshness import difference
from specharness.workspace.observer import Scan
from specharness.workspace.paths import unspelled
from specharness.workspace.tree import Listing


def disturbed(obligation: Obligation, before: Scan, after: Scan) -> list[str]:
    """The names of the disturbed inputs. What the obligation declares as output is not one."""
    watched = obligation.inputs + obligation.runners
    old, new = before.members(watched), after.members(watched)
    names = set(difference(old, new))
    old_stamps, new_stamps = before.tree.files.stamps, after.tree.files.stamps
    restamped = {path for path, stamp in new_stamps.items() if old_stamps.get(path, stamp) != stamp}
    folders = {folder: listing for (folder, _), listing in after.tree.listings.items()}
    own = before.produced(obligation.outputs) | after.produced(obligation.outputs)
    for path in restamped - folders.keys():
        if (name := after.tree.name(path.rstrip("\0"))) in new:
            names.add(name)
    root = after.tree.root
    holding = {os.path.dirname(os.path.join(root, unspelled(name))) for name in new}
    earlier = {folder: listing for (folder, _), listing in before.tree.listings.items()}
    for folder in restamped & folders.keys() & earlier.keys() & holding:
        if not _explained(earlier[folder], folders[folder], before.tree.files.began):
            names.add(after.tree.name(folder) + "/")
    return sorted(name for name in names if name.rstrip("/") not in own)


def _explained(earlier: Listing, now: Listing, since: int) -> bool:
    """Whether an entry accounts for a folder's new stamp. If none does, one came and went."""
    entries = now.visible + now.hidden
    if {entry.name for entry in earlier.visible + earlier.hidden} != {e.name for e in entries}:
        return True
    return any(_ctime(entry) >= since for entry in entries)


def _ctime(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_ctime_ns
    except OSError:
        return 0
