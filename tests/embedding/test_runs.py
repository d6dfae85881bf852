"""A program keeps its state in a ledger."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from specharness import (
    Agent,
    DamageError,
    InputError,
    Ledger,
    LedgerError,
    Requirement,
    RunError,
    verify,
)
from specharness.ledger.keys import Key
from support.embedded import AtMost, reviewed, small, types
from support.project import states
from support.specs import block


def test_a_whole_run_on_every_kind_of_ledger(location, capfd):
    with Ledger(location, validators=[AtMost], actor="service") as ledger:
        run = ledger.start("r", [small("a"), reviewed("ok", "a", needs="a", blocks="ship")])
        agent = run.agent("model")
        run.observe({"a": 3})
        assert agent.propose("ship").obligations == ("ok",)
        assert states(run.check()) == {"a": "satisfied", "ok": "unknown"}
        assert agent.finalize().completion is None
        assert run.submit("ok", "reviewer", passed=True, saw={"a": 3}) == ""
        assert agent.propose("ship", {"to": "prod"}).decision == "allow"
        signed = agent.finalize()
        assert (signed.completion.requested_by, run.finalize()) == ("model", signed)

        run.observe({"a": 4})
        assert states(run.status()) == {"a": "stale", "ok": "stale"}
        assert run.propose("ship").decision == "block"
        assert (run.status().completion, run.status(at=signed.seq)) == (None, signed)
        assert states(run.status(at=1)) == {"a": "unknown", "ok": "unknown"}
        assert {record.actor for record in run.log()} == {"service", "model"}
        assert [record for _, record in ledger.follow()] == list(run.log())
        assert (ledger.audit().ok, ledger.audit().completions) == (True, (signed.completion,))
    assert capfd.readouterr() == ("", "")


def test_ledgers_in_memory_share_nothing_and_touch_no_file(ledger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ledger.start("r", [small("a")])
    assert (ledger.runs(), Ledger().runs(), Ledger(":memory:").runs()) == (["r"], [], [])
    assert list(tmp_path.iterdir()) == []


def test_the_agent_can_only_propose_and_read():
    public = [name for name in dir(Agent) if not name.startswith("_")]
    assert public == ["decide", "finalize", "propose", "status"]


def test_a_requirement_with_nothing_to_satisfy_it_blocks_always_or_only_advises(ledger):
    never, kind = Requirement("keep", "Never delete.", blocks="delete"), Requirement("kind", "Be.")
    run = ledger.start("r", [small("a"), never, kind])
    run.observe({"a": 1})
    run.check()
    assert run.finalize().completion.not_proven == ("keep", "kind")
    assert [run.propose(tool).decision for tool in ("delete", "read")] == ["block", "allow"]


def test_evidence_is_rejected_from_a_stranger_on_old_values_or_out_of_order(ledger):
    run = ledger.start("r", [small("a"), reviewed("ok", "text", needs="a")])
    run.observe({"a": 1, "text": "new"})
    assert "needs a" in run.submit("ok", "reviewer", passed=True, saw={"text": "new"})
    run.check()
    assert "other versions" in run.submit("ok", "reviewer", passed=True, saw={"text": "old"})
    assert "does not list" in run.submit("ok", "model", passed=True, saw={"text": "new"})
    assert "does not list" in run.submit("a", "reviewer", passed=False, saw={"a": 1})
    assert states(run.status()) == {"a": "satisfied", "ok": "unknown"}
    assert types(run.log()).count("rejection") == 4


def test_a_value_is_judged_as_it_was_when_it_was_reported(ledger):
    run = ledger.start("r", [reviewed("ok", "doc")])
    run.observe({"doc": (doc := {"b": 1, "a": {2, 1}})})
    doc["b"] = 2
    assert run.submit("ok", "reviewer", passed=True, saw={"doc": doc})
    assert not run.submit("ok", "reviewer", passed=True, saw={"doc": {"a": [1, 2], "b": 1}})


def test_values_never_reach_the_ledger(tmp_path):
    with Ledger(tmp_path / "a.db") as ledger:
        ledger.start("r", [reviewed("ok", "card")]).observe({"card": "4111-1111"})
    assert b"4111-1111" not in (tmp_path / "a.db").read_bytes()


def test_a_value_that_another_process_replaced_is_not_judged(durable):
    with Ledger(durable, validators=[AtMost]) as one, Ledger(durable, validators=[AtMost]) as two:
        ours, theirs = one.start("r", [small("a")]), two.start("r", [small("a")])
        ours.observe({"a": 1})
        theirs.observe({"a": 9})
        assert "reported elsewhere" in ours.check().unmet[0].reason
        assert states(theirs.check()) == states(ours.finalize()) == {"a": "failed"}


def test_a_batch_is_one_signed_transaction_or_nothing(ledger):
    run = ledger.start("r", [small("a"), small("b", needs="a")])

    def change(values):
        with run.batch() as batch:
            batch.observe({"a": 1})
            batch.check()
            batch.observe(values)
            batch.check()
            batch.finalize()
        return batch

    for bad in ({"typo": 1}, {"b": object()}):
        with pytest.raises(InputError):
            change(bad)
        assert run.status().seq == 2
    batch = change({"b": 2})
    assert batch.records[-1].type == "completion"
    assert [record.signer.first for record in batch.records if record.signer] == [3]
    with pytest.raises(InputError, match="ended"):
        batch.check()


def test_a_retry_after_a_lost_acknowledgement_commits_once(location, monkeypatch):
    def attempt():
        with run.batch(request="message-9") as batch:
            batch.observe({"a": 1})
            for number in range(40):
                batch.propose("send", {"number": number})
        return batch.records

    def unanswered(rows):
        append(rows)
        raise LedgerError("the connection was lost")

    with Ledger(location, validators=[AtMost]) as ledger:
        run, append = ledger.start("r", [small("a")]), ledger._store.append
        with monkeypatch.context() as patch:
            patch.setattr(ledger._store, "append", unanswered)
            with pytest.raises(LedgerError):
                attempt()
        run.observe({"a": 9})
        assert attempt() == attempt() == tuple(run.log())[2:43]
        assert (run.status().seq, states(run.check())) == (44, {"a": "failed"})


def test_a_reused_request_cannot_borrow_the_answer_to_another_action(ledger):
    run = ledger.start("r", [small("a", blocks="delete")])
    with run.batch(request="1") as batch:
        batch.propose("read")
    with pytest.raises(InputError, match="used before"), run.batch(request="1") as batch:
        batch.propose("delete")
    assert batch.records == ()


def test_threads_share_a_ledger_and_its_runs(location):
    def work(number):
        for run in (shared, ledger.start("joined", [small("a")])):
            for turn in range(5):
                run.agent(f"t{number}").propose("tool", {"by": f"t{number}", "turn": turn})

    with Ledger(location, validators=[AtMost]) as ledger, ThreadPoolExecutor(8) as pool:
        shared = ledger.start("shared", [small("a")])
        list(pool.map(work, range(8)))
        for id in ("shared", "joined"):
            proposals = list(ledger.run(id).log())[2:]
            assert len({(r.actor, r.event.action.arguments["turn"]) for r in proposals}) == 40
            assert all(r.actor == r.event.action.arguments["by"] for r in proposals)


def test_a_waiting_follower_gets_later_events_and_ends_with_the_ledger(ledger):
    follower = ledger.follow(wait=60)
    threading.Timer(0.05, ledger.start, ["r", [small("a")]]).start()
    assert [next(follower)[1].type for _ in range(2)] == ["start", "observation"]
    threading.Timer(0.05, ledger.close).start()
    assert list(follower) == []


def test_an_amendment_keeps_what_is_unchanged_and_forgets_what_went_unwatched(ledger):
    run = ledger.start("r", [small("a"), small("b")])
    run.observe({"a": 1, "b": 1})
    run.check()
    assert run.amend([small("a")], reason="b is optional").ready
    with pytest.raises(RunError, match="amend"):
        ledger.start("r", [small("a"), small("b")])
    run.amend([small("a"), small("b")], reason="b is back")
    assert "never reported" in run.check().unmet[0].reason
    run.close()
    with pytest.raises(RunError, match="closed"):
        run.observe({"b": 1})


def test_only_the_key_that_started_a_run_signs_for_it(tmp_path):
    path, pem = tmp_path / "a.db", Key.generate("").to_pem()
    with Ledger(path, key=pem) as ledger:
        ledger.start("r", [reviewed("ok")]).submit("ok", "reviewer", passed=True, saw={})
    with Ledger(path) as other, pytest.raises(RunError, match="may not sign"):
        other.run("r").finalize()
    with Ledger(path, key=pem) as ledger:
        assert ledger.run("r").finalize().completion


def test_finalize_verifies_the_chain_again(ledger):
    run = ledger.start("r", [reviewed("ok")])
    run.submit("ok", "reviewer", passed=True, saw={})
    run.propose("tool")
    del ledger._store._runs["r"][0]
    with pytest.raises(DamageError):
        run.finalize()


def test_a_run_on_a_workspace_can_be_read_but_not_signed_from_here(project):
    project.write("a.txt")
    started = project.start(block("a", "exists", path="a.txt"))
    started.check()
    with Ledger(project.ledger) as ledger:
        assert ledger.run(started.id).status().ready
        with pytest.raises(RunError, match="watches a workspace"):
            ledger.run(started.id).finalize()


def test_a_receipt_verifies_with_the_public_key_alone():
    key = Key.generate("")
    run = Ledger(key=key.to_pem()).start("r", [reviewed("ok", "text")])
    run.observe({"text": "a"})
    run.submit("ok", "reviewer", passed=True, saw={"text": "a"})
    run.finalize()
    assert verify(run.receipt().envelope, key.public).ok
    assert not verify(run.receipt().envelope, Key.generate("").public).ok


def test_the_command_line_audits_an_embedded_run(project):
    with Ledger(project.ledger) as ledger:
        run = ledger.start("r", [reviewed("ok")])
        run.submit("ok", "reviewer", passed=True, saw={})
        run.finalize()
    assert project.harness.audit().completions[0].run == "r"
    assert project.cli("status", "--run", "r", "--json", expect=0).json["ready"]


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: run.observe({"txet": 1}), "did you mean 'text'"),
        (lambda run: run.observe({"text": float("nan")}), "nan"),
        (lambda run: run.observe({"text": "\udc80"}), "JSON"),
        (lambda run: run.propose("tool", {"deep": nested(200)}), "nested"),
        (lambda run: run.propose(None), "printable"),
        (lambda run: run.agent("a\nb"), "printable"),
        (lambda run: run.batch(request=7), "printable"),
        (lambda run: run.submit("ok", "reviewer", passed="no", saw={"text": 1}), "True or False"),
        (lambda run: run.submit("ok", "reviewer", passed=True, saw={}), "value of text"),
        (lambda run: run.submit("ok", "reviewer", passed=True, saw={}, message=None), "message"),
        (lambda run: run.submit("a", "specharness", passed=True, saw={"a": 1}), "only `check`"),
        (lambda run: run.submit("okk", "reviewer", passed=True, saw={}), "did you mean 'ok'"),
        (lambda run: run.amend([small("a")], reason=None), "reason"),
        (lambda run: run.status(at=3), "events 1 to 2"),
    ],
)
def test_bad_input_names_its_cause_and_records_nothing(ledger, call, cause):
    run = ledger.start("r", [small("a"), reviewed("ok", "text")])
    with pytest.raises(InputError, match=cause):
        call(run)
    assert len(list(run.log())) == 2
