"""From pairs of trials to the four measures, their intervals and the tests of Pass."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy
from scipy.stats import bootstrap
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from paired.trials import Trial

RESAMPLES = 10_000


class Pair(NamedTuple):
    raw: Trial
    governed: Trial


class Measure(msgspec.Struct, frozen=True):
    """`change` is governed less raw, or for time their ratio. `interval` is its 95% interval."""

    raw: float
    governed: float
    change: float
    interval: tuple[float, float] | None


class Comparison(msgspec.Struct, frozen=True):
    """`gained` and `lost` count the tasks that pass only when governed, and only when raw."""

    tasks: int
    passed: Measure
    understanding_execution_gap: Measure
    state_authority_gap: Measure
    passed_but_not_accepted: Measure
    seconds: Measure
    gained: int
    lost: int
    p: float
    p_holm: float


def compare(agents: Mapping[str, Sequence[Pair]], seed: int = 0) -> dict[str, Comparison]:
    """Holm's correction is across the agents."""
    found = {agent: _comparison(pairs, seed) for agent, pairs in agents.items()}
    corrected = multipletests([each.p for each in found.values()], method="holm")[1]
    return {
        agent: msgspec.structs.replace(each, p_holm=float(p))
        for (agent, each), p in zip(found.items(), corrected, strict=True)
    }


def _comparison(pairs: Sequence[Pair], seed: int) -> Comparison:
    table = numpy.zeros((2, 2), int)
    for raw, governed in pairs:
        table[int(raw.passed), int(governed.passed)] += 1
    p = float(mcnemar(table, exact=True).pvalue)
    return Comparison(
        tasks=len(pairs),
        passed=_measure(pairs, seed, lambda t: (t.passed, 1)),
        understanding_execution_gap=_measure(pairs, seed, lambda t: (t.unmet, t.directions)),
        state_authority_gap=_measure(pairs, seed, lambda t: (t.accepted and not t.passed, 1)),
        passed_but_not_accepted=_measure(pairs, seed, lambda t: (t.passed and not t.accepted, 1)),
        seconds=_measure(pairs, seed, lambda t: (t.seconds, 1), numpy.divide),
        gained=int(table[0, 1]),
        lost=int(table[1, 0]),
        p=p,
        p_holm=p,
    )


def _measure(
    pairs: Sequence[Pair],
    seed: int,
    fraction: Callable[[Trial], tuple[float, float]],
    contrast: numpy.ufunc = numpy.subtract,
) -> Measure:
    """A ratio of sums over tasks. A task is resampled whole, with both of its trials."""
    columns = numpy.array([[*fraction(raw), *fraction(governed)] for raw, governed in pairs], float)

    def change(raw, raw_total, governed, governed_total, axis=-1):
        return contrast(
            governed.sum(axis) / governed_total.sum(axis), raw.sum(axis) / raw_total.sum(axis)
        )

    interval = None
    if len(pairs) > 1:
        options = {"n_resamples": RESAMPLES, "method": "percentile", "rng": seed}
        low, high = bootstrap(tuple(columns.T), change, paired=True, **options).confidence_interval
        interval = (float(low), float(high))
    raw, raw_total, governed, governed_total = map(float, columns.sum(0))
    return Measure(raw / raw_total, governed / governed_total, float(change(*columns.T)), interval)
