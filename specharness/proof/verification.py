"""Check a receipt with no ledger: its signature, its decision, and what it is a receipt for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from specharness.compiler.specfile import read_spec
from specharness.forensics.difference import PathChange
from specharness.ledger.actions import Policy
from specharness.ledger.audit import SignedBy, SignedCompletion
from specharness.ledger.errors import InputError
from specharness.ledger.events import FORMAT, Completion, Event, Record, Start, Support
from specharness.ledger.evolve import evolve
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import Unit
from specharness.ledger.rules import objection
from specharness.ledger.values import listed
from specharness.ledger.view import Resource
from specharness.proof.checkout import differences
from specharness.proof.dependencies import local_resources, portable_files
from specharness.proof.envelope import Envelope
from specharness.proof.files import Document, StrPath, decoded, loaded, public_keys
from specharness.proof.receipt import Predicate


class Verification(msgspec.Struct, frozen=True):
    """`key` signed the receipt. Nothing is told of one that no trusted key signed.

    `compared` counts the files that were, and `local` names the resources that cannot be.
    `not_enforced` holds the requirements of the spec that the completion does not cover.
    """

    ok: bool
    problems: tuple[str, ...]
    key: str | None = None
    completion: SignedCompletion | None = None
    differences: tuple[PathChange, ...] = ()
    compared: int = 0
    local: tuple[str, ...] = ()
    not_enforced: tuple[Unit, ...] = ()


def verify(
    receipt: Document,
    keys: Iterable[StrPath] | StrPath,
    *,
    workspace: StrPath | None = None,
    specs: Iterable[StrPath] = (),
) -> Verification:
    """`keys` are public keys, or files of them. A receipt that fails is no exception."""
    trusted, document = public_keys(keys), loaded(receipt, "the receipt")
    envelope = decoded(document.content, Envelope, document.name, "a receipt")
    if (key := envelope.signer(trusted)) is None:
        return Verification(False, (f"it is altered, or not signed by {listed(trusted)}",))
    statement = envelope.statement("receipt", Predicate, document.name)
    predicate = statement.predicate
    if statement.subject != predicate.subjects():
        return Verification(False, ("its subjects are not those of its dependencies",), key)
    if problem := _objection(predicate):
        return Verification(False, (f"the rules refuse this completion: {problem}",), key)
    problems = list(_spec_problems(predicate, specs))
    changes: tuple[PathChange, ...] = ()
    if workspace is not None:
        if predicate.ignores is None:
            raise InputError(f"run {predicate.run} had no workspace to compare with")
        terms = (predicate.dependencies, predicate.ignores, predicate.plan.obligations)
        if changes := differences(workspace, *terms, document):
            problems.append(f"the workspace differs in {listed([c.path for c in changes])}")
    return Verification(
        ok=not problems,
        problems=tuple(problems),
        key=key,
        completion=_described(predicate),
        differences=changes,
        compared=0 if workspace is None else len(portable_files(predicate.dependencies)),
        local=local_resources(predicate.dependencies),
        not_enforced=tuple(
            unit for unit in predicate.plan.units if unit.disposition not in ("hard", "residual")
        ),
    )


def _objection(predicate: Predicate) -> str:
    """Put the stated plan, versions and evidence to the rules that a live run is held to."""
    view = MemoryView(predicate.run)

    def admitted(seq: int, event: Event) -> str:
        if not (problem := objection(view, event)):
            evolve(view, Record(FORMAT, view.run, seq, "", "", "", event, hash=predicate.origin))
        return problem

    policy = Policy(trust=predicate.trust)
    start = Start(predicate.plan, predicate.qualifications, (predicate.key,), policy=policy)
    if problem := admitted(1, start):
        return problem
    view.summary = replace(
        view.summary, amendments=predicate.amendments, enforcement=predicate.enforcement
    )
    for name, dependency in predicate.dependencies.items():
        members = {} if dependency.withheld else dependency.members
        view.set_resource(name, Resource(dependency.version, dependency.seq), members)
    for committed in sorted(predicate.evidence, key=lambda committed: committed.seq):
        id = committed.evidence.obligation
        if problem := admitted(committed.seq, committed.evidence):
            return f"the evidence for '{id}' is not admissible: {problem}"
        obligation = view.obligation(id)
        read = obligation.resources if obligation and committed.evidence.attestation else ()
        if any(predicate.dependencies[name].withheld for name in read):
            return f"it withholds files that {committed.evidence.provider} signed for"
    amendments = tuple(amended.seq for amended in predicate.amendments)
    terms = (predicate.plan_digest, predicate.trust, _supports(predicate), predicate.not_proven)
    return objection(view, Completion(*terms, amendments))


def _supports(predicate: Predicate) -> tuple[Support, ...]:
    placed = ((committed.seq, committed.evidence) for committed in predicate.evidence)
    return tuple(
        Support(e.obligation, seq, e.provider, e.validator, e.dependencies) for seq, e in placed
    )


def _spec_problems(predicate: Predicate, specs: Iterable[StrPath]) -> Iterator[str]:
    in_force = {spec.digest: spec.file for spec in predicate.plan.specs}
    names = listed(in_force.values()) or "none"
    for spec in specs:
        if read_spec(Path(spec), str(spec)).digest not in in_force:
            yield f"{spec} is not the spec that was in force ({names})"


def _described(predicate: Predicate) -> SignedCompletion:
    return SignedCompletion(
        run=predicate.run,
        seq=predicate.seq,
        hash=predicate.hash,
        at=predicate.at,
        requested_by=predicate.requested_by,
        signed_by=SignedBy("", predicate.key),
        trust=predicate.trust,
        plan=predicate.plan_digest,
        obligations=_supports(predicate),
        not_proven=predicate.not_proven,
        amendments=predicate.amendments,
        changed_runners=predicate.changed_runners,
        attested_by={
            committed.evidence.obligation: attestation.key
            for committed in predicate.evidence
            if (attestation := committed.evidence.attestation)
        },
    )
