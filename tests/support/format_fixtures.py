"""Make a ledger and receipts of today's format, for every later release to open and verify.

From tests/: python -m support.format_fixtures formats/N. Fixtures of a released format are never
made again. The key is public, so that tests can go on with a run.
"""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from specharness import Ledger, Requirement, Rule
from specharness.ledger import events as e
from specharness.ledger.actions import Action, Guard, Policy, Write
from specharness.ledger.commands import Finalize, Observe, Propose, Reconcile, Submit
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.locations import open_store
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import LOCAL, Obligation, Plan, Provider, Source, Spec, Unit
from specharness.ledger.rules.evidence import attested_bytes
from specharness.ledger.rules.freshness import current_digest, current_needs
from support.history import QUALIFIED, obligation

KEY = Key(Ed25519PrivateKey.from_private_bytes(bytes(range(32))), "service")
REFUNDS = [
    Requirement("cap", "退款不得超过实付金额。", Rule(then="decision.refund <= order.paid")),
    Requirement("seen", "It is reviewed.", inputs=["decision"], providers=["desk"], blocks="pay"),
]
FACTS = {"order": {"paid": 40.5, "items": ["茶"]}, "decision": {"refund": 40}}


def embedded(ledger):
    run = ledger.start("embedded", REFUNDS)
    with run.batch(request="first") as batch:
        batch.observe(FACTS)
        batch.check()
        batch.submit("seen", "desk", passed=True, saw=FACTS)
        batch.propose("pay", {"amount": 40})
        batch.finalize()


def on_a_workspace(store):
    """Every type of event, through the rules, about a workspace that exists nowhere."""

    def evidence(id, result="passed", provider=LOCAL.name):
        found = view.obligation(id)
        bound = (current_digest(view, found), current_needs(view, found))
        return e.Evidence(id, result, provider, "v", *bound, message=f"it {result}", seconds=0.25)

    first, reviewer, view = Key.generate("first"), Key.generate("reviewer"), MemoryView("workspace")
    journal = Journal(store, view, "operator", lambda: first)
    tests = obligation("tests", "path:src", runners=("runners",), timeout=60.0)
    outside = (Provider("reviewer", reviewer.public),)
    review = obligation("review", "path:src", needs=("tests",), providers=outside)
    guard = Guard(command=("git", "push"), until=("tests",))
    push = Obligation("push", "guard", "forbid", Source("spec.md", 3, 4, "No push."), guard=guard)
    plan = Plan((tests, push), (Unit(push.source, "guard"),), (Spec("spec.md", "0" * 64),))
    ignores = (e.IgnoreFile("", ("*.log",)),)
    workspace = e.Workspace("0" * 16, "/project", {"/app": "/project"}, {"PATH": "/bin"}, ignores)
    files = {"src/a.py": f"file:{'a' * 64}", "src/b.py": f"file:{'b' * 64}"}
    commit = journal.commit
    commit(
        e.Start(plan, QUALIFIED, (first.public,), workspace, Policy(strict=True)),
        Observe({"path:src": files, "runners": {"Makefile": f"file:{'c' * 64}"}}),
    )
    commit(e.Probe("tests", "v", QUALIFIED[0].trials, ("It ignores a file.",)))
    commit(e.Closure({"tests": "validated"}, (e.Attempt("shell", "src/a.py", False),)))
    commit(e.Session("began", "claude-code"))
    commit(Propose(Action("Bash", "git push", commands=(("git", "push"),)), "claude-code"))
    commit(e.Error("tests", "it timed out", "Make it finish sooner.", "...", 60.0))
    commit(Submit(evidence("tests", provider="agent")))
    commit(Submit(evidence("tests", "failed")), Finalize())
    commit(Propose(Action("Edit", "src/a.py", (Write("src/a.py", ("path:src",)),))))
    commit(Observe({"path:src": {"src/a.py": f"file:{'d' * 64}"}}))
    amended = replace(plan, obligations=(tests, review, push))
    commit(e.Amendment(amended, QUALIFIED, "A review is needed."), Reconcile())
    commit(Submit(evidence("tests")), e.Handover((KEY.public,)))
    journal.key = lambda: KEY
    approval = evidence("review", provider="reviewer")
    signature = reviewer.sign(attested_bytes(view.summary.origin, approval, "01"))
    attestation = e.Attestation(reviewer.public, "01", signature)
    commit(Submit(replace(approval, attestation=attestation)), Finalize())
    commit(e.Session("ended", "claude-code"), e.Close())


def main(folder):
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "ledger.db")
        with closing(open_store(str(path), "create")) as store:
            on_a_workspace(store)
        with Ledger(path, key=KEY.to_pem(), actor=KEY.name) as ledger:
            embedded(ledger)
            for run in ledger.runs():
                (folder / f"{run}.receipt.json").write_bytes(ledger.run(run).receipt().envelope)
            audit = msgspec.to_builtins(ledger.audit())
        with closing(sqlite3.connect(path)) as db:
            db.execute("VACUUM INTO ?", [str(folder / "ledger.db")])
    (folder / "audit.json").write_text(json.dumps(audit, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
