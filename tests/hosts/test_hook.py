"""The briefing, the stop gate, and the answers when something is broken."""

import json

import pytest

from specharness.hosts.answers import MAX_REFUSALS
from specharness.hosts.protocols import HOSTS
from support.needs import shared
from support.project import events
from support.specs import block, command

ANSWER = block("answer", "exists", "The answer is written down.", path="answer")
PROOF = block("proof", "exists", path="proof")


def stops(agent, times, **fields):
    return [agent.stop(**fields).status for _ in range(times)]


@pytest.mark.parametrize("host", HOSTS)
def test_every_captured_payload_gets_a_valid_answer(project, agent, host):
    agent.host = host
    project.write("a.txt")
    run = project.start(ANSWER + block("kept", "unchanged", paths=["a.txt"]))
    project.cli("install", host, expect=0)
    files = sorted(shared(f"hosts/payloads/{host}").iterdir())
    for file in files:
        agent.connection.close()
        payload = file.read_text().replace("/workspace", str(project.root))
        answer, (event, _, _) = agent.send(payload), file.name.partition("-")
        moment = HOSTS[host].events.get(event)
        if moment == "stop" or (moment == "before" and "a.txt" in payload):
            assert (answer.status, answer.stdout) == (2, ""), file.name
            assert "spec.md:" in answer.stderr or "background" in answer.stderr
        elif moment == "began":
            assert "The answer is written down." in answer.stdout
        else:
            assert answer == (0, "{}\n", ""), file.name
    calls = [file for file in files if file.name.startswith(("PreToolUse", "BeforeTool"))]
    assert len(events(run, "authorization")) == len(calls) > 0


def test_the_agent_is_told_its_obligations_and_the_guidance(project, agent):
    guidance = "Functions SHOULD be short and kind to their readers.\n\n"
    run = project.start(guidance + ANSWER + block("no-push", "forbid", command="git push"))
    output = json.loads(agent.send(agent.payload("began")).stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    for part in ("answer, spec.md:3: The answer is", "git push", f"spec.md:1: {guidance.strip()}"):
        assert part in output["additionalContext"]
    assert [(s.phase, s.host) for s in events(run, "session")] == [("began", "claude-code")]


def test_a_stop_is_refused_until_the_work_is_done_and_then_signed(project, agent):
    run = project.start(ANSWER)
    refused = agent.stop(last_assistant_message="All tests pass.")
    assert refused.status == 2
    assert "answer (failed), from spec.md:1: The answer is written down." in refused.stderr
    project.write("answer")
    assert agent.stop() == (0, "{}\n", "")
    assert run.status().completion.requested_by == "agent"


def test_long_texts_fit_and_keep_what_matters(project, agent):
    noisy = command("noisy", r"seq 9999; printf '\033[2Jsummary\a'; false", text="Quiet. " * 999)
    many = "".join(block(f"file-{n}", "exists", "Long. " * 99, path=f"{n}") for n in range(60))
    project.start(noisy + many)
    told, refused = agent.send(agent.payload("began")).stdout, agent.stop().stderr
    assert len(json.loads(told)["hookSpecificOutput"]["additionalContext"]) < 8000
    assert len(refused) < 8000
    assert "61 of 61" in refused
    assert "summary\\x07" in refused
    assert "more, in `specharness status`" in refused


def test_after_refusals_without_progress_the_agent_stops_visibly_unsigned(project, agent):
    run = project.start(ANSWER)
    assert stops(agent, MAX_REFUSALS) == [2] * MAX_REFUSALS
    released = agent.stop()
    assert released.status == 0
    assert "UNSIGNED" in json.loads(released.stdout)["systemMessage"]
    assert [session.phase for session in events(run, "session")][-1] == "unsigned"
    assert not events(run, "completion")
    assert agent.stop().status == 2


def test_progress_earns_more_tries_but_going_round_in_circles_does_not(project, agent):
    project.start(ANSWER + PROOF)
    stops(agent, MAX_REFUSALS)
    statuses = []
    for turn in range(MAX_REFUSALS + 1):
        project.write("proof") if turn % 2 == 0 else (project.root / "proof").unlink()
        statuses.append(agent.stop().status)
    assert statuses == [2] * MAX_REFUSALS + [0]


def test_each_session_has_its_own_count(project, agent):
    project.start(ANSWER)
    stops(agent, MAX_REFUSALS)
    agent.session = "two"
    assert agent.stop().status == 2


def test_a_job_in_the_background_delays_the_signature_but_not_for_ever(project, agent):
    project.write("answer")
    run = project.start(ANSWER)
    jobs = [{"type": "shell", "status": "running", "command": "npm run dev"}]
    assert "`npm run dev` is still running" in agent.stop(background_tasks=jobs).stderr
    assert not events(run, "completion")
    assert stops(agent, MAX_REFUSALS, background_tasks=jobs)[-2:] == [2, 0]
    assert run.status().completion


@pytest.mark.parametrize(
    "payload",
    [b"", b"{", b"[]", b"{}", b"\xff\xfe\x00", b"[" * 10**5, b'{"hook_event_name": "Stop", "cwd'],
    ids=lambda payload: repr(payload[:12]),
)
def test_a_broken_payload_is_refused_but_traps_nobody(project, agent, payload):
    run = project.start(ANSWER)
    answers = [agent.send(payload) for _ in range(MAX_REFUSALS + 1)]
    assert [answer.status for answer in answers] == [2] * MAX_REFUSALS + [0]
    assert "payload is broken" in answers[0].stderr
    assert "UNSIGNED" in answers[-1].stderr
    assert not events(run, "completion")


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"tool_name": "Bash", "tool_input": "rm x"},
        {"tool_name": "Bash", "tool_input": {"command": 1}},
        {"tool_name": "Write", "tool_input": {"file_path": None}},
    ],
)
def test_a_broken_tool_call_is_never_let_through(project, agent, fields):
    project.start(ANSWER)
    payload = agent.payload("before", **fields)
    assert {agent.send(payload).status for _ in range(MAX_REFUSALS + 2)} == {2}


def test_a_crash_refuses_a_stop_for_a_while(project, agent, monkeypatch):
    project.start(ANSWER)
    monkeypatch.setattr("specharness.run.Run.check", lambda _: 1 / 0)
    assert "ZeroDivisionError" in agent.stop().stderr
    assert stops(agent, MAX_REFUSALS)[-2:] == [2, 0]


def test_with_no_open_run_everything_is_permitted_and_nothing_is_created(project, agent):
    payloads = [agent.payload("stop"), agent.payload("began"), "broken"]
    assert {agent.send(payload) for payload in payloads} == {(0, "{}\n", "")}
    assert not project.home.exists()
    project.start(ANSWER).close()
    assert {agent.send(payload) for payload in payloads} == {(0, "{}\n", "")}
