"""Which obligations and paths an event is about."""

from collections.abc import Iterable

from specharness.ledger import events
from specharness.ledger.events import Event


def obligations_in(event: Event) -> Iterable[str]:
    match event:
        case events.Start() | events.Amendment():
            return (obligation.id for obligation in event.plan.obligations)
        case events.Authorization():
            return event.obligations + event.repairs
        case events.Refusal():
            return event.unmet
        case events.Completion():
            return (support.id for support in event.obligations)
        case events.Closure():
            return event.enforcement
    return [event.obligation] if hasattr(event, "obligation") else []


def paths_in(event: Event) -> Iterable[str]:
    """Files by their names in the ledger, and resources that have no members by theirs."""
    match event:
        case events.Observation():
            return (name for c in event.changes for name in c.members or [c.resource])
        case events.Invalidation():
            return event.changed
        case events.Authorization():
            return (write.target for write in event.action.writes)
    return []
