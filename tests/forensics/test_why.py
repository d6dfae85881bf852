import msgspec
import pytest

from specharness import InputError
from specharness.forensics.why import Explanation
from support.specs import block, command
from support.traces import act


@pytest.fixture
def run(project):
    project.write("src/app.py", "1")
    project.write("docs/a.md", "1")
    return project.signed(
        command("build", "true", inputs=["src"])
        + command("tests", "true", inputs=["docs"], needs=["build"])
        + command("lint", "true", inputs=["src/*.py"])
        + block("docs", "exists", path="docs/a.md")
    )


def told(explanation):
    return [(step.type, step.text) for step in explanation.steps]


def test_it_tells_the_chain_from_an_action_to_the_rerun(project, run):
    act(project, run, "Edit", writes=["docs/b.md"], actor="bystander")
    seq = act(project, run, "Edit", writes=["src/app.py"], actor="coder")
    project.write("src/app.py", "2")
    run.check()
    run.finalize()
    assert told(run.why("tests")) == [
        ("evidence", "'tests' was checked and passed."),
        ("authorization", "coder used Edit: src/app.py"),
        (
            "observation",
            f"src/app.py changed, after coder's action at event {seq}, which wrote there.",
        ),
        ("invalidation", "That made 'build' stale."),
        (
            "invalidation",
            "That made 'tests' stale: it needs 'build', which went stale. "
            "The same cause made 'lint' stale.",
        ),
        ("evidence", "'tests' was checked again and passed."),
        ("completion", "tester asked for a completion, and it was signed on that evidence."),
    ]


def test_it_sees_an_edit_that_nothing_has_observed_yet(project, run):
    project.write("src/app.py", "2")
    explanation = run.why("lint")
    assert explanation.obligation.state == "stale"
    assert ("observation", "src/app.py changed. No recorded action accounts for it.") in told(
        explanation
    )
    assert msgspec.json.decode(msgspec.json.encode(explanation), type=Explanation) == explanation


def test_a_command_that_named_no_file_is_not_blamed(project, run):
    act(project, run, "Bash", commands=[("make", "format")], actor="coder")
    project.write("src/app.py", "2")
    assert "who changed it is not known" in dict(told(run.why("lint")))["observation"]


def test_a_write_from_before_the_evidence_is_not_blamed(project, run):
    act(project, run, "Edit", writes=["src/app.py"], actor="earlier")
    project.write("src/app.py", "2")
    run.check()
    project.write("src/app.py", "3")
    assert "earlier" not in str(told(run.why("lint")))


def test_an_earlier_chain_is_told_as_of_its_event(project, run):
    project.write("src/app.py", "2")
    first = run.status().seq
    run.check()
    project.write("src/new.py")
    assert "src/new.py changed" in dict(told(run.why("lint")))["observation"]
    assert "src/app.py changed" in dict(told(run.why("lint", first)))["observation"]


def test_an_amendment_is_a_cause(project, run):
    project.write("spec.md", command("lint", "true # stricter", inputs=["src/*.py"]))
    run.amend("spec.md", reason="be stricter")
    assert ("amendment", "tester amended the plan: be stricter") in told(run.why("lint"))


def test_what_never_went_stale_is_told_from_the_start(project):
    run = project.start(block("out", "exists", path="out"))
    run.check()
    run.finalize()
    assert [step.type for step in run.why("out").steps] == ["start", "evidence", "refusal"]


def test_a_guard_tells_what_it_blocked(project):
    run = project.start(command("ok", "true") + block("push", "forbid", command="git push"))
    act(project, run, "Bash", commands=[("git", "push")], actor="coder")
    assert told(run.why("push"))[-1] == (
        "authorization",
        "coder was blocked from using Bash: git push",
    )


def test_an_unknown_obligation_gets_a_suggestion(run):
    with pytest.raises(InputError, match="did you mean 'tests'"):
        run.why("test")


def test_names_stay_text_in_the_terminal(project, run):
    project.write("src/\x1b[2J\n 99  forged.py")
    printed = project.cli("why", "build", expect=0).stdout
    assert "\x1b" not in printed
    assert "src/\\x1b[2J 99 forged.py changed" in printed
