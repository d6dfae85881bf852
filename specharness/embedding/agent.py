"""What agent code is handed: it can propose and read, and cannot give facts or evidence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from specharness.compiler.decisions import DECISION
from specharness.ledger.events import Authorization
from specharness.status import Status

if TYPE_CHECKING:
    from specharness.embedding.run import EmbeddedRun


class Agent:
    """Get one from `EmbeddedRun.agent`.

    It limits what a model can reach through tools. It cannot confine Python code that shares
    the process and sets out to reach the rest.
    """

    def __init__(self, run: EmbeddedRun, name: str) -> None:
        self.__run = run
        self.__name = name

    def propose(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Authorization:
        """Ask whether an action may run. The answer is recorded before it is returned."""
        with self.__run._batch(self.__name) as batch:
            batch.propose(tool, arguments)
        answer = batch.records[0].event
        assert isinstance(answer, Authorization)
        return answer

    def decide(self, decision: Any) -> Status:
        """Propose a value of the resource `decision`, and have the checks judge it."""
        with self.__run._turn:
            with self.__run._batch(self.__name) as batch:
                batch.observe({DECISION: decision})
                batch.check()
            return self.__run._outcome()

    def finalize(self) -> Status:
        """Ask for a completion. A refusal is a status that says what is not met."""
        with self.__run._turn:
            with self.__run._batch(self.__name) as batch:
                batch.finalize()
            return self.__run._outcome()

    def status(self) -> Status:
        return self.__run.status()
