"""How an obligation came to be in its state, in plain words."""

from collections.abc import Iterator, Sequence

import msgspec

from specharness.forensics.causes import Cause, causes, suspects
from specharness.forensics.history import History
from specharness.forensics.mentions import obligations_in
from specharness.ledger import events
from specharness.ledger.errors import InputError
from specharness.ledger.events import Record
from specharness.ledger.plan import Obligation
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.values import listed
from specharness.status import ObligationStatus, status_of

MAX_ACTIONS = 3
MAX_LATER_STEPS = 20


class Step(msgspec.Struct, frozen=True):
    """One event of the chain."""

    seq: int
    type: str
    at: str
    actor: str
    text: str


class Explanation(msgspec.Struct, frozen=True):
    """`steps` run from the evidence that last went stale, or from the start, to event `seq`."""

    run: str
    seq: int
    obligation: ObligationStatus
    steps: tuple[Step, ...]


def why(history: History, id: str, at: int | None = None) -> Explanation:
    view = history.view(at)
    if (obligation := view.obligation(id)) is None:
        known = [o.id for o in view.obligations()]
        hint = suggestion(id, known) or f"; it has {listed(known, 10)}"
        raise InputError(f"the plan has no obligation '{id}'{hint}")
    status = next(o for o in status_of(view).obligations if o.id == id)
    records, traced = history.records, causes(history.records)
    own = [c for c in traced.values() if id in obligations_in(c.path[-1].event)]
    cause = next((c for c in reversed(own) if c.origin.seq <= view.seq), None)
    told: dict[int, str] = {}
    if cause:
        spread = [c.path[-1] for c in traced.values() if c.origin is cause.origin]
        told.update(_chain(records, cause, spread))
    after = records[cause.path[-1].seq if cause else 0 : view.seq]
    later = [(r.seq, text) for r in after if (text := _later(r, obligation, again=bool(cause)))]
    told.update(later[-MAX_LATER_STEPS:])
    steps = (
        Step(seq, (record := records[seq - 1]).type, record.at, record.actor, text)
        for seq, text in sorted(told.items())
    )
    return Explanation(history.run, view.seq, status, tuple(steps))


def _chain(
    records: Sequence[Record], cause: Cause, spread: Sequence[Record]
) -> Iterator[tuple[int, str]]:
    (id,) = obligations_in(cause.path[-1].event)
    for record in reversed(records[: cause.path[-1].seq]):
        if isinstance(record.event, events.Evidence) and record.event.obligation == id:
            yield record.seq, _evidence(record.event)
            break
    actions, named = suspects(records, cause)
    for record in actions[-MAX_ACTIONS:]:
        yield record.seq, _action(record)
    yield cause.origin.seq, _origin(cause, actions, named)
    on_path = {record.seq for record in cause.path}
    others = [name for r in spread if r.seq not in on_path for name in obligations_in(r.event)]
    for record in cause.path:
        assert isinstance(record.event, events.Invalidation)
        text = f"That made '{record.event.obligation}' stale"
        text += f": {record.event.cause}." if record.event.prerequisite else "."
        if others and record is cause.path[-1]:
            text += f" The same cause made {listed([f'{o!r}' for o in others], 10)} stale."
        yield record.seq, text


def _origin(cause: Cause, actions: Sequence[Record], named: bool) -> str:
    match event := cause.origin.event:
        case events.Evidence():
            return _evidence(event, again=True)
        case events.Amendment():
            return f"{cause.origin.actor} amended the plan: {event.reason}"
    changed = f"{listed(cause.changed, 10) or 'A dependency'} changed"
    if not actions:
        return f"{changed}. No recorded action accounts for it."
    last = f"{actions[-1].actor}'s action at event {actions[-1].seq}"
    if named:
        return f"{changed}, after {last}, which wrote there."
    return f"{changed}, after {last}. No action named it, so who changed it is not known."


def _later(record: Record, obligation: Obligation, again: bool) -> str:
    event, id = record.event, obligation.id
    if isinstance(event, events.Observation):
        read = [c for c in event.changes if c.resource in obligation.resources] if again else []
        names = dict.fromkeys(name for c in read for name in c.members or [c.resource])
        return f"{listed(names)} changed too." if names else ""
    if id not in obligations_in(event):
        return ""
    match event:
        case events.Start():
            return f"{record.actor} froze the plan, with '{id}' from {obligation.source}."
        case events.Amendment():
            return f"{record.actor} amended the plan: {event.reason}"
        case events.Evidence():
            return _evidence(event, again)
        case events.Error():
            return f"Checking '{id}' gave no result: {event.message}."
        case events.Rejection():
            return f"Evidence from {event.provider} was rejected: {event.reason}."
        case events.Authorization():
            return _action(record)
        case events.Refusal():
            return f"{record.actor} asked for a completion, and was refused."
        case events.Completion():
            return f"{record.actor} asked for a completion, and it was signed on that evidence."
    return ""


def _evidence(evidence: events.Evidence, again: bool = False) -> str:
    if evidence.attestation:
        key = evidence.attestation.key
        text = f"{evidence.provider} signed, with {key}, that '{evidence.obligation}'"
    else:
        text = f"'{evidence.obligation}' was checked{' again' if again else ''} and"
    return f"{text} {evidence.result}" + (f": {evidence.message}" if evidence.message else ".")


def _action(record: Record) -> str:
    assert isinstance(record.event, events.Authorization)
    action = record.event.action
    verb = "was blocked from using" if record.event.decision == "block" else "used"
    what = action.summary or listed([write.target for write in action.writes])
    return f"{record.actor} {verb} {action.tool}" + (f": {what}" if what else ".")
