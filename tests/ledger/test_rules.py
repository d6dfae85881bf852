"""The rules, live and on replay: what is refused when asked for is damage when it is stored."""

from contextlib import closing

import pytest
from msgspec.structs import replace

from specharness import InputError, RunError
from specharness.ledger.audit import audit
from specharness.ledger.commands import Observe, Submit
from specharness.ledger.events import (
    Amendment,
    Change,
    Close,
    Completion,
    Error,
    Observation,
    Refusal,
)
from specharness.ledger.keys import Key
from specharness.ledger.locations import open_store
from specharness.ledger.plan import Plan, Qualification, Trial
from support.history import QUALIFIED, History, obligation


@pytest.fixture
def history(tmp_path):
    with closing(open_store(str(tmp_path / "ledger.db"), "create")) as store:
        yield History(store, obligation("a", "x"), obligation("b", "y", needs=("a",)))


def problem(history):
    report = audit(history.store, ["run"])
    assert not report.ok
    return report.problems[0].message


def claimed(history):
    """The completion that the run would get if its evidence were good."""
    supports = tuple(filter(None, (history.view.standing(id).support for id in "ab")))
    return Completion(history.view.summary.plan, "cooperative", supports)


def test_a_completion_is_refused_until_every_obligation_is_satisfied(history):
    assert history.finalize() == [Refusal(("a", "b"))]
    history.prove("a")
    history.commit(Submit(history.evidence("b", "failed")))
    assert history.finalize() == [Refusal(("b",))]
    history.commit(Error("b", "timed out"))
    assert history.finalize() == [Refusal(("b",))]
    history.prove("b")
    assert history.finalize() == [claimed(history)]
    assert history.finalize() == []
    assert audit(history.store, ["run"]).ok


INADMISSIBLE = {
    "no hard obligation 'z'": {"obligation": "z"},
    "does not list the provider 'agent'": {"provider": "agent"},
    "the validator is other": {"validator": "other"},
    "other versions": {"dependencies": "0" * 64},
    "prerequisite": {"needs": {"b": 1}},
}


@pytest.mark.parametrize(("reason", "fault"), INADMISSIBLE.items())
def test_inadmissible_evidence_is_rejected_on_the_record(history, reason, fault):
    evidence = replace(history.evidence("a"), **fault)
    (record,) = history.commit(Submit(evidence))
    assert (record.type, history.view.standing("a").state) == ("rejection", "unknown")
    assert reason in record.event.reason
    history.forge(evidence)
    assert reason in problem(history)


def test_evidence_needs_its_prerequisites(history):
    (record,) = history.commit(Submit(history.evidence("b")))
    assert "needs a to be satisfied first" in record.event.reason


def test_an_input_that_changed_and_came_back_voids_evidence(history):
    evidence, began = history.evidence("a"), history.view.seq
    history.commit(Observe({"x": "1"}), Observe({"x": "0"}))
    (record,) = history.commit(Submit(evidence, since=began))
    assert record.event.reason == "x changed while the validator ran"


def test_new_evidence_for_a_prerequisite_makes_its_dependents_stale(history):
    history.prove("a", "b", "a")
    assert history.finalize() == [Refusal(("b",))]


def test_a_signed_completion_without_evidence_is_damage(history):
    history.prove("a")
    history.forge(claimed(history))
    assert "no fresh, passing evidence for b" in problem(history)


def test_a_signed_completion_over_a_failure_is_damage(history):
    history.prove("a")
    history.commit(Submit(history.evidence("b", "failed")))
    history.forge(claimed(history))
    assert "no fresh, passing evidence for b" in problem(history)


@pytest.mark.parametrize("versions", [["1"], ["1", "0"]])
def test_a_signed_completion_after_a_change_with_no_invalidation_is_damage(history, versions):
    history.prove("a", "b")
    history.forge(*(Observation((Change("x", version),)) for version in versions), claimed(history))
    assert "no fresh, passing evidence for a, b" in problem(history)


@pytest.mark.parametrize("lie", [{"trust": "sandboxed"}, {"plan": "0" * 64}, {"obligations": ()}])
def test_a_signed_completion_that_misstates_the_run_is_damage(history, lie):
    history.prove("a", "b")
    history.forge(replace(claimed(history), **lie))
    assert "misstates" in problem(history)


@pytest.mark.parametrize(
    ("key", "why"), [(Key.generate(""), "not a key of"), (False, "not signed")]
)
@pytest.mark.parametrize("event", [claimed, lambda history: history.evidence("a")])
def test_authority_needs_a_key_of_the_run(history, event, key, why):
    history.prove("a", "b")
    history.forge(event(history), key=key)
    assert why in problem(history)
    assert audit(history.store, ["run"]).completions == ()


def test_completions_before_the_damage_are_still_reported(history):
    history.prove("a", "b")
    history.finalize()
    history.commit(Observe({"x": "1"}))
    history.forge(claimed(history))
    report = audit(history.store, ["run"])
    assert (len(report.completions), report.problems[0].seq) == (1, history.view.seq + 1)


def test_nothing_follows_the_close(history):
    history.commit(Close())
    with pytest.raises(RunError, match="closed"):
        history.finalize()
    history.forge(Refusal(("a",)))
    assert "closed" in problem(history)


ALWAYS_PASSES = Qualification("v", (Trial("a", "passed", "passed"), Trial("b", "failed", "passed")))


@pytest.mark.parametrize(
    ("obligations", "qualifications", "why"),
    [
        ((), QUALIFIED, "no hard obligation"),
        ((obligation("a"),), (), "never tried"),
        ((obligation("a"),), (ALWAYS_PASSES,), "gave passed, expected failed"),
        ((obligation("a", providers=()),), QUALIFIED, "no provider"),
    ],
)
def test_a_plan_is_frozen_only_with_qualified_validators(history, obligations, qualifications, why):
    amendment = Amendment(Plan(obligations), qualifications, "a reason")
    with pytest.raises(InputError, match=why):
        history.commit(amendment)
    history.forge(amendment)
    assert why in problem(history)
