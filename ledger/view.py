"""What the rules may know about a run, and what `evolve` may change."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from specharness.ledger.actions import Policy, Trust
from specharness.ledger.events import Record, Support, Workspace
from specharness.ledger.plan import Obligation, Plan, Spec
from specharness.ledger.values import Value

State = Literal["unknown", "satisfied", "failed", "stale"]


class Amended(Value, frozen=True):
    """A change of plan, as it is shown beside later completions."""

    seq: int
    at: str
    actor: str
    reason: str


class Summary(Value, frozen=True):
    """The facts about a run as a whole. `origin` is the hash of its first event.

    `sandboxes` counts the supervised sessions that have begun and not ended.
    """

    origin: str = ""
    plan: str = ""
    specs: tuple[Spec, ...] = ()
    keys: tuple[str, ...] = ()
    workspace: Workspace | None = None
    policy: Policy = Policy()
    trust: Trust = "cooperative"
    amendments: tuple[Amended, ...] = ()
    enforcement: dict[str, str] = {}
    closed: bool = False
    sandboxes: int = 0


class Standing(Value, frozen=True):
    """Where an obligation stands and why. `key` is the key of an outside provider."""

    state: State = "unknown"
    support: Support | None = None
    needs: dict[str, int] = {}
    key: str = ""
    reason: str = ""
    repair: str = ""
    output: str = ""

    @property
    def fresh(self) -> bool:
        return self.state in ("satisfied", "failed")


class Resource(Value, frozen=True):
    """A resource's version, and the event that observed it."""

    version: str
    seq: int


class View(Protocol):
    """A run as of event `seq`. A projection answers most calls at the cost of what they return."""

    run: str
    seq: int
    hash: str
    summary: Summary

    def plan(self) -> Plan: ...

    def obligations(self) -> Iterable[Obligation]:
        """In the order of the spec."""

    def obligation(self, id: str) -> Obligation | None: ...

    def guarded(self) -> Iterable[Obligation]:
        """The obligations that block actions."""

    def failed(self) -> Iterable[Obligation]:
        """The obligations whose fresh evidence is a failure, in the order of the spec."""

    def standing(self, id: str) -> Standing: ...

    def resource(self, name: str) -> Resource | None: ...

    def members(self, resource: str) -> Mapping[str, str]: ...

    def baseline(self, resource: str) -> Mapping[str, str]:
        """The members as they were first observed."""

    def readers(self, resource: str) -> Iterable[str]:
        """The obligations whose evidence is bound to the resource, in the order of the spec."""

    def dependents(self, id: str) -> Iterable[str]:
        """The obligations that need this one directly, in the order of the spec."""

    def seen(self, token: str) -> int | None:
        """The event that used a request key or an attestation, each good for one use."""

    def completion(self) -> Record | None:
        """The last completion, current or not."""


class MutableView(View, Protocol):
    """A view that follows the log."""

    def atomic(self) -> AbstractContextManager[object]:
        """Changes made inside are kept together; after an exception, none is trusted."""

    def reset(self) -> None:
        """Forget the run, in order to follow it from its first event."""

    def set_plan(self, plan: Plan) -> None: ...

    def set_standing(self, id: str, standing: Standing) -> None: ...

    def set_resource(
        self, name: str, resource: Resource, members: Mapping[str, str | None]
    ) -> None: ...

    def set_seen(self, token: str, seq: int) -> None: ...

    def set_completion(self, record: Record) -> None: ...

    def advance(self, record: Record) -> None:
        """Make the record the head, after its effects are set."""
