"""One run in the projection tables, read and written with plain `sqlite3`."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from msgspec import convert
from msgspec.json import decode

from specharness.ledger.events import Authorization, Completion, Event, Record
from specharness.ledger.plan import Obligation, Plan
from specharness.ledger.view import Resource, Standing, Summary
from specharness.projections.schema import TABLES

T = TypeVar("T")

UNUSABLE = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError)
"""What a corrupt or edited file raises."""

_GIST = (
    ("obligation",),
    ("result", "phase"),
    ("message", "cause", "reason", "detail"),
    ("seconds",),
)


class ProjectedView:
    """A `MutableView` that outlives the process. Its head is read at each `atomic`."""

    def __init__(self, connection: sqlite3.Connection, run: str) -> None:
        self._db = connection
        self.run = run
        self.seq, self.hash, self.summary = 0, "", Summary()

    @contextmanager
    def atomic(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            head = self._select("seq, hash, body", "runs JOIN summaries USING (run)").fetchone()
            self.seq, self.hash, body = convert(head or (0, "", "{}"), tuple[int, str, str])
            self.summary = summary = _decoded(body, Summary)
            position = (self.seq, self.hash)
            yield
            if self.summary is not summary:
                self._put("summaries", [(_json(self.summary),)])
            if (self.seq, self.hash) != position or self.summary is not summary:
                workspace = self.summary.workspace
                root = workspace.root if workspace else None
                self._put("runs", [(self.seq, self.hash, root, self.summary.closed)])

    def reset(self) -> None:
        self._clear(*TABLES)
        self.seq, self.hash, self.summary = 0, "", Summary()

    def plan(self) -> Plan:
        row = self._select("body", "plans").fetchone()
        return _decoded(row[0], Plan) if row else Plan(())

    def obligations(self) -> Iterable[Obligation]:
        return self._obligations("ORDER BY position")

    def obligation(self, id: str) -> Obligation | None:
        return next(iter(self._obligations("AND id = ?", id)), None)

    def guarded(self) -> Iterable[Obligation]:
        return self._obligations("AND guarded = 1 ORDER BY position")

    def failed(self) -> Iterable[Obligation]:
        ids = "SELECT id FROM standings WHERE run = ? AND state = 'failed'"
        return self._obligations(f"AND id IN ({ids}) ORDER BY +position", self.run)

    def standing(self, id: str) -> Standing:
        row = self._select("body", "standings", "AND id = ?", id).fetchone()
        return _decoded(row[0], Standing) if row else Standing()

    def resource(self, name: str) -> Resource | None:
        row = self._select("version, seq", "resources", "AND name = ?", name).fetchone()
        return Resource(*convert(row, tuple[str, int])) if row else None

    def members(self, resource: str) -> Mapping[str, str]:
        return self._versions("version", resource)

    def baseline(self, resource: str) -> Mapping[str, str]:
        return self._versions("baseline", resource)

    def readers(self, resource: str) -> Iterable[str]:
        rows = self._select("obligation", "readers", "AND resource = ? ORDER BY position", resource)
        return convert([id for (id,) in rows], list[str])

    def dependents(self, id: str) -> Iterable[str]:
        rows = self._select("obligation", "dependents", "AND need = ? ORDER BY position", id)
        return convert([dependent for (dependent,) in rows], list[str])

    def seen(self, token: str) -> int | None:
        row = self._select("seq", "seen", "AND token = ?", token).fetchone()
        return convert(row[0], int) if row else None

    def completion(self) -> Record | None:
        row = self._select("body", "completions", "ORDER BY seq DESC LIMIT 1").fetchone()
        return _decoded(row[0], Record) if row else None

    def set_plan(self, plan: Plan) -> None:
        self._clear("obligations", "readers", "dependents")
        self._put("plans", [(_json(plan),)])
        placed = list(enumerate(plan.obligations))
        self._put("obligations", (_obligation_row(o, position) for position, o in placed))
        self._put("readers", ((name, n, o.id) for n, o in placed for name in o.resources))
        self._put("dependents", ((need, n, o.id) for n, o in placed for need in o.needs))

    def set_standing(self, id: str, standing: Standing) -> None:
        evidence = standing.support.seq if standing.support else None
        self._put("standings", [(id, standing.state, standing.reason, evidence, _json(standing))])

    def set_resource(
        self, name: str, resource: Resource, members: Mapping[str, str | None]
    ) -> None:
        first = self.resource(name) is None
        self._db.executemany(
            "INSERT INTO members VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (run, resource, name) DO UPDATE SET version = excluded.version",
            ((self.run, name, member, v, v if first else None) for member, v in members.items()),
        )
        self._put("resources", [(name, resource.version, resource.seq)])

    def set_seen(self, token: str, seq: int) -> None:
        self._put("seen", [(token, seq)])

    def set_completion(self, record: Record) -> None:
        assert isinstance(record.event, Completion)
        assert record.signer
        who = (record.actor, record.signer.name, record.signer.key)
        self._put("completions", [(record.seq, record.at, *who, record.event.trust, _json(record))])

    def advance(self, record: Record) -> None:
        place = (record.seq, record.type, record.at, record.actor)
        self._put("trace", [(*place, *_gist(record.event))])
        self.seq, self.hash = record.seq, record.hash

    def _obligations(self, rest: str, *values: object) -> list[Obligation]:
        rows = self._select("body", "obligations", rest, *values)
        return [_decoded(body, Obligation) for (body,) in rows]

    def _versions(self, column: str, resource: str) -> dict[str, str]:
        rest = f"AND resource = ? AND {column} IS NOT NULL"
        rows = self._select(f"name, {column}", "members", rest, resource)
        return convert(dict(rows), dict[str, str])

    def _select(self, columns: str, table: str, rest: str = "", *values: object) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM {table} WHERE run = ? {rest}"
        return self._db.execute(query, (self.run, *values))

    def _put(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        marks = ", ?" * len(TABLES[table][0])
        statement = f"INSERT OR REPLACE INTO {table} VALUES (?{marks})"
        self._db.executemany(statement, ((self.run, *row) for row in rows))

    def _clear(self, *tables: str) -> None:
        for table in tables:
            self._db.execute(f"DELETE FROM {table} WHERE run = ?", (self.run,))


def _obligation_row(o: Obligation, position: int) -> tuple[object, ...]:
    place = (o.source.file, o.source.line, o.source.text)
    return (o.id, position, o.disposition, o.check, *place, o.guard is not None, _json(o))


def _gist(event: Event) -> tuple[object, ...]:
    """What the trace says of an event: its obligation, outcome, detail and seconds."""
    if isinstance(event, Authorization):
        return None, event.decision, event.action.summary, None
    return tuple(
        next((getattr(event, name) for name in names if hasattr(event, name)), None)
        for names in _GIST
    )


def _decoded(body: object, kind: type[T]) -> T:
    """A cell can hold any type, and one of a wrong type must not reach the rules or an event."""
    return decode(convert(body, str), type=kind)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
