"""The one path that every command takes: observe, decide, append, project."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import count

from specharness.ledger.chain import seal, unseal
from specharness.ledger.commands import Command
from specharness.ledger.errors import ConflictError, DamageError, InputError, RunError
from specharness.ledger.events import AUTHORITY, FORMAT, Close, Completion, Event, Record, Start
from specharness.ledger.evolve import evolve
from specharness.ledger.keys import Key
from specharness.ledger.memory_view import DraftView
from specharness.ledger.replay import replay
from specharness.ledger.rules import decide
from specharness.ledger.store import Store
from specharness.ledger.view import MutableView, View

OPTIMISTIC_TRIES = 2
CONTENTION_SECONDS = 60

Step = Command | Callable[[View], Iterable[Command]]
"""A command, or a source of commands that sees the effect of each one before it gives the next."""


class Journal:
    """One run in a store, with a view that follows it. Not to be shared between threads.

    `key` is called only when a transaction must be signed. Sign only from a view that was
    replayed in this process: a projection on disk can be edited.
    """

    def __init__(self, store: Store, view: MutableView, actor: str, key: Callable[[], Key]) -> None:
        self.store = store
        self.view = view
        self.actor = actor
        self.key = key

    def sync(self) -> None:
        """Verify and fold the events that the view lacks. A view that has strayed is rebuilt."""
        view = self.view
        with view.atomic():
            if not (view.seq and self._continued()):
                view.reset()
                deque(replay(view, self.store.read(view.run)), maxlen=0)

    def _continued(self) -> bool:
        view = self.view
        rows = self.store.read(view.run, view.seq - 1)
        head = next(rows, None)
        try:
            if head is None or unseal(head).hash != view.hash:
                return False
            deque(replay(view, rows), maxlen=0)
        except DamageError:
            return False  # The view or the log is at fault; a replay from the start tells which.
        return True

    def commit(self, *commands: Step, request: str = "") -> list[Record]:
        """Decide the commands in order and append their events as one transaction."""
        with self.store.exclusive(self.view.run):
            return self.transact(lambda _: commands, request=request)

    def transact(
        self, observe: Callable[[View], Sequence[Step]], *, request: str = ""
    ) -> list[Record]:
        """Commit the commands that `observe` returns, if no event came since it was called.

        If one did, it is called again, and from the third try other writers wait. A `request`
        that was committed before returns the records that it made then.
        """
        deadline = time.monotonic() + CONTENTION_SECONDS
        for attempt in count():
            try:
                optimistic = attempt < OPTIMISTIC_TRIES
                with nullcontext() if optimistic else self.store.exclusive(self.view.run):
                    self.sync()
                    if request and (seq := self.view.seen(f"request:{request}")):
                        return self._made_by(request, seq)
                    return self._append(observe(self.view), request)
            except ConflictError:
                if time.monotonic() > deadline:
                    raise
                if not optimistic:
                    from random import random

                    time.sleep(random() * 0.002 * min(attempt, 25))
        raise AssertionError("count() never ends")

    def abandon(self) -> None:
        """Close a damaged run, which cannot be replayed, so that another can take its place."""
        with self.store.exclusive(self.view.run):
            if last := self.store.last(self.view.run):
                head = (last.originator_version, "")
                _, rows = seal(
                    self.view.run, head, [Close()], at=_now(), actor=self.actor, key=self.key()
                )
                self.store.append(rows)

    def _append(self, commands: Sequence[Step], request: str) -> list[Record]:
        view, at = self.view, _now()
        events = self._decide(commands, at)
        if not events:
            last = self.store.last(view.run)
            if last and last.originator_version != view.seq:
                raise ConflictError(f"run {view.run} keeps changing")
            return []
        key = self._signing_key(events) if not AUTHORITY.isdisjoint(map(type, events)) else None
        head = (view.seq, view.hash)
        records, rows = seal(
            view.run, head, events, at=at, actor=self.actor, key=key, request=request
        )
        self.store.append(rows)
        with view.atomic():
            if (view.seq, view.hash) == head:  # Another process may have projected them already.
                for record in records:
                    evolve(view, record)
        return records

    def _decide(self, commands: Sequence[Step], at: str) -> list[Event]:
        events: list[Event] = []
        draft = DraftView(self.view)
        for command, last in _unfolded(commands, draft):
            decided = decide(draft, command)
            if decided and events and isinstance(events[-1], Completion):
                raise InputError("a completion must be the last event of its transaction")
            events += decided
            if not last:
                for event in decided:
                    evolve(draft, Record(FORMAT, draft.run, draft.seq + 1, "", at, "", event))
        return events

    def _signing_key(self, events: Sequence[Event]) -> Key:
        key = self.key()
        if key.public not in (
            events[0].keys if isinstance(events[0], Start) else self.view.summary.keys
        ):
            raise RunError(f"the key {key.public} may not sign for run {self.view.run}")
        return key

    def _made_by(self, request: str, last: int) -> list[Record]:
        """A request's records end at `last`. Look back in growing steps to find their start."""
        span = 16
        while True:
            rows = zip(range(min(span, last)), self._records(max(last - span, 0)), strict=False)
            records = [record for _, record in rows if record.request == request]
            if len(records) < span:
                return records
            span *= 8

    def _records(self, after: int) -> Iterable[Record]:
        return map(unseal, self.store.read(self.view.run, after))


def _unfolded(steps: Sequence[Step], draft: View) -> Iterator[tuple[Command, bool]]:
    """Each command, and whether it is known that nothing will look at the draft after it."""
    for number, step in enumerate(steps, 1):
        if callable(step):
            yield from ((command, False) for command in step(draft))
        else:
            yield step, number == len(steps)


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
