"""Replay runs through the rules, and say who signed what."""

from collections.abc import Iterable, Iterator

import msgspec

from specharness.ledger.actions import Trust
from specharness.ledger.errors import DamageError
from specharness.ledger.events import Completion, Record, Support
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.store import Store
from specharness.ledger.view import Amended, Summary


class SignedBy(msgspec.Struct, frozen=True):
    """The name is a claim; the key is proof."""

    name: str
    key: str


class SignedCompletion(msgspec.Struct, frozen=True):
    """Who asked for a completion, which key signed it, and on what evidence."""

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


class Problem(msgspec.Struct, frozen=True):
    """The first bad event of a run."""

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


def audit(store: Store, runs: Iterable[str]) -> Audit:
    """Needs no private key and no workspace, and trusts no projection."""
    problems: list[Problem] = []
    completions: list[SignedCompletion] = []
    counts = []
    for run in runs:
        view = MemoryView(run)
        try:
            for completion in _completions(store, view):
                completions.append(completion)
        except DamageError as damage:
            problems.append(Problem(damage.run, damage.seq, damage.problem))
        counts.append(view.seq)
    return Audit(not problems, tuple(problems), tuple(completions), len(counts), sum(counts))


def signed_completion(record: Record, summary: Summary) -> SignedCompletion:
    """Describe the record of a completion."""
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
        amendments=tuple(a for a in summary.amendments if a.seq in event.amendments),
        changed_runners=event.changed_runners,
    )


def _completions(store: Store, view: MemoryView) -> Iterator[SignedCompletion]:
    for record in replay(view, store.read(view.run)):
        if isinstance(record.event, Completion):
            yield signed_completion(record, view.summary)
    if not view.seq:
        raise DamageError(str(view.run), 1, "it is missing")
