"""The projection file: opened, or replaced by an empty one when it is unusable."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from specharness.projections import schema

BUSY_SECONDS = 60


def connect(path: Path) -> sqlite3.Connection:
    """A connection in autocommit mode to a file with the current schema."""
    with _turn(path):
        connection = _open(path)
        try:
            if connection.execute("PRAGMA user_version").fetchone() == (schema.VERSION,):
                return _configured(connection)
        except (sqlite3.DatabaseError, UnicodeDecodeError):  # SQLite's message quotes the damage.
            pass
        connection.close()
        _remove(path)
        connection = _configured(_open(path))
        schema.create(connection)
        return connection


def discard(path: Path) -> None:
    with _turn(path):
        _remove(path)


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _configured(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.execute("PRAGMA synchronous = OFF")  # What a power cut loses is in the log.
    return connection


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def _turn(path: Path) -> Iterator[None]:
    """Lock the folder, so that nobody takes a file that is being made for a broken one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
