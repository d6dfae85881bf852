"""From a folder to its run.

A run's id is a digest of the machine and the workspace, and a number. So the ledger itself says
which runs a folder has, with no index, and two starts in one folder collide on the same id.
"""

import os
from bisect import bisect_left
from typing import NamedTuple

from blake3 import blake3

from specharness.connection import Connection
from specharness.ledger.sqlite_store import Mode
from specharness.ledger.store import Store


class Found(NamedTuple):
    id: str
    number: int
    root: str
    open: bool


def run_id(machine: str, root: str, number: int) -> str:
    return f"{blake3(machine.encode() + os.fsencode(root)).hexdigest(5)}-{number}"


def latest(store: Store, machine: str, root: str) -> Found | None:
    """The last run of this very folder."""

    def absent(number: int) -> bool:
        return store.last(run_id(machine, root, number)) is None

    bound = 1
    while not absent(bound):
        bound *= 2
    number = bisect_left(range(bound), True, bound // 2 + 1, key=absent) - 1
    head = store.last(id := run_id(machine, root, number)) if bound > 1 else None
    return Found(id, number, root, head.topic != "close") if head else None


def nearest(connection: Connection, folder: str, mode: Mode = "read") -> Found | None:
    """The open run of the folder or of its nearest parent; failing that, the nearest closed one."""
    if connection.unused:
        return None
    store = connection.store(mode)
    if not connection.home.exists:
        return None
    closed, root = None, os.path.realpath(folder)
    while True:
        found = latest(store, connection.home.machine, root)
        if found and found.open:
            return found
        closed = closed or found
        if root == "/":
            return closed
        root = os.path.dirname(root)
