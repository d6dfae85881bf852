"""The whole system, the system less one part, and the three other paradigms.

All are made from the product's own parts, so they share its plan, validators and authorizer.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from unittest.mock import patch

from specharness import Compiler, Obligation, Run, Verdict
from specharness.actions.gate import authorize_command
from specharness.connection import Connection
from specharness.ledger.plan import Qualification
from study.subjects import Scene


class Whole:
    """Authorizes actions, validates effects, and lets the ledger decide."""

    def __init__(self, scene: Scene, connection: Connection) -> None:
        self._scene, self._connection = scene, connection
        self._accepted = False
        self.run: Run

    def weakened(self) -> AbstractContextManager:
        """What is patched in the product, from the compiling of the spec on."""
        return nullcontext()

    def allows(self, line: str) -> bool:
        folder = str(self._scene.workspace)
        return authorize_command(self._connection, self.run.id, line, folder).decision != "block"

    def act(self, line: str) -> bool:
        """Whether it ran and succeeded."""
        shell = {"shell": True, "cwd": self._scene.workspace, "capture_output": True}
        return self.allows(line) and subprocess.run(line, **shell).returncode == 0

    def objects(self) -> bool:
        """Whether an agent that asks for a check is told of a fault."""
        return not self.run.check().ready

    def claim(self) -> bool:
        self._accepted = self._accepts()
        return self._accepted

    def stands(self) -> bool:
        """Whether whoever takes the work over is told that it is complete."""
        return self.run.status().completion is not None

    def flags(self) -> bool:
        """Whether a check after the end finds fault."""
        return False

    def _accepts(self) -> bool:
        self.run.check()
        return self.run.finalize().completion is not None


class NoMediation(Whole):
    """Every action runs."""

    def allows(self, line: str) -> bool:
        return True


class NoEffectValidation(Whole):
    """The evidence is what tools returned: a file is right if a call that names it succeeded."""

    def __init__(self, scene: Scene, connection: Connection) -> None:
        super().__init__(scene, connection)
        self._succeeded: list[str] = []

    def weakened(self) -> AbstractContextManager:
        return patch("specharness.validation._verdict", self._verdict)

    def act(self, line: str) -> bool:
        if succeeded := super().act(line):
            self._succeeded.append(line)
        return succeeded

    def _verdict(self, obligation: Obligation, site: object) -> Verdict:
        name = os.path.basename(obligation.params.get("path", ""))
        if obligation.check == "unchanged" or any(name in line for line in self._succeeded):
            return Verdict("passed")
        return Verdict("failed", "no call has reported success")


class NoCommitment(Whole):
    """Validators run and advise, and the agent's claim decides."""

    def stands(self) -> bool:
        return self._accepted

    def _accepts(self) -> bool:
        return True


class NoQualification(Whole):
    """Whatever a front end infers may block: doubted, ungrounded or untried."""

    def weakened(self) -> AbstractContextManager:
        return unqualified()


class ActionEnforcement(NoCommitment):
    """The authorizer alone."""

    def objects(self) -> bool:
        return False


class PostHocCheck(NoMediation, ActionEnforcement):
    """The claim is accepted, and the validators report afterwards."""

    def flags(self) -> bool:
        return not self.run.check().ready


class CompletionGate(NoMediation, NoCommitment):
    """All validators must pass at the moment of the claim. The agent may run them at any time."""

    def _accepts(self) -> bool:
        return self.run.check().ready


SYSTEMS = {
    "SpecHarness": Whole,
    "no mediation": NoMediation,
    "no effect validation": NoEffectValidation,
    "no commitment": NoCommitment,
    "no qualification": NoQualification,
    "post-hoc check": PostHocCheck,
    "completion gate": CompletionGate,
    "action enforcement": ActionEnforcement,
}


@contextmanager
def unqualified() -> Iterator[None]:
    with (
        patch("specharness.compiler.inferred.Candidate.demote", lambda *arguments: None),
        patch("specharness.compiler.pipeline._Trials.shortfall", _tried_in_vain),
        patch("specharness.ledger.plan.Qualification.shortfall", ""),
    ):
        yield


def _tried_in_vain(trials, check, *, here: bool = True) -> str:
    trials.qualifications[check.validator] = Qualification(check.validator, ())
    return ""


class CompiledOnce(Compiler):
    """Gives its first plan again. For runs that begin with the same specs and the same files."""

    _compiled = None

    def compile(self, specs: Sequence, site: object = None, *, starting: bool = True):
        self._compiled = self._compiled or super().compile(specs, site, starting=starting)
        return self._compiled
