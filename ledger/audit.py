"""Replay runs through the rules, and say who signed what."""

from collections.abc import Collection, Iterable

import msgspec

from specharness.ledger.actions import Trust
from specharness.ledger.errors import DamageError
from specharness.ledger.events import Completion, Record, Support
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.store import Store
from specharness.ledger.view import Amended, View


class SignedBy(msgspec.Struct, frozen=True):
    """The name is a claim; the key is proof."""

    name: str
    key: str


class SignedCompletion(msgspec.Struct, frozen=True):
    """Who asked for a completion, which key signed it, and on what evidence.

    `attested_by` has the key of the outside provider, for each obligation that one signed for.
    """

    run: str
    seq: int
    hash: str
    at: str
    requested_by: str
    signed_by: SignedBy
    trust: Trust
    plan: str
    obligations: tuple[Support, ...]
    not_proven: tuple[str, ...]
    amendments: tuple[Amended, ...]
    changed_runners: tuple[str, ...]
    attested_by: dict[str, str]


class Head(msgspec.Struct, frozen=True):
    """The last event of a run, as a checkpoint saw it."""

    run: str
    seq: int
    hash: str


class Problem(msgspec.Struct, frozen=True):
    """The first bad event of a run. A bad checkpoint has no run, and `seq` 0."""

    run: str
    seq: int
    message: str


class Audit(msgspec.Struct, frozen=True):
    """`completions` are those that verify, including any that come before a run's problem."""

    ok: bool
    problems: tuple[Problem, ...]
    completions: tuple[SignedCompletion, ...]
    runs: int
    events: int


def audit(
    store: Store, runs: Iterable[str], trusted: Collection[str] = (), heads: Iterable[Head] = ()
) -> Audit:
    """Needs no private key and no workspace, and trusts no projection.

    With `trusted` keys, no other may have signed anything. Each run must extend its `heads`.
    """
    kept: dict[str, set[Head]] = {run: set() for run in runs}
    for head in heads:
        kept.setdefault(head.run, set()).add(head)
    problems: list[Problem] = []
    completions: list[SignedCompletion] = []
    events = 0
    for run, own in kept.items():
        found: list[SignedCompletion] = []
        view = MemoryView(run)
        try:
            _verify(store, view, trusted, own, found)
            events += view.seq
        except DamageError as damage:
            problems.append(Problem(damage.run, damage.seq, damage.problem))
            events += max(0, min(view.seq, damage.seq - 1))
            found = [completion for completion in found if completion.seq < damage.seq]
        completions += found
    return Audit(not problems, tuple(problems), tuple(completions), len(kept), events)


def signed_completion(record: Record, view: View) -> SignedCompletion:
    """Describe the record of a completion that holds in the view."""
    event, signer = record.event, record.signer
    assert isinstance(event, Completion)
    assert signer
    return SignedCompletion(
        run=record.run,
        seq=record.seq,
        hash=record.hash,
        at=record.at,
        requested_by=record.actor,
        signed_by=SignedBy(signer.name, signer.key),
        trust=event.trust,
        plan=event.plan,
        obligations=event.obligations,
        not_proven=event.not_proven,
        amendments=tuple(a for a in view.summary.amendments if a.seq in event.amendments),
        changed_runners=event.changed_runners,
        attested_by={s.id: key for s in event.obligations if (key := view.standing(s.id).key)},
    )


def _verify(
    store: Store,
    view: MemoryView,
    trusted: Collection[str],
    heads: Iterable[Head],
    completions: list[SignedCompletion],
) -> None:
    run, due, agreed = str(view.run), sorted(heads, key=lambda head: -head.seq), 0
    for record in replay(view, store.read(view.run)):
        signer = record.signer
        if trusted and signer and signer.key not in trusted:
            raise DamageError(
                run, record.seq, f"it is signed by {signer.key}, which is not trusted"
            )
        while due and due[-1].seq == record.seq:
            if due.pop().hash != record.hash:
                problem = f"the history was rewritten: event {record.seq} is not the checkpoint's"
                raise DamageError(run, min(agreed + 1, record.seq), problem)
            agreed = record.seq
        if isinstance(record.event, Completion):
            completions.append(signed_completion(record, view))
    if due:
        loss = "the tail was cut, or the run rewritten" if view.seq else "the run was deleted"
        raise DamageError(run, view.seq + 1, f"{loss}: the checkpoint has event {due[0].seq}")
    if not view.seq:
        raise DamageError(run, 1, "it is missing")
