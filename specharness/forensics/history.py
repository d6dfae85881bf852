"""A run's verified events, and the run as it was at any of them."""

from typing import NamedTuple

from msgspec.structs import replace

from specharness.ledger.audit import Problem
from specharness.ledger.errors import DamageError, InputError
from specharness.ledger.events import AUTHORITY, Invalidation, Record
from specharness.ledger.evolve import evolve
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.replay import replay
from specharness.ledger.rules.freshness import reconcile
from specharness.ledger.store import Store


class History(NamedTuple):
    """`records` are those that are proven: all of the run, or what comes before its `damage`."""

    run: str
    records: list[Record]
    damage: DamageError | None

    @property
    def problems(self) -> tuple[Problem, ...]:
        damage = self.damage
        return (Problem(damage.run, damage.seq, damage.problem),) if damage else ()

    def until(self, seq: int | None = None) -> list[Record]:
        """The records up to an event, or all. Damage on the way there is raised."""
        last = len(self.records)
        if self.damage and (seq is None or seq > last):
            raise self.damage
        if seq is not None and not 1 <= seq <= last:
            raise InputError(f"run {self.run} has no event {seq}; its events are 1 to {last}")
        return self.records[:seq]

    def view(self, seq: int | None = None) -> MemoryView:
        """Evidence is stale from the event that observes a change, ahead of its invalidation."""
        view, records = MemoryView(self.run), self.until(seq)
        for record in records:
            evolve(view, record)
        # The invalidations that were recorded next name files, where these name resources.
        lapsed = {invalidation.obligation: invalidation for invalidation in reconcile(view)}
        for record in self.records[view.seq :]:
            if not isinstance(event := record.event, Invalidation):
                break
            if event.obligation in lapsed:
                lapsed[event.obligation] = event
        for invalidation in lapsed.values():
            evolve(view, replace(records[-1], event=invalidation))
        return view


def read_history(store: Store, run: str) -> History:
    records: list[Record] = []
    proven, unsigned = 0, False
    try:
        for record in replay(MemoryView(run), store.read(run)):
            records.append(record)
            unsigned = (unsigned or type(record.event) in AUTHORITY) and not record.signer
            proven = proven if unsigned else record.seq
    except DamageError as damage:
        return History(run, records[:proven], damage)
    return History(run, records, None)
