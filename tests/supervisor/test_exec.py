"""`exec`, and the level that a run's completion may claim."""

import subprocess
import sys
from contextlib import closing

import pytest

from specharness import Policy
from specharness.connection import Connection
from specharness.sandbox.layout import Layout
from specharness.sandbox.trusted import secrets, with_own_code, without_secrets
from specharness.supervisor.supervision import Job, Supervisor
from support.project import events, states
from support.sandboxes import bubblewrap_that_fails
from support.specs import block, command

SPEC = (
    command("built", "cp source built", outputs=["built"])
    + block("kept", "unchanged", paths=["tests/unit/**"])
    + block("no-push", "forbid", command="git push")
)
REQUIRED = Policy(trust="sandboxed", sandbox="required")


@pytest.fixture(autouse=True)
def files(project):
    project.write("source", "1")
    project.write("tests/unit/test_a.py", "kept")


def supervised(project, run, script):
    """Past the authorizer, as a program that it cannot see into would be."""
    with closing(Connection(project.home)) as connection:
        job = Job(["sh", "-c", script], str(project.root))
        return Supervisor(connection, run.id).execute(job, "test")


def signed_level(run):
    run.check()
    return run.finalize().completion.trust


def test_a_command_runs_in_place_with_its_streams_and_its_changes_are_observed(project, level):
    run = project.signed(SPEC)
    script = "cat > ../source; echo out; exit 9"
    done = project.cli("exec", "sh", "-c", script, input="2", cwd=project.root / "tests", expect=9)
    assert (done.stdout, (project.root / "source").read_text()) == ("out\n", "2")
    kinds = [record.type for record in run.log()]
    assert kinds[-6:] == "authorization closure session observation invalidation session".split()  # noqa: SIM905
    assert events(run, "closure")[0].enforcement["kept"] == (
        "mediated" if level == "sandboxed" else "validated"
    )


@pytest.mark.parametrize("words", [["git", "push"], ["rm", "tests/unit/test_a.py"]])
def test_a_blocked_command_does_not_run(project, words):
    run = project.start(SPEC)
    assert "spec.md:" in project.cli("exec", "--", *words, expect=1).stderr
    assert not events(run, "session")


@pytest.mark.parametrize(
    ("script", "status"), [("./absent", 127), ("./source", 126), ("kill -TERM $$", 143)]
)
def test_statuses_are_those_of_a_shell(project, level, script, status):
    assert supervised(project, project.start(SPEC), script) == status


def test_protected_paths_hold_against_what_the_authorizer_cannot_see(project, sandbox):
    project.write(".claude/settings.json", "{}")
    run = project.start(SPEC)
    attempts = [
        "echo x > tests/unit/test_a.py",
        "touch tests/unit/new",
        "mv tests old",
        "echo x >> spec.md",
        "echo x > .claude/settings.json",
        "mv .claude old",
        f"cat {project.home}/key.pem",
    ]
    script = "".join(f"! ({line}) && " for line in attempts) + "touch tests/new .claude/notes"
    assert supervised(project, run, script) == 0
    assert states(run.check())["kept"] == "satisfied"


def test_submodules_cannot_crowd_out_a_protected_path(project, sandbox):
    project.git("init")
    run = project.start(SPEC)
    for number in range(500):
        project.write(f".git/modules/{number}/config")
    project.write(".claude/settings.json", "{}")
    line = "! touch tests/unit/new && ! touch .git/config && ! touch .claude/settings.json"
    assert supervised(project, run, line) == 0


def test_the_boxes_of_a_spec_can_be_ticked(project, sandbox):
    run = project.start("\ufeff- [ ] Write it.\r\n\r\n" + SPEC)
    assert supervised(project, run, r"sed -i 's/\[ \]/[x]/' spec.md") == 0


def test_work_done_in_the_sandbox_alone_is_sandboxed(project, sandbox):
    project.write("spec.md", SPEC)
    project.cli("start", "spec.md", "--sandbox", "required", expect=0)
    project.cli("exec", "--", "sh", "-c", "echo 2 > source", expect=0)
    assert signed_level(project.harness.find(project.root)) == "sandboxed"


