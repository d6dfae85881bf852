"""Runs with no workspace, built command by command, and forged where a test needs it."""

from specharness.ledger.chain import seal
from specharness.ledger.commands import Finalize, Observe, Submit
from specharness.ledger.events import Evidence, Start
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import LOCAL, Obligation, Plan, Qualification, Source, Trial
from specharness.ledger.rules.freshness import current_digest, current_needs

QUALIFIED = (Qualification("v", (Trial("a", "passed", "passed"), Trial("b", "failed", "failed"))),)


def obligation(id, *inputs, **fields):
    terms = {"validator": "v", "inputs": inputs, "providers": (LOCAL,), **fields}
    return Obligation(id, "hard", "scripted", Source("spec.md", 1, 1, id), **terms)


class History:
    def __init__(self, store, *obligations, run="run"):
        self.store, self.key, self.view = store, Key.generate("signer"), MemoryView(run)
        self.commit = Journal(store, self.view, "asker", lambda: self.key).commit
        self.commit(
            Start(Plan(obligations), QUALIFIED, (self.key.public,)),
            Observe({name: "0" for o in obligations for name in o.resources}),
        )

    def evidence(self, id, result="passed"):
        found = self.view.obligation(id)
        bound = (current_digest(self.view, found), current_needs(self.view, found))
        return Evidence(id, result, LOCAL.name, "v", *bound)

    def prove(self, *ids):
        for id in ids:
            self.commit(Submit(self.evidence(id)))

    def finalize(self):
        return [record.event for record in self.commit(Finalize())]

    def forge(self, *events, key=None):
        """Append events that are perfectly chained and signed, without asking the rules."""
        head = (self.view.seq, self.view.hash)
        signer = self.key if key is None else key
        _, rows = seal(self.view.run, head, events, at="", actor="forger", key=signer)
        self.store.append(rows)
