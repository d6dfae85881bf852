import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from specharness import InputError
from support.project import states
from support.specs import block


def seqs(run, **filters):
    return [record.seq for record in run.log(**filters)]


def test_the_state_at_an_event_is_what_status_said_then(project):
    run = project.start(block("out", "exists", path="out"))
    said = []
    for step in (run.check, lambda: project.write("out"), run.check, run.finalize, run.close):
        step()
        said.append(run.status())
    assert [run.status(status.seq) for status in said] == said
    assert [states(status)["out"] for status in said[:3]] == ["failed", "stale", "satisfied"]


def test_evidence_is_stale_from_the_event_that_observes_the_change(worked):
    observed = seqs(worked, types=["observation"])[-1]
    assert worked.status(observed - 1).completion
    then = worked.status(observed)
    assert (then.seq, then.ready, then.completion) == (observed, False, None)
    assert then.unmet[0].reason == "src/app.txt changed"


@pytest.mark.parametrize("seq", [0, -1, 999])
def test_an_event_that_is_not_there_is_bad_input(worked, seq):
    with pytest.raises(InputError, match="its events are 1 to"):
        worked.status(seq)


def test_the_difference_names_obligations_and_files(project, worked):
    (refusal,), (first, second) = (seqs(worked, types=[t]) for t in ("refusal", "completion"))
    (change,) = (repaired := worked.difference(refusal, first)).obligations
    assert (change.id, change.before, change.after) == ("tests", "failed", "satisfied")
    assert (repaired.was_ready, repaired.ready) == (False, True)
    assert worked.difference(first, second).obligations[0].evidence == second - 1
    assert worked.difference(second).paths == ()
    (project.root / "src/app.txt").rename(project.root / "src/new.txt")
    moved = {change.path: change.change for change in worked.difference(second).paths}
    assert moved == {"src/app.txt": "removed", "src/new.txt": "added"}


def test_the_log_is_filtered_by_type_obligation_path_and_actor(project, worked):
    def types(**filters):
        return [record.type for record in worked.log(**filters)]

    assert types(types=["refusal", "completion"]) == ["refusal", "completion", "completion"]
    assert types(obligations=["spec"]) == ["start", "evidence", "completion", "completion"]
    assert types(actors=["coder"]) == ["authorization"] * 2
    assert types(actors=["coder"], types=["evidence"]) == types(paths=["sr"]) == []
    expected = ["observation", *["authorization", "observation", "invalidation"] * 2]
    for path in ("src/app.txt", "./src/", "src/**/*.txt", str(project.root / "src")):
        assert types(paths=[path]) == expected
    with pytest.raises(InputError, match="did you mean 'evidence'"):
        types(types=["evidenc"])


def test_following_shows_events_as_they_come_and_ends_with_the_run(project, worked):
    line = [sys.executable, "-m", "specharness", "log", "-f", "--type=refusal", "--type=close"]
    with subprocess.Popen(line, cwd=project.root, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "refusal" in follower.stdout.readline()
            project.write("src/app.txt", "wrong")
            seq = worked.finalize().seq
            assert follower.stdout.readline().split()[0] == str(seq)
            worked.close()
            assert "close" in follower.stdout.readline()
            assert follower.wait(30) == 0
        finally:
            follower.kill()


def test_stats_count_claims_repairs_and_failures(project, worked):
    stats = project.harness.stats()
    assert (stats.runs, stats.runs_signed, stats.claims, stats.claims_refused) == (1, 1, 3, 1)
    assert (stats.repairs, stats.invalidations, stats.actions) == (1, 2, 2)
    tests, spec = stats.obligations
    assert (tests.id, tests.checks, tests.failures, tests.refusals) == ("tests", 3, 1, 1)
    assert (spec.checks, spec.failures, spec.repairs) == (1, 0, 0)
    spent = sum(record.event.seconds for record in worked.log(types=["evidence"]))
    assert stats.validator_seconds == pytest.approx(spent)


def test_sql_answers_from_the_log_and_the_file_holds_the_same_tables(project, worked):
    query = "SELECT outcome, count(*) FROM trace WHERE type = 'evidence' GROUP BY 1 ORDER BY 1"
    assert project.harness.sql(query).rows == [("failed", 1), ("passed", 3)]
    file = project.cli("sql", "--file", expect=0).stdout.strip()
    with closing(sqlite3.connect(file)) as database, database:
        assert database.execute(query).fetchall() == [("failed", 1), ("passed", 3)]
        database.execute("DELETE FROM trace")
    assert len(project.harness.sql(query).rows) == 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT value FROM obligations, json_each(body, '$.inputs')",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n",
        "SELECT name FROM sqlite_master;",
        "PRAGMA table_info(trace)",
    ],
)
def test_sql_reads_in_all_the_usual_ways(project, query):
    project.start(block("out", "exists", path="out"))
    assert project.harness.sql(query).rows


def test_sql_writes_nothing(project, tmp_path):
    project.start(block("out", "exists", path="out"))
    for query in (
        "DELETE FROM trace",
        "CREATE TABLE t (a)",
        f"ATTACH '{tmp_path}/new.db' AS other",
        f"VACUUM INTO '{tmp_path}/new.db'",
        "SELECT 1; DROP TABLE trace",
        "SELECT load_extension('x')",
        "SELEKT",
        "",
    ):
        with pytest.raises(InputError):
            project.harness.sql(query)
    assert not os.path.exists(tmp_path / "new.db")
    with pytest.raises(InputError, match="the tables are runs"):
        project.harness.sql("SELECT * FROM events")


def test_a_plain_status_loads_neither_forensics_nor_proofs(project, worked):
    loaded = project.cli("status", env={"PYTHONPROFILEIMPORTTIME": "1"}, expect=0).stderr
    assert "specharness.run" in loaded
    assert not re.search(r"specharness\.(forensics|proof|report)", loaded)
