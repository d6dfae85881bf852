"""A decision is judged against facts that the program supplies."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest

from specharness import InputError, Requirement, Rule
from support.project import states

ORDER = {"days": 3, "paid": 80}
FULL = {"when": "order.days <= 30", "then": "decision.refund == order.paid"}


def started(ledger, facts, **rules):
    run = ledger.start("r", [Requirement(id, "A rule.", Rule(**r)) for id, r in rules.items()])
    run.observe(facts)
    return run


@pytest.mark.parametrize(
    ("order", "decision", "state", "reason"),
    [
        (ORDER, {"refund": 80}, "satisfied", "agrees"),
        (ORDER, {"refund": 80.0}, "satisfied", "agrees"),
        (ORDER, {"refund": 79}, "failed", "is false"),
        (ORDER, {"refund": "80"}, "failed", "is false"),
        (ORDER | {"days": 31}, {"refund": 0}, "satisfied", "does not apply"),
        ({"days": 31}, None, "satisfied", "does not apply"),
        ({"paid": 80}, {"refund": 80}, "unknown", "field 'days', which is missing"),
        ({"days": 3, "paid": None}, {"refund": None}, "unknown", "missing"),
        ({"days": "3", "paid": 80}, {"refund": 80}, "unknown", "cannot be evaluated"),
        (None, {"refund": 80}, "unknown", "reads order, which is missing"),
        (ORDER, {}, "unknown", "field 'refund'"),
        (ORDER, None, "unknown", "reads decision"),
    ],
)
def test_whether_it_applies_and_whether_the_decision_agrees(ledger, order, decision, state, reason):
    run = started(ledger, {"order": order}, full=FULL)
    (rule,) = run.agent("model").decide(decision).obligations
    assert (rule.state, reason in rule.reason) == (state, True), rule.reason
    assert bool(run.finalize().completion) == (state == "satisfied")


@pytest.mark.parametrize("when", ["order.final == true", "order.paid", "order.items.all(i, i.ok)"])
def test_a_null_or_a_value_that_is_no_answer_never_exempts(ledger, when):
    facts = {"order": {"final": None, "paid": 0, "items": [{"ok": None}]}}
    run = started(ledger, facts, none={"when": when, "then": "decision.refund == 0"})
    assert states(run.agent("model").decide({"refund": 9})) == {"none": "unknown"}


@pytest.mark.parametrize("typed", ["K\u00f6ln", "Ko\u0308ln"])
@pytest.mark.parametrize("stored", ["K\u00f6ln", "Ko\u0308ln"])
def test_the_encoding_of_an_accent_never_exempts(ledger, typed, stored):
    rule = {"when": f"city == '{typed}' && '{typed}' in taxed", "then": "decision.tax"}
    run = started(ledger, {"city": stored, "taxed": {stored: True}}, tax=rule)
    assert states(run.agent("model").decide({"tax": False})) == {"tax": "failed"}


def noon(hours):
    return datetime(2030, 1, 1, 12, tzinfo=timezone(timedelta(hours=hours)))


@pytest.mark.parametrize(
    ("less", "more"),
    [
        (Decimal("40"), Decimal("100")),
        (Decimal("39.50"), 40),
        (timedelta(days=2), timedelta(days=10)),
        (noon(9), noon(0) - timedelta(hours=1)),
        (noon(0), noon(0) + timedelta(microseconds=5)),
    ],
)
def test_amounts_and_times_compare_by_value(ledger, less, more):
    run = started(ledger, {"limit": less}, cap={"then": "decision <= limit"})
    assert states(run.agent("model").decide(more)) == {"cap": "failed"}
    run.observe({"limit": more})
    assert run.agent("model").decide(less).ready


def test_an_amount_is_neither_rounded_nor_compared_with_text(ledger):
    run = started(ledger, {"limit": Decimal("40")}, cap={"then": "decision <= limit"})
    assert states(run.agent("model").decide("100")) == {"cap": "unknown"}
    with pytest.raises(InputError, match="round it"):
        run.agent("model").decide(Decimal("40.00000000000000000001"))


def test_the_decision_cannot_supply_a_fact(ledger):
    run = started(ledger, {}, full=FULL)
    assert not run.agent("model").decide({"order": {"days": 99}, "refund": 0}).ready


def test_priorities_settle_a_conflict_on_one_topic_only(ledger):
    none = {"when": "item.final", "then": "decision.refund == 0", "topic": "sum", "priority": 1}
    cap = {"then": "decision.refund < 50"}
    run = started(ledger, {"order": ORDER}, full=FULL | {"topic": "sum"}, none=none, cap=cap)
    agent = run.agent("model")
    assert states(agent.decide({"refund": 0}))["full"] == "unknown"
    run.observe({"item": {"final": True}})
    assert "gives way to 'none'" in run.check().obligations[0].reason
    assert agent.finalize().completion
    assert [o.id for o in agent.decide({"refund": 80}).unmet] == ["none", "cap"]
    run.observe({"item": {"final": False}})
    assert [o.id for o in run.check().unmet] == ["cap"]


def test_rules_of_equal_priority_both_bind(ledger):
    none = {"then": "decision.refund == 0", "topic": "sum"}
    agent = started(ledger, {"order": ORDER}, full=FULL | {"topic": "sum"}, none=none).agent("m")
    assert not any(agent.decide({"refund": refund}).ready for refund in (0, 80))


def test_a_rule_that_is_excepted_outranks_nothing(ledger):
    none = {"then": "decision.refund == 0", "topic": "sum", "priority": 1}
    none["unless"] = {"loyal": "account.years > 5 // A comment."}
    facts = {"order": ORDER, "account": {"years": 9}}
    run = started(ledger, facts, full=FULL | {"topic": "sum"}, none=none)
    assert states(run.agent("m").decide({"refund": 0})) == {"full": "failed", "none": "satisfied"}


def test_a_changed_fact_makes_only_its_rules_stale(ledger):
    credit = {"when": "account.flags.exists(f, f == 'fraud')", "then": "decision.credit"}
    run = started(ledger, {"order": ORDER, "account": {"flags": []}}, full=FULL, credit=credit)
    run.agent("model").decide({"refund": 80})
    run.observe({"order": ORDER, "account": {"flags": ["fraud"]}})
    assert states(run.status()) == {"full": "satisfied", "credit": "stale"}


def test_examples_catch_a_rule_that_says_the_wrong_thing(ledger):
    examples = {"refuses": [{"order": ORDER, "decision": {"refund": 81}}]}
    with pytest.raises(InputError, match="'refuses 1' gave passed"):
        started(ledger, {}, cap={"then": "decision.refund >= order.paid", **examples})
    assert started(ledger, {}, cap={"then": "decision.refund <= order.paid", **examples})


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"then": "decision.refund = 0"}, "`then`: it is not CEL: 1:17"),
        ({"then": "__import__('os').system('true') == decision"}, "CEL has no"),
        ({"then": "decision.startswith('a')"}, "did you mean 'startsWith'"),
        ({"then": "true"}, "neither a fact nor"),
        ({"then": "decision" + " + 1" * 1000}, "limit"),
        ({"then": "(" * 500 + "decision" + ")" * 500}, "not CEL"),
        ({"then": "decision", "when": "type == 'return'"}, "another name"),
        ({"then": "decision.ok", "when": "decision.large"}, "evade"),
        ({"then": "decision.ok", "unless": {"small": "decision.small"}}, "evade"),
        ({"then": "decision.ok", "priority": 2}, "topic"),
    ],
)
def test_a_bad_rule_is_refused_at_the_start(ledger, terms, cause):
    with pytest.raises(InputError, match=cause):
        started(ledger, {}, bad=terms)
