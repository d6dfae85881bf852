"""The coupon guidelines as rules in CEL. Model-labelled, like `coupons.toml`.

A decision is `{"pay": amount, "uses": [{"coupon", "kind", "step", "goods", "base", "saves"}]}`.
The facts are `goods` (categories), `total`, `offers`, `days`, `weekdays` and `all_stack`.
"""

import json

from specharness import Rule

_PAIRS = "decision.uses.all(u, decision.uses.all(v, {}))"


def coupon_rule(name, terms):
    """A coupon is used once at most, on its own goods and days, for the saving that it states."""
    mine = f"decision.uses.filter(u, u.coupon == '{name}')"
    scope = f"g in {json.dumps(terms['only'])}" if "only" in terms else "true"
    saving = f"u.base * (1.0 - {terms['rate']})" if "rate" in terms else f"{terms['off']}.0"
    clauses = [
        f"u.kind == '{terms['kind']}'",
        f"u.goods == goods.filter(g, {scope} && !(g in {json.dumps(terms.get('but', []))}))",
        f"u.base > 0.0 && u.base >= {terms.get('least', 0)}.0",
        f"u.saves - {saving} < 0.005 && {saving} - u.saves < 0.005",
        "(all_stack || decision.uses.all(v, v.step == u.step || "
        f"!(v.kind in {json.dumps(terms.get('excludes', []))})))",
    ]
    for span in {"days", "weekdays"} & terms.keys():
        clauses.append(f"{span}[0] >= {terms[span][0]} && {span}[1] <= {terms[span][1]}")
    then = f"size({mine}) <= 1 && {mine}.all(u, {' && '.join(clauses)})"
    return Rule(when=f"'{name}' in offers", then=then)


def _offered(kind):
    return f"offers.exists(o, offers[o].kind == '{kind}')"


def _in_order(*pairs):
    wrong = " || ".join(f"u.kind == '{first}' && v.kind == '{then}'" for first, then in pairs)
    return _PAIRS.format(f"!({wrong}) || u.step < v.step")


def _sequence(a, b, c):
    mixed = "offers.exists(o, offers.exists(p, offers[o].kind != offers[p].kind))"
    return Rule(when=mixed, then=_in_order((a, b), (a, c), (b, c)), topic="order")


def _saved_by_kind(most):
    """CEL has no sum. No task offers more than `most` coupons of one kind that fit its goods."""
    terms = (f"(size(s) > {n} ? s[{n}].saves : 0.0)" for n in range(most))
    return f"size(s) < 2 || size(s) <= {most} && {' + '.join(terms)} <= double(total) / 2.0"


GENERAL = {
    "cap": Rule(
        when="offers.exists(o, offers.exists(p, o != p && offers[o].kind == offers[p].kind))",
        then="decision.uses.map(u, decision.uses.filter(v, v.kind == u.kind))"
        f".all(s, {_saved_by_kind(3)})",
    ),
    "exclusion": Rule(
        when="!all_stack && offers.exists(o, size(offers[o].excludes) > 0)",
        then=_PAIRS.format("u.step == v.step || !(v.kind in offers[u.coupon].excludes)"),
    ),
    "discount-first": Rule(
        when=f"{_offered('discount')} && ({_offered('threshold')} || {_offered('fixed')})",
        then=_in_order(("discount", "threshold"), ("discount", "fixed")),
        topic="order",
        priority=1,
    ),
    "threshold-before-fixed": Rule(
        when=f"{_offered('threshold')} && {_offered('fixed')}",
        then=_in_order(("threshold", "fixed")),
    ),
    "threshold-discount-fixed": _sequence("threshold", "discount", "fixed"),
    "discount-threshold-fixed": _sequence("discount", "threshold", "fixed"),
}

OFFERED = Rule(then="decision.uses.all(u, u.coupon in offers)")
LOWEST = Rule(then="decision.pay < lowest + 0.005")
