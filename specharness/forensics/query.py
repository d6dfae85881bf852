"""Read-only SQL over the projection tables."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct

from specharness.connection import Connection
from specharness.forensics.history import read_history
from specharness.ledger.audit import Problem
from specharness.ledger.errors import InputError
from specharness.ledger.evolve import evolve
from specharness.ledger.store import Store
from specharness.projections import schema
from specharness.projections.view import ProjectedView

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


class Rows(Struct, frozen=True):
    """A run with one of the `problems` is in the tables as far as it verifies."""

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    problems: tuple[Problem, ...]


def ask(connection: Connection, query: str) -> Rows:
    """The tables are made in memory from a verified replay, so no edited file can answer."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        problems = _project(connection.store("read"), database)
        # The first use of a table-valued function registers it, which counts as a write.
        database.execute("SELECT * FROM json_each('1'), json_tree('1'), pragma_table_info('runs')")
        database.set_authorizer(_authorize)
        try:
            cursor = database.execute(query)
            rows = cursor.fetchall()
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            raise InputError(f"the query failed: {_explained(str(error))}") from error
        if cursor.description is None:
            raise InputError("the query is empty")
        return Rows(tuple(column[0] for column in cursor.description), rows, problems)


def projection_file(connection: Connection) -> Path:
    """The file that holds the same tables, once it has caught up with every run."""
    runs = connection.store("read").runs()
    if not runs:
        raise InputError(f"{connection.ledger} has no run")
    for run in runs:
        connection.projected(run, lambda _: None, "read")
    return connection.projection_file


def _project(store: Store, database: sqlite3.Connection) -> tuple[Problem, ...]:
    schema.create(database)
    problems: list[Problem] = []
    for run in store.runs():
        history = read_history(store, run)
        problems += history.problems
        view = ProjectedView(database, run)
        with view.atomic():
            for record in history.records:
                evolve(view, record)
    return tuple(problems)


def _authorize(action: int, subject: str | None, *_: str | None) -> int:
    reads = action in _READING or (action, subject) == (sqlite3.SQLITE_PRAGMA, "table_info")
    return sqlite3.SQLITE_OK if reads else sqlite3.SQLITE_DENY


def _explained(error: str) -> str:
    if error.startswith("no such table"):
        return f"{error}; the tables are {', '.join(schema.TABLES)}"
    return "it may only read" if "authoriz" in error else error
