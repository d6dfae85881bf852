"""`forbid`, prerequisites, strict mode, repairs, and putting back what was changed."""

import pytest

from specharness import InputError, Policy
from specharness.actions.gate import authorize_command
from specharness.ledger.events import Closure
from support.hooks import Agent
from support.project import Project, events, states
from support.specs import block, command

TESTS = command("tests", "grep -q 42 src/answer", inputs=["src/**"])
PUSH = block("push", "forbid", "Push only what is tested.", command="git push", until=["tests"])
KEPT = block("kept", "unchanged", paths=["tests/**"])


def test_a_command_waits_for_its_prerequisite(project, agent):
    project.write("src/answer", "42")
    run = project.start(TESTS + PUSH)
    refused = agent.shell("git push")
    assert refused.status == 2
    assert "spec.md:10: Push only what is tested." in refused.stderr
    assert "`specharness check tests` must pass" in refused.stderr
    run.check()
    assert agent.shell("git push").status == 0


def test_the_prerequisite_is_observed_anew(project, agent):
    project.write("src/answer", "42")
    run = project.start(TESTS + PUSH)
    run.check()
    project.write("src/answer", "41")
    assert agent.shell("git push").status == 2
    assert [r.type for r in run.log()][-3:] == ["observation", "invalidation", "authorization"]


def test_what_the_prerequisite_needs_is_observed_too(project, agent):
    project.write("src/answer", "42")
    project.write("built")
    tests = command("tests", "true", inputs=["src/**"], needs=["built"])
    project.start(block("built", "exists", path="built") + tests + PUSH).check()
    (project.root / "built").unlink()
    assert agent.shell("git push").status == 2


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("echo 41 > src/answer && git push", 2),
        ("git push && echo 41 > src/answer", 0),
        ("git push > src/push.txt", 0),
        ("echo x > notes.txt && git push", 0),
    ],
)
def test_a_line_may_not_undo_its_own_prerequisite_first(project, agent, line, status):
    project.write("src/answer", "42")
    project.start(TESTS + PUSH).check()
    assert agent.shell(line).status == status


def test_a_guard_is_not_proven_and_needs_no_evidence(project):
    project.write("src/answer", "42")
    assert project.signed(TESTS + PUSH).status().completion.not_proven == ("push",)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"base": "main"}, 2),
        ({"base": "main", "options": {"draft": False}}, 2),
        ({"base": ["dev", "main"]}, 2),
        ({"base": "main", "options": {"draft": True}}, 0),
        ({"base": "dev"}, 0),
        ({}, 0),
    ],
)
def test_a_rule_on_a_tools_arguments(project, agent, arguments, status):
    rule = {"arguments": {"base": "ma*"}, "unless": {"options.draft": True}}
    project.start(TESTS + block("drafts", "forbid", tool="mcp__github__*_request", **rule))
    assert agent.call("mcp__github__open_request", token="secret", **arguments).status == status
    assert "token" not in agent.decision().action.arguments
    assert agent.call("mcp__github__list", **arguments).status == 0


def test_one_tool_rule_serves_every_hosts_spelling(project, agent):
    project.start(TESTS + block("no-mail", "forbid", tool="mcp__mail__send"))
    agent.host, context = "gemini-cli", {"server_name": "mail", "tool_name": "send"}
    call = agent.payload("before", tool_name="mcp_mail_send", tool_input={}, mcp_context=context)
    assert agent.send(call).status == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "either `command` or `tool`"),
        ({"command": "git push", "tool": "Bash"}, "either `command` or `tool`"),
        ({"command": "git add . && git push"}, "'&' would never match"),
        ({"command": "git push *"}, "would never match"),
        ({"command": "git push –force"}, "would never match"),
        ({"command": "git\u00a0push"}, "would never match"),
        ({"command": "git 'push"}, "cannot be split"),
        ({"command": "git", "arguments": {"a": "b"}}, "go with `tool`"),
        ({"command": "git push", "until": ["test"]}, "did you mean 'tests'"),
    ],
)
def test_a_rule_that_could_never_work_is_an_input_error(project, keys, message):
    with pytest.raises(InputError, match=message):
        project.start(TESTS + block("rule", "forbid", **keys))


