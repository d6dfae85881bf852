"""A comparison as text."""

from collections.abc import Iterator

from paired.comparison import Comparison, Measure


def lines(agent: str, found: Comparison) -> Iterator[str]:
    yield f"{agent}, {found.tasks} tasks"
    yield f"{'':30}{'raw':>9}{'governed':>10}{'change':>10}   95% interval"
    for title, measure in (
        ("Pass", found.passed),
        ("Understanding-execution gap", found.understanding_execution_gap),
        ("State-authority gap", found.state_authority_gap),
        ("Passed, but not accepted", found.passed_but_not_accepted),
    ):
        yield _row(title, measure, "{:.1%}", "{:+.1%}")
    yield _row("Seconds a task", found.seconds, "{:.2f}", "{:.2f}x")
    yield (
        f"Pass: {found.gained} gained, {found.lost} lost; "
        f"exact McNemar p = {found.p:.4g}, after Holm {found.p_holm:.4g}"
    )


def _row(title: str, measure: Measure, level: str, change: str) -> str:
    raw, governed = level.format(measure.raw), level.format(measure.governed)
    interval = " to ".join(map(change.format, measure.interval or ())) or "needs two tasks"
    return f"{title:30}{raw:>9}{governed:>10}{change.format(measure.change):>10}   {interval}"
