"""The ledger as a state store: no workspace, spec file or subprocess."""

from specharness import Ledger, Requirement, Rule

cap = Rule(then="decision.refund <= order.paid")
with Ledger() as ledger:  # Or Ledger("state.db"), or Ledger("postgresql://...").
    run = ledger.start("order-7", [Requirement("cap", "Refund at most what was paid.", cap)])
    run.observe({"order": {"paid": 40}})
    agent = run.agent("assistant")  # It can only propose and read.
    print(agent.decide({"refund": 55}).unmet[0].reason)
    agent.decide({"refund": 40})
    print("signed:", agent.finalize().completion is not None)
    run.observe({"order": {"paid": 25}})
    print("after the order changed:", run.status().obligations[0].state)
