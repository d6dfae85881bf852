"""Records to stored bytes and back: `seal` hashes and signs, `unseal` checks the hash.

A stored record is one JSON object that ends `,"hash":"…"}` or `,"hash":"…","signature":"…"}`.
The hash is BLAKE3 of the bytes before that ending, so verifying never encodes anything again.
"""

from collections.abc import Sequence

import msgspec
from blake3 import blake3
from eventsourcing.persistence import StoredEvent
from msgspec.structs import force_setattr

from specharness.ledger.errors import DamageError, InputError, LedgerError
from specharness.ledger.events import FORMAT, Event, Record, Signer
from specharness.ledger.keys import Key

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Record).decode


class _Versioned(msgspec.Struct):
    format: int


def signed_bytes(hash: str) -> bytes:
    """What signs a transaction: its last hash, set apart from all else that the key signs."""
    return b"specharness transaction 1\n" + hash.encode()


def seal(
    run: str,
    head: tuple[int, str],
    events: Sequence[Event],
    *,
    at: str,
    actor: str,
    key: Key | None,
    request: str = "",
) -> tuple[list[Record], list[StoredEvent]]:
    """Chain one transaction to `head`, a sequence number and its hash, and sign it with `key`."""
    after, prev = head
    last = after + len(events)
    records, rows = [], []
    for seq, event in enumerate(events, after + 1):
        signer = Signer(key.name, key.public, after + 1) if key and seq == last else None
        record = Record(FORMAT, run, seq, prev, at, actor, event, request, signer)
        try:
            body = _encode(record)[:-1]
        except (UnicodeEncodeError, TypeError, RecursionError) as error:
            raise InputError(f"cannot record this {record.type}: {error}") from error
        prev = blake3(body).hexdigest()
        # Nobody else holds the record yet, and a copy would cost as much as the hash.
        force_setattr(record, "hash", prev)
        if key and signer:
            force_setattr(record, "signature", key.sign(signed_bytes(prev)))
        records.append(record)
        rows.append(StoredEvent(run, seq, record.type, body + _ending(prev, record.signature)))
    return records, rows


def unseal(row: StoredEvent) -> Record:
    """Decode a row that matches its own hash and its columns. `replay` checks the rest."""
    state = row.state
    try:
        record = _decode(state)
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError, RecursionError) as error:
        _refuse_newer(state)
        raise _damage(row, f"it cannot be decoded: {error}") from error
    ending = _ending(record.hash, record.signature)
    if (
        type(state) is not bytes
        or not state.endswith(ending)
        or blake3(state[: -len(ending)]).hexdigest() != record.hash
    ):
        raise _damage(row, "its content does not match its hash")
    if record.format != FORMAT:
        _refuse_newer(state)
        raise _damage(row, f"its format is {record.format}, expected {FORMAT}")
    if (
        record.seq != row.originator_version
        or record.run != row.originator_id
        or record.event.__struct_config__.tag != row.topic
    ):
        raise _damage(row, f"it holds {record.type} {record.seq} of run {record.run}")
    return record


def newer_format(found: object) -> LedgerError:
    return LedgerError(
        f"the ledger has format {found} and this release reads format {FORMAT}; upgrade specharness"
    )


def _ending(hash: str, signature: str) -> bytes:
    if signature:
        return f',"hash":"{hash}","signature":"{signature}"}}'.encode()
    return f',"hash":"{hash}"}}'.encode()


def _refuse_newer(state: bytes) -> None:
    """A whole record of a later format is no damage: this release is too old for it."""
    try:
        found = msgspec.json.decode(state, type=_Versioned).format
        body, _, ending = state.rpartition(b',"hash":"')
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError, RecursionError):
        return
    if found > FORMAT and ending.startswith(blake3(body).hexdigest().encode()):
        raise newer_format(found)


def _damage(row: StoredEvent, problem: str) -> DamageError:
    seq = row.originator_version
    return DamageError(str(row.originator_id), seq if isinstance(seq, int) else 0, problem)
