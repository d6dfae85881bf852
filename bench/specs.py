"""Compile each public spec by itself, and count what became of its units.

    python bench/specs.py

It exits 1 if a source link is not exact, a line is lost, or a MUST or SHALL is residual.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import specharness

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.corpus import KINDS, faults, files_of

COLUMNS = [
    "files",
    "units",
    "own ids",
    "hard",
    "guard",
    "advisory",
    "abstain",
    "residual",
    "faults",
]


def counted(file, folder):
    plan = specharness.compile(file, folder=folder)
    found = list(faults(plan, file))
    print(*found, sep="\n", end="\n" * bool(found), file=sys.stderr)
    labels = {unit.label for unit in plan.units} - {""}
    counts = {"files": 1, "units": len(plan.units), "own ids": len(labels), "faults": len(found)}
    return Counter(counts) + Counter(unit.disposition for unit in plan.units)


def main():
    with TemporaryDirectory() as folder:
        rows = {k: sum((counted(f, folder) for f in files_of(k)), Counter()) for k in KINDS}
    rows["all"] = sum(rows.values(), Counter())
    print(" " * 16, *(f"{column:>8}" for column in COLUMNS))
    for kind, counts in rows.items():
        print(f"{kind:16}", *(f"{counts[column]:8}" for column in COLUMNS))
    return bool(rows["all"]["faults"])


if __name__ == "__main__":
    sys.exit(main())
