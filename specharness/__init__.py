"""Sign a completion only while every hard obligation of a spec is satisfied by fresh evidence.

The public API is what this module exports, and nothing else. Each name is imported on first use,
because a hook starts a process for every tool call.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from specharness.compiler.check import Verdict as Verdict
    from specharness.compiler.pipeline import Compiler as Compiler
    from specharness.embedding.agent import Agent as Agent
    from specharness.embedding.batch import Batch as Batch
    from specharness.embedding.ledger import Ledger as Ledger
    from specharness.embedding.requirement import Requirement as Requirement
    from specharness.embedding.rule import Rule as Rule
    from specharness.embedding.run import EmbeddedRun as EmbeddedRun
    from specharness.embedding.validator import Case as Case
    from specharness.embedding.validator import Validator as Validator
    from specharness.forensics.difference import Difference as Difference
    from specharness.forensics.query import Rows as Rows
    from specharness.forensics.stats import Stats as Stats
    from specharness.forensics.why import Explanation as Explanation
    from specharness.harness import Harness as Harness
    from specharness.ledger.actions import Policy as Policy
    from specharness.ledger.audit import Audit as Audit
    from specharness.ledger.audit import SignedCompletion as SignedCompletion
    from specharness.ledger.errors import DamageError as DamageError
    from specharness.ledger.errors import InputError as InputError
    from specharness.ledger.errors import LedgerError as LedgerError
    from specharness.ledger.errors import RunError as RunError
    from specharness.ledger.errors import SpecHarnessError as SpecHarnessError
    from specharness.ledger.events import Authorization as Authorization
    from specharness.ledger.events import Probe as Probe
    from specharness.ledger.events import Record as Record
    from specharness.ledger.plan import Obligation as Obligation
    from specharness.ledger.plan import Plan as Plan
    from specharness.ledger.plan import Source as Source
    from specharness.planning import compile as compile
    from specharness.proof.attestation import Submission as Submission
    from specharness.proof.attestation import attest as attest
    from specharness.proof.receipt import Receipt as Receipt
    from specharness.proof.rotation import Rotation as Rotation
    from specharness.proof.verification import Verification as Verification
    from specharness.proof.verification import verify as verify
    from specharness.report.page import Report as Report
    from specharness.run import Run as Run
    from specharness.status import ObligationStatus as ObligationStatus
    from specharness.status import Status as Status

_EXPORTS = {
    "compiler.check": ["Verdict"],
    "compiler.pipeline": ["Compiler"],
    "embedding.agent": ["Agent"],
    "embedding.batch": ["Batch"],
    "embedding.ledger": ["Ledger"],
    "embedding.requirement": ["Requirement"],
    "embedding.rule": ["Rule"],
    "embedding.run": ["EmbeddedRun"],
    "embedding.validator": ["Case", "Validator"],
    "forensics.difference": ["Difference"],
    "forensics.query": ["Rows"],
    "forensics.stats": ["Stats"],
    "forensics.why": ["Explanation"],
    "harness": ["Harness"],
    "ledger.actions": ["Policy"],
    "ledger.audit": ["Audit", "SignedCompletion"],
    "ledger.errors": ["DamageError", "InputError", "LedgerError", "RunError", "SpecHarnessError"],
    "ledger.events": ["Authorization", "Probe", "Record"],
    "ledger.plan": ["Obligation", "Plan", "Source"],
    "planning": ["compile"],
    "proof.attestation": ["Submission", "attest"],
    "proof.receipt": ["Receipt"],
    "proof.rotation": ["Rotation"],
    "proof.verification": ["Verification", "verify"],
    "report.page": ["Report"],
    "run": ["Run"],
    "status": ["ObligationStatus", "Status"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
