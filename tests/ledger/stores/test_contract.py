"""What every store does alike: memory, SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from eventsourcing.persistence import StoredEvent

from specharness.ledger.errors import ConflictError, LedgerError
from specharness.ledger.locations import open_store
from specharness.ledger.memory_store import MemoryStore
from specharness.ledger.store import PAGE


@pytest.fixture
def store(location):
    with closing(open_store(location, "create") if location else MemoryStore()) as store:
        yield store


def rows(run, *seqs, state=b"{}"):
    return [StoredEvent(run, seq, "topic", state) for seq in seqs]


def places(found):
    return [(row.originator_id, row.originator_version) for row in found]


def test_a_new_ledger_is_empty(store):
    assert (store.runs(), store.last("a"), list(store.read("a"))) == ([], None, [])
    assert list(store.notifications(0)) == []


def test_names_and_bytes_come_back_exactly(store):
    written = rows("退款 '); DROP TABLE stored_events; -- %s \\", 1, 2, state=bytes(range(256)))
    store.append(written)
    assert list(store.read(written[0].originator_id)) == written
    assert store.last(written[0].originator_id) == written[1]


def test_runs_are_apart_and_listed_oldest_first(store):
    for run, seq in (("z", 1), ("a", 1), ("z", 2), ("m", 1)):
        store.append(rows(run, seq))
    assert store.runs() == ["z", "a", "m"]
    assert places(store.read("z")) == [("z", 1), ("z", 2)]


def test_a_taken_place_refuses_the_whole_transaction(store):
    store.append(rows("a", 1, 2))
    with pytest.raises(ConflictError):
        store.append(rows("a", 3, 2, state=b"late"))
    with pytest.raises(ConflictError):
        store.append(rows("a", 1, 2))
    store.append(rows("a", 3))
    assert list(store.read("a")) == rows("a", 1, 2, 3)


def test_a_read_resumes_anywhere_and_crosses_pages(store):
    store.append(rows("a", *range(1, PAGE + 3)))
    for after in (0, 1, 2, PAGE, PAGE + 2, PAGE + 9):
        assert list(store.read("a", after)) == rows("a", *range(after + 1, PAGE + 3))


def test_positions_follow_commits_whatever_was_refused_between(store):
    order = [("b", 1), ("a", 1), ("b", 2), ("a", 2)]
    for run, seq in order:
        store.append(rows(run, seq))
        with pytest.raises(ConflictError):
            store.append(rows(run, seq))
    found = store.notifications(0)
    assert places(found) == order
    for number, notification in enumerate(found, 1):
        assert places(store.notifications(notification.id, limit=2)) == order[number : number + 2]


def test_one_of_many_threads_wins_each_place(store):
    def wins(seq):
        try:
            store.append(rows("a", seq))
        except ConflictError:
            return 0
        return 1

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: sum(map(wins, range(1, 11))), range(8))) == 10
    assert list(store.read("a")) == rows("a", *range(1, 11))


def test_what_was_appended_outlives_the_connection(durable):
    with closing(open_store(durable, "create")) as writer:
        writer.append(rows("a", 1))
    with closing(open_store(durable, "read")) as reader:
        with pytest.raises(LedgerError):
            reader.append(rows("a", 2))
        assert list(reader.read("a")) == rows("a", 1)


def test_a_closed_store_says_so(durable):
    store = open_store(durable, "create")
    store.close()
    with pytest.raises(LedgerError, match="closed"):
        store.append(rows("a", 1))


def test_exclusive_keeps_another_writer_of_the_run_waiting(durable):
    began = Event()

    def late():
        began.set()
        second.append(rows("a", 1, state=b"late"))

    with (
        closing(open_store(durable, "create")) as first,
        closing(open_store(durable, "write")) as second,
        ThreadPoolExecutor(1) as pool,
    ):
        with first.exclusive("a"), first.exclusive("a"):
            waiting = pool.submit(late)
            began.wait()
            with pytest.raises(TimeoutError):
                waiting.result(0.2)
            first.append(rows("a", 1))
        assert isinstance(waiting.exception(30), ConflictError)
