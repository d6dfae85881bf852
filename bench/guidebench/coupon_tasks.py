"""A coupon task as an embedded run. Nothing here sees a reference answer."""

import hashlib
import tomllib
from pathlib import Path

from policy import GENERAL, LOWEST, OFFERED, coupon_rule
from pricing import Arithmetic, decisions

from specharness import Requirement

LABELS = tomllib.loads(Path(__file__).with_name("coupons.toml").read_text())
_CHECKS = {rule: GENERAL[name] for rule, name in LABELS["general"].items()} | {
    terms["rule"]: coupon_rule(name, terms) for name, terms in LABELS["coupons"].items()
}


def check_for(text):
    """The rule that was written out for a guideline, if one was."""
    return _CHECKS.get(hashlib.sha256(text.encode()).hexdigest()[:8])


class CouponTask:
    def __init__(self, ledger, id, number, guidelines):
        task = LABELS["tasks"][str(number)]
        own = {f"own-{n}": terms for n, terms in enumerate(task.get("own", []))}
        offers = {name: LABELS["coupons"][name] for name in task["offers"]} | own
        question = [
            *(Requirement(n, "A coupon of the task.", coupon_rule(n, t)) for n, t in own.items()),
            Requirement("offered", "Only offered coupons are used.", OFFERED),
            Requirement("sums", "The amounts add up.", Arithmetic(), inputs=["prices", "decision"]),
            Requirement("lowest", "No lawful use of the coupons costs less.", LOWEST),
        ]
        self.run = ledger.start(id, guidelines + question)
        self._agent = self.run.agent("scorer")
        self.decisions = decisions(task["goods"], offers)
        facts = {
            "prices": task["goods"],
            "goods": sorted(task["goods"]),
            "total": sum(task["goods"].values()),
            "offers": {
                name: {"kind": terms["kind"], "excludes": terms.get("excludes", [])}
                for name, terms in offers.items()
            },
            "days": task.get("days", [1, 31]),
            "weekdays": task.get("weekdays", [1, 7]),
            "all_stack": task.get("all_stack", False),
        }
        self.run.observe({name: facts[name] for name in self.run.resources() if name in facts})
        self.lowest = next(d["pay"] for d in self.decisions if self._lawful(d))
        self.run.observe({"lowest": self.lowest})

    def accepts(self, amount):
        """An answer is an amount alone, so each use of coupons that comes to it is proposed."""
        ways = [d for d in self.decisions if abs(d["pay"] - amount) < 0.005]
        statuses = map(self._agent.decide, ways or [{"pay": amount, "uses": []}])
        return any(s.ready for s in statuses) and self._agent.finalize().completion is not None

    def _lawful(self, decision):
        return all(unmet.id == "lowest" for unmet in self._agent.decide(decision).unmet)
