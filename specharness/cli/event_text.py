"""An event as one flat JSON object, or as one line for people."""

from typing import Any

import msgspec

from specharness.cli.output import one_line
from specharness.ledger import events
from specharness.ledger.events import Event, Record
from specharness.ledger.values import listed


def flat(record: Record) -> dict[str, Any]:
    """Every field of the event is there, also those that are not stored as they have a default."""
    place = {"run": record.run, "seq": record.seq, "type": record.type, "at": record.at}
    proof = {"prev": record.prev, "signer": record.signer, "signature": record.signature}
    fields = msgspec.structs.asdict(record.event)
    return {**place, "actor": record.actor, "hash": record.hash, **fields, **proof}


def line(record: Record) -> str:
    head = f"{record.seq:>4}  {record.at}  {one_line(record.actor)}  {record.type:<13}"
    return f"{head}  {one_line(summary(record.event))}".rstrip()


def summary(event: Event) -> str:
    match event:
        case events.Start():
            specs = listed([spec.file for spec in event.plan.specs])
            return f"{specs}: {listed([obligation.id for obligation in event.plan.obligations])}"
        case events.Amendment():
            return event.reason
        case events.Handover():
            return f"to {listed(event.keys)}"
        case events.Observation():
            return listed({n: 0 for c in event.changes for n in c.members or [c.resource]})
        case events.Evidence():
            return f"{event.obligation} {event.result}, from {event.provider}. {event.message}"
        case events.Error():
            return f"{event.obligation}: {event.message}"
        case events.Rejection():
            return f"{event.obligation}, from {event.provider}: {event.reason}"
        case events.Invalidation():
            return f"{event.obligation}: {event.cause}"
        case events.Authorization():
            return f"{event.decision} {event.action.tool}: {event.action.summary}"
        case events.Session():
            return f"{event.host} {event.phase}. {event.detail}"
        case events.Closure():
            return listed([f"{id} is {how}" for id, how in event.enforcement.items()])
        case events.Probe():
            return f"{event.obligation}: {'; '.join(event.findings) or 'no finding'}"
        case events.Refusal():
            return f"not satisfied: {listed(event.unmet)}"
        case events.Completion():
            return f"{event.trust}, on {listed([support.id for support in event.obligations])}"
        case events.Close():
            return ""
