"""What can be asked of a run. Some events, which need no deciding, are their own command."""

from collections.abc import Mapping

import msgspec

from specharness.ledger.actions import Action, Trust
from specharness.ledger.events import (
    Amendment,
    Close,
    Closure,
    Error,
    Evidence,
    Handover,
    Probe,
    Rejection,
    Session,
    Start,
)

Reading = str | Mapping[str, str]
"""A resource's version, or for a set of things such as files, the version of each member."""


class Observe(msgspec.Struct, frozen=True):
    """Report resources as they are now.

    `thorough` compares the members of a set even where its recorded version already matches.
    """

    readings: Mapping[str, Reading]
    thorough: bool = False


class Reconcile(msgspec.Struct, frozen=True):
    """Recompute every dependency digest, and invalidate the evidence that no longer matches."""


class Submit(msgspec.Struct, frozen=True):
    """Offer evidence. With `since`, any input that changed after that event voids it."""

    evidence: Evidence
    since: int | None = None


class Propose(msgspec.Struct, frozen=True):
    """Ask whether an action may run."""

    action: Action
    host: str = ""
    trust: Trust = "cooperative"


class Finalize(msgspec.Struct, frozen=True):
    """Ask for a completion."""


Command = (
    Observe
    | Reconcile
    | Submit
    | Propose
    | Finalize
    | Start
    | Amendment
    | Handover
    | Close
    | Error
    | Rejection
    | Session
    | Closure
    | Probe
)
