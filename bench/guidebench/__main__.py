"""Load GuideBench through the embedding API, and score the coupon tasks.

python bench/guidebench FOLDER
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from coupon_tasks import CouponTask, check_for
from pricing import Arithmetic

from specharness import Ledger, Requirement, Rule

ANSWERED = Requirement("answered", "An answer is given.", Rule(then="has(decision.answer)"))
"""A run needs one hard obligation. This says nothing of the guidelines, and is not counted."""


def load(ledger, folder):
    """Start a run for each task. Returns the coupon tasks with their reference answers."""
    coupons = []
    for file in sorted(folder.glob("*_tasks.json")):
        for number, task in enumerate(json.loads(file.read_bytes())):
            id, texts = f"{file.stem}-{number}", [rule["rule_text"] for rule in task["Guidelines"]]
            rules = [Requirement(f"rule-{n}", t, check_for(t)) for n, t in enumerate(texts)]
            if file.stem == "math_tasks":
                reference = task["Groundtruth"]["ReferenceAnswer"]
                coupons.append((CouponTask(ledger, id, number, rules), reference))
            else:
                ledger.start(id, [*rules, ANSWERED])
    return coupons


def census(ledger):
    """Counted from what the ledger holds."""
    plans = [r.event.plan for _, r in ledger.follow() if r.type == "start"]
    rules = [o for plan in plans for o in plan.obligations if o.id.startswith("rule-")]
    templates = {o.source.text: o.disposition for o in rules}
    return {
        "tasks": len(plans),
        "templates": Counter(templates.values()),
        "instances": Counter(o.disposition for o in rules),
    }


def score(coupons):
    """An altered answer is the reference moved a little, or what other coupons would come to."""
    tally, refused = Counter(), []
    for number, (task, reference) in enumerate(coupons):
        amount = float(re.findall(r"\d+(?:\.\d+)?", str(reference).replace(",", ""))[-1])
        accepted = task.accepts(amount)
        tally["references", accepted] += 1
        if not accepted:
            refused.append({"task": number, "reference": amount, "rules": task.lowest})
        moved = {round(amount + change, 2) for change in (-10, -1, 1, 10, amount / 10)}
        rivals = {decision["pay"] for decision in task.decisions} - {amount}
        for kind, amounts in (("moved", moved), ("other coupons", rivals)):
            tally.update((kind, task.accepts(altered)) for altered in sorted(amounts))
    kinds = ("references", "moved", "other coupons")
    counts = {
        kind: {"accepted": tally[kind, True], "refused": tally[kind, False]} for kind in kinds
    }
    return counts | {"refused references": refused}


def main(folder):
    with Ledger(validators=[Arithmetic]) as ledger:
        coupons = load(ledger, Path(folder))
        if not coupons:
            sys.exit(f"{folder} holds no math_tasks.json")
        results = census(ledger) | score(coupons) | {"audit": ledger.audit().ok}
    for name, value in results.items():
        print(f"{name}: {json.dumps(value)}")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
