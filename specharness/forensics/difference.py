"""What differs between two moments of a run."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from specharness.ledger.rules.freshness import difference as differing
from specharness.ledger.rules.freshness import version_of
from specharness.ledger.view import View
from specharness.status import ObligationStatus, status_of

_EMPTY = version_of({})


class PathChange(msgspec.Struct, frozen=True):
    """A file, or a resource that has no members."""

    path: str
    change: Literal["added", "changed", "removed"]


class ObligationChange(msgspec.Struct, frozen=True):
    """`before` and `after` are states, or None outside the plan. New evidence is a change too."""

    id: str
    before: str | None
    after: str | None
    evidence: int | None
    reason: str


class Difference(msgspec.Struct, frozen=True):
    """From event `since` to event `seq`. `ready` is as of the latter."""

    run: str
    since: int
    seq: int
    was_ready: bool
    ready: bool
    obligations: tuple[ObligationChange, ...]
    paths: tuple[PathChange, ...]


def difference(before: View, after: View) -> Difference:
    old, new = status_of(before), status_of(after)
    was, now = ({o.id: o for o in status.obligations} for status in (old, new))
    changes = []
    for id in now | was:
        states, support = (_state(was.get(id)), _state(now.get(id))), after.standing(id).support
        if states[0] != states[1] or support != before.standing(id).support:
            reason = now[id].reason if id in now else ""
            changes.append(ObligationChange(id, *states, support.seq if support else None, reason))
    read = ({name for o in view.obligations() for name in o.resources} for view in (before, after))
    watched = set.intersection(*read)
    paths = path_changes(_versions(before, watched), _versions(after, watched))
    return Difference(new.run, old.seq, new.seq, old.ready, new.ready, tuple(changes), paths)


def path_changes(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[PathChange, ...]:
    return tuple(
        PathChange(name, "added" if name not in before else "changed" if version else "removed")
        for name, version in differing(before, after).items()
    )


def _state(status: ObligationStatus | None) -> str | None:
    if status is None:
        return None
    return status.state if status.disposition == "hard" else status.disposition


def _versions(view: View, resources: set[str]) -> dict[str, str]:
    """Where resources saw one file at different times, the later sight counts."""
    found = [(r.seq, name, r.version) for name in resources if (r := view.resource(name))]
    versions: dict[str, str] = {}
    for _, name, version in sorted(found):
        is_set = view.members(name) or version == _EMPTY
        versions.update(view.members(name) if is_set else {name: version})
    return versions
