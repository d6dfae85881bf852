"""The ceiling of one PostgreSQL table, on a scratch server: python bench/postgres.py [SECONDS]

Each writer is a process that commits authorizations to a run of its own through the embedding API.
"""

import multiprocessing
import sys
import time
from pathlib import Path

from specharness import Ledger, Requirement
from specharness.ledger.keys import Key

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.postgres import Postgres

ROWS = [(1, 1), (8, 1), (8, 8)]
"""Writers, and the ledgers that they are spread over."""


def write(url, id, size, seconds, barrier, rates):
    with Ledger(url, key=Key.generate("").to_pem()) as ledger:
        run = ledger.start(id, [Requirement("ok", "It is reviewed.", providers=["reviewer"])])
        barrier.wait(120)
        began, events = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            with run.batch() as batch:
                for _ in range(size):
                    batch.propose("edit", {"path": "src/app.py"})
            events += len(batch.records)
        rates.put(events / (time.monotonic() - began))


def measure(server, writers, ledgers, size, seconds):
    urls = [server.database() for _ in range(ledgers)]
    barrier, rates = multiprocessing.Barrier(writers), multiprocessing.Queue()
    terms = [(urls[n % ledgers], f"run-{n}", size, seconds, barrier, rates) for n in range(writers)]
    processes = [multiprocessing.Process(target=write, args=each) for each in terms]
    for process in processes:
        process.start()
    total = sum(rates.get(timeout=seconds + 180) for _ in processes)
    for process in processes:
        process.join()
    return total


def main(seconds=5.0):
    print("| Writers | Ledgers | Events a second, 1 a transaction | 100 a transaction |")
    print("|---|---|---|---|")
    with Postgres() as server:
        for writers, ledgers in ROWS:
            one, many = (measure(server, writers, ledgers, size, seconds) for size in (1, 100))
            print(f"| {writers} | {ledgers} | {one:,.0f} | {many:,.0f} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
