"""Run the studies of the mechanism. The last line is one JSON object with their figures.

It exits 1 if a study shows a fault of the product, and names each before that line.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tasks import TASKS

from study.report import STUDIES, Setting
from study.subjects import subjects


def main() -> int:
    parser = argparse.ArgumentParser("python bench/study", description=__doc__)
    parser.add_argument("--only", choices=STUDIES, action="append", help="this study alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--freeze", action="store_true", help="record the winning compiler")
    options, chosen = parser.parse_args(), subjects()
    if not any(subject.task for subject in chosen):
        if options.freeze:
            parser.error(f"--freeze needs the tasks in {TASKS}")
        print(f"{TASKS} is absent, so the studies run on our examples alone.")
    print(f"{len(chosen)} tasks, seed {options.seed}. The agents are scripts, not models.")
    figures, faults = {"seed": options.seed, "tasks": len(chosen)}, []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name in options.only or STUDIES:
            found, problems = STUDIES[name](Setting(pool, chosen, options.seed, options.freeze))
            figures |= found
            faults += [f"Fault in {name}: {problem}" for problem in problems]
    print("", *faults, json.dumps(figures | {"faults": len(faults)}), sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
