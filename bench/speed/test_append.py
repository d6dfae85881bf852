"""A durable append, beside plain `sqlite3` doing the same encoding, chaining and signing.

Beside it stands the whole path of a command, which also catches up, decides and folds.
"""

import sqlite3
import time
from contextlib import closing

import msgspec
import pytest
from blake3 import blake3

from specharness.ledger.chain import seal, signed_bytes
from specharness.ledger.events import FORMAT, Record, Signer
from specharness.ledger.locations import open_store
from specharness.ledger.memory_store import MemoryStore
from specharness.ledger.memory_view import MemoryView
from stock import Tally, application
from workloads import KEY, PROPOSAL, evidence, in_turns, obligation, started

OBLIGATION = obligation("tests", ["src"])
TABLE = "CREATE TABLE events (run TEXT, seq INT, type TEXT, state BLOB, PRIMARY KEY (run, seq))"


def commands(journal, size):
    """Authorizations, and last the evidence that makes the transaction a signed one."""
    return [PROPOSAL] * (size - 1) + [evidence(journal.view, OBLIGATION)]


def decided(size):
    journal = started(MemoryStore(), MemoryView("run"), [OBLIGATION])
    return journal.commit(*commands(journal, size))


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def ours(path, size):
    events, head = [record.event for record in decided(size)], (0, "")

    def append():
        nonlocal head
        records, rows = seal("run", head, events, at=now(), actor="bench", key=KEY)
        store.append(rows)
        head = (records[-1].seq, records[-1].hash)

    with closing(open_store(path, "create")) as store:
        yield append


def whole_command(path, size):
    with closing(open_store(path, "create")) as store:
        journal = started(store, MemoryView("run"), [OBLIGATION])
        batch = commands(journal, size)
        yield lambda: journal.commit(*batch)


def plain(path, size):
    events = [(record.type, record.event) for record in decided(size)]
    encode, seq, prev = msgspec.json.Encoder().encode, 0, ""

    def append():
        nonlocal seq, prev
        at, rows, first = now(), [], seq + 1
        for type, event in events:
            seq += 1
            signer = Signer(KEY.name, KEY.public, first) if len(rows) + 1 == size else None
            body = encode(Record(FORMAT, "run", seq, prev, at, "bench", event, "", signer))[:-1]
            prev = blake3(body).hexdigest()
            signature = f',"signature":"{KEY.sign(signed_bytes(prev))}"' if signer else ""
            rows.append(("run", seq, type, body + f',"hash":"{prev}"{signature}}}'.encode()))
        with db:
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)

    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; {TABLE}")
        yield append


def stock(path, size):
    with closing(application(path)) as app:
        app.save(tally := Tally())

        def append():
            tally.authorize_many(size)
            app.save(tally)

        yield append


CONTENDERS = {
    "plain sqlite3": plain,
    "specharness": ours,
    "with the rules": whole_command,
    "stock Application": stock,
}


@pytest.mark.parametrize("contender", CONTENDERS)
@pytest.mark.parametrize("size", [1, 1000])
@in_turns
def test_append(measure, tmp_path, size, contender, turn):
    for append in CONTENDERS[contender](str(tmp_path / "events.db"), size):
        measure(f"append {size}", contender, append, rounds=1000 if size == 1 else 30, warmup=20)
