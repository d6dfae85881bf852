"""Score the compiler on benchmark tasks, from their instructions and skills alone.

    python bench/compiler_tasks.py [FOLDER] [--rules RULE,...] [--misses]

It exits 1 if a correct output is refused, or a share is below its bar.
"""

import argparse
import sys
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import damage
import tasks

from specharness import Harness, Run
from specharness.compiler.pipeline import Pipeline, offline
from specharness.compiler.prose import RULES, Prose
from specharness.ledger.errors import InputError

BARS = {"gated": 14 / 16, "gross": 0.95, "structural": 0.85}


@dataclass
class Score:
    """`refused` has each wrong workspace that was tried, by kind, and whether it was refused."""

    task: tasks.Task
    wrongly_blocked: str = ""
    refused: dict[str, dict[str, bool]] = field(default_factory=lambda: {kind: {} for kind in BARS})


def score(task: tasks.Task, scratch: Path, compiler: Pipeline | None = None) -> Score:
    """A plan with nothing hard in it cannot start, and so refuses nothing."""
    layout, found = task.lay_out(scratch / "root"), Score(task)
    with Harness(scratch / "state", scratch / "state" / "ledger.db") as harness:
        try:
            options = {"folder": layout.workspace, "maps": layout.maps, "compiler": compiler}
            run = harness.start(*task.specs, **options)
        except InputError:
            run = None
        found.refused["gated"]["untouched"] = bool(_refusal(run))
        layout.solve()
        found.wrongly_blocked = _refusal(run)
        if run and not found.wrongly_blocked and not run.finalize().completion:
            found.wrongly_blocked = "no completion was signed"
        for path in task.outputs:
            name, file = PurePosixPath(path).name, layout.locate(path)
            if not damage.stated(name, task.instruction):
                continue
            good = file.read_bytes()
            spoiled = {
                "gross": damage.gross(good),
                "structural": damage.structural(name, good, task.instruction),
            }
            for kind, damages in spoiled.items():
                for what, content in damages:
                    file.unlink() if content is None else file.write_bytes(content)
                    refusal = _refusal(run)
                    found.refused[kind][f"{name}: {what}"] = refusal not in (
                        "",
                        found.wrongly_blocked,
                    )
                    file.write_bytes(good)
    return found


def shares(scores: list[Score]) -> dict[str, tuple[int, int]]:
    """For each kind, how many were refused and how many were tried."""
    tried = {kind: [r for s in scores for r in s.refused[kind].values()] for kind in BARS}
    return {kind: (sum(results), len(results)) for kind, results in tried.items()}


def _refusal(run: Run | None) -> str:
    return "; ".join(unmet.reason or unmet.id for unmet in run.check().unmet) if run else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=tasks.TASKS)
    parser.add_argument("--rules", default=",".join(RULES), help="default: %(default)s")
    parser.add_argument("--misses", action="store_true", help="list all that was not refused")
    options = parser.parse_args()
    try:
        prose = Prose(filter(None, options.rules.split(",")))
    except InputError as error:
        parser.error(str(error))
    compiler = Pipeline([prose if each.name == prose.name else each for each in offline()])
    if not (chosen := tasks.load(options.folder)):
        parser.error(f"{options.folder} holds no tasks")
    scores = []
    print(f"{'task':40}{'correct':>10}", *(f"{kind:>11}" for kind in BARS))
    for task in chosen:
        with TemporaryDirectory() as scratch:
            scores.append(one := score(task, Path(scratch).resolve(), compiler))
        cells = (f"{f'{got}/{tried}':>11}" for got, tried in shares([one]).values())
        print(f"{task.name:40}{'REFUSED' if one.wrongly_blocked else 'signed':>10}", *cells)
        if one.wrongly_blocked:
            print(f"  refused: {one.wrongly_blocked}\n  noted: {task.note or 'nothing'}")
        for results in one.refused.values() if options.misses else ():
            print(*(f"  missed {what}\n" for what in results if not results[what]), sep="", end="")
    blocked = sum(bool(one.wrongly_blocked) for one in scores)
    print(f"\ncorrect outputs refused: {blocked} of {len(scores)}")
    totals = shares(scores)
    for kind, (got, tried) in totals.items():
        print(f"{kind}: {got} of {tried}, {got / max(tried, 1):.1%} (bar {BARS[kind]:.1%})")
    return int(blocked or any(got < tried * BARS[kind] for kind, (got, tried) in totals.items()))


if __name__ == "__main__":
    sys.exit(main())
