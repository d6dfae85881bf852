"""What is particular to a ledger that a team shares in PostgreSQL."""

import subprocess
import sys
import traceback
from contextlib import closing

import pytest
from eventsourcing.persistence import StoredEvent

from specharness import Harness, LedgerError, RunError, SpecHarnessError
from specharness.ledger.locations import open_store
from support.postgres import PASSWORD
from support.specs import block, command

ROW = StoredEvent("a", 1, "topic", b"{}")


@pytest.fixture
def url(postgres):
    return postgres.database()


def test_one_path_on_two_machines_is_two_workspaces_and_either_audits_both(url, project, tmp_path):
    project.write("spec.md", block("report", "exists", path="report.txt"))
    project.write("report.txt")
    with Harness(tmp_path / "one", url) as one, Harness(tmp_path / "two", url) as two:
        runs = [machine.start("spec.md", folder=project.root) for machine in (one, two)]
        runs[0].check()
        assert runs[0].finalize().completion
        assert not runs[1].finalize().completion
        with pytest.raises(RunError, match="no workspace on this machine"):
            two.run(runs[0].id).finalize()
        runs[1].check()
        runs[1].finalize()
        assert one.audit() == two.audit()
        assert len({completion.signed_by.key for completion in one.audit().completions}) == 2
    with Harness(tmp_path / "auditor", url) as auditor:
        assert auditor.audit().ok


def test_the_password_reaches_no_output_event_or_file(postgres, url, project):
    project.write("spec.md", command("variables", "env"))
    environment = {"SPECHARNESS_LEDGER": url, "PGPASSWORD": PASSWORD}
    for line in ("start spec.md", "finalize --check", "log --json", "audit"):
        done = project.cli(*line.split(), env=environment, expect=0)
        assert PASSWORD not in done.stdout + done.stderr
    kept = [state for (state,) in postgres.execute(url, "SELECT state FROM stored_events")]
    assert any(b"PATH=" in state for state in kept)
    kept += [path.read_bytes() for path in project.home.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in content for content in kept)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("postgresql://owner:hunter2@{at}/postgres", "password authentication failed"),
        ("postgresql://owner@{at}/postgres?password=hunter2", "password authentication failed"),
        (f"postgres://owner:{PASSWORD}@{{at}}/absent", '"absent" does not exist'),
        ("postgresql://owner:a@hunter2@{at}/postgres", "%40"),
        ("postgresql://owner:hunter2/a@{at}/postgres", "%2F"),
        ("postgresql://owner:hunter2%zz@{at}/postgres", "malformed"),
        ("postgresql://owner:hunter2%ff@{at}/postgres", "malformed"),
        ("postgresql://owner@{at}/postgres?password=a&hunter2", "malformed"),
        ("postgresql://127.0.0.1:hunter2/postgres", "malformed"),
        ("postgresql+psycopg://owner:hunter2@{at}/postgres", "begins postgresql://"),
        ("postgresql:/owner:hunter2@{at}/postgres", "begins postgresql://"),
        ("host=127.0.0.1 password=hunter2", "begins postgresql://"),
    ],
)
def test_a_bad_url_names_its_cause_and_not_its_password(postgres, typed, cause):
    with pytest.raises(SpecHarnessError, match=cause) as raised:
        Harness(ledger=typed.format(at=f"127.0.0.1:{postgres.port}")).runs()
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_reading_an_empty_database_creates_nothing(postgres, url):
    with Harness(ledger=url) as harness:
        assert harness.runs() == []
    assert postgres.execute(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


def test_another_programs_tables_and_a_later_format_are_refused(postgres, url):
    postgres.execute(url, "CREATE TABLE stored_events (theirs int)")
    with pytest.raises(LedgerError, match="another program's"):
        open_store(url, "create")
    postgres.execute(url, "CREATE TABLE ledger_format AS SELECT 2 AS version")
    with pytest.raises(LedgerError, match="upgrade specharness"):
        open_store(url, "read")


@pytest.mark.parametrize(
    "statement",
    ["UPDATE stored_events SET topic = ''", "DELETE FROM stored_events", "TRUNCATE stored_events"],
)
def test_the_table_is_append_only(postgres, url, statement):
    with closing(open_store(url, "create")) as store:
        store.append([ROW])
        with pytest.raises(Exception, match="append-only"):
            postgres.execute(url, statement)
        assert store.last("a") == ROW


def test_each_schema_is_a_ledger_of_its_own(postgres, url):
    postgres.execute(url, 'CREATE SCHEMA web; CREATE SCHEMA "data"')
    web, data = (f"{url}?options=-csearch_path%3D{team}" for team in ("web", "data"))
    with closing(open_store(web, "create")) as one, closing(open_store(data, "create")) as other:
        one.append([ROW])
        assert (one.runs(), other.runs()) == (["a"], [])
    with pytest.raises(LedgerError, match="no schema"):
        open_store(f"{url}?options=-csearch_path%3Dabsent", "create")


def test_a_server_that_commits_lazily_is_overruled(url):
    with closing(open_store(f"{url}?options=-csynchronous_commit%3Doff", "create")) as store:
        assert store._query("SHOW synchronous_commit") == [{"synchronous_commit": "on"}]


def test_without_the_extra_the_error_says_how_to_get_it(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "specharness.ledger.postgres_store", raising=False)
    with pytest.raises(LedgerError, match=r"specharness\[postgres\]"):
        open_store(url, "read")


def test_a_file_ledger_loads_neither_the_driver_nor_cel(tmp_path):
    program = (
        "import sys; from specharness.connection import Connection\n"
        "Connection(ledger=sys.argv[1]).store('create')\n"
        "print({'psycopg', 'cel'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-P", "-c", program, tmp_path / "a.db"])
    assert printed == b"set()\n"
