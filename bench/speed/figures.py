"""Turn one run of the benchmarks into ratios, as Markdown tables, and into a plot.

python bench/speed/figures.py RESULTS.json [PLOT.svg]
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Target(NamedTuple):
    """Our median may be at most `limit` times that of the baseline, in the same row."""

    work: str
    row: str
    baseline: str
    limit: float
    ours: str = "specharness"


TARGETS = [
    Target("Before-tool hook", "hook", "python -c pass", 9),
    Target("The same inside `run`", "hook inside run", "python -c pass", 3),
    Target("`status`, 50,000 files", "status", "git status", 6),
    Target("`finalize`, 50,000 files", "finalize", "in-toto", 1),
    Target("Append, 1 per transaction", "append 1", "plain sqlite3", 1.5),
    Target("Append, 1,000 per transaction", "append 1000", "plain sqlite3", 2),
    Target("Verified replay, 1,000,000 events", "replay", "stock Application", 0.5),
    Target("One change among 100,000", "index", "among 1,000", 1.5, "among 100,000"),
    Target("The same, against no index", "index", "every digest of 100,000", 0.01, "among 100,000"),
    Target("Hook, 1,000,000 events", "hook on a long ledger", "new ledger", 1.2, "long ledger"),
    Target("Status, 1,000,000 events", "status on a long ledger", "new ledger", 1.2, "long ledger"),
]
GROWTH = "growth: "


def load(path):
    rows, rounds = defaultdict(dict), defaultdict(list)
    for result in json.loads(Path(path).read_text())["benchmarks"]:
        row, info = result["group"], result["extra_info"]
        (pooled := rounds[row, info["contender"]]).extend(result["stats"]["data"])
        rows[row][info["contender"]] = {**info, "seconds": median(pooled)}
    return rows


def ratio(rows, target, contender):
    return rows[target.row][contender]["seconds"] / rows[target.row][target.baseline]["seconds"]


def measured(rows):
    return [t for t in TARGETS if {t.ours, t.baseline} <= rows.get(t.row, {}).keys()]


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def target_rows(rows):
    yield "Work", "Time", "Baseline", "Ratio", "Target", "Beside it"
    for target in measured(rows):
        row, found = rows[target.row], ratio(rows, target, target.ours)
        peers = [] if target.row == "index" else row.keys() - {target.ours, target.baseline}
        beside = [f"{peer} {ratio(rows, target, peer):.3g}x" for peer in sorted(peers)]
        if peak := row[target.ours].get("process_bytes"):
            beside.append(f"our peak memory {peak / 1e6:.0f} MB")
        yield (
            target.work,
            duration(row[target.ours]["seconds"]),
            f"{target.baseline}, {duration(row[target.baseline]['seconds'])}",
            f"{found:.3g}x",
            f"{target.limit}x, {'met' if found <= target.limit else 'missed'}",
            "; ".join(beside),
        )


def growth_rows(rows):
    yield "Work", "Sizes", "Times", "Time grew", "Python memory", "Bytes per event"
    for name, row in rows.items():
        if name.startswith(GROWTH) and len(row) == 2:
            small, large = both = row.values()
            yield (
                name.removeprefix(GROWTH),
                " and ".join(row),
                " and ".join(duration(one["seconds"]) for one in both),
                f"{large['seconds'] / small['seconds']:.1f}x",
                " and ".join(f"{one['python_bytes'] / 1e6:.0f}" for one in both) + " MB",
                " and ".join(f"{n:.0f}" for one in both if (n := one.get("bytes_per_event"))),
            )


def print_table(header, *rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def plot(rows, path):
    """Each ratio as a share of its target, so that all rows fit one axis."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "bench"})
    targets = measured(rows)[::-1]
    ratios = [ratio(rows, target, target.ours) for target in targets]
    axes = (figure := Figure((8, 4.2), layout="constrained")).subplots()
    shares = [found / target.limit for found, target in zip(ratios, targets, strict=True)]
    bars = axes.barh([target.work.replace("`", "") for target in targets], shares, color="#4477aa")
    labels = [f"{r:.3g}x of {t.limit}x" for r, t in zip(ratios, targets, strict=True)]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.axvline(1, color="#555555", linestyle="--", linewidth=1)
    axes.set(xlabel="Measured ratio over its target (less is better)", xlim=(0, max(shares) + 0.4))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    results = load(sys.argv[1])
    print_table(*target_rows(results))
    print_table(*growth_rows(results))
    if sys.argv[2:]:
        plot(results, sys.argv[2])
