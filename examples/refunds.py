"""A refund policy as rules: the shop supplies the facts, and an agent proposes a decision."""

from specharness import Ledger, Requirement, Rule, Status

POLICY = [
    Requirement(
        "in-time",
        "An order returned within 30 days is refunded in full.",
        Rule(when="order.days <= 30", then="decision.refund == order.paid", topic="amount"),
        blocks="pay",
    ),
    Requirement(
        "late",
        "After 30 days nothing is refunded.",
        Rule(when="order.days > 30", then="decision.refund == 0", topic="amount"),
        blocks="pay",
    ),
    Requirement(
        "defective",
        "A defective item is refunded in full, whenever it is returned.",
        Rule(
            when="inspection.defective",
            then="decision.refund == order.paid",
            topic="amount",
            priority=1,
        ),
        blocks="pay",
    ),
    Requirement(
        "flagged",
        "A flagged account is refunded in store credit only.",
        Rule(when="account.flagged", then="decision.method == 'credit'"),
        blocks="pay",
    ),
    Requirement("tone", "Be courteous."),
]


def show(title: str, status: Status) -> None:
    print(title)
    for rule in status.obligations:
        if rule.disposition == "hard":
            print(f"  {rule.id:<10}{rule.state:<10}{rule.reason}")


with Ledger() as ledger:
    run = ledger.start("return-118", POLICY)
    agent = run.agent("assistant")
    run.observe({"order": {"days": 45, "paid": 80}, "account": {"flagged": False}})
    show("Before the inspection, nothing can be decided", agent.decide({"refund": 0}))

    run.observe({"inspection": {"defective": True}})
    show("The item is defective, which outranks the deadline", run.check())
    print("pay:", agent.propose("pay").decision)

    show("A full refund", agent.decide({"refund": 80, "method": "card"}))
    print("pay:", agent.propose("pay").decision)
    print("signed:", agent.finalize().completion is not None)

    run.observe({"account": {"flagged": True}})
    show("A changed fact makes only its own rule stale", run.status())
