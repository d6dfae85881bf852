"""Where a run stands, as a value: each obligation, why it is in its state, and what to do."""

import shlex

import msgspec

from specharness.ledger.actions import Trust
from specharness.ledger.audit import SignedCompletion, signed_completion
from specharness.ledger.plan import LOCAL, Disposition, Obligation, Source
from specharness.ledger.rules.completion import standing_completion
from specharness.ledger.values import listed
from specharness.ledger.view import Amended, State, View


class ObligationStatus(msgspec.Struct, frozen=True):
    """`output` is the end of what its validator printed, unless it is satisfied."""

    id: str
    disposition: Disposition
    check: str
    state: State
    source: Source
    reason: str
    repair: str
    output: str


class Status(msgspec.Struct, frozen=True):
    """`ready` says that finalize would sign. `completion` is there only while it still holds."""

    run: str
    seq: int
    ready: bool
    obligations: tuple[ObligationStatus, ...]
    completion: SignedCompletion | None
    trust: Trust
    plan: str
    amendments: tuple[Amended, ...]
    closed: bool

    @property
    def unmet(self) -> tuple[ObligationStatus, ...]:
        """The hard obligations that stand in the way of a completion."""
        hard = (o for o in self.obligations if o.disposition == "hard")
        return tuple(o for o in hard if o.state != "satisfied")


def status_of(view: View) -> Status:
    summary, completion = view.summary, standing_completion(view)
    obligations = tuple(_described(view, obligation) for obligation in view.obligations())
    states = {o.state for o in obligations if o.disposition == "hard"}
    return Status(
        run=view.run,
        seq=view.seq,
        ready=states == {"satisfied"} and not summary.closed,
        obligations=obligations,
        completion=signed_completion(completion, view) if completion else None,
        trust=summary.trust,
        plan=summary.plan,
        amendments=summary.amendments,
        closed=summary.closed,
    )


def _described(view: View, obligation: Obligation) -> ObligationStatus:
    standing = view.standing(obligation.id)
    reason, repair, output = standing.reason, standing.repair, standing.output
    waiting = [need for need in obligation.needs if view.standing(need).state != "satisfied"]
    if obligation.disposition != "hard":
        guard = "blocks what it sees, and is not proven" if obligation.guard else ""
        reason = obligation.reason or guard
    elif standing.state == "satisfied":
        output = ""
    elif waiting:
        reason = reason or f"it needs {listed(waiting)}"
        repair = f"Satisfy {listed(waiting)} first."
    elif LOCAL not in obligation.providers:
        names = listed([provider.name for provider in obligation.providers])
        approval = obligation.check == "approval"
        how = "run `specharness approve" if approval else "answer `specharness request"
        command = f"Have {names} {how} {shlex.quote(obligation.id)}`."
        reason = reason or "no evidence yet"
        repair = repair or (command if view.summary.workspace else f"Get evidence from {names}.")
    else:
        reason = reason or "not checked yet"
        command = f"Run `specharness check {shlex.quote(obligation.id)}`."
        repair = repair or (command if view.summary.workspace else "Check it.")
    return ObligationStatus(
        id=obligation.id,
        disposition=obligation.disposition,
        check=obligation.check,
        state=standing.state,
        source=obligation.source,
        reason=reason,
        repair=repair,
        output=output,
    )
