"""The head of every run, signed, to be kept where the ledger's keeper cannot reach it."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import msgspec

from specharness.ledger.audit import Head, Problem
from specharness.ledger.chain import unseal
from specharness.ledger.errors import RunError
from specharness.ledger.keys import Key
from specharness.ledger.store import Store
from specharness.ledger.values import listed
from specharness.proof.envelope import Envelope, Subject, signed
from specharness.proof.files import Document, decoded, loaded


class Predicate(msgspec.Struct, frozen=True):
    at: str
    runs: tuple[Head, ...]


def checkpoint(store: Store, key: Key) -> bytes:
    rows = [row for run in store.runs() if (row := store.last(run))]
    if not rows:
        raise RunError(f"{store.location} has no run")
    heads = tuple(Head(record.run, record.seq, record.hash) for record in map(unseal, rows))
    subjects = [Subject.of(str(row.originator_id), row.state) for row in rows]
    at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return signed("checkpoint", subjects, Predicate(at, heads), key)


def read_heads(
    checkpoints: Iterable[Document], trusted: Sequence[str]
) -> tuple[list[Head], list[Problem]]:
    """With no `trusted` key, a checkpoint need only be whole: its keeper vouches for it."""
    heads: list[Head] = []
    problems = []
    for document in checkpoints:
        name, content = loaded(document, "the checkpoint")
        envelope = decoded(content, Envelope, name, "a checkpoint")
        if envelope.signer(trusted or [signature.keyid for signature in envelope.signatures]):
            heads += envelope.statement("checkpoint", Predicate, name).predicate.runs
        else:
            stranger = f", or not signed by {listed(trusted)}" if trusted else ""
            problems.append(Problem("", 0, f"{name} is altered{stranger}"))
    return heads, problems
