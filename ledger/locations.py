"""From the name of a ledger to the store that keeps it."""

from pathlib import Path

from specharness.ledger.errors import InputError
from specharness.ledger.sqlite_store import Mode, SQLiteStore
from specharness.ledger.store import Store


def is_url(location: str) -> bool:
    return "://" in location


def open_store(location: str, mode: Mode) -> Store:
    """`read` changes nothing, `write` needs the ledger to exist, and `create` makes it."""
    if is_url(location):
        raise InputError(f"unknown kind of ledger '{location.partition('://')[0]}://'")
    return SQLiteStore(Path(location), mode)
