"""Evidence from outside: a run makes a request, a provider signs an answer, and it is submitted."""

import os
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import msgspec

from specharness.forensics.difference import PathChange
from specharness.ledger.commands import Command, Submit
from specharness.ledger.errors import InputError
from specharness.ledger.events import Attestation, Evidence, IgnoreFile, Rejection
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.plan import Obligation
from specharness.ledger.rules.evidence import attested_bytes
from specharness.ledger.rules.freshness import current_needs, dependency_digest, version_of
from specharness.ledger.rules.planning import suggestion
from specharness.ledger.values import listed
from specharness.ledger.view import View
from specharness.proof.checkout import differences
from specharness.proof.dependencies import Dependency, disclose
from specharness.proof.files import Document, StrPath, decoded, loaded, private_key

MAX_ANSWER_BYTES = 64 << 10
"""Even a rejected answer leaves its names in the ledger for good."""

Result = Literal["passed", "failed"]


class Request(msgspec.Struct, frozen=True):
    """What a provider needs in order to sign. `outputs` is what any obligation writes."""

    run: str
    origin: str
    obligation: Obligation
    dependencies: dict[str, Dependency]
    outputs: tuple[str, ...]
    ignores: tuple[IgnoreFile, ...] | None


class Answer(msgspec.Struct, frozen=True):
    """The fields of evidence that the signature covers. No other is taken from outside."""

    obligation: str
    result: Result
    provider: str
    validator: str
    dependencies: str
    message: str = ""
    attestation: Attestation | None = None


class Submission(msgspec.Struct, frozen=True):
    """Event `seq` is the evidence, or its rejection for `reason`."""

    run: str
    seq: int
    obligation: str
    provider: str
    accepted: bool
    result: Result
    reason: str


class Attested(NamedTuple):
    """`evidence` is the file to submit. There is none if the checkout has `differences`."""

    evidence: bytes | None
    differences: tuple[PathChange, ...]


def request(view: View, id: str) -> Request:
    if (obligation := view.obligation(id)) is None:
        hint = suggestion(id, (o.id for o in view.obligations()))
        raise InputError(f"the plan has no obligation '{id}'{hint}")
    if not any(provider.key for provider in obligation.providers):
        raise InputError(f"'{id}' lists no `providers`, so only `specharness check` can decide it")
    workspace = view.summary.workspace
    outputs = tuple(name for o in view.obligations() for name in o.outputs)
    dependencies = disclose(view, [obligation], [obligation], None)
    ignores = workspace.ignores if workspace else None
    return Request(view.run, view.summary.origin, obligation, dependencies, outputs, ignores)


def attest(
    request: Document,
    key: Document,
    result: Result,
    *,
    message: str = "",
    workspace: StrPath = ".",
    passphrase: Callable[[], str] | None = None,
) -> Attested:
    """Answer a request with a private key, if the workspace holds the very files it is about."""
    file = loaded(request, "the request")
    asked = decoded(file.content, Request, file.name, "a request")
    for name, dependency in asked.dependencies.items():
        members = dependency.members
        if dependency.withheld or (members and version_of(members) != dependency.version):
            raise InputError(f"{file.name}: the version of {name} is not that of its members")
    if asked.ignores is not None:
        writers = [msgspec.structs.replace(asked.obligation, outputs=asked.outputs)]
        if changes := differences(workspace, asked.dependencies, asked.ignores, writers, file):
            return Attested(None, changes)
    signed = answer(asked, private_key(key, "unlisted", passphrase), result, message)
    return Attested(msgspec.json.encode(signed) + b"\n", ())


def answer(asked: Request, key: Key, result: Result, message: str) -> Answer:
    """A key that the plan does not list signs under its own name, and will be rejected."""
    obligation = asked.obligation
    provider = next((p.name for p in obligation.providers if p.key == key.public), key.name)
    versions = {name: dependency.version for name, dependency in asked.dependencies.items()}
    digest = dependency_digest(obligation.validator, versions)
    fields = (obligation.id, result, provider, obligation.validator, digest)
    nonce = os.urandom(16).hex()
    signed = attested_bytes(asked.origin, Evidence(*fields, message=message), nonce)
    return Answer(*fields, message, Attestation(key.public, nonce, key.sign(signed)))


def approval(asked: Request, key: Key, result: Result, message: str) -> Answer:
    obligation = asked.obligation
    if obligation.check != "approval":
        names = listed([provider.name for provider in obligation.providers])
        raise InputError(f"'{obligation.id}' is no approval; {names} answers it with `attest`")
    return answer(asked, key, result, message)


def read_answer(document: Document) -> Answer:
    name, content = loaded(document, "the evidence")
    if len(content) > MAX_ANSWER_BYTES:
        raise InputError(f"{name}: evidence may be at most {MAX_ANSWER_BYTES >> 10} KiB")
    return decoded(content, Answer, name, "evidence")


def submit(
    journal: Journal, given: Answer, observe: Callable[[View], Sequence[Command]]
) -> Submission:
    """Observe, then commit the answer or its rejection."""

    def offer(view: View) -> list[Command]:
        # The rules let the run's own key vouch for evidence that has no signature.
        if given.attestation is None:
            return [Rejection(given.obligation, given.provider, "it is not signed")]
        obligation = view.obligation(given.obligation)
        needs = current_needs(view, obligation) if obligation else {}
        return [*observe(view), Submit(Evidence(**msgspec.structs.asdict(given), needs=needs))]

    record = next(r for r in journal.transact(offer) if isinstance(r.event, Evidence | Rejection))
    reason = record.event.reason if isinstance(record.event, Rejection) else ""
    who = (given.obligation, given.provider)
    return Submission(record.run, record.seq, *who, not reason, given.result, reason)
