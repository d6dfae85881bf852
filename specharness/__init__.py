"""Sign a completion only while every hard obligation of a spec is satisfied by fresh evidence.

The public API is what this module exports, and nothing else. Each name is imported on first use,
because a hook starts a process for every tool call.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from specharness.compiler.pipeline import Compiler as Compiler
    from specharness.harness import Harness as Harness
    from specharness.ledger.actions import Policy as Policy
    from specharness.ledger.audit import Audit as Audit
    from specharness.ledger.audit import SignedCompletion as SignedCompletion
    from specharness.ledger.errors import DamageError as DamageError
    from specharness.ledger.errors import InputError as InputError
    from specharness.ledger.errors import LedgerError as LedgerError
    from specharness.ledger.errors import RunError as RunError
    from specharness.ledger.errors import SpecHarnessError as SpecHarnessError
    from specharness.ledger.events import Record as Record
    from specharness.ledger.plan import Obligation as Obligation
    from specharness.ledger.plan import Plan as Plan
    from specharness.ledger.plan import Source as Source
    from specharness.planning import compile as compile
    from specharness.run import Run as Run
    from specharness.status import ObligationStatus as ObligationStatus
    from specharness.status import Status as Status

_EXPORTS = {
    "compiler.pipeline": ["Compiler"],
    "harness": ["Harness"],
    "ledger.actions": ["Policy"],
    "ledger.audit": ["Audit", "SignedCompletion"],
    "ledger.errors": ["DamageError", "InputError", "LedgerError", "RunError", "SpecHarnessError"],
    "ledger.events": ["Record"],
    "ledger.plan": ["Obligation", "Plan", "Source"],
    "planning": ["compile"],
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
