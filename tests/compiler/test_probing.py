"""Commands are tried on copies of the workspace: fixtures at start, and `qualify` on request."""

import os
import subprocess
import sys

import pytest

import specharness
from specharness import InputError
from support.project import events
from support.specs import block, command

FIXTURES = {"passes_on": "cases/good", "fails_on": "cases/bad"}


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.setattr("specharness.probing.MOST_RUNS", 3)
    project.write("src/answer", "42")
    project.write("cases/good/out", "yes")
    project.write("cases/bad/out", "no")
    return project


def findings(project, spec):
    return {probe.obligation: probe.findings for probe in project.start(spec).qualify()}


def test_fixtures_are_tried_at_start_on_a_copy_and_recorded(project):
    project.write("judge.sh", "touch ran; grep -q yes out")
    run = project.start(command("judged", "sh judge.sh", **FIXTURES))
    trials = events(run, "start")[0].qualifications[0].trials[-2:]
    assert [(t.case, t.got) for t in trials] == [
        ("fixture cases/good", "passed"),
        ("fixture cases/bad", "failed"),
    ]
    assert not {"ran", "out"} & set(os.listdir(project.root))


def test_a_command_that_passes_its_bad_fixture_cannot_start(project):
    with pytest.raises(InputError, match="'fixture cases/bad' gave passed, expected failed"):
        project.start(command("judged", "grep -q yes out || true", **FIXTURES))
    assert specharness.compile("spec.md", folder=project.root).obligations[0].disposition == "hard"


def test_a_missing_fixture_is_an_error(project):
    with pytest.raises(InputError, match="the fixture 'gone' is not a folder"):
        project.start(command("judged", "true", passes_on="gone"))


def test_a_command_that_cannot_fail_is_reported_and_recorded(project):
    spec = command("real", "grep -q 42 src/answer") + command("lax", "grep -q 42 src/* || true")
    run = project.start(spec + block("there", "exists", path="src"))
    shown = project.cli("qualify", "--json", expect=1).json
    expected = [[], ["it still passes with the workspace garbled, or removed"], []]
    assert [probe["findings"] for probe in shown["probes"]] == expected
    assert [list(probe.findings) for probe in events(run, "qualification")] == expected
    assert not events(run, "evidence")
    assert (project.root / "src/answer").read_text() == "42"
    assert project.harness.audit().ok


def test_a_script_that_swallows_failure_is_spared_so_that_it_is_found_out(project):
    project.write("check.sh", "grep -q 42 src/answer; exit 0")
    assert findings(project, command("lax", "sh check.sh"))["lax"]


def test_each_input_is_damaged_by_itself(project):
    spec = command("tests", "test -f cases/good/out", inputs=["src/**", "cases"])
    assert findings(project, spec)["tests"] == ("it still passes with src/** garbled, or removed",)


def test_a_command_that_needs_only_a_folder_is_sound(project):
    assert findings(project, command("t", "test -d cases/good")) == {"t": ()}


def test_a_flaky_command_is_reported(project):
    line = "grep -q 42 src/answer && if [ -e tick ]; then rm tick; false; else touch tick; fi"
    assert findings(project, command("t", line))["t"] == ("flaky: of 3 runs, 2 passed, 1 failed",)


def test_a_command_that_does_not_pass_yet_is_said_to_be_untried(project):
    project.start(command("later", "test -f result"))
    assert "untried" in project.cli("qualify", expect=0).stdout


def test_prerequisites_are_built_anew_from_the_damaged_inputs(project):
    build = command(
        "build", "grep 42 src/answer >tmp && mv tmp built", inputs="src", outputs="built"
    )
    run = project.signed(build + command("test", "test -f built", inputs="src", needs="build"))
    assert [probe.findings for probe in run.qualify()] == [(), ()]
    assert run.status().completion


def test_absolute_paths_and_links_lead_to_the_copy_and_damage_stays_in_it(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("kept")
    (project.root / "src/folder").symlink_to(outside)
    (project.root / "src/file").symlink_to(outside / "kept")
    (project.root / "near").symlink_to(project.root / "src")
    os.mkfifo(project.root / "pipe")
    spec = command("a", f"grep -q 42 {project.root}/src/answer", inputs="src")
    spec += command("b", "grep -q 42 near/answer", inputs="src")
    assert findings(project, spec) == {"a": (), "b": ()}
    assert (outside / "kept").read_text() == "kept"


def test_an_editable_install_imports_from_the_copy(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"])
    (packages,) = project.root.glob(".venv/lib/python*/site-packages")
    (packages / "shop.pth").write_text(f"{project.root}/src\n")
    project.write("src/shop.py")
    run = project.signed(command("t", ".venv/bin/python -c 'import shop'", inputs="src"))
    assert [trial.got for trial in run.qualify()[0].trials[-2:]] == ["passed", "failed"]
