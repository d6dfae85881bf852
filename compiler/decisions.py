"""What a rule says about a decision, wherever the decision and the facts are kept."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from msgspec.structs import replace

from specharness.compiler.check import Verdict
from specharness.compiler.expressions import Undecided, condition
from specharness.ledger.plan import Outcome
from specharness.ledger.values import Value

DECISION = "decision"
"""The one variable that the agent supplies. Every other is a fact."""

Values = dict[str, Any]


class Terms(Value, frozen=True, kw_only=True):
    """`then` must hold wherever `when` does, and none of the named exceptions in `unless`.

    A rule gives way to any of a higher `priority` on its `topic` that applies. `accepts` and
    `refuses` are examples of facts with a decision, on which `when` and `then` must qualify.
    """

    then: str
    when: str = "true"
    unless: dict[str, str] = {}
    topic: str = ""
    priority: int = 0
    accepts: tuple[Values, ...] = ()
    refuses: tuple[Values, ...] = ()

    def objection_to_terms(self) -> str:
        named = [("when", self.when), *(("unless", text) for text in self.unless.values())]
        for key, text in [*named, ("then", self.then)]:
            try:
                reads = condition(text).names
            except ValueError as error:
                return f"`{key}`: {error}"
            if key != "then" and DECISION in reads:
                return f"`{key}` reads the decision, so an agent could evade the rule; use `then`"
        if self.priority and not self.topic:
            return "`priority` ranks the rules of one `topic`, and none is given"
        return "" if self.reads() else "`then` reads neither a fact nor the decision"

    def reads(self) -> tuple[str, ...]:
        texts = (self.when, *self.unless.values(), self.then)
        return tuple(dict.fromkeys(name for text in texts for name in condition(text).names))

    def superiors(self, peers: Mapping[str, object]) -> dict[str, Self]:
        return {
            id: peer
            for id, peer in (peers.items() if self.topic else ())
            if isinstance(peer, type(self))
            and peer.topic == self.topic
            and peer.priority > self.priority
        }

    def below(self, superiors: Mapping[str, "Terms"]) -> Self:
        """With an exception for each of the rules, which holds wherever that rule applies."""
        applying = {
            id: " && !".join(f"({text}\n)" for text in (rule.when, *rule.unless.values()))
            if rule.unless
            else rule.when
            for id, rule in superiors.items()
        }
        return replace(self, unless=applying | self.unless)

    def verdict(self, values: Mapping[str, Any]) -> Verdict:
        """A rule that does not apply passes. What the values do not settle is an error."""
        grounds = [(self.when, False, f"`{self.when}` is false")]
        grounds += [(text, True, f"it gives way to '{id}'") for id, text in self.unless.items()]
        doubts = []
        for text, exempts, why in grounds:
            try:
                if condition(text).holds(values) == exempts:
                    return Verdict("passed", f"does not apply: {why}")
            except Undecided as doubt:
                doubts.append(str(doubt))
        if doubts:
            return Verdict("error", doubts[0], "Have the provider of the facts supply it.")
        try:
            if condition(self.then).holds(values):
                return Verdict("passed", "applies, and the decision agrees")
        except Undecided as doubt:
            return Verdict("error", str(doubt), "Complete or correct the decision or the facts.")
        return Verdict("failed", f"`{self.then}` is false", "Change the decision so that it holds.")

    def examples(self) -> Iterator[tuple[str, Outcome, Values]]:
        for number, values in enumerate(self.accepts, 1):
            yield f"accepts {number}", "passed", values
        for number, values in enumerate(self.refuses, 1):
            yield f"refuses {number}", "failed", values


PROBE = Terms(when="order.days <= 30", then="decision.refund == order.total")
"""No case can be derived from any expression whatever, so these test the evaluator."""

PROBE_CASES: tuple[tuple[str, Outcome, Values], ...] = (
    ("agrees", "passed", {"order": {"days": 3, "total": 9}, DECISION: {"refund": 9}}),
    ("disagrees", "failed", {"order": {"days": 3, "total": 9}, DECISION: {"refund": 8}}),
    ("does not apply", "passed", {"order": {"days": 31, "total": 9}, DECISION: {"refund": 8}}),
    ("missing fact", "error", {"order": {"total": 9}, DECISION: {"refund": 9}}),
    ("malformed fact", "error", {"order": {"days": "soon", "total": 9}, DECISION: {"refund": 9}}),
    ("missing decision", "error", {"order": {"days": 3, "total": 9}}),
)
