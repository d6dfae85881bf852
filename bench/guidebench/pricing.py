"""Ways to spend a task's coupons, and a kind of check that does a decision's arithmetic again."""

from itertools import permutations

from specharness import Case, Validator, Verdict


def decisions(prices, offers):
    """Every sequence of the coupons that fit the goods, cheapest first. Most break some rule."""
    scopes = {
        name: [g for g in sorted(prices) if g in t.get("only", [g]) and g not in t.get("but", [])]
        for name, t in offers.items()
    }
    fitting = [name for name in offers if scopes[name]]
    found = []
    for length in range(len(fitting) + 1):
        for names in permutations(fitting, length):
            left, uses = dict(prices), []
            for step, name in enumerate(names):
                terms, goods = offers[name], scopes[name]
                base = float(sum(left[g] for g in goods))
                saves = base * (1 - terms["rate"]) if "rate" in terms else float(terms["off"])
                use = {"coupon": name, "kind": terms["kind"], "step": step, "goods": goods}
                uses.append(use | {"base": round(base, 6), "saves": saves})
                left = _after(left, goods, saves)
            found.append({"pay": round(float(sum(left.values())), 2), "uses": uses})
    return sorted(found, key=lambda decision: decision["pay"])


def _after(prices, goods, saves):
    """A saving is spread over its goods in proportion to their prices."""
    base = sum(prices[g] for g in goods)
    return prices | {g: prices[g] * (1 - saves / base) for g in goods}


class Arithmetic(Validator):
    name = "arithmetic"

    def evaluate(self, values):
        left, decision = values["prices"], values["decision"]
        for step, use in enumerate(decision["uses"]):
            if use["step"] != step or abs(use["base"] - sum(left[g] for g in use["goods"])) > 0.005:
                return Verdict("failed", f"step {step} starts from a wrong amount")
            left = _after(left, use["goods"], use["saves"])
        if abs(decision["pay"] - sum(left.values())) > 0.0051:
            return Verdict("failed", "the amount to pay does not follow from the coupons")
        return Verdict("passed")

    def cases(self):
        for name, expected, base, pay in (
            ("right", "passed", 100, 90),
            ("wrong base", "failed", 110, 90),
            ("wrong amount", "failed", 100, 91),
            ("no amount", "error", 100, None),
        ):
            uses = [{"step": 0, "goods": ["toys"], "base": base, "saves": 10}]
            values = {"prices": {"toys": 100}, "decision": {"pay": pay, "uses": uses}}
            yield Case(name, expected, values)
