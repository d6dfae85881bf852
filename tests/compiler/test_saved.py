"""A saved plan is reviewed, edited and started without the model."""

import json
import shlex

import msgspec
import pytest

import specharness
from specharness import InputError
from specharness.compiler.model import Model, speaker_for
from specharness.compiler.pipeline import Pipeline
from support.specs import command

SPEC = """\
Our auditors expect `sums.json`.

It has a total and a tax.

Les notes vont dans `notes.txt`.

Logs MUST stay small.

""" + command("tests", "true")
DRAFTS = [
    {
        "units": [1, 2],
        "check": "json",
        "params": {"path": "sums.json", "schema": {"required": ["total"]}},
    },
    {"units": [3], "check": "exists", "params": {"path": "notes.txt"}},
    {"units": [4], "check": "size", "params": {}},
]
REPLY = f"echo {shlex.quote(json.dumps({'drafts': DRAFTS}))}"


@pytest.fixture
def plan(project):
    project.write("spec.md", SPEC)
    compiler = Pipeline([Model(speaker_for("", "", REPLY, 300))])
    plan = specharness.compile("spec.md", folder=project.root, compiler=compiler)
    return {"digest": plan.digest, **json.loads(msgspec.json.encode(plan))}


def restored(project, plan):
    project.write("plan.json", json.dumps(plan, indent=2))
    return specharness.compile("plan.json", folder=project.root)


def test_what_was_reviewed_is_what_starts_and_the_model_is_not_asked(project):
    project.write("spec.md", SPEC)
    printed = project.cli("compile", "spec.md", "--json", "--with", f"echo >>asked; {REPLY}")
    project.write("plan.json", printed.stdout)
    started = project.cli("start", "plan.json", "--json", expect=0).json
    assert started["plan"] == printed.json["digest"]
    assert (project.root / "asked").read_text() == "\n"


def test_edits_are_followed_and_the_plan_says_where_it_came_from(project, plan):
    _, sums, notes = plan["obligations"]
    assert notes["disposition"] == "advisory"
    notes["disposition"] = "hard"
    sums["params"]["schema"]["required"].append("tax")
    now = restored(project, plan)
    assert [o.disposition for o in now.obligations] == ["hard"] * 3
    assert now.obligations[1].params["schema"] == {"required": ["total", "tax"]}
    assert now.obligations[1].validator != sums["validator"]
    assert now.compiler["saved"] == {"digest": plan["digest"]}
    assert now.compiler["model"] == plan["compiler"]["model"]


def test_a_check_can_be_set_aside_or_deleted(project, plan):
    plan["obligations"][1]["disposition"] = "advisory"
    del plan["obligations"][2]
    assert [o.disposition for o in restored(project, plan).obligations] == ["hard", "advisory"]


def test_an_edit_is_grounded_in_the_spec_and_not_in_the_plans_copy_of_it(project, plan):
    sums = plan["obligations"][1]
    sums |= {"check": "command", "params": {"run": "touch x"}}
    sums["source"]["text"] = "`touch x` must pass."
    demoted = restored(project, plan).obligations[1]
    assert (demoted.disposition, demoted.reason) == (
        "advisory",
        "'touch x' is not in the text that it cites",
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda p: p["obligations"][0]["params"].update(run="false"), "differs from its block"),
        (lambda p: p["obligations"].pop(0), "differs from its block"),
        (lambda p: p["obligations"][1].update(check="jsn"), "did you mean 'json'"),
        (lambda p: p["obligations"][1].update(needs=["tests"]), "only a block can set"),
        (lambda p: p["obligations"][1]["params"].update(pth="x"), "pth"),
        (lambda p: p["obligations"][1]["source"].update(line=2), "a unit that the specs do not"),
        (lambda p: p["specs"][0].update(digest="0"), "spec.md has changed"),
        (lambda p: p.update(obligation=[]), "not a plan"),
        (lambda p: p.clear(), "not a plan"),
    ],
)
def test_an_edit_that_cannot_be_followed_is_an_error(project, plan, edit, message):
    edit(plan)
    with pytest.raises(InputError, match=f"plan.json: .*{message}"):
        restored(project, plan)
