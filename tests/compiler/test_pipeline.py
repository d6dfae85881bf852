"""Whatever a front end says is grounded and qualified before it may block."""

from typing import ClassVar

import pytest

from specharness import InputError
from specharness.compiler.check import PASSED
from specharness.compiler.checks.command import Command
from specharness.compiler.checks.csv import Csv
from specharness.compiler.checks.exists import Exists
from specharness.compiler.checks.json import Json
from specharness.compiler.checks.text import Text
from specharness.compiler.checks.unchanged import Unchanged
from specharness.compiler.front_end import Inference, Reading
from specharness.compiler.pipeline import Pipeline
from specharness.compiler.specfile import SpecFile
from support.specs import block, command


class Scripted:
    """Infers each check from the units that begin on the lines given with it."""

    name = "scripted"

    def __init__(self, *drafts):
        self.drafts = drafts

    def read(self, documents):
        units = {piece.source.line: piece.source for piece in documents[0].pieces}
        found = [Inference(c, tuple(units[n] for n in lines)) for c, *lines in self.drafts]
        return Reading(found, {"drafts": len(found)})


class Lenient(Exists, frozen=True):
    name: ClassVar[str] = "lenient"

    def evaluate(self, site):
        return PASSED


def plan_of(text, *drafts):
    return Pipeline([Scripted(*drafts)]).compile([SpecFile("spec.md", text)]).plan


def dispositions(plan):
    return {o.id: o.disposition for o in plan.obligations}


def test_a_grounded_draft_is_hard_in_every_unit_that_it_rests_on():
    text = "Write into `out/`.\n\nContext.\n\nName it a.txt."
    plan = plan_of(text, (Exists("out/a.txt"), 5, 1))
    assert dispositions(plan) == {"exists:out/a.txt": "hard"}
    assert plan.obligations[0].source.line == 5
    assert [unit.disposition for unit in plan.units] == ["hard", "residual", "hard"]
    assert plan.compiler == {"scripted": {"drafts": 1}, "cites": {"exists:out/a.txt": [0]}}


@pytest.mark.parametrize("path", ["b.txt", "a.txt", "data", "out/data.txt", "data.txt.gz"])
def test_a_path_that_the_unit_does_not_name_is_advisory(path):
    (obligation,) = plan_of("Write data.txt.\n\nRead b.txt.", (Exists(path), 1)).obligations
    assert obligation.disposition == "advisory"
    assert f"'{path}' is not in the text" in obligation.reason
    assert not obligation.resources


def test_a_validator_that_cannot_fail_is_advisory():
    (obligation,) = plan_of("Write a.txt.", (Lenient("a.txt"), 1)).obligations
    assert obligation.disposition == "advisory"
    assert "gave passed, expected failed" in obligation.reason


def test_an_objection_at_the_site_demotes_an_inference_and_refuses_a_block(project):
    text = "Write a.txt.\n\nLeave gone/ alone.\n\n"
    compiler = Pipeline([Scripted((Exists("a.txt"), 1), (Unchanged(("gone",)), 3))])
    with pytest.raises(InputError, match="nothing to protect"):
        project.start(text + block("kept", "unchanged", paths="gone"), compiler=compiler)
    _, demoted = project.start(text, compiler=compiler).status().obligations
    assert demoted.disposition == "advisory"
    assert "nothing to protect" in demoted.reason


def test_conflicting_requirements_abstain_and_name_each_other():
    text = "Write data/a.txt.\n\nLeave data alone."
    one, other = plan_of(text, (Exists("data/a.txt"), 1), (Unchanged(("data",)), 3)).units
    assert (one.disposition, other.disposition) == ("abstain", "abstain")
    assert "spec.md:3" in one.reason
    assert "spec.md:1" in other.reason


def test_a_unit_with_a_block_gets_no_inferred_check():
    text = block("mine", "exists", text="Write a.txt and b.txt.", path="a.txt")
    assert dispositions(plan_of(text, (Exists("b.txt"), 1))) == {"mine": "hard"}


def test_a_block_decides_what_other_units_say_of_its_subject():
    text = "`true` must pass.\n\nLeave out alone.\n\n" + command("mine", "true", outputs="out/x")
    plan = plan_of(text, (Command("true"), 1), (Unchanged(("out",)), 3))
    expected = {"mine": "hard", "command:true": "advisory", "unchanged:out": "abstain"}
    assert dispositions(plan) == expected


def test_a_requirement_said_twice_is_one_obligation_whose_id_outlasts_edits():
    once = plan_of("Write a.txt.", (Exists("a.txt"), 1))
    twice = plan_of("# Task\n\nSave a.txt.\n\nKeep a.txt.", *[(Exists("a.txt"), n) for n in (3, 5)])
    assert dispositions(once) == dispositions(twice) == {"exists:a.txt": "hard"}
    assert [unit.disposition for unit in twice.units] == ["residual", "hard", "hard"]


def total(**schema):
    return {"properties": {"total": schema}}


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        (Json("out", total(type="string")), Json("out", total(type="number")), "type of 'total'"),
        (Json("out", total(type="integer")), Json("out", total(type="number")), ""),
        (Json("out", total(minimum=20)), Json("out", total(maximum=10)), "`minimum` 20"),
        (Json("out", total(const=20)), Json("out", total(enum=[10])), "allowed values"),
        (Json("out", {"required": ["id"]}), Json("out", {"required": ["total"]}), ""),
        (Json("out"), Csv("out"), "both json and csv"),
        (Csv("out", max_rows=10), Csv("out", min_rows=20), "`max_rows` 10"),
        (Csv("out", max_rows=20), Csv("out", min_rows=10), ""),
        (Csv("out", ("id",), exact=True), Csv("out", ("total",)), "the columns"),
        (Text("out", contains=("id",)), Text("out", lacks=("id",)), "'id'"),
    ],
)
def test_checks_on_one_file_abstain_only_if_both_cannot_hold(one, other, clash):
    plan = plan_of("out: id, total, 10, 20.\n\n" * 2, (one, 1), (other, 3))
    assert [u.disposition for u in plan.units] == ["abstain" if clash else "hard"] * 2
    assert all(clash in unit.reason for unit in plan.units)


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("out/<id>/p_{i}.diff", "out/*/p_*.diff"),
        ("f_%03d.png", "f_*.png"),
        ("p{1-3}.pdf", "p2.pdf"),
    ],
)
def test_a_placeholder_grounds_what_it_stands_for(written, path):
    assert plan_of(f"Write `{written}`.", (Exists(path), 1)).units[0].disposition == "hard"
    assert plan_of("Write f_1.png, p.pdf.", (Exists(path), 1)).units[0].disposition == "advisory"
