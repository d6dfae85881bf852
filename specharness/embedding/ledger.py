"""The way in for programs that keep their own state in a ledger."""

import os
from collections.abc import Iterable, Iterator
from threading import Event
from time import monotonic
from typing import Self

from specharness.embedding.requirement import Requirement, planned
from specharness.embedding.resources import UNREPORTED, label
from specharness.embedding.rule import Rule
from specharness.embedding.run import EmbeddedRun
from specharness.embedding.validator import Validator
from specharness.home import Home, user
from specharness.ledger.audit import Audit, audit
from specharness.ledger.chain import unseal
from specharness.ledger.commands import Command, Observe
from specharness.ledger.errors import InputError, RunError
from specharness.ledger.events import Record, Start
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.locations import open_store
from specharness.ledger.memory_store import MemoryStore
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.view import View

POLL_SECONDS = 0.05


class Ledger:
    """A ledger in memory, in a SQLite file or at a `postgresql://` URL. Threads may share it.

    `key` is an Ed25519 private key in PEM form. Without one, a ledger in memory makes its own and
    any other uses the command line's. `validators` registers the program's kinds of check.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        *,
        key: bytes | None = None,
        actor: str = "",
        validators: Iterable[type[Validator]] = (),
    ) -> None:
        self._actor = label("`actor`", actor or user())
        self._kinds: dict[str, type[Validator]] = {Rule.name: Rule}
        for kind in validators:
            if not (isinstance(kind, type) and issubclass(kind, Validator)):
                raise InputError(f"`validators` lists subclasses of Validator, not {kind!r:.80}")
            name = label(f"the `name` of {kind.__name__}", getattr(kind, "name", None))
            if self._kinds.setdefault(name, kind) is not kind:
                raise InputError(f"two kinds of check are named '{name}'")
        self._key = None if key is None else Key.from_pem(key, self._actor)
        self._closed = Event()
        if location == ":memory:":  # As `sqlite3` spells it.
            location = None
        if location is None:
            self._key = self._key or Key.generate(self._actor)
        self._store = (
            MemoryStore()
            if location is None
            else open_store(os.path.expanduser(location), "create")
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the ledger, and end any `follow` that waits. Runs stay open."""
        self._closed.set()
        self._store.close()

    def start(self, id: str, requirements: Iterable[Requirement]) -> EmbeddedRun:
        """Qualify and freeze the requirements as a run. If it has them already, join it."""
        plan, qualifications = planned(requirements, self._kinds)

        def step(view: View) -> list[Command]:
            if not view.seq:
                names = {name: UNREPORTED for o in plan.obligations for name in o.inputs}
                return [Start(plan, qualifications, (self._signing().public,)), Observe(names)]
            if view.summary.plan != plan.digest:
                raise RunError(f"run {id} has other requirements; open it with `run`, and `amend`")
            return []

        journal = self._journal(id)
        journal.transact(step)
        return EmbeddedRun(journal, self._kinds)

    def run(self, id: str) -> EmbeddedRun:
        """A run that was started before. One that watches a workspace can only be read."""
        journal = self._journal(id)
        journal.sync()
        if not journal.view.seq:
            raise RunError(f"the ledger has no run '{id}'")
        return EmbeddedRun(journal, self._kinds)

    def runs(self) -> list[str]:
        """The id of every run, oldest first."""
        return self._store.runs()

    def follow(self, after: int = 0, *, wait: float = 0) -> Iterator[tuple[int, Record]]:
        """The events of all runs in the order of their commits, each with its position.

        It ends once no event has come for `wait` seconds. Each is checked against its own hash.
        """
        deadline = monotonic() + wait
        while True:
            if rows := self._store.notifications(after):
                yield from ((row.id, unseal(row)) for row in rows)
                after, deadline = rows[-1].id, monotonic() + wait
            elif monotonic() >= deadline:
                return
            if wait and self._closed.wait(0 if rows else POLL_SECONDS):
                return

    def audit(self) -> Audit:
        """Replay every run through the rules. Damage is reported, not raised."""
        return audit(self._store, self.runs())

    def _journal(self, id: str) -> Journal:
        return Journal(self._store, MemoryView(label("a run's id", id)), self._actor, self._signing)

    def _signing(self) -> Key:
        if self._key is None:
            home = Home()
            home.create()
            self._key = home.key()
        return self._key
