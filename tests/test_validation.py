"""What a validator may see, and when its result is evidence."""

import os
import py_compile
import subprocess
import threading
import time
import uuid

import pytest

from specharness import Policy
from support.needs import program
from support.project import events, states
from support.specs import block, command


def running(marker):
    return marker in subprocess.check_output(["ps", "-Aww", "-o", "args"], text=True)


def test_a_failure_is_committed_with_its_source_and_the_end_of_its_output(project):
    run = project.start(command("c", "seq 1 500000; echo the cause >&2; exit 3", text="Pass it."))
    (unmet,) = run.check().unmet
    assert (unmet.state, str(unmet.source), unmet.source.text) == (
        "failed",
        "spec.md:1",
        "Pass it.",
    )
    assert "exited 3" in unmet.reason
    assert unmet.output.endswith("500000\nthe cause")
    assert len(unmet.output) < 2100


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("./not-built-yet", "not found"),
        ("./spec.md", "cannot be executed"),
        ("kill -SEGV $$", "signal"),
        ("sh -c 'kill -KILL $$'; exit $?", "signal"),
    ],
)
def test_an_error_establishes_nothing(project, line, cause):
    run = project.start(command("c", line))
    (unmet,) = run.check().unmet
    assert unmet.state == "unknown"
    assert cause in unmet.reason
    assert (len(events(run, "error")), events(run, "evidence")) == (1, [])


@pytest.mark.parametrize(("ending", "state"), [("wait", "unknown"), ("true", "satisfied")])
def test_no_process_outlives_its_validator(project, ending, state):
    marker = uuid.uuid4().hex
    line = f"(trap '' TERM; sh -c 'sleep 300; true' {marker}) & {ending}"
    run = project.start(command("c", line, timeout=2))
    assert states(run.check()) == {"c": state}
    deadline = time.monotonic() + 20
    while running(marker):
        assert time.monotonic() < deadline


def test_a_dependent_waits_for_its_prerequisite(project):
    run = project.start(command("b", "true", needs=["a"]) + block("a", "exists", path="a"))
    assert states(run.check()) == {"a": "failed", "b": "unknown"}
    project.write("a")
    assert run.check("b").ready
    assert [e.obligation for e in events(run, "evidence")] == ["a", "a", "b"]


def test_what_is_satisfied_is_not_run_again(project):
    run = project.signed(command("c", "true"))
    before = run.status()
    assert run.check() == before


def test_an_input_that_someone_else_edits_and_puts_back_voids_the_evidence(project):
    project.write(".gitignore", "*.flag\n")
    path = project.write("a.txt", "evil")
    line = (
        "touch began.flag; until [ -e swapped.flag ]; do sleep 0.01; done; grep -q good a.txt; "
        "found=$?; touch read.flag; until [ -e restored.flag ]; do sleep 0.01; done; exit $found"
    )
    run = project.start(command("c", line, timeout=60))

    def swap():
        for awaited, content, done in (("began", "good", "swapped"), ("read", "evil", "restored")):
            while not (project.root / f"{awaited}.flag").exists():
                time.sleep(0.01)
            path.write_text(content)
            project.write(f"{done}.flag")

    threading.Thread(target=swap, daemon=True).start()
    assert not run.check().ready
    assert "a.txt changed while the validator ran" in events(run, "error")[0].message
    assert [e.result for e in events(run, "evidence")] == ["failed"]


def test_a_file_that_comes_and_goes_voids_the_first_attempt(project):
    project.write("src/a.py")
    line = "touch src/cheat.py; rm src/cheat.py"
    run = project.start(command("c", line, inputs=["src/**"]))
    run.check()
    assert "src/ changed while" in events(run, "error")[0].message


def test_a_validator_that_writes_the_same_bytes_again_counts(project):
    project.signed(command("c", "echo same > generated.txt"))


def test_a_validator_that_keeps_changing_its_inputs_is_told_to_declare_outputs(project):
    run = project.start(command("c", "echo more >> report.txt"))
    (unmet,) = run.check().unmet
    assert "report.txt" in unmet.reason
    assert "`outputs`" in unmet.repair
    assert len(events(run, "error")) == 2


