"""Eight processes on a ledger that does not exist yet, with a follower beside them."""

import random
from itertools import islice

import pytest

from specharness import Harness, Ledger
from support import writers
from support.ledgers import sized

sharing = pytest.mark.parametrize("shared", [True, False], ids=["one run", "separate runs"])
repeated = pytest.mark.parametrize("repeat", range(sized(1, 10)))


def finished(launched):
    results = [writers.received(pipe) for _, pipe in launched]
    for process, _ in launched:
        process.join()
    assert [process.exitcode for process, _ in launched] == [0] * 8
    return results


@sharing
@repeated
def test_embedding_programs_lose_nothing_and_a_follower_skips_nothing(
    durable, processes, shared, repeat
):
    chance, barrier, each = random.Random(repeat), processes.Barrier(9), sized(4, 15)
    ids = ["shared" if shared else f"run-{n}" for n in range(8)]
    launched = []
    for n, id in enumerate(ids):
        terms = (durable, id, [f"{n}-{turn}" for turn in range(each)])
        launched.append(writers.launch(processes, writers.write, *terms, barrier=barrier))
    barrier.wait(120)
    with Ledger(durable) as ledger:
        seen = []
        while any(process.is_alive() for process, _ in launched):
            resumed = ledger.follow(seen[-1][0] if seen else 0, wait=0.05)
            seen += islice(resumed, chance.randint(1, 40))
        for id, told in zip(ids, finished(launched), strict=True):
            assert len(told) == each
            writers.assert_intact(ledger, id, dict(told))
        seen += ledger.follow(seen[-1][0] if seen else 0)
        for id in set(ids):
            assert [record for _, record in seen if record.run == id] == list(ledger.run(id).log())
        for number in chance.sample(range(len(seen)), 25):
            assert list(ledger.follow(seen[number][0])) == seen[number + 1 :]


@sharing
@repeated
def test_commands_lose_nothing(durable, processes, tmp_path, shared, repeat):
    home, barrier = tmp_path / "home", processes.Barrier(8)
    folders = [writers.workspace(tmp_path / f"work{n}") for n in range(1 if shared else 8)]
    launched = []
    for n in range(8):
        terms = (home, durable, folders[n % len(folders)], n, sized(2, 6))
        launched.append(writers.launch(processes, writers.work, *terms, barrier=barrier))
    told = {hash for hashes in finished(launched) for hash in hashes}
    with Harness(home, durable) as harness:
        last = writers.edit_and_sign(harness.find(folders[0]), folders[0], "alone")
        audit = harness.audit()
    assert (audit.ok, audit.runs) == (True, len(folders))
    assert (told - {None} if shared else told) | {last} == {c.hash for c in audit.completions}
