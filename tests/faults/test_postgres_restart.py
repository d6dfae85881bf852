"""PostgreSQL crashes or drops the connection in mid-append."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from specharness import LedgerError
from support import writers
from support.ledgers import scratch_server, sized


def test_writers_go_on_through_restarts_and_each_event_is_there_once():
    chance, stop, told = random.Random(3), Event(), [[], [], []]

    def append(run, mine):
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            with run.batch() as batch:  # With no `request`, so that a repeat would show.
                for part in range(3):
                    batch.propose("tool", {"number": number, "part": part})
            mine += batch.records

    def await_progress():
        before = [len(records) for records in told]
        while any(len(records) == count for records, count in zip(told, before, strict=True)):
            assert not [future.exception() for future in running if future.done()]
            time.sleep(0.01)

    with scratch_server() as server, ThreadPoolExecutor(3) as pool:
        ledgers = [writers.opened(server.url()) for _ in told]
        runs = [writers.joined(ledger, f"run-{n}") for n, ledger in enumerate(ledgers)]
        running = [pool.submit(append, *each) for each in zip(runs, told, strict=True)]
        try:
            for number in range(sized(2, 50)):
                await_progress()
                time.sleep(chance.uniform(0, 0.05))
                server.stop("fast" if number % 2 else "immediate")
                server.start()
            await_progress()
        finally:
            stop.set()
        for ledger, run, future, mine in zip(ledgers, runs, running, told, strict=True):
            future.result()
            assert list(run.log())[2:] == mine
            ledger.close()


@pytest.mark.parametrize("looks_open", [True, False])
@pytest.mark.parametrize("committed", [True, False])
def test_the_connection_is_lost_before_the_answer(postgres, committed, looks_open, monkeypatch):
    from psycopg import OperationalError

    def unanswered(rows):
        monkeypatch.setattr(store._recorder, "insert_events", insert)
        if committed:
            insert(rows)
        if looks_open:
            with store._datastore.get_connection():
                raise OperationalError("cannot exit pipeline mode while busy")
        store._query("SELECT pg_terminate_backend(pg_backend_pid())")

    with writers.opened(postgres.database()) as ledger:
        run, store = writers.joined(ledger, "r"), ledger._store
        insert = store._recorder.insert_events
        monkeypatch.setattr(store._recorder, "insert_events", unanswered)
        assert run.propose("once").decision == "allow"
        assert [record.type for record in run.log()][2:] == ["authorization"]


def test_a_server_that_stays_down_is_an_error_and_the_next_call_works(monkeypatch):
    with scratch_server() as server, writers.opened(server.url()) as ledger:
        monkeypatch.setattr("specharness.ledger.postgres_datastore.RESTART_SECONDS", 0.2)
        run = writers.joined(ledger, "r")
        server.stop("immediate")
        with pytest.raises(LedgerError, match="refused"):
            writers.transaction(run, "one")
        server.start()
        writers.assert_intact(ledger, "r", {"one": writers.transaction(run, "one")})
