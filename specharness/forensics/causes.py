"""Trace each invalidation back through its prerequisites to a change, and the actions before it."""

from collections.abc import Sequence
from typing import NamedTuple

from specharness.ledger.events import (
    Amendment,
    Authorization,
    Evidence,
    Invalidation,
    Observation,
    Record,
    Start,
)
from specharness.ledger.plan import Obligation
from specharness.workspace.paths import beneath, name_of


class Cause(NamedTuple):
    """Why evidence went stale.

    `origin` is the observation, amendment or new evidence that began it. `path` holds the
    invalidations from there on, the one asked about last. `since` is the evidence that the first
    of them voided: whatever changed did so after that event.
    """

    origin: Record
    path: tuple[Record, ...]
    changed: tuple[str, ...]
    since: int


def causes(records: Sequence[Record]) -> dict[int, Cause]:
    """The cause of every invalidation, by its sequence number."""
    found: dict[int, Cause] = {}
    obligations: dict[str, Obligation] = {}
    observed: dict[str, Record] = {}
    evidence: dict[str, Record] = {}
    stale: dict[str, Cause] = {}
    planned = records[0]
    for record in records:
        match event := record.event:
            case Start() | Amendment():
                planned, obligations = record, {o.id: o for o in event.plan.obligations}
            case Observation():
                observed.update(dict.fromkeys((c.resource for c in event.changes), record))
            case Evidence():
                evidence[event.obligation] = record
                stale.pop(event.obligation, None)
            case Invalidation():
                id, need = event.obligation, event.prerequisite
                since = evidence[id].seq if id in evidence else 0
                if need in stale:
                    cause = stale[need]._replace(path=(*stale[need].path, record))
                else:
                    read = obligations[id].resources if event.changed and id in obligations else ()
                    seen = [observed[name] for name in read if name in observed]
                    origin = max(seen, key=lambda r: r.seq, default=evidence.get(need, planned))
                    cause = Cause(origin, (record,), event.changed, since)
                found[record.seq] = stale[id] = cause
    return found


def suspects(records: Sequence[Record], cause: Cause) -> tuple[list[Record], bool]:
    """The actions that may have made the change, and whether they named a changed file.

    Failing any that did, these are the commands and unclear actions since the evidence.
    """
    start = records[0].event
    root = start.workspace.root if isinstance(start, Start) and start.workspace else "/"
    named, possible = [], []
    for record in records[cause.since : cause.origin.seq] if cause.changed else ():
        event = record.event
        if isinstance(event, Authorization) and event.decision != "block":
            targets = [name_of(write.target, root) for write in event.action.writes]
            if any(beneath(name, t) is not None for name in cause.changed for t in targets):
                named.append(record)
            elif event.action.commands or event.action.unclear:
                possible.append(record)
    return named or possible, bool(named)
