"""An event in a few words."""

from specharness.ledger import events
from specharness.ledger.events import Event
from specharness.ledger.values import listed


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
