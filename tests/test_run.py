"""The life of a run: found from its folder, amended, closed."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from specharness import Harness, InputError, RunError
from support.project import events, states
from support.specs import block, command

PASSING = command("c", "true", inputs=["src"])


def test_a_run_is_found_from_a_subfolder_and_the_nearest_wins(project):
    outer = project.start(PASSING)
    project.write("a/b/spec.md", PASSING)
    assert project.harness.find(project.root / "a/b").id == outer.id
    inner = project.harness.start("spec.md", folder=project.root / "a/b")
    assert project.harness.find(project.root / "a/b").id == inner.id != outer.id
    assert project.harness.find(project.root / "a").id == outer.id


def test_a_folder_has_one_open_run_at_a_time(project):
    ids = []
    for _ in range(6):
        ids.append((run := project.start(PASSING)).id)
        assert project.harness.find(project.root).id == run.id
        with pytest.raises(RunError, match="is open here"):
            project.start(PASSING)
        run.close()
    assert project.harness.runs() == ids
    assert len(set(ids)) == 6


def test_a_closed_run_signs_nothing(project):
    run = project.start(PASSING)
    run.check()
    run.close()
    assert not run.status().ready
    with pytest.raises(RunError, match="closed"):
        run.finalize()


def test_finalize_returns_the_same_completion_until_something_changes(project):
    run = project.signed(PASSING)
    first = run.finalize().completion
    assert run.finalize().completion == first
    project.write("src/new.py")
    assert run.finalize().completion is None
    run.check()
    assert run.finalize().completion.seq > first.seq
    assert len(events(run, "completion")) == 2


def test_editing_the_spec_changes_nothing_until_it_is_amended(project):
    run = project.start(PASSING + command("hard", "false", inputs=["src"]))
    project.write("spec.md", PASSING)
    assert states(run.check()) == {"c": "satisfied", "hard": "failed"}
    assert states(run.amend("spec.md", reason="Out of scope")) == {"c": "satisfied"}
    (amended,) = run.finalize().completion.amendments
    assert (amended.actor, amended.reason) == ("tester", "Out of scope")
    assert project.harness.audit().completions[0].amendments == (amended,)


@pytest.mark.parametrize(
    "terms",
    [
        command("c", "false", inputs=["src"]),
        command("c", "true", inputs=["src", "lib"]),
        command("c", "true", inputs=["src"], needs=["n"]) + block("n", "exists", path="."),
    ],
)
def test_amended_terms_need_new_evidence(project, terms):
    run = project.signed(PASSING)
    project.write("spec.md", terms)
    assert states(run.amend("spec.md", reason="Stricter"))["c"] == "stale"
    assert run.finalize().completion is None


def test_a_bad_amendment_leaves_the_run_as_it_was(project):
    run = project.signed(PASSING)
    before = run.status()
    with pytest.raises(InputError, match="needs a reason"):
        run.amend("spec.md", reason=" ")
    assert run.status() == before


def test_the_key_and_the_ledger_may_not_lie_in_the_workspace(project):
    project.write("spec.md", PASSING)
    for places in ({"home": project.root / "state"}, {"ledger": project.root / "ledger.db"}):
        with Harness(**places) as harness, pytest.raises(InputError, match="inside the workspace"):
            harness.start("spec.md", folder=project.root)
    assert [path.name for path in project.root.iterdir()] == ["spec.md"]


@pytest.mark.parametrize(
    "sql", ["UPDATE stored_events SET topic = ''", "DELETE FROM stored_events"]
)
def test_the_ledger_is_append_only(project, sql):
    project.start(PASSING)
    with closing(sqlite3.connect(project.ledger)) as db:
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            db.execute(sql)
        assert db.execute("SELECT count(*) FROM stored_events").fetchone() == (2,)


def test_an_idle_ledger_is_one_file(project):
    project.write("spec.md", PASSING)
    for arguments in (["start", "spec.md"], ["finalize", "--check"], ["status"], ["audit"]):
        project.cli(*arguments, expect=0)
        copy = shutil.copy(project.ledger, project.home.parent / "copy.db")
        with Harness(ledger=copy) as copied, Harness(project.home) as original:
            assert copied.audit() == original.audit()
