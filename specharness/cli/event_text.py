"""An event as one flat JSON object, or as one line for people."""

from typing import Any

import msgspec

from specharness.cli.output import one_line
from specharness.forensics.summary import summary
from specharness.ledger.events import Record


def flat(record: Record) -> dict[str, Any]:
    """Every field of the event is there, also those that are not stored as they have a default."""
    place = {"run": record.run, "seq": record.seq, "type": record.type, "at": record.at}
    proof = {"prev": record.prev, "signer": record.signer, "signature": record.signature}
    fields = msgspec.structs.asdict(record.event)
    return {**place, "actor": record.actor, "hash": record.hash, **fields, **proof}


def line(record: Record) -> str:
    when, who = one_line(record.at), one_line(record.actor)
    head = f"{record.seq:>4}  {when}  {who:<10}  {record.type:<13}"
    return f"{head}  {one_line(summary(record.event))}".rstrip()
