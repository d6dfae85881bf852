"""Which inputs were written between two scans, even if they were put back."""

import os

from specharness.ledger.plan import Obligation
from specharness.ledger.rules.freshness import difference
from specharness.workspace.listing import LISTED, Listing
from specharness.workspace.observer import Scan
from specharness.workspace.paths import unspelled


def disturbed(obligation: Obligation, before: Scan, after: Scan) -> list[str]:
    """The names of the disturbed inputs. What the obligation declares as output is not one."""
    watched = obligation.inputs + obligation.runners
    old, new = before.members(watched), after.members(watched)
    names = set(difference(old, new))
    old_stamps, new_stamps = before.tree.files.stamps, after.tree.files.stamps
    keys = {key for key, stamp in new_stamps.items() if old_stamps.get(key, stamp) != stamp}
    restamped = {key.rstrip("\0") for key in keys if key.endswith(LISTED)}
    folders = {folder: listing for (folder, _), listing in after.tree.listings.items()}
    own = before.produced(obligation.outputs) | after.produced(obligation.outputs)
    for key in keys:
        if not key.endswith(LISTED) and (name := after.tree.name(key.rstrip("\0"))) in new:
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
    if set(earlier.names) != set(now.names):
        return True
    return any(_ctime(path) >= since for path in now.paths(now.names))


def _ctime(path: str) -> int:
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return 0
