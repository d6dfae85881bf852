"""Verify stored records and fold them into a view: chain, signatures, and the rules."""

from collections.abc import Iterable, Iterator

from eventsourcing.persistence import StoredEvent

from specharness.ledger.chain import signed_bytes, unseal
from specharness.ledger.errors import DamageError
from specharness.ledger.events import AUTHORITY, Completion, Record, Start
from specharness.ledger.evolve import evolve
from specharness.ledger.keys import verifies
from specharness.ledger.rules import objection
from specharness.ledger.view import MutableView


def replay(view: MutableView, rows: Iterable[StoredEvent]) -> Iterator[Record]:
    """Yield each record once the view holds it, and raise `DamageError` at the first bad one.

    The rows continue the view and end with a whole transaction. A record with authority is
    proven only when the record that signs its transaction has been yielded; a completion is
    always that record itself.
    """
    unsigned = 0  # The first event with authority that no signature covers yet.
    keys: tuple[str, ...] = ()  # Who could sign at that event; a handover is signed by the giver.
    for row in rows:
        if row.originator_version != view.seq + 1:
            found = row.originator_version
            raise DamageError(view.run, view.seq + 1, f"it is missing; the next is {found}")
        record = unseal(row)
        event = record.event
        if record.prev != view.hash:
            raise DamageError(view.run, record.seq, "it does not continue the event before it")
        has_authority = type(event) in AUTHORITY
        if (has_authority or record.seq == 1 or view.summary.closed) and (
            problem := objection(view, event)
        ):
            problem = f"the rules refuse this {record.type}: {problem}"
            raise DamageError(view.run, record.seq, problem)
        if has_authority and not unsigned:
            unsigned = record.seq
            keys = event.keys if isinstance(event, Start) else view.summary.keys
        if record.signer or record.signature:
            _check_signature(record, unsigned, keys if unsigned else view.summary.keys)
            unsigned = 0
        elif type(event) is Completion:
            raise DamageError(view.run, record.seq, "the completion is not signed")
        evolve(view, record)
        yield record
    if unsigned:
        raise DamageError(view.run, unsigned, "it carries authority but is not signed")


def _check_signature(record: Record, unsigned: int, keys: tuple[str, ...]) -> None:
    signer = record.signer
    if signer is None or not verifies(signer.key, signed_bytes(record.hash), record.signature):
        raise DamageError(record.run, record.seq, "its signature does not verify")
    if 0 < unsigned < signer.first:
        raise DamageError(record.run, unsigned, "it carries authority but is not signed")
    if signer.key not in keys:
        problem = f"it is signed by {signer.key}, which is not a key of the run"
        raise DamageError(record.run, unsigned or record.seq, problem)
