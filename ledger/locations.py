"""From the name of a ledger to the store that keeps it."""

from pathlib import Path

from specharness.ledger.errors import InputError, LedgerError
from specharness.ledger.sqlite_store import SQLiteStore
from specharness.ledger.store import Mode, Store

_POSTGRES = ("postgresql://", "postgres://")
_MISTAKEN_FOR_URL = ("postgresql:", "postgres:", "host=", "dbname=", "user=", "password=")


def is_url(location: str) -> bool:
    """A near miss counts too. Taken for a file, it would be created, and its password shown."""
    return "://" in location or location.startswith(_MISTAKEN_FOR_URL)


def open_store(location: str, mode: Mode) -> Store:
    """`read` changes nothing. `write` needs the file to exist, and `create` makes it."""
    if not is_url(location):
        return SQLiteStore(Path(location), mode)
    if not location.startswith(_POSTGRES):
        raise InputError("unknown kind of ledger: give a file, or a URL that begins postgresql://")
    try:
        from specharness.ledger.postgres_store import PostgresStore
    except ImportError as error:
        raise LedgerError(
            "a PostgreSQL ledger needs the extra `postgres`: pip install 'specharness[postgres]'"
        ) from error
    return PostgresStore(location, mode)
