"""How each event changes a run. Pure: it reads the record and the view, and nothing else."""

from msgspec.structs import replace

from specharness.ledger.actions import Trust
from specharness.ledger.events import (
    Amendment,
    Authorization,
    Close,
    Closure,
    Completion,
    Error,
    Evidence,
    Handover,
    Invalidation,
    Observation,
    Record,
    Session,
    Start,
    Support,
)
from specharness.ledger.view import Amended, MutableView, Resource, Standing, Summary

SUPERVISOR = "supervisor"
"""The host of the sessions during which a sandbox accounts for changes to the workspace."""


def evolve(view: MutableView, record: Record) -> None:
    """Fold the run's next record into the view."""
    event = record.event
    match event:
        case Authorization():
            _worked_under(view, event.trust)
        case Session():
            if event.host == SUPERVISOR:
                step = {"began": 1, "ended": -1}.get(event.phase, 0)
                view.summary = replace(view.summary, sandboxes=view.summary.sandboxes + step)
            _worked_under(view, event.trust)
        case Observation():
            if view.summary.trust == "sandboxed" and _edited_from_outside(view, event):
                _worked_under(view, "cooperative")
            for change in event.changes:
                resource = Resource(change.version, record.seq)
                view.set_resource(change.resource, resource, change.members)
        case Invalidation():
            before = view.standing(event.obligation)
            if before.support:
                stale = Standing("stale", before.support, reason=event.cause)
                view.set_standing(event.obligation, stale)
        case Evidence():
            _commit(view, event, record.seq)
        case Error():
            before = view.standing(event.obligation)
            if before.state != "satisfied":
                reason = f"no result: {event.message}"
                after = replace(before, reason=reason, repair=event.repair, output=event.output)
                view.set_standing(event.obligation, after)
        case Completion():
            view.set_completion(record)
        case Start():
            view.set_plan(event.plan)
            view.summary = Summary(
                origin=record.hash,
                plan=event.plan.digest,
                specs=event.plan.specs,
                keys=event.keys,
                workspace=event.workspace,
                policy=event.policy,
                trust=event.policy.trust,
            )
        case Amendment():
            _amend(view, event, record)
        case Handover():
            view.summary = replace(view.summary, keys=event.keys)
        case Closure():
            view.summary = replace(view.summary, enforcement=dict(event.enforcement))
        case Close():
            view.summary = replace(view.summary, closed=True)
    if record.request:
        view.set_seen(f"request:{record.request}", record.seq)
    view.advance(record)


def _worked_under(view: MutableView, trust: Trust) -> None:
    if trust == "cooperative" and view.summary.trust != trust:
        view.summary = replace(view.summary, trust=trust)


def _edited_from_outside(view: MutableView, observation: Observation) -> bool:
    """Whether files that were seen before have changed while no sandbox was at work."""
    return view.summary.sandboxes <= 0 and any(
        change.members and view.resource(change.resource) for change in observation.changes
    )


def _commit(view: MutableView, evidence: Evidence, seq: int) -> None:
    attestation = evidence.attestation
    id = evidence.obligation
    standing = Standing(
        state="satisfied" if evidence.result == "passed" else "failed",
        support=Support(id, seq, evidence.provider, evidence.validator, evidence.dependencies),
        needs=evidence.needs,
        key=attestation.key if attestation else "",
        reason=evidence.message,
        repair=evidence.repair,
        output=evidence.output,
    )
    view.set_standing(id, standing)
    if attestation:
        view.set_seen(f"attestation:{attestation.key}:{attestation.nonce}", seq)
    else:
        _worked_under(view, evidence.trust)


def _amend(view: MutableView, amendment: Amendment, record: Record) -> None:
    kept = {o.id for o in amendment.plan.obligations if o.disposition == "hard"}
    for obligation in view.obligations():
        if obligation.id not in kept:
            view.set_standing(obligation.id, Standing())
    view.set_plan(amendment.plan)
    amended = Amended(record.seq, record.at, record.actor, amendment.reason)
    view.summary = replace(
        view.summary,
        plan=amendment.plan.digest,
        specs=amendment.plan.specs,
        amendments=(*view.summary.amendments, amended),
        enforcement={},
    )
