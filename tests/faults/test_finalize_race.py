"""A change that is recorded while finalize is deciding is never signed over."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from specharness import Harness
from specharness.embedding.resources import snapshot
from specharness.ledger.store import Store
from support import writers
from support.ledgers import sized


@pytest.fixture
def handles(durable):
    """One run that is ready to be signed, through two connections."""
    with writers.opened(durable) as one, writers.opened(durable) as other:
        run = writers.joined(one, "r")
        run.observe({"a": 1})
        run.check()
        yield run, other.run("r")


def just_before_the_completion(monkeypatch, change):
    append = Store.append

    def late(store, rows):
        monkeypatch.setattr(Store, "append", append)
        assert rows[-1].topic == "completion"
        change()
        append(store, rows)

    monkeypatch.setattr(Store, "append", late)


def test_a_value_changes_between_its_read_and_its_write(handles, monkeypatch):
    run, other = handles
    just_before_the_completion(monkeypatch, lambda: other.observe({"a": 9}))
    assert [o.state for o in run.finalize().unmet] == ["stale"]
    assert "completion" not in [record.type for record in run.log()]


def test_a_file_changes_between_its_read_and_its_write(durable, tmp_path, monkeypatch):
    def change():
        (folder / "note.txt").unlink()
        other.find(folder).status()

    folder = writers.workspace(tmp_path / "work")
    with Harness(ledger=durable) as one, Harness(ledger=durable) as other:
        run = one.start("spec.md", folder=folder)
        run.check()
        just_before_the_completion(monkeypatch, change)
        assert [o.state for o in run.finalize().unmet] == ["stale"]
        assert one.audit().completions == ()


def test_an_unrelated_event_only_makes_it_read_again(handles, monkeypatch):
    run, other = handles
    just_before_the_completion(monkeypatch, lambda: other.propose("read"))
    assert run.finalize().completion.seq == 6


def test_under_a_stream_of_changes_each_completion_stands_on_a_good_value(handles):
    def flip():
        for _ in range(sized(15, 300)):
            other.observe({"a": 9})
            other.observe({"a": 1})
            other.check()

    run, other = handles
    with ThreadPoolExecutor(1) as pool:
        flipping = pool.submit(flip)
        while not flipping.done():
            run.finalize()
        flipping.result()
    assert run.finalize().completion
    version, checked = None, False
    for record in run.log():
        if record.type == "observation":
            version, checked = record.event.changes[0].version, False
        checked |= record.type == "evidence"
        if record.type == "completion":
            assert (version, checked) == (snapshot("a", 1).version, True)
