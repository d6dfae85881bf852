"""The projection tables. Columns named `body` hold a value of the ledger as JSON."""

import sqlite3

VERSION = 1
"""Raise this with any change to the tables: a file of another version is rebuilt."""

# For each table: its columns, and how many of them follow `run` in the primary key.
TABLES: dict[str, tuple[dict[str, type], int]] = {
    "runs": ({"seq": int, "hash": str, "root": str, "closed": int}, 0),
    "summaries": ({"body": str}, 0),
    "plans": ({"body": str}, 0),
    "obligations": (
        {
            "id": str,
            "position": int,
            "disposition": str,
            "check": str,
            "file": str,
            "line": int,
            "text": str,
            "guarded": int,
            "body": str,
        },
        1,
    ),
    "standings": ({"id": str, "state": str, "reason": str, "evidence": int, "body": str}, 1),
    "readers": ({"resource": str, "position": int, "obligation": str}, 2),
    "dependents": ({"need": str, "position": int, "obligation": str}, 2),
    "resources": ({"name": str, "version": str, "seq": int}, 1),
    "members": ({"resource": str, "name": str, "version": str, "baseline": str}, 2),
    "seen": ({"token": str, "seq": int}, 1),
    "completions": (
        {
            "seq": int,
            "at": str,
            "requested_by": str,
            "signer": str,
            "key": str,
            "trust": str,
            "body": str,
        },
        1,
    ),
    "trace": (
        {
            "seq": int,
            "type": str,
            "at": str,
            "actor": str,
            "obligation": str,
            "outcome": str,
            "detail": str,
            "seconds": float,
        },
        1,
    ),
}


def create(connection: sqlite3.Connection) -> None:
    from sqlite_utils import Database

    database = Database(connection, execute_plugins=False)
    for name, (columns, keyed) in TABLES.items():
        key = ("run", *list(columns)[:keyed])
        database.create_table(name, {"run": str, **columns}, pk=key if keyed else "run")
    database.table("obligations").create_index(["run", "guarded", "position"])
    database.table("standings").create_index(["run", "state"])
    database.enable_wal()
    database.execute(f"PRAGMA user_version = {VERSION}")
