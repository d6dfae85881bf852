"""Exit statuses and JSON that outside scripts rely on."""

import json
import os
import pty
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from support.specs import block, command

SPEC = "# Task\n\n" + block("out", "exists", text="Leave a result.", path="out.txt")
SOURCE = {"file": "spec.md", "line": 3, "end_line": 3, "text": "Leave a result."}


def test_from_a_spec_to_an_audited_completion(project):
    project.write("spec.md", SPEC)
    plan = project.cli("compile", "spec.md", "--json", expect=0).json
    assert not project.home.exists()
    assert (plan["units"][1]["source"], plan["units"][1]["disposition"]) == (SOURCE, "hard")
    assert plan["obligations"][0].items() >= {"check": "exists", "source": SOURCE}.items()

    project.cli("start", "spec.md", expect=0)
    refused = project.cli("finalize", "--check", "--json", expect=1).json
    (obligation,) = refused["obligations"]
    assert (refused["ready"], obligation["state"], obligation["source"]) == (
        False,
        "failed",
        SOURCE,
    )
    assert obligation["repair"] == "Create out.txt."

    project.write("out.txt")
    project.cli("status", expect=1)
    project.cli("check", "out", expect=0)
    project.cli("status", expect=0)
    signed = project.cli("finalize", "--json", "--as", "agent", expect=0).json

    log = [json.loads(line) for line in project.cli("log", "--json").stdout.splitlines()]
    assert [event["seq"] for event in log] == list(range(1, signed["seq"] + 1))
    assert {"evidence", "invalidation", "completion"} <= {event["type"] for event in log}
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", log[0]["at"])

    report = project.cli("audit", "--json", cwd="/", expect=0).json
    (completion,) = report["completions"]
    (support,) = completion["obligations"]
    assert (report["ok"], report["problems"], completion["requested_by"]) == (True, [], "agent")
    assert completion["signed_by"]["key"] == log[0]["keys"][0]
    assert (support["provider"], log[support["seq"] - 1]["result"]) == ("specharness", "passed")

    project.cli("rebuild", expect=0)
    assert project.cli("status", "--json", "--run", signed["run"], cwd="/").json == signed
    project.cli("close", expect=0)
    project.cli("finalize", expect=2)


def test_check_answers_for_the_obligations_that_it_was_given(project):
    project.start(command("good", "true") + command("bad", "false"))
    project.cli("check", "good", expect=0)
    project.cli("check", expect=1)
    assert "did you mean 'good'" in project.cli("check", "god", expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("status --json", "no run"),
        ("statsu", "did you mean"),
        ("start absent.md", "absent.md: No such file"),
        ("start bad.md --json", "bad.md:5: unknown check"),
        ("start spec.md --map app", "--map"),
        ("audit --ledger spec.md", "not a ledger"),
        ("audit --ledger empty.db", "holds no run"),
        ("audit --ledger absent.db", "no such ledger"),
    ],
)
def test_what_cannot_be_answered_exits_2_on_stderr(project, arguments, message):
    project.write("spec.md", SPEC)
    project.write("empty.db")
    project.write("bad.md", block("c", "nonsense"))
    result = project.cli(*arguments.split(), expect=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert not project.home.exists()


@pytest.mark.parametrize("kind", ["text", "database", "newer"])
def test_a_file_that_is_not_our_ledger_is_left_untouched(project, tmp_path, kind):
    project.write("spec.md", SPEC)
    path = tmp_path / "other.db"
    if kind == "text":
        path.write_text("Notes that somebody wants to keep.\n" * 50)
    else:
        if kind == "newer":
            project.cli("start", "spec.md", "--ledger", path, expect=0)
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            newer = "UPDATE ledger_format SET version = 99"
            db.execute(newer if kind == "newer" else "CREATE TABLE customers (name)")
    before = path.read_bytes()
    for arguments in (["start", "spec.md"], ["audit"]):
        error = project.cli(*arguments, "--ledger", path, expect=2).stderr
        assert ("format 99" if kind == "newer" else "not a ledger") in error
    assert path.read_bytes() == before


def test_damage_stops_a_signature_and_the_folder_can_start_again(project):
    project.write("out.txt")
    project.signed(SPEC)
    with closing(sqlite3.connect(project.ledger, isolation_level=None)) as db:
        db.execute("DROP TRIGGER no_update")
        db.execute(
            "UPDATE stored_events SET state = CAST(replace(state, 'tester', 'nobody') AS BLOB) "
            "WHERE originator_version = 3"
        )
    assert project.cli("audit", "--json", expect=1).json["problems"][0]["seq"] == 3
    assert "damaged at event 3" in project.cli("finalize", expect=2).stderr
    project.cli("close", expect=0)
    project.cli("start", "spec.md", expect=0)


def on_terminal(project, *arguments):
    reader, writer = pty.openpty()
    line = [sys.executable, "-m", "specharness", *arguments]
    variables = {**os.environ, "TERM": "xterm", "COLUMNS": "160"}
    shown = b""
    with subprocess.Popen(line, cwd=project.root, env=variables, stdout=writer, stderr=writer):
        os.close(writer)
        with suppress(OSError):
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    return shown.decode()


def test_a_terminal_gets_progress_and_a_table_in_which_text_stays_text(project):
    line = r"sleep 1; printf '\033]0;owned\007'; exit 1"
    project.start(command("slow", line, text="Keep [bold]this[/bold] \x1b[2J literal."))
    shown = on_terminal(project, "check")
    for text in ("Checking slow", "What to do", "spec.md:1", "[bold]this[/bold]"):
        assert text in shown
    piped = project.cli("check")
    assert piped.stderr == ""
    for active in ("\x1b]0;", "\x1b[2J"):
        assert active not in shown + piped.stdout + project.cli("log").stdout


def test_an_interrupted_check_records_no_evidence(project):
    run = project.start(command("slow", "touch began; sleep 300", outputs=["began"]))
    line = [sys.executable, "-m", "specharness", "check"]
    with subprocess.Popen(line, cwd=project.root, stderr=subprocess.PIPE) as process:
        while not (project.root / "began").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert b"interrupted" in process.communicate()[1]
    assert (process.returncode, run.status().unmet[0].state) == (2, "unknown")


def test_nothing_is_imported_from_the_workspace(project):
    for name in ("click", "msgspec", "specharness", "sqlite3"):
        project.write(f"{name}.py", "raise SystemExit(9)")
    project.write("spec.md", SPEC)
    assert subprocess.run(["specharness", "start", "spec.md"], cwd=project.root).returncode == 0
