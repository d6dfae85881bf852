"""Fill a small file system while a ledger on it is written: python full_disk.py DISK WORK ROUNDS"""

import itertools
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from specharness import Harness, LedgerError
from support import writers


def fill(disk, free):
    (disk / "ballast").write_bytes(bytes(max(shutil.disk_usage(disk).free - free, 0)))


def embedded(disk, free, late):
    told, path = {}, disk / "state/ledger.db"
    if late:
        writers.opened(path).close()
    fill(disk, free)
    request = "0"
    with suppress(LedgerError), writers.opened(path) as ledger:
        run = writers.joined(ledger, "r")
        with suppress(LedgerError):
            for request in map(str, itertools.count()):
                told[request] = writers.transaction(run, request)
        (disk / "ballast").unlink()
        told[request] = writers.transaction(run, request)  # The same handle goes on.
        request = "after"
    if (disk / "ballast").exists():
        (disk / "ballast").unlink()
    else:
        assert request == "after"
    with writers.opened(path) as ledger:
        told[request] = writers.transaction(writers.joined(ledger, "r"), request)
        writers.assert_intact(ledger, "r", told)
    return len(told) - 1


def commands(disk, free, late, folder):
    told = set()
    if late:
        with Harness(disk / "state") as harness:
            told.add(writers.edit_and_sign(writers.found_or_started(harness, folder), folder, ""))
    fill(disk, free)
    with suppress(LedgerError), Harness(disk / "state") as harness:
        run = writers.found_or_started(harness, folder)
        for number in itertools.count():
            told.add(writers.edit_and_sign(run, folder, str(number)))
    (disk / "ballast").unlink()
    with Harness(disk / "state") as harness:
        told.add(writers.edit_and_sign(writers.found_or_started(harness, folder), folder, "after"))
        audit = harness.audit()
    assert audit.ok
    assert told <= {completion.hash for completion in audit.completions}
    return len(told) - 1 - late


def main(disk, folder, rounds):
    chance, written = random.Random(4), 0
    for number in range(rounds):
        free = 4096 * chance.randrange(2 ** chance.randint(1, 8))
        for scenario, more in ((embedded, ()), (commands, (folder,))):
            written += scenario(disk, free, number % 2, *more)
            shutil.rmtree(disk / "state")
    print(written)


if __name__ == "__main__":
    main(Path(sys.argv[1]), writers.workspace(Path(sys.argv[2])), int(sys.argv[3]))
