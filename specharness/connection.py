"""A ledger together with the state folder that goes with it. Light enough for a hook to import."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from blake3 import blake3

from specharness.home import Home, user
from specharness.ledger.errors import LedgerError
from specharness.ledger.journal import Journal
from specharness.ledger.locations import is_url, open_store
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.sqlite_store import Mode
from specharness.ledger.store import Store
from specharness.projections import database
from specharness.projections.view import UNUSABLE, ProjectedView

T = TypeVar("T")
Location = str | os.PathLike[str] | None


class Connection:
    """What is left out comes from the `SPECHARNESS_` variables. Not for several threads."""

    def __init__(self, home: Location = None, ledger: Location = None, actor: str = "") -> None:
        self.home = Home(home)
        named = os.fspath(ledger or os.environ.get("SPECHARNESS_LEDGER") or self.home.ledger)
        self.ledger = named if is_url(named) else os.path.realpath(os.path.expanduser(named))
        self.actor = actor or os.environ.get("SPECHARNESS_ACTOR") or user()
        self._stores: dict[Mode, Store] = {}
        self._projections: sqlite3.Connection | None = None

    @property
    def unused(self) -> bool:
        """Whether this is a file in which no run was ever started."""
        return not is_url(self.ledger) and not os.path.lexists(self.ledger)

    def store(self, mode: Mode) -> Store:
        """Reading alone never opens the ledger for writing."""
        slot: Mode = "write" if mode == "create" or "write" in self._stores else mode
        if slot not in self._stores:
            self._stores[slot] = open_store(self.ledger, mode)
        return self._stores[slot]

    @property
    def projection_file(self) -> Path:
        name = blake3(os.fsencode(self.ledger)).hexdigest(8)
        return self.home.projections / f"{name}.db"

    def stat_cache(self, run: str) -> Path:
        return self.home.projections / f"{blake3(run.encode()).hexdigest(8)}.stat"

    def replayed(self, run: str, mode: Mode = "write") -> Journal:
        """The run, verified from its first event. Only this kind of journal may sign."""
        journal = Journal(self.store(mode), MemoryView(run), self.actor, self.home.key)
        journal.sync()
        return journal

    def projected(self, run: str, use: Callable[[Journal], T], mode: Mode = "write") -> T:
        """Call `use` on the run's projection, once it has caught up. A broken one is rebuilt."""
        try:
            try:
                return self._on_projection(run, use, mode)
            except UNUSABLE:
                self.discard_projections()
                return self._on_projection(run, use, mode)
        except UNUSABLE as error:
            raise LedgerError(f"{self.projection_file}: {error}") from error

    def discard_projections(self) -> None:
        self._close_projections()
        database.discard(self.projection_file)

    def close(self) -> None:
        """The writer goes last: only it can fold SQLite's write-ahead log into the one file."""
        self._close_projections()
        for mode in sorted(self._stores):
            self._stores.pop(mode).close()

    def _on_projection(self, run: str, use: Callable[[Journal], T], mode: Mode) -> T:
        store = self.store(mode)
        if self._projections is None:
            try:
                self._projections = database.connect(self.projection_file)
            except OSError as error:
                raise LedgerError(f"{self.home.projections}: {error.strerror}") from error
        journal = Journal(store, ProjectedView(self._projections, run), self.actor, _no_key)
        journal.sync()
        return use(journal)

    def _close_projections(self) -> None:
        if self._projections:
            self._projections.close()
            self._projections = None


def _no_key() -> NoReturn:
    raise AssertionError("nothing is signed from a projection")
