"""Copy runs from one store to another byte for byte, so that hashes and signatures still hold."""

from itertools import zip_longest

import msgspec

from specharness.ledger.errors import InputError, LedgerError
from specharness.ledger.store import Store


class Moved(msgspec.Struct, frozen=True):
    """`events` is all that the source holds, and `copied` those that the destination lacked."""

    runs: int
    events: int
    copied: int


def move(source: Store, destination: Store) -> Moved:
    """Safe to repeat: a run is copied in one transaction, and only what is missing of it.

    Nothing is verified or mended on the way, so an audit of the copy finds what it found before.
    """
    shared = {run: _shared(source, destination, run) for run in source.runs()}
    events = copied = 0
    for run, (count, head) in shared.items():
        rows = list(source.read(run, head))
        destination.append(rows)
        if any(a != b for a, b in zip_longest(rows, destination.read(run, head)) if a):
            raise LedgerError(f"{destination.location}: run {run} does not read back as written")
        events, copied = events + count + len(rows), copied + len(rows)
    return Moved(len(shared), events, copied)


def _shared(source: Store, destination: Store, run: str) -> tuple[int, int]:
    """How many of the run's rows both stores hold, and the number of the last."""
    count = head = 0
    for theirs, ours in zip(destination.read(run), source.read(run), strict=False):
        if theirs != ours:
            raise InputError(
                f"{destination.location} holds another history of run {run}, from event "
                f"{ours.originator_version} on; nothing was copied"
            )
        count, head = count + 1, ours.originator_version
    return count, head
