"""What the page's scripts draw: the events, the plans, and each obligation's states over time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec

from specharness.compiler.pipeline import CITES
from specharness.forensics.causes import Cause, causes, suspects
from specharness.forensics.mentions import obligations_in
from specharness.forensics.summary import summary
from specharness.ledger import events
from specharness.ledger.events import Record
from specharness.ledger.evolve import evolve
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import Plan, Source
from specharness.ledger.rules.completion import standing_completion

MAX_NAMES = 50
MAX_SUMMARY = 300

Json = dict[str, Any]


def trace(records: Sequence[Record]) -> Json:
    """`tracks` holds, for each obligation, [first event, state, evidence, reason] in order.

    `signed` holds [completion, the event from which it no longer held or None].
    """
    traced, view = causes(records), MemoryView(records[0].run)
    tracks: dict[str, list[list[Any]]] = defaultdict(list)
    plans, signed = [], []
    holding: list[int | None] | None = None
    for record in records:
        before = view.obligations()
        evolve(view, record)
        event = record.event
        # As in `status --at`, evidence is stale from the event that observes the change.
        since = traced[record.seq].origin.seq if record.seq in traced else record.seq
        touched = set(obligations_in(event))
        if isinstance(event, events.Start | events.Amendment):
            plans.append(_plan(record.seq, event.plan))
            touched.update(obligation.id for obligation in before)
        for id in touched:
            now, track = _standing(view, id), tracks[id]
            if not track or track[-1][1:] != now:
                track.append([max(since, track[-1][0]) if track else since, *now])
        if holding and (isinstance(event, events.Completion) or not standing_completion(view)):
            holding[1], holding = since, None
        if isinstance(event, events.Completion):
            signed.append(holding := [record.seq, None])
    return {
        "events": [_event(record) for record in records],
        "plans": plans,
        "tracks": list(tracks.items()),
        "signed": signed,
        "causes": list(_causes(records, traced)),
    }


def _standing(view: MemoryView, id: str) -> list[Any]:
    obligation, standing = view.obligation(id), view.standing(id)
    if obligation is None:
        return ["absent", None, ""]
    if obligation.disposition != "hard":
        return [obligation.disposition, None, obligation.reason]
    return [standing.state, standing.support and standing.support.seq, standing.reason]


def _plan(seq: int, plan: Plan) -> Json:
    ids: dict[Source, list[str]] = defaultdict(list)
    for obligation in plan.obligations:
        ids[obligation.source].append(obligation.id)
    for id, numbers in plan.compiler.get(CITES, {}).items():
        for number in numbers:
            ids[plan.units[number].source].append(id)
    units = [{**msgspec.structs.asdict(unit), "ids": ids[unit.source]} for unit in plan.units]
    obligations = [msgspec.structs.asdict(obligation) for obligation in plan.obligations]
    return {"seq": seq, "units": units, "obligations": obligations}


def _event(record: Record) -> Json:
    """Plans are given once, and an observation of a whole tree by its first names."""
    match event := record.event:
        case events.Start():
            fields: Json = {"plan": event.plan.digest, "keys": event.keys}
        case events.Amendment():
            fields = {"plan": event.plan.digest, "reason": event.reason}
        case events.Observation():
            fields = {change.resource: _members(change) for change in event.changes[:MAX_NAMES]}
        case events.Completion():
            fields = msgspec.to_builtins(event)
            stood = (f"{s.id}: event {s.seq}, from {s.provider}" for s in event.obligations)
            fields["obligations"] = list(stood)
        case _:
            fields = msgspec.to_builtins(event)
    if not isinstance(event, events.Observation):
        fields.pop("type", None)
    return {
        "type": record.type,
        "at": record.at,
        "actor": record.actor,
        "hash": record.hash,
        "key": record.signer.key if record.signer else "",
        "summary": summary(event)[:MAX_SUMMARY],
        "fields": fields,
    }


def _members(change: events.Change) -> list[str]:
    first = islice(change.members.items(), MAX_NAMES)
    names = [name if version else f"{name} (removed)" for name, version in first]
    if more := len(change.members) - len(names):
        names.append(f"and {more} more")
    return names or [change.version]


def _causes(records: Sequence[Record], traced: Mapping[int, Cause]) -> Iterator[Json]:
    """One for each event that made evidence stale, with [obligation, prerequisite] for each."""
    by_origin: dict[int, list[Cause]] = defaultdict(list)
    for cause in traced.values():
        by_origin[cause.origin.seq].append(cause)
    for seq, group in sorted(by_origin.items()):
        origin, (actions, named) = records[seq - 1].event, suspects(records, group[0])
        stale = [e for c in group if isinstance(e := c.path[-1].event, events.Invalidation)]
        changes = origin.changes if isinstance(origin, events.Observation) else ()
        yield {
            "seq": seq,
            "changed": list(dict.fromkeys(name for cause in group for name in cause.changed)),
            "resources": [change.resource for change in changes],
            "action": actions[-1].seq if actions else None,
            "named": named,
            "stale": [(event.obligation, event.prerequisite) for event in stale],
        }
