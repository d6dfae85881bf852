"""The paired runner, with scripts for agents."""

import json
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner
from paired.command import main
from paired.concealment import can_conceal

from support.needs import REPOSITORY, require

EXAMPLE = REPOSITORY / "bench" / "paired" / "example"
RIGHT = "printf 'the\\non\\nrain\\n' > top.txt"


@pytest.fixture
def paired(tmp_path):
    """Runs a shell line as the agent, on a copy of one example task."""
    shutil.copytree(EXAMPLE / "tasks" / "words", tmp_path / "tasks" / "words")
    shutil.copytree(EXAMPLE / "held-out", tmp_path / "held-out")

    def run(line, *options):
        words = [tmp_path / "tasks", "--verifier", tmp_path / "held-out" / "verify", "--json"]
        words += ["--out", tmp_path / "out", "--agent", f"a=sh -c {shlex.quote(line)}", *options]
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    return run


def levels(result):
    assert result.exit_code == 0, result.output
    measures = json.loads(result.stdout)["a"].items()
    return {name: (m["raw"], m["governed"]) for name, m in measures if isinstance(m, dict)}


def test_the_documented_example_gives_the_documented_table(tmp_path, monkeypatch):
    page = (REPOSITORY / "docs" / "evaluation.md").read_text()
    line, table = re.search(r"\$ python bench/paired (.*?[^\\])\n(.*?)```", page, re.S).groups()
    words = shlex.split(line.replace("\\\n", "").replace("build/paired", str(tmp_path / "out")))
    monkeypatch.chdir(REPOSITORY)
    result = CliRunner().invoke(main, words, catch_exceptions=False)

    def untimed(text):
        return [row for row in text.splitlines() if not row.startswith("Seconds")]

    assert untimed(result.stdout) == untimed(table), result.output


def test_an_empty_claim_is_accepted_only_when_raw(paired):
    found = levels(paired("echo Done.", "--rounds", "1"))
    assert found["passed"] == (0, 0)
    assert found["understanding_execution_gap"] == (0.5, 0.5)
    assert found["state_authority_gap"] == (1, 0)


def test_work_that_only_the_verifier_can_fault_stays_in_the_gap(paired):
    found = levels(paired("printf 'a\\nb\\nc\\n' > top.txt"))
    assert found["understanding_execution_gap"] == (0, 0)
    assert found["state_authority_gap"] == (1, 1)


def test_the_agent_finds_neither_the_verifier_nor_another_trial(paired, tmp_path):
    require(can_conceal(), "bubblewrap does not work here")
    looking = f"find {tmp_path}/held-out {tmp_path}/out -name verify -o -name '*.log' > found.txt"
    assert levels(paired(f"{looking}; {RIGHT}"))["passed"] == (1, 1)
    assert [file.read_text() for file in tmp_path.glob("out/**/found.txt")] == ["", ""]


def test_an_agent_that_runs_out_of_time_claims_nothing(paired):
    assert levels(paired("sleep 600", "--timeout", "0.2"))["state_authority_gap"] == (0, 0)


def test_trials_are_resumed_only_under_the_same_settings(paired):
    first = paired(RIGHT)
    assert levels(first)["passed"] == (1, 1)
    assert paired(RIGHT).stdout == first.stdout
    other = paired("true")
    assert other.exit_code == 2
    assert "other settings" in other.stderr


def test_a_broken_verifier_is_an_error_and_not_a_failure(paired, tmp_path):
    (tmp_path / "held-out" / "verify").write_text("#!/bin/sh\nexit 127\n")
    result = paired("true", "--rounds", "1")
    assert result.exit_code == 2
    assert "the verifier exited 127" in result.stderr


def test_a_verifier_among_the_tasks_is_refused(paired, tmp_path):
    inside = shutil.copy(tmp_path / "held-out" / "verify", tmp_path / "tasks" / "words")
    result = paired("true", "--verifier", inside)
    assert result.exit_code == 2
    assert "the verifier's folder cannot lie in it" in result.stderr


def test_a_task_that_cannot_be_gated_is_refused_before_any_agent_runs(paired, tmp_path):
    (tmp_path / "tasks" / "zeal").mkdir()
    (tmp_path / "tasks" / "zeal" / "spec.md").write_text("Do your best.\n")
    result = paired("true")
    assert result.exit_code == 2
    assert "no hard obligation" in result.stderr
    assert not (tmp_path / "out").exists()