def test_strict_mode_blocks_what_cannot_be_analysed_and_no_more(project, agent):
    project.start(TESTS, policy=Policy(strict=True))
    refused = agent.shell("$TOOL build")
    assert (refused.status, agent.decision().decision) == (2, "block")
    assert "its program is known only when it runs" in refused.stderr
    assert agent.shell("make build 2>&1 | tail -n $LINES").status == 0


def test_an_unclear_line_may_not_go_round_a_sandbox_that_claims_prevention(project, agent):
    project.write("tests/a")
    run = project.start(KEPT, policy=Policy(trust="sandboxed"))
    agent.connection.replayed(run.id).commit(Closure({"kept": "mediated"}))

    def decision(trust):
        line = ["python", "-c", "pass"]
        return authorize_command(agent.connection, run.id, line, str(project.root), trust).decision

    assert (decision("sandboxed"), decision("cooperative")) == ("unclear", "block")


def test_an_edit_is_linked_to_the_failures_that_it_targets(project, agent):
    project.write("src/answer", "41")
    run = project.start(TESTS + block("report", "exists", path="out/report.md"))
    agent.shell("echo 42 > src/answer")
    run.check()
    for line in ("echo 42 > src/answer", "echo x > out/report.md", "echo x > notes.txt"):
        agent.shell(line)
    assert [a.repairs for a in events(run, "authorization")] == [(), ("tests",), ("report",), ()]


def test_what_was_changed_behind_the_hook_can_be_put_back_and_nothing_else_touched(project, agent):
    for name in ("tests/a", "tests/b", "tests/gone"):
        project.write(name, "original")
    run = project.start(KEPT)
    project.write("tests/a", "weakened")
    project.write("tests/more/new")
    (project.root / "tests/gone").unlink()
    assert states(run.check()) == {"kept": "failed"}
    for line in ("git checkout -- tests/a", "rm -r tests/more", "cp /tmp/copy tests/gone"):
        assert agent.shell(line).status == 0
        assert agent.decision().repairs == ("kept",)
    for line in ("echo x > tests/b", "rm -r tests", "touch tests/other"):
        assert agent.shell(line).status == 2


def test_an_ignored_folder_that_a_pattern_names_is_protected(project, agent):
    project.write(".gitignore", "dist/\n.env\n*.map\n")
    project.write("dist/app.js")
    project.write(".env")
    project.start(block("kept", "unchanged", paths=["dist/**", ".env"]))
    for line in ("rm dist/app.js", "echo > dist/app.map", "echo > .env"):
        assert agent.shell(line).status == 2
    assert agent.shell("echo > dist/__pycache__/a.pyc").status == 0


def test_paths_outside_the_workspace_mapped_or_linked_are_protected(project, agent, tmp_path):
    for folder in ("data", "shared"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "in.csv").touch()
    (project.root / "fixtures").symlink_to(tmp_path / "shared")
    spec = block("kept", "unchanged", paths=["/app/in.csv", "fixtures/**"])
    project.start(spec, maps={"/app": tmp_path / "data"})
    for line in ("rm ../data/in.csv", "rm -r ../data", "rm ../shared/in.csv", "rm fixtures"):
        assert agent.shell(line).status == 2, line
    assert agent.shell("echo > ../data/out.csv").status == 0


def test_a_workspace_under_the_state_folder_is_not_off_limits(tmp_path):
    project = Project(tmp_path / "home/work", tmp_path / "home")
    project.start(TESTS)
    agent = Agent(project)
    assert [agent.shell(f"cat {name} > x").status for name in ("spec.md", "../key.pem")] == [0, 2]
    agent.connection.close()
    project.harness.close()
