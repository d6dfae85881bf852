"""A ledger in one PostgreSQL schema, to which many machines append."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from eventsourcing.persistence import IntegrityError, StoredEvent
from eventsourcing.popo import POPOApplicationRecorder
from eventsourcing.postgres import PostgresApplicationRecorder
from psycopg.rows import DictRow

from specharness.ledger.chain import newer_format
from specharness.ledger.errors import LedgerError
from specharness.ledger.events import FORMAT
from specharness.ledger.postgres_datastore import Datastore
from specharness.ledger.store import Mode, Store

T = TypeVar("T")

_LOCK_KEY = "hashtextextended(current_schema() || ' specharness ' || %s, 0)"
_SCHEMA = f"""
    ALTER TABLE stored_events ALTER state SET NOT NULL;
    CREATE TABLE ledger_format (version integer NOT NULL);
    INSERT INTO ledger_format VALUES ({FORMAT});
    CREATE OR REPLACE FUNCTION ledger_is_append_only() RETURNS trigger LANGUAGE plpgsql
        AS $$BEGIN RAISE EXCEPTION 'the ledger is append-only'; END$$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_events
        EXECUTE FUNCTION ledger_is_append_only()
"""


class PostgresStore(Store):
    """The ledger is in the first schema of the connection's search path.

    Each append locks the table until it commits, so positions are in the order of commits and a
    follower skips nothing. The recorder's `enable_db_functions` would drop that lock.
    """

    failures: tuple[type[Exception], ...] = (*Store.failures, psycopg.Error)

    def __init__(self, url: str, mode: Mode) -> None:
        self._datastore = datastore = Datastore(url, read_only=mode == "read")
        self._held: set[str] = set()
        self._exists = False
        super().__init__(datastore.location, POPOApplicationRecorder())  # Empty, until it exists.
        try:
            with self._using():
                self._open(mode)
        except BaseException:
            datastore.close()
            raise

    def _open(self, mode: Mode) -> None:
        if not (schema := self._query("SELECT current_schema()")[0]["current_schema"]):
            raise LedgerError(f"{self.location}: no schema of its search path exists")
        self._datastore.schema = schema
        if not self._is_ledger():
            if mode == "read":
                return
            self._create()
        self._recorder = PostgresApplicationRecorder(self._datastore)
        self._exists = True

    def _create(self) -> None:
        statements = PostgresApplicationRecorder(self._datastore).sql_create_statements
        with self._datastore.transaction(commit=True) as cursor:
            cursor.execute(f"SELECT pg_advisory_xact_lock({_LOCK_KEY})", [""])
            if not self._is_ledger():
                for statement in statements:
                    cursor.execute(statement)
                cursor.execute(_SCHEMA)

    def _is_ledger(self) -> bool:
        """False if its tables are yet to be made. Another program's are refused, untouched."""
        tables = self._query(
            "SELECT FROM pg_tables WHERE schemaname = current_schema() "
            "AND tablename IN ('stored_events', 'ledger_format')"
        )
        if not tables:
            return False
        if len(tables) == 1:
            raise LedgerError(f"{self.location}: not a ledger: its tables are another program's")
        found = self._query("SELECT max(version) FROM ledger_format")[0]["max"]
        if isinstance(found, int) and found > FORMAT:
            raise newer_format(found)
        if found != FORMAT:
            raise LedgerError(f"{self.location}: not a ledger: it states no known format")
        return True

    @contextmanager
    def exclusive(self, run: str = "") -> Iterator[None]:
        """Only the writers of this run wait. The server frees the lock of a lost connection."""
        with self._mutex:
            if not run or run in self._held:
                yield
                return
            self._reading(lambda: self._query(f"SELECT pg_advisory_lock({_LOCK_KEY})", run))
            self._held.add(run)
            try:
                yield
            finally:
                self._held.remove(run)
                if not self._datastore.lost:
                    with suppress(psycopg.Error):
                        self._query(f"SELECT pg_advisory_unlock({_LOCK_KEY})", run)

    def runs(self) -> list[str]:
        query = "SELECT originator_id FROM stored_events GROUP BY 1 ORDER BY min(notification_id)"
        rows = self._reading(lambda: self._query(query)) if self._exists else []
        return [row["originator_id"] for row in rows]

    def close(self) -> None:
        with self._mutex:
            self._datastore.close()

    def _insert(self, rows: Sequence[StoredEvent]) -> None:
        if not self._exists:
            raise LedgerError(f"{self.location}: it was opened for reading")
        try:
            self._recorder.insert_events(rows)
        except psycopg.errors.UniqueViolation as error:
            raise IntegrityError from error
        except psycopg.Error as error:
            if not self._datastore.lost:
                raise
            if not self._datastore.persisting(lambda: self._holds(rows[-1])):
                raise IntegrityError from error  # So the caller reads the run and decides anew.

    def _holds(self, row: StoredEvent) -> bool:
        """Whether an unanswered commit took effect. The lock waits for one that is under way."""
        seq = row.originator_version
        with self._datastore.transaction(commit=False) as cursor:
            cursor.execute("LOCK TABLE stored_events IN SHARE MODE")
            return row in self._recorder.select_events(row.originator_id, gt=seq - 1, lte=seq)

    def _reading(self, read: Callable[[], T]) -> T:
        with self._using():
            return self._datastore.persisting(read)

    def _query(self, query: str, *values: Any) -> list[DictRow]:
        with self._datastore.cursor() as cursor:
            return cursor.execute(query, values or None).fetchall()
