"""A program's own kinds of check, and the plans that may be started."""

import itertools

import pytest

from specharness import Case, InputError, Ledger, Requirement, Validator, Verdict
from support.embedded import AtMost, reviewed, small, types
from support.project import states

_turns = itertools.count()


class Lenient(AtMost):
    def evaluate(self, values):
        return Verdict("passed")


class Wavering(AtMost):
    def evaluate(self, values):
        return super().evaluate(values) if next(_turns) % 2 else Verdict("passed")


class Truthy(AtMost):
    def evaluate(self, values):
        return True


class OneSided(AtMost):
    def cases(self):
        yield Case("small", "passed", {"n": 0})


class Untried(Validator):
    name = "untried"


@pytest.mark.parametrize("kind", [Lenient, Wavering, Truthy, OneSided, Untried])
def test_a_validator_that_falls_short_cannot_start_a_run(kind):
    ledger = Ledger(validators=[kind])
    with pytest.raises(InputError, match="'a' does not qualify"):
        ledger.start("r", [Requirement("a", "Small.", kind(), inputs=["a"])])
    assert ledger.runs() == []


def test_a_crash_establishes_nothing_and_is_recorded_once(ledger):
    run = ledger.start("r", [small("a")])
    run.observe({"a": "many"})
    assert run.check() == run.check()
    assert (states(run.status()), types(run.log())[-1]) == ({"a": "unknown"}, "error")
    assert "crashed: TypeError" in run.status().unmet[0].reason


def test_a_validator_sees_only_its_inputs(ledger):
    run = ledger.start("r", [small("a"), small("b")])
    run.observe({"a": 1, "b": 9})
    assert states(run.check()) == {"a": "satisfied", "b": "failed"}


def test_another_program_needs_the_same_version_of_the_validator(tmp_path):
    class Newer(AtMost):
        version = 2

    with Ledger(tmp_path / "a.db", validators=[AtMost]) as ledger:
        ledger.start("r", [Requirement("a", "Small.", AtMost(limit=7), inputs=["a"])])
    for validators, reason in (([], "not registered"), ([Newer], "has changed"), ([AtMost], "")):
        with Ledger(tmp_path / "a.db", validators=validators) as ledger:
            run = ledger.run("r")
            run.observe({"a": 7})
            (a,) = run.check().obligations
            assert (reason in a.reason, a.state) == (True, "unknown" if reason else "satisfied")


@pytest.mark.parametrize(
    ("requirements", "cause"),
    [
        ([], "proves nothing"),
        ([Requirement("a", "Be kind.")], "proves nothing"),
        ([small("a"), small("a")], "duplicate id"),
        ([small("a", needs="b"), small("b", needs="a")], "cycle"),
        ([small("a", needs="absent")], "unknown 'absent'"),
        ([small("a", providers=["reviewer"])], "not both"),
        ([Requirement("a", "Small.", AtMost())], "`inputs`"),
        ([Requirement("a", "Small.", AtMost("5"), inputs="a")], "limit"),
        ([Requirement("a", "Small.", Lenient(), inputs="a")], "`validators`"),
        ([Requirement("a", "Small.", "a < 5", inputs="a")], "must be a Rule"),
        ([reviewed("a"), Requirement("b", "Forgot the check.", inputs="b")], "no check"),
        ([Requirement("a", None, providers="reviewer")], "text"),
        ([Requirement("a", "Mine.", providers="specharness")], "own name"),
    ],
)
def test_a_bad_plan_names_its_cause(ledger, requirements, cause):
    with pytest.raises(InputError, match=cause):
        ledger.start("r", requirements)


@pytest.mark.parametrize("validators", [[AtMost, Lenient], [AtMost()], [Validator]])
def test_kinds_are_classes_with_names_of_their_own(validators):
    with pytest.raises(InputError):
        Ledger(validators=validators)
