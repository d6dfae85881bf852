"""What a ledger says about the agents that worked under it, with no verifier."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from specharness.forensics.history import read_history
from specharness.ledger import events
from specharness.ledger.audit import Problem
from specharness.ledger.events import Record
from specharness.ledger.store import Store


class ObligationStats(msgspec.Struct):
    """Summed over the runs that have this id. A repair is a pass that follows a failure."""

    id: str
    checks: int = 0
    failures: int = 0
    errors: int = 0
    repairs: int = 0
    invalidations: int = 0
    refusals: int = 0
    seconds: float = 0.0


class Stats(msgspec.Struct, frozen=True):
    """A claim is a recorded request for a completion. `obligations` fail most first.

    A run with one of the `problems` is counted as far as it verifies.
    """

    runs: int
    runs_signed: int
    events: int
    claims: int
    claims_refused: int
    repairs: int
    invalidations: int
    actions: int
    actions_blocked: int
    evidence_rejected: int
    validator_seconds: float
    obligations: tuple[ObligationStats, ...]
    problems: tuple[Problem, ...]


def stats(store: Store, runs: Sequence[str]) -> Stats:
    types: Counter[str] = Counter()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    problems: list[Problem] = []
    signed = blocked = 0
    for run in runs:
        history = read_history(store, run)
        records = history.records
        problems += history.problems
        types.update(record.type for record in records)
        signed += any(record.type == "completion" for record in records)
        actions = (r.event for r in records if isinstance(r.event, events.Authorization))
        blocked += sum(action.decision == "block" for action in actions)
        _tally(records, tallies)
    obligations = [
        ObligationStats(id, seconds=tally.pop("milliseconds", 0) / 1000, **tally)
        for id, tally in tallies.items()
    ]
    return Stats(
        runs=len(runs),
        runs_signed=signed,
        events=types.total(),
        claims=types["completion"] + types["refusal"],
        claims_refused=types["refusal"],
        repairs=sum(obligation.repairs for obligation in obligations),
        invalidations=types["invalidation"],
        actions=types["authorization"],
        actions_blocked=blocked,
        evidence_rejected=types["rejection"],
        validator_seconds=round(sum(obligation.seconds for obligation in obligations), 3),
        obligations=tuple(sorted(obligations, key=lambda o: (-o.failures, -o.errors, o.id))),
        problems=tuple(problems),
    )


def _tally(records: Iterable[Record], tallies: dict[str, Counter[str]]) -> None:
    failing: set[str] = set()
    for record in records:
        match event := record.event:
            case events.Evidence() | events.Error():
                id, tally = event.obligation, tallies[event.obligation]
                tally.update(checks=1, milliseconds=round(event.seconds * 1000))
                if isinstance(event, events.Error):
                    tally["errors"] += 1
                elif event.result == "failed":
                    tally["failures"] += 1
                    failing.add(id)
                elif id in failing:
                    tally["repairs"] += 1
                    failing.remove(id)
            case events.Invalidation():
                tallies[event.obligation]["invalidations"] += 1
            case events.Refusal():
                for id in event.unmet:
                    tallies[id]["refusals"] += 1
