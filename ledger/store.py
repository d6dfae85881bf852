"""Append-only streams of stored records, one for each run, kept by an eventsourcing recorder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from threading import RLock
from typing import Literal, TypeVar

from eventsourcing.persistence import (
    ApplicationRecorder,
    ConnectionPoolClosedError,
    IntegrityError,
    Notification,
    PersistenceError,
    StoredEvent,
)

from specharness.ledger.errors import ConflictError, LedgerError

T = TypeVar("T")
Mode = Literal["read", "write", "create"]

PAGE = 2000


class Store(ABC):
    """What every kind of ledger can do. Safe to share between threads.

    `location` names the ledger in messages and holds no password.
    """

    failures: tuple[type[Exception], ...] = (PersistenceError, OSError)

    def __init__(self, location: str, recorder: ApplicationRecorder) -> None:
        self.location = location
        self._recorder = recorder
        self._mutex = RLock()

    @abstractmethod
    def runs(self) -> list[str]:
        """The id of every run, oldest first."""

    @abstractmethod
    def close(self) -> None: ...

    def exclusive(self, run: str = "") -> AbstractContextManager[object]:
        """Keep the run's other writers waiting, as far as this store can. Re-entrant.

        This is for fairness alone. Correctness rests on `append` refusing a taken place.
        """
        return self._mutex

    def append(self, rows: Sequence[StoredEvent]) -> None:
        """Store all of the rows durably, or none."""
        if rows:
            with self.exclusive(str(rows[0].originator_id)), self._using():
                self._insert(rows)

    def read(self, run: str, after: int = 0) -> Iterator[StoredEvent]:
        """A run's rows in order, a page at a time."""
        bound = after or None  # From the start, a row numbered below 1 must be seen as well.
        while True:
            page = self._reading(partial(self._recorder.select_events, run, gt=bound, limit=PAGE))
            yield from page
            if len(page) < PAGE:
                return
            bound = page[-1].originator_version

    def last(self, run: str) -> StoredEvent | None:
        rows = self._reading(partial(self._recorder.select_events, run, desc=True, limit=1))
        return rows[0] if rows else None

    def notifications(self, after: int, limit: int = PAGE) -> Sequence[Notification]:
        """Rows of all runs in the order of their commits, from a position in this store."""
        return self._reading(partial(self._recorder.select_notifications, after + 1, limit))

    def _insert(self, rows: Sequence[StoredEvent]) -> None:
        self._recorder.insert_events(rows)

    def _reading(self, read: Callable[[], T]) -> T:
        with self._using():
            return read()

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._mutex:
                yield
        except IntegrityError as error:
            raise ConflictError(f"{self.location}: another writer appended first") from error
        except ConnectionPoolClosedError as error:
            raise LedgerError(f"{self.location}: the ledger is closed") from error
        except self.failures as error:
            raise LedgerError(f"{self.location}: {error}") from error