def test_a_plain_start_is_cooperative_since_its_agent_may_be_anywhere(project, sandbox):
    run = project.start(SPEC)
    supervised(project, run, "echo 2 > source")
    assert signed_level(run) == "cooperative"


@pytest.mark.parametrize("when", ["before", "after", "after signing"])
def test_an_edit_from_outside_makes_the_run_cooperative_for_good(project, sandbox, when):
    run = project.start(SPEC, policy=REQUIRED)
    if when != "before":
        supervised(project, run, "echo 2 > source")
    if when == "after signing":
        assert signed_level(run) == "sandboxed"
    project.write("source", "3")
    supervised(project, run, "echo 2 > source")
    assert signed_level(run) == "cooperative"
    assert project.harness.audit().ok


def test_looking_from_outside_during_a_command_costs_nothing(project, sandbox):
    run = project.start(SPEC, policy=REQUIRED)
    script = "echo 2 > source; echo edited; read go"
    line = [sys.executable, "-m", "specharness", "exec", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, cwd=project.root, **pipes) as process:
        assert process.stdout.readline() == b"edited\n"
        assert not run.finalize().completion
    assert signed_level(run) == "sandboxed"


def test_a_hook_from_outside_makes_the_run_cooperative(project, sandbox):
    run = project.start(SPEC, policy=REQUIRED)
    payload = '{"hook_event_name": "SessionStart", "session_id": "s", "cwd": "%s"}'
    project.cli("hook", "claude-code", input=payload % project.root, expect=0)
    assert signed_level(run) == "cooperative"


def test_one_check_without_the_sandbox_makes_the_run_cooperative(project, sandbox, tmp_path):
    run = project.start(SPEC, policy=Policy(trust="sandboxed"))
    project.cli("check", env=bubblewrap_that_fails(tmp_path / "bin"), expect=0)
    supervised(project, run, "echo 2 > source")
    assert signed_level(run) == "cooperative"


@pytest.mark.parametrize("words", [["check"], ["exec", "touch", "built"]])
def test_a_required_sandbox_is_never_done_without(project, sandbox, tmp_path, words):
    project.start(SPEC, policy=REQUIRED)
    done = project.cli(*words, env=bubblewrap_that_fails(tmp_path / "bin"), expect=2)
    assert "the sandbox is required" in done.stderr
    assert not (project.root / "built").exists()


def test_start_freezes_the_policy_and_says_if_there_is_no_sandbox(project, tmp_path):
    project.write("spec.md", SPEC)
    (tmp_path / "cache").mkdir()
    options = ["--strict", "--writable", "../cache"]
    broken = bubblewrap_that_fails(tmp_path / "bin")
    assert "cooperative" in project.cli("start", "spec.md", *options, env=broken, expect=0).stderr
    (start,) = events(project.harness.find(project.root), "start")
    assert start.policy == Policy(strict=True, writable=(str(tmp_path / "cache"),))


@pytest.mark.parametrize(
    "url", ["postgresql://me:s%40fe@db/runs", "postgresql://me@db/runs?password=s%40fe"]
)
def test_a_ledgers_password_is_in_no_variable_of_the_agent(project, url, monkeypatch):
    monkeypatch.setenv("PGPASSFILE", str(project.root.parent / "logins"))
    connection = Connection(project.home, url)
    kept = {"PATH": "/bin", "APP_DB": "postgresql://app:other@db/app"}
    told = {"SPECHARNESS_LEDGER": url, "COPY": url, "PGPASSWORD": "x", "SECRET": "s@fe"}
    assert without_secrets(connection, kept | told) == kept
    assert str(project.root.parent / "logins") in secrets(connection)


def test_an_installation_inside_the_workspace_is_protected(project, monkeypatch):
    (project.root / ".venv").mkdir()
    monkeypatch.setattr(sys, "prefix", str(project.root / ".venv"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert with_own_code(Layout((str(project.root),))).protected == (sys.prefix,)
