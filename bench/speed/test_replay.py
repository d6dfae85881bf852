"""Verified replay of 1,000,000 events, beside a stock replay that verifies nothing."""

import sys
from contextlib import closing

import pytest

from specharness.ledger.audit import audit
from specharness.ledger.chain import signed_bytes, unseal
from specharness.ledger.keys import verifies
from specharness.ledger.locations import open_store
from stock import Tally, application
from workloads import Folder, write_history

EVENTS = 1_000_000
# A child inherits its parent's peak, so a small process stands between this one and the command.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(
        open_store(str(tmp_path_factory.mktemp("replay") / "ledger.db"), "create")
    ) as store:
        write_history(store, EVENTS)
        yield store


def test_ours(measure, benchmark, store, tmp_path):
    report = measure(
        "replay", "specharness", lambda: audit(store, store.runs()), rounds=3, warmup=0
    )
    assert report.ok
    assert report.events >= EVENTS
    line = ("python", "-c", PEAK, sys.executable, "-m", "specharness", "audit", "--ledger")
    peak = int(Folder(tmp_path, 1).run(*line, store.location))
    benchmark.extra_info["process_bytes"] = peak if sys.platform == "darwin" else peak * 1024


def test_signatures_alone(measure, store):
    records = (unseal(row) for row in store.read("history") if row.topic == "evidence")
    signed = [(r.signer.key, signed_bytes(r.hash), r.signature) for r in records if r.signer]
    verified = measure(
        "replay", "its signatures", lambda: sum(verifies(*one) for one in signed), rounds=3
    )
    assert verified >= EVENTS // 100


def test_stock(measure, tmp_path):
    with closing(application(str(tmp_path / "stock.db"))) as app:
        tally = Tally()
        for _ in range(EVENTS // 1000):
            tally.authorize_many(1000)
            app.save(tally)
        replayed = measure(
            "replay", "stock Application", lambda: app.repository.get(tally.id), rounds=3, warmup=0
        )
    assert replayed.decisions == EVENTS
