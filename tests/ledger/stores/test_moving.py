"""`move` copies a ledger with its hashes intact."""

import sqlite3
from contextlib import closing

import pytest

from specharness import Harness, Ledger
from support.embedded import reviewed
from support.postgres import PASSWORD
from support.specs import block


@pytest.fixture
def run(project):
    project.write("a.txt")
    return project.signed(block("a", "exists", path="a.txt"))


def test_the_copy_has_the_same_hashes_and_the_run_goes_on_in_it(project, run, durable):
    assert PASSWORD not in project.cli("move", durable, expect=0).stdout
    with Harness(project.home, durable) as moved:
        assert moved.audit() == project.harness.audit()
        assert list(moved.find(project.root).log()) == list(run.log())
        project.write("a.txt", "edited")
        moved.find(project.root).check()
        assert moved.find(project.root).finalize().completion.seq > len(list(run.log()))


def test_moving_again_copies_only_what_is_new_and_other_runs_stay(project, run, durable):
    with Ledger(durable) as team:
        team.start("theirs", [reviewed("ok")])
        first = project.cli("move", durable, "--json", expect=0).json
        run.close()
        again = project.cli("move", durable, "--json", expect=0).json
        assert again == {"runs": 1, "events": first["copied"] + 1, "copied": 1}
        assert (team.runs(), team.audit().ok) == (["theirs", run.id], True)


def test_two_histories_of_one_run_are_refused_before_anything_is_copied(project, run, tmp_path):
    with Ledger(project.ledger) as ours, Ledger(tmp_path / "team.db") as team:
        ours.start("same", [reviewed("a")])
        team.start("same", [reviewed("b")])
        assert "another history" in project.cli("move", tmp_path / "team.db", expect=2).stderr
        assert team.runs() == ["same"]


def test_damage_is_carried_over_as_it_is(project, run, durable):
    with closing(sqlite3.connect(project.ledger)) as db:
        db.executescript("DROP TRIGGER no_delete; DELETE FROM stored_events WHERE rowid = 2")
    project.cli("move", durable, expect=0)
    with Harness(ledger=durable) as moved:
        assert moved.audit().problems == project.harness.audit().problems != ()


def test_a_ledger_is_not_moved_onto_itself_or_another_file(project, run):
    assert "itself" in project.cli("move", project.ledger, expect=2).stderr
    assert "not a ledger" in project.cli("move", "spec.md", expect=2).stderr
