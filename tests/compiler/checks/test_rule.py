"""`rule` blocks: the decision and the facts are JSON files."""

import json

import pytest

from specharness import InputError
from support.project import states
from support.specs import block


def rule(id="full", **keys):
    terms = {"when": "order.days <= 30", "then": "decision.refund == order.paid"}
    files = {"decision": "decision.json", "facts": {"order": "order.json"}}
    return block(id, "rule", **terms | files | keys)


@pytest.fixture(autouse=True)
def order(project):
    return project.write("order.json", '{"days": 3, "paid": 80}')


@pytest.mark.parametrize(
    ("decision", "state"),
    [
        ('{"refund": 80}', "satisfied"),
        ('\ufeff{\r\n"refund": 80.0\r\n}\r\n', "satisfied"),
        ('{"refund": 80}'.encode("utf-16"), "satisfied"),
        ('{"refund": 79}', "failed"),
        ('{"refund": 900, "refund": 80}', "failed"),
        ('{"refund": NaN}', "failed"),
        ("", "failed"),
        ("[" * 100_000, "failed"),
        ("{}", "unknown"),
        (None, "unknown"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_decision_is_judged_against_the_facts(project, decision, state):
    run = project.start(rule())
    if decision is not None:
        project.write("decision.json", decision)
    assert states(run.check()) == {"full": state}


def test_an_agent_cannot_rewrite_the_facts(project, order):
    run, original = project.start(rule()), order.read_bytes()
    project.write("decision.json", '{"refund": 0}')
    order.write_text('{"days": 99}')
    assert "facts are not the agent's" in run.check().unmet[0].reason
    order.write_bytes(original)
    assert states(run.check()) == {"full": "failed"}


def test_a_provider_keeps_facts_outside_and_a_change_reaches_only_their_rules(project, tmp_path):
    item = tmp_path / "item.json"
    terms = {"when": "item.final", "then": "decision.refund == 0", "facts": {"item": str(item)}}
    run = project.start(rule() + rule("none", **terms))
    project.write("decision.json", '{"refund": 80}')
    assert states(run.check()) == {"full": "satisfied", "none": "unknown"}
    item.write_text('{"final": false}')
    assert run.check().ready
    item.write_text('{"final": true}')
    assert states(run.status()) == {"full": "satisfied", "none": "stale"}


@pytest.mark.parametrize(("final", "refund"), [(True, 0), (False, 80)])
def test_priorities_settle_a_conflict_between_blocks(project, final, refund):
    project.write("item.json", json.dumps({"final": final}))
    terms = {"when": "item.final", "then": "decision.refund == 0", "facts": {"item": "item.json"}}
    run = project.start(rule(topic="sum") + rule("none", topic="sum", priority=1, **terms))
    for proposed in (0, 80):
        project.write("decision.json", json.dumps({"refund": proposed}))
        assert run.check().ready == (proposed == refund)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"when": "ordr.days < 3"}, "did you mean 'order'"),
        ({"when": "order.days <"}, r"spec.md:6: `when`: it is not CEL"),
        ({"facts": {"order": "./decision.json"}}, "come from a provider"),
        ({"facts": {"order": "later.json"}}, "belong outside the workspace"),
        ({"accepts": [{"order": {"days": 1, "paid": 2}, "decision": {"refund": 3}}]}, "accepts 1"),
    ],
)
def test_a_bad_block_names_its_cause(project, keys, cause):
    with pytest.raises(InputError, match=cause):
        project.start(rule(**keys))
