"""One connection to PostgreSQL, in the shape that eventsourcing's recorder expects."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg
from eventsourcing.postgres import PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg.types.composite import register_composite

from specharness.ledger.errors import InputError

T = TypeVar("T")

CONNECT_SECONDS = 10
RESTART_SECONDS = 15
LOCK_SECONDS = 60
STALL_SECONDS = 30
"""A client that stalls in mid-append holds the table. The server drops it after this long."""

_SETTINGS = f"""
    SET lock_timeout = '{LOCK_SECONDS}s';
    SET idle_in_transaction_session_timeout = '{STALL_SECONDS}s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class Datastore(PostgresDatastore):
    """Takes all of libpq's settings, and says at once why a connection failed.

    The stock pool does neither, and repeats an insert without asking whether it was committed.
    """

    def __init__(self, url: str, *, read_only: bool) -> None:
        self._connection: psycopg.Connection[DictRow] | None = None
        super().__init__("", "", "", "", "", lock_timeout=LOCK_SECONDS, originator_id_type="text")
        self._parameters = _parameters(url)
        self._read_only = read_only
        self.closed = False

    @property
    def location(self) -> str:
        """Built from the parts that are known to hold no secret."""
        user, host, port, name = (
            self._parameters.get(key, "") for key in ("user", "host", "port", "dbname")
        )
        return f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{name}"

    @property
    def lost(self) -> bool:
        return not self.closed and (self._connection is None or self._connection.closed)

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        if self.closed:
            raise psycopg.InterfaceError("the ledger is closed")
        if self._connection is None or self._connection.closed:
            self._connection = self._connect()
        connection = self._connection
        try:
            yield connection
        except BaseException as error:
            if not _is_answer(error) or connection.closed or connection.pgconn.pipeline_status:
                connection.close()
            raise

    def persisting(self, work: Callable[[], T]) -> T:
        """Repeat work that is safe to repeat while the server restarts."""
        deadline = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                return work()
            except psycopg.Error:
                if not self.lost or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def close(self) -> None:
        self.closed = True
        if self._connection:
            self._connection.close()

    def _connect(self) -> psycopg.Connection[DictRow]:
        connection = psycopg.connect(**self._parameters, autocommit=True, row_factory=dict_row)
        connection.execute(_SETTINGS)
        if self._read_only:
            connection.execute("SET default_transaction_read_only = on")
        for info in self.psycopg_type_adapters.values():
            register_composite(info, connection)
        return connection


def _is_answer(error: BaseException) -> bool:
    """Whether a statement was merely refused.

    After an interrupt, a shutdown or a broken exchange, a connection can look open and be stuck.
    """
    if isinstance(error, psycopg.OperationalError):
        return bool(error.sqlstate and not error.sqlstate.startswith(("08", "57P")))
    return isinstance(error, psycopg.Error)


def _parameters(url: str) -> dict[str, Any]:
    """No message repeats the URL or libpq's account of it: either may hold the password."""
    problem = InputError(
        "the ledger's URL is malformed: expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, /, & or % inside a part written as %40, %2F, %26 or %25"
    )
    authority, _, rest = url.partition("://")[2].partition("/")
    if authority.count("@") > 1 or "@" in rest or not url.isprintable():
        raise problem
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise problem from None
    if str(given.get("port", "")).strip("0123456789,"):
        raise problem
    defaults = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_SECONDS),
        "fallback_application_name": "specharness",
    }
    return {**defaults, **given, "client_encoding": "utf8"}
