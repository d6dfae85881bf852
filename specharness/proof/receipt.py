"""A completion, with all that is needed to decide it again, as a signed statement."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from specharness.forensics.history import History
from specharness.ledger.actions import Trust
from specharness.ledger.errors import RunError
from specharness.ledger.events import Amendment, Completion, Evidence, IgnoreFile, Record, Start
from specharness.ledger.keys import Key
from specharness.ledger.plan import Plan, Qualification, Source
from specharness.ledger.rules.completion import standing_completion
from specharness.ledger.values import Value, canonical, listed
from specharness.ledger.view import Amended, View
from specharness.proof.dependencies import Dependency, disclose, portable_files
from specharness.proof.envelope import Subject, signed
from specharness.proof.portability import parents
from specharness.workspace.tracked import tracked_files


class Committed(Value, frozen=True):
    """Evidence, and its place in the run."""

    seq: int
    at: str
    evidence: Evidence


class Predicate(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`key` signed the completion. `ignores` is None for a run that has no workspace."""

    run: str
    origin: str
    seq: int
    hash: str
    at: str
    requested_by: str
    key: str
    trust: Trust
    plan_digest: str
    not_proven: tuple[str, ...]
    enforcement: dict[str, str]
    amendments: tuple[Amended, ...]
    changed_runners: tuple[str, ...]
    evidence: tuple[Committed, ...]
    dependencies: dict[str, Dependency]
    ignores: tuple[IgnoreFile, ...] | None
    plan: Plan
    qualifications: tuple[Qualification, ...]

    def subjects(self) -> tuple[Subject, ...]:
        versions = {name: dependency.version for name, dependency in self.dependencies.items()}
        return (
            Subject.of("files", canonical(portable_files(self.dependencies))),
            Subject.of("resources", canonical(versions)),
        )[self.ignores is None :]


class Receipt(msgspec.Struct, frozen=True):
    """`envelope` is the file's content. `warnings` say why a clone might not match it."""

    envelope: bytes
    warnings: tuple[str, ...]


def export(
    history: History, key: Key, *, retired: Collection[str] = (), is_here: bool = False
) -> Receipt:
    """The last completion, signed by a key of the run or the successor of one that is `retired`.

    With `is_here`, git is asked what it tracks in the workspace.
    """
    head = history.view()
    if (record := head.completion()) is None:
        raise RunError(f"run {history.run} has no completion; `specharness finalize` signs one")
    assert isinstance(record.event, Completion)
    assert record.signer
    if {key.public, *retired}.isdisjoint([record.signer.key, *head.summary.keys]):
        raise RunError(f"only a key of run {history.run} can sign its receipt, not {key.public}")
    view, records = history.view(record.seq), history.until(record.seq)
    workspace = view.summary.workspace
    tracked = tracked_files(workspace.root) if workspace and is_here else None
    hard = [o for o in view.obligations() if o.disposition == "hard"]
    planned = next(r.event for r in reversed(records) if isinstance(r.event, Start | Amendment))
    predicate = Predicate(
        run=record.run,
        origin=view.summary.origin,
        seq=record.seq,
        hash=record.hash,
        at=record.at,
        requested_by=record.actor,
        key=record.signer.key,
        trust=record.event.trust,
        plan_digest=record.event.plan,
        not_proven=record.event.not_proven,
        enforcement=view.summary.enforcement,
        amendments=view.summary.amendments,
        changed_runners=tuple(dict.fromkeys(map(_unplaced, record.event.changed_runners))),
        evidence=tuple(_committed(records[s.seq - 1]) for s in record.event.obligations),
        dependencies=disclose(view, hard, [o for o in hard if view.standing(o.id).key], tracked),
        ignores=workspace.ignores if workspace else None,
        plan=_unplaced_plan(planned.plan),
        qualifications=planned.qualifications,
    )
    warnings = list(_untracked(view, predicate, tracked)) if tracked is not None else []
    if not standing_completion(head):
        warnings.append(f"the run has changed since this completion, which is event {record.seq}")
    return Receipt(signed("receipt", predicate.subjects(), predicate, key), tuple(warnings))


def _committed(record: Record) -> Committed:
    """What a validator printed decides nothing, and is full of this machine's paths."""
    evidence = record.event
    assert isinstance(evidence, Evidence)
    message = evidence.message if evidence.attestation else ""
    return Committed(
        record.seq, record.at, replace(evidence, message=message, repair="", output="")
    )


def _unplaced(name: str) -> str:
    return f".../{PurePosixPath(name).name}" if name.startswith("/") else name


def _unplaced_plan(plan: Plan) -> Plan:
    """A spec outside the workspace goes by its name alone, which leaves the digest as it is."""
    names = {s.file: PurePosixPath(s.file).name for s in plan.specs if s.file.startswith("/")}

    def moved(source: Source) -> Source:
        return replace(source, file=names.get(source.file, source.file))

    return replace(
        plan,
        obligations=tuple(replace(o, source=moved(o.source)) for o in plan.obligations),
        units=tuple(replace(unit, source=moved(unit.source)) for unit in plan.units),
        specs=tuple(replace(spec, file=names.get(spec.file, spec.file)) for spec in plan.specs),
    )


def _untracked(view: View, predicate: Predicate, tracked: frozenset[str]) -> Iterator[str]:
    def missing(names: Sequence[str]) -> list[str]:
        return sorted(name for name in set(names) if tracked.isdisjoint([name, *parents(name)]))

    portable = portable_files(predicate.dependencies)
    if names := missing(list(portable)):
        yield f"git does not track {listed(names, 10)}; a clone that lacks any of it will not match"
    inputs = [
        name
        for obligation in predicate.plan.obligations
        for resource in (obligation.inputs if obligation.disposition == "hard" else ())
        for name, version in view.members(resource).items()
        if name not in portable and version != "dir"
    ]
    if names := missing(inputs):
        yield f"git does not track {listed(names, 10)}; `verify` will not compare that"