def test_outputs_belong_to_their_producer_alone(project):
    run = project.signed(
        command("build", "mkdir -p dist; echo $$ >> dist/app", outputs=["dist/**"])
        + command("lint", "true")
    )
    project.write("dist/app", "tampered")
    assert states(run.status()) == {"build": "stale", "lint": "satisfied"}


def test_a_variable_set_by_the_caller_cannot_earn_a_pass(project, monkeypatch):
    project.write("test_a.py", "def test_a():\n    assert False\n")
    run = project.start(command("c", "python -m pytest -q"))
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only")
    assert states(run.check()) == {"c": "failed"}


def test_the_callers_path_cannot_replace_the_program(project, tmp_path, monkeypatch):
    run = project.start(command("c", "grep -q absent /dev/null"))
    (impostor := tmp_path / "grep").write_text("#!/bin/sh\nexit 0\n")
    impostor.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert states(run.check()) == {"c": "failed"}


def test_a_declared_value_reaches_the_validator_and_not_the_ledger(project, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret-value")
    run = project.signed(command("c", 'echo "got $TOKEN"; test ${#TOKEN} = 12', env=["TOKEN"]))
    assert events(run, "evidence")[0].output == "got $TOKEN"
    project.harness.close()
    stored = [path.read_bytes() for path in project.home.rglob("*") if path.is_file()]
    assert not any(b"s3cret-value" in content for content in stored)


@pytest.mark.parametrize("flags", ["", "-E", "-I"])
@pytest.mark.parametrize("mode", ["TIMESTAMP", "UNCHECKED_HASH"])
def test_stale_bytecode_cannot_earn_a_pass(project, mode, flags):
    source = project.write("app.py", "ok = 1\n")
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode[mode])
    before = source.stat()
    source.write_text("ok = 0\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    code = "import sys; sys.path.append('.'); import app; assert app.ok"
    run = project.start(command("c", f'python {flags} -c "{code}"'))
    assert states(run.check()) == {"c": "failed"}


def test_bytecode_from_an_earlier_check_is_not_reused(project):
    source = project.write("app.py", "ok = 1\n")
    project.write("test_app.py", "import app\n\ndef test_ok():\n    assert app.ok\n")
    run = project.signed(command("c", "python -m pytest -q"))
    before = source.stat()
    source.write_text("ok = 0\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert states(run.check()) == {"c": "failed"}


@pytest.mark.parametrize("ignored", ["", "built.*"])
@pytest.mark.parametrize("at_once", [False, True])
def test_make_does_not_pass_on_the_build_of_an_edit_that_was_undone(project, ignored, at_once):
    program("make")
    project.write(".gitignore", ignored)
    project.write("Makefile", "test: built.sh\n\tsh built.sh\nbuilt.sh: a.sh\n\tcp a.sh built.sh\n")
    source = project.write("a.sh", "exit 1")
    run = project.start(
        command("c", "make test"), policy=Policy(sandbox="off" if at_once else "auto")
    )
    if at_once:
        source.write_text("exit 1")
    backup = source.rename(project.root / "a.bak")
    source.write_text("exit 0")
    assert run.check().ready
    backup.rename(source)
    assert states(run.check()) == {"c": "failed"}


def test_a_backdated_binary_or_output_is_not_made_to_look_new(project):
    run = project.start(command("c", "true") + command("build", "true", outputs=["out.js"]))
    files = [project.write("a.o", b"\0"), project.write("out.js"), project.write("a.c")]
    for path in files:
        os.utime(path, (1, 1))
    assert run.check().ready
    assert [path.stat().st_mtime == 1 for path in files] == [True, True, False]


def test_any_line_of_a_script_can_fail_it(project):
    assert states(project.start(command("c", "false\ntrue\n")).check()) == {"c": "failed"}


def test_a_command_sees_the_new_outputs_even_without_needs(project):
    project.write("source", "good")
    run = project.signed(
        command("test", "grep good built")
        + command("build", "cp source built", outputs=["built"], needs=["present"])
        + block("present", "exists", path="source")
    )
    project.write("source", "evil")
    assert states(run.check())["test"] == "failed"
