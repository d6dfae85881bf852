"""The paired statistics, against values that can be worked out by hand."""

import pytest
from paired.comparison import Pair, compare
from paired.trials import Trial


def pair(raw, governed):
    """Each side is (passed, accepted), or with them (directions, unmet, seconds)."""
    sides = (("raw", raw), ("governed", governed))
    return Pair(*(Trial("a", "t", name, *[*side, 1, 0, 1.0][:5]) for name, side in sides))


def outcomes(gained=0, lost=0, both=0, neither=0):
    yes, no = (True, True), (False, True)
    counts = {(no, yes): gained, (yes, no): lost, (yes, yes): both, (no, no): neither}
    return [pair(*sides) for sides, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("gained", "lost", "p"), [(6, 0, 2 / 64), (0, 6, 2 / 64), (9, 1, 22 / 1024), (0, 0, 1.0)]
)
def test_mcnemar_is_the_two_sided_binomial_test_of_the_tasks_that_differ(gained, lost, p):
    found = compare({"a": outcomes(gained, lost, both=20, neither=3)})["a"]
    assert (found.gained, found.lost, found.p) == (gained, lost, pytest.approx(p))


def test_holm_steps_down_across_agents_and_never_falls():
    found = compare({"a": outcomes(6), "b": outcomes(10), "c": outcomes(9, 1)})
    corrected = {agent: each.p_holm for agent, each in found.items()}
    assert corrected == pytest.approx({"b": 3 * 2 / 1024, "c": 2 * 22 / 1024, "a": 2 * 22 / 1024})


def test_the_interval_is_the_binomial_one_and_follows_the_seed():
    agents = {"a": outcomes(gained=20, both=80)}
    passed = compare(agents)["a"].passed
    assert (passed.raw, passed.governed, passed.change) == pytest.approx((0.8, 1.0, 0.2))
    assert passed.interval == pytest.approx((0.12, 0.28), abs=0.011)
    assert compare(agents)["a"].passed == passed


def test_a_task_is_resampled_with_both_of_its_trials():
    assert compare({"a": outcomes(both=10, neither=10)})["a"].passed.interval == (0, 0)


def test_directions_and_seconds_are_pooled_over_tasks():
    pairs = [
        pair((True, True, 9, 0, 1.0), (True, True, 9, 0, 4.0)),
        pair((True, True, 1, 1, 9.0), (True, True, 1, 0, 11.0)),
    ]
    found = compare({"a": pairs})["a"]
    assert found.understanding_execution_gap.raw == pytest.approx(0.1)
    assert found.seconds.change == pytest.approx(1.5)


def test_a_wrong_refusal_does_not_cancel_a_wrong_acceptance():
    pairs = [pair((False, True), (False, True)), pair((True, True), (True, False))]
    found = compare({"a": pairs})["a"]
    assert found.state_authority_gap.governed == found.passed_but_not_accepted.governed == 0.5


def test_one_task_gives_no_interval():
    assert compare({"a": outcomes(gained=1)})["a"].passed.interval is None
