"""A ledger that lasts as long as its process."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from eventsourcing.persistence import StoredEvent
from eventsourcing.popo import POPOApplicationRecorder

from specharness.ledger.store import Store


class MemoryStore(Store):
    """The recorder walks a run from its start at every read, so reads use an index instead."""

    def __init__(self) -> None:
        super().__init__("the ledger in memory", POPOApplicationRecorder())
        self._runs: dict[str, list[StoredEvent]] = {}

    def append(self, rows: Sequence[StoredEvent]) -> None:
        with self._mutex:
            super().append(rows)
            for row in rows:
                self._runs.setdefault(str(row.originator_id), []).append(row)

    def read(self, run: str, after: int = 0) -> Iterator[StoredEvent]:
        with self._mutex:
            rows = self._runs.get(run, [])
            return iter(rows[bisect_right(rows, after, key=lambda row: row.originator_version) :])

    def last(self, run: str) -> StoredEvent | None:
        with self._mutex:
            return self._runs[run][-1] if run in self._runs else None

    def runs(self) -> list[str]:
        with self._mutex:
            return list(self._runs)

    def close(self) -> None:
        """It holds nothing but memory."""
