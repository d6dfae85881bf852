"""`kill -9` at random moments loses nothing that was acknowledged, and needs no repair."""

import random
import signal
import time

import pytest

from specharness import Harness
from support import writers
from support.ledgers import sized

KILLS = sized(10, 1000)
KILLS_PER_LEDGER = 5


def killed(process, pipe, chance, first):
    """A ledger's first writer is killed while it starts up; later ones mostly once under way."""
    if not first and chance.random() < 0.8:
        assert pipe.poll(120)
    time.sleep(chance.uniform(0, 0.1 if first else 0.03))
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    return writers.received(pipe)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_an_embedding_program_is_killed(kind, processes, tmp_path, request):
    chance, total = random.Random(1), 0
    server = request.getfixturevalue("postgres") if kind == "postgres" else None
    for number in range(KILLS // KILLS_PER_LEDGER):
        location, told = server.database() if server else tmp_path / f"{number}.db", {}
        for life in range(KILLS_PER_LEDGER):
            requests = [f"{life}-{n}" for n in range(2000)]
            writer = writers.launch(processes, writers.write, location, "r", requests)
            told.update(last := killed(*writer, chance, first=not life))
            with writers.opened(location) as ledger:
                run = writers.joined(ledger, "r")
                writers.assert_intact(ledger, "r", told)
                in_doubt = requests[len(last)]
                told[in_doubt] = writers.transaction(run, in_doubt)
                writers.assert_intact(ledger, "r", told)
            total += len(last)
        if server:
            server.execute(server.url(), f"DROP DATABASE {location.rpartition('/')[2]} (FORCE)")
    assert total


def test_a_command_is_killed(processes, tmp_path):
    chance = random.Random(2)
    for number in range(KILLS // KILLS_PER_LEDGER):
        home, folder = tmp_path / f"home{number}", writers.workspace(tmp_path / f"work{number}")
        told = set()
        for life in range(KILLS_PER_LEDGER):
            writer = writers.launch(processes, writers.work, home, None, folder, life, None)
            told.update(killed(*writer, chance, first=not life))
            with Harness(home) as harness:
                run = writers.found_or_started(harness, folder)
                told.add(writers.edit_and_sign(run, folder, f"after {life}"))
                audit = harness.audit()
            assert (audit.ok, audit.runs) == (True, 1)
            assert told <= {completion.hash for completion in audit.completions}
