"""Everything that can happen in a run. Tags and field names are part of the stored format."""

from typing import Literal

from specharness.ledger.actions import Action, Decision, Policy, Trust
from specharness.ledger.plan import Plan, Qualification, Trial
from specharness.ledger.values import Value

FORMAT = 1


class IgnoreFile(Value, frozen=True):
    """Ignore rules for `folder`. A file above the workspace sees its paths behind `prefix`."""

    folder: str
    lines: tuple[str, ...]
    prefix: str = ""


class Workspace(Value, frozen=True):
    """The folder that a run watches, and its surroundings as they were at the start."""

    machine: str
    root: str
    maps: dict[str, str] = {}
    variables: dict[str, str] = {}
    ignores: tuple[IgnoreFile, ...] = ()


class Start(Value, frozen=True, tag="start"):
    """The plan is frozen. Only `keys` may sign for the run."""

    plan: Plan
    qualifications: tuple[Qualification, ...]
    keys: tuple[str, ...]
    workspace: Workspace | None = None
    policy: Policy = Policy()


class Amendment(Value, frozen=True, tag="amendment"):
    """The operator replaced the plan."""

    plan: Plan
    qualifications: tuple[Qualification, ...]
    reason: str


class Handover(Value, frozen=True, tag="handover"):
    """From the next transaction on, only `keys` may sign for the run."""

    keys: tuple[str, ...]


class Close(Value, frozen=True, tag="close"):
    """The operator ended the run. Nothing may follow."""


class Change(Value, frozen=True):
    """A resource's new version. For a set, the members that differ; None marks a removal."""

    resource: str
    version: str
    members: dict[str, str | None] = {}


class Observation(Value, frozen=True, tag="observation"):
    """How resources differ from the previous observation."""

    changes: tuple[Change, ...]


class Attestation(Value, frozen=True):
    """An outside provider's signature over its evidence. The nonce makes each one unique."""

    key: str
    nonce: str
    signature: str


class Evidence(Value, frozen=True, tag="evidence"):
    """A validator's result.

    It holds for `dependencies`, the digest of the validator and of its resources' versions, and
    for `needs`, the sequence number of the evidence that satisfied each prerequisite.
    """

    obligation: str
    result: Literal["passed", "failed"]
    provider: str
    validator: str
    dependencies: str
    needs: dict[str, int] = {}
    message: str = ""
    repair: str = ""
    output: str = ""
    seconds: float = 0.0
    trust: Trust = "cooperative"
    attestation: Attestation | None = None


class Error(Value, frozen=True, tag="error"):
    """A validator gave no result. This establishes nothing."""

    obligation: str
    message: str
    repair: str = ""
    output: str = ""
    seconds: float = 0.0


class Rejection(Value, frozen=True, tag="rejection"):
    """Evidence was offered that is not admissible."""

    obligation: str
    provider: str
    reason: str


class Invalidation(Value, frozen=True, tag="invalidation"):
    """Evidence went stale: through what `changed`, or through a `prerequisite`."""

    obligation: str
    cause: str
    changed: tuple[str, ...] = ()
    prerequisite: str = ""


class Authorization(Value, frozen=True, tag="authorization"):
    """The answer to a proposed action. `repairs` names the failed obligations that it targets."""

    action: Action
    decision: Decision
    obligations: tuple[str, ...] = ()
    reason: str = ""
    repairs: tuple[str, ...] = ()
    host: str = ""
    trust: Trust = "cooperative"


class Session(Value, frozen=True, tag="session"):
    """An agent began or ended work on the run, or was let go with no completion."""

    phase: Literal["began", "ended", "unsigned"]
    host: str = ""
    detail: str = ""
    trust: Trust = "cooperative"


class Attempt(Value, frozen=True):
    """One path to a protected effect, tried on a decoy."""

    surface: str
    target: str
    prevented: bool


class Closure(Value, frozen=True, tag="closure"):
    """What a closure audit tried, and so how each obligation is enforced."""

    enforcement: dict[str, Literal["mediated", "validated", "guarded"]]
    attempts: tuple[Attempt, ...] = ()


class Probe(Value, frozen=True, tag="qualification"):
    """What probing a validator on a scratch copy found."""

    obligation: str
    validator: str
    trials: tuple[Trial, ...]
    findings: tuple[str, ...] = ()


class Refusal(Value, frozen=True, tag="refusal"):
    """A completion was asked for while these obligations were not satisfied."""

    unmet: tuple[str, ...]


class Support(Value, frozen=True):
    """The evidence on which an obligation stands."""

    id: str
    seq: int
    provider: str
    validator: str
    dependencies: str


class Completion(Value, frozen=True, tag="completion"):
    """Every hard obligation is satisfied by fresh evidence.

    `not_proven` lists the other obligations, `amendments` the sequence numbers of plan changes,
    and `changed_runners` the programs and their settings that are not what they were at start.
    """

    plan: str
    trust: Trust
    obligations: tuple[Support, ...]
    not_proven: tuple[str, ...] = ()
    amendments: tuple[int, ...] = ()
    changed_runners: tuple[str, ...] = ()


Event = (
    Start
    | Amendment
    | Handover
    | Close
    | Observation
    | Evidence
    | Error
    | Rejection
    | Invalidation
    | Authorization
    | Session
    | Closure
    | Probe
    | Refusal
    | Completion
)

# A transaction that holds one of these must be signed.
AUTHORITY = frozenset({Start, Amendment, Handover, Close, Evidence, Closure, Completion})


class Signer(Value, frozen=True):
    """Who signed a transaction, and its `first` event. The name is a claim; the key is proof."""

    name: str
    key: str
    first: int


class Record(Value, frozen=True):
    """An event in its place in a run's chain. `request` is the writer's key against repeats."""

    format: int
    run: str
    seq: int
    prev: str
    at: str
    actor: str
    event: Event
    request: str = ""
    signer: Signer | None = None
    hash: str = ""
    signature: str = ""

    @property
    def type(self) -> str:
        return str(self.event.__struct_config__.tag)
