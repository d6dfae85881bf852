"""The examples of docs/agents.md."""

import re
import shlex

import pytest

from specharness.hosts.answers import MAX_REFUSALS
from specharness.hosts.protocols import HOSTS
from support.agents.clients import CLIENTS
from support.needs import REPOSITORY

PAGE = (REPOSITORY / "docs/agents.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def spec(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    project.write("spec.md", re.search(r"(?s)````markdown\n(.*?)````", PAGE)[1])


def test_the_first_commands_gate_an_agent_as_the_table_says(project, agent):
    for line in re.search(r"(?s)```sh\n(.*?)```", PAGE)[1].splitlines():
        project.cli(*shlex.split(line)[1:], expect=0)
    rows = re.findall(r"(?m)^\| `(.+)` \| `(allow|block|unclear)` \|$", PAGE)
    assert rows
    for line, decision in rows:
        agent.shell(line)
        assert agent.decision().decision == decision, line
    tool = "mcp__github__create_pull_request"
    assert [agent.call(tool, base="main", draft=draft).status for draft in (False, True)] == [2, 0]


def test_the_stated_facts_are_those_of_the_code():
    assert f"**{MAX_REFUSALS} refusals without progress**" in PAGE
    for name, host in HOSTS.items():
        assert f"{CLIENTS[name].version} | `{host.settings}`" in PAGE
