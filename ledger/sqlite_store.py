"""A ledger in one SQLite file."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from specharness.ledger.chain import newer_format
from specharness.ledger.errors import LedgerError
from specharness.ledger.events import FORMAT
from specharness.ledger.store import Mode as Mode
from specharness.ledger.store import Store

BUSY_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE ledger_format (version INTEGER NOT NULL)",
    f"INSERT INTO ledger_format VALUES ({FORMAT})",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON stored_events "
        "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
        for verb in ("update", "delete")
    ),
)


class SQLiteStore(Store):
    """Creation, writes and closing take turns on a lock file beside the ledger.

    SQLite's own locks starve writers, and fail when processes create the file together.
    """

    failures: tuple[type[Exception], ...] = (*Store.failures, sqlite3.Error)

    def __init__(self, path: Path, mode: Mode) -> None:
        self._path = path = path.resolve()
        self._lock: int | None = None
        self._depth = 0
        if not path.is_file() and (mode != "create" or path.exists()):
            raise LedgerError(f"{path}: {'not a ledger' if path.exists() else 'no such ledger'}")
        try:
            options = _reading_options(path) if mode == "read" else "mode=rwc"
            self._datastore = SQLiteDatastore(
                f"{path.as_uri()}?{options}",
                lock_timeout=BUSY_SECONDS,
                pool_size=1,
                max_overflow=0,
                originator_id_type="text",
            )
            recorder = SQLiteApplicationRecorder(self._datastore)
            super().__init__(str(path), recorder)
            if mode != "read":
                self._open_for_writing(recorder.create_table_statements)
            elif not _is_ledger(path, options):
                self._datastore = recorder.datastore = _empty(recorder.create_table_statements)
        except self.failures as error:
            self._release()
            raise LedgerError(f"{path}: {_explained(error)}") from error
        except BaseException:
            self._release()
            raise

    def _open_for_writing(self, tables: list[str]) -> None:
        lock = Path(f"{self._path}.lock")
        if self._path.exists() and not lock.exists():
            _is_ledger(self._path, "mode=rw")  # Leave no lock file beside somebody else's file.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
        with self.exclusive():
            exists = _is_ledger(self._path, "mode=rwc")
            # The pool holds one connection for its life, so this setting covers every append.
            with self._datastore.get_connection(commit=True) as connection:
                connection.cursor().execute("PRAGMA synchronous = FULL")
            if not exists:
                with self._datastore.transaction(commit=True) as cursor:
                    for statement in (*tables, *_SCHEMA):
                        cursor.execute(statement)

    @contextmanager
    def exclusive(self, run: str = "") -> Iterator[None]:
        with self._mutex:
            if self._lock is not None and not self._depth:
                fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if self._lock is not None and not self._depth:
                    fcntl.flock(self._lock, fcntl.LOCK_UN)

    def runs(self) -> list[str]:
        with self._using(), self._datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT originator_id FROM stored_events GROUP BY 1 ORDER BY min(rowid)")
            return [row[0] for row in cursor.fetchall()]

    def close(self) -> None:
        with self.exclusive():
            self._datastore.close()
        self._release()

    def _release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def _is_ledger(path: Path, options: str) -> bool:
    """True for a ledger and False for an empty database. Anything else is refused, untouched."""
    with _connected(path, options) as db:
        kinds = dict(db.execute("SELECT name, type FROM sqlite_master"))
        if not kinds:
            return False
        if not kinds.get("ledger_format") == kinds.get("stored_events") == "table":
            raise LedgerError(f"{path}: not a ledger, but some other SQLite database")
        (found,) = db.execute("SELECT max(version) FROM ledger_format").fetchone()
    if isinstance(found, int) and found > FORMAT:
        raise newer_format(found)
    if found != FORMAT:
        raise LedgerError(f"{path}: not a ledger: it states no known format")
    return True


def _reading_options(path: Path) -> str:
    """`mode=ro` follows a live ledger but needs side files; `immutable` suits a copy."""
    if os.path.exists(f"{path}-wal"):
        return "mode=ro"
    if os.path.exists(f"{path}.lock") and os.access(path.parent, os.W_OK):
        with _connected(path, "mode=ro") as db:
            if db.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
                return "mode=ro"
    return "immutable=1"


def _empty(tables: list[str]) -> SQLiteDatastore:
    """Stands for a file that has no tables yet, which a reader may not create."""
    datastore = SQLiteDatastore(":memory:", pool_size=1, max_overflow=0, originator_id_type="text")
    with datastore.transaction(commit=True) as cursor:
        for statement in tables:
            cursor.execute(statement)
    return datastore


def _explained(error: Exception) -> str:
    return "not a ledger" if "not a database" in str(error) else str(error)


def _connected(path: Path, options: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.as_uri()}?{options}", timeout=BUSY_SECONDS, uri=True))
