"""Each kind of work at its usual size and at ten times that, with its peak of Python memory."""

import os
import tracemalloc
from contextlib import closing
from itertools import count

import pytest

import specharness
from specharness import Harness
from specharness.ledger.commands import Finalize, Observe
from specharness.ledger.locations import open_store
from specharness.ledger.memory_view import MemoryView
from workloads import Folder, obligation, prove, started, write_history

BLOCK = '```obligation\nid = "o{0}"\ncheck = "exists"\npath = "f{0}"\nneeds = [{1}]\n```\n'


@pytest.fixture
def grows(measure, benchmark):
    def timed(work, size, call, *, setup=None, rounds=3):
        found = measure(f"growth: {work}", f"{size:,}", call, setup=setup, rounds=rounds, warmup=0)
        if setup:
            setup()
        tracemalloc.start()
        call()
        benchmark.extra_info["python_bytes"] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    return timed


def chained_spec(size):
    blocks = (BLOCK.format(n, f'"o{n - 1}"' if n else "") for n in range(size))
    return "\n".join(f"Step {n} leaves its file.\n\n{block}" for n, block in enumerate(blocks))


@pytest.mark.parametrize("size", [100_000, 1_000_000])
def test_rebuild_and_bytes_per_event(grows, benchmark, tmp_path, size):
    ledger = tmp_path / "ledger.db"
    with closing(open_store(str(ledger), "create")) as store:
        write_history(store, size)
    with Harness(tmp_path / "state", ledger) as harness:
        events = grows("rebuild, events", size, harness.rebuild, rounds=2)
    assert events >= size
    benchmark.extra_info["bytes_per_event"] = ledger.stat().st_size / events


@pytest.mark.parametrize("size", [1_000, 10_000])
def test_compile(grows, tmp_path, size):
    (spec := tmp_path / "spec.md").write_text(chained_spec(size))
    plan = grows("compile, requirements", size, lambda: specharness.compile(spec))
    assert len(plan.obligations) == size


@pytest.mark.parametrize("size", [5_000, 50_000])
def test_one_edit(grows, benchmark, tmp_path, size):
    folder, versions = Folder(tmp_path, size), count()
    with Harness(folder.home) as harness:
        run = harness.start("spec.md", folder=folder.root)

        def edit():
            run.check()
            run.status()
            (folder.root / folder.names[-1]).write_text(f"VALUE = {next(versions)}")

        assert len(grows("status after one edit, files", size, run.status, setup=edit).unmet) == 1
    with closing(open_store(str(folder.home / "ledger.db"), "read")) as store:
        *_, last = (row for row in store.read(run.id) if row.topic == "observation")
    benchmark.extra_info["bytes_per_event"] = len(last.state)


@pytest.mark.parametrize("size", [1, 10])
def test_a_large_artifact(grows, tmp_path, size):
    """The file is sparse, so that hashing is measured and the disk is not."""
    folder = Folder(tmp_path, 1)
    (artifact := folder.root / "model.bin").touch()
    os.truncate(artifact, size << 30)
    with Harness(folder.home) as harness:
        run = harness.start("spec.md", folder=folder.root)
        run.check()
        assert grows("finalize, GiB of artifact", size, run.finalize).completion


@pytest.mark.parametrize("size", [10_000, 100_000])
def test_a_chain_of_needs(grows, tmp_path, size):
    chain = [obligation(f"o{n}", [f"r{n}"], [f"o{n - 1}"] if n else []) for n in range(size)]
    versions = map(str, count(1))
    with closing(open_store(str(tmp_path / "ledger.db"), "create")) as store:
        journal = started(store, MemoryView("run"), chain)

        def cycle():
            journal.commit(Observe({"r0": next(versions)}))
            prove(journal, chain)
            return journal.commit(Finalize())[-1].type

        prove(journal, chain)
        assert grows("invalidate, prove and sign, chained needs", size, cycle) == "completion"


@pytest.mark.parametrize("size", [1_000, 10_000])
def test_checking_a_chain_of_needs(grows, tmp_path, size):
    folder, versions = Folder(tmp_path, 1), map(str, count())
    (folder.root / "spec.md").write_text(chained_spec(size))
    for number in range(size):
        (folder.root / f"f{number}").touch()

    def edit():
        (folder.root / "f0").write_text(next(versions))

    with Harness(folder.home) as harness:
        run = harness.start("spec.md", folder=folder.root)
        assert grows("check, chained needs", size, run.check, setup=edit, rounds=1).ready
