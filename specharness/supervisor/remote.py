"""A run as an agent under `run` or `exec` has it: it can propose, and the supervisor decides."""

from typing import NoReturn, TypeVar

import msgspec

from specharness.forensics.why import Explanation
from specharness.ledger.errors import RunError
from specharness.status import Status
from specharness.supervisor.client import ask, supervisor_address

T = TypeVar("T")

ONLY_PROPOSALS = (
    "this process is under `specharness run` or `exec`, where only status, why, check and finalize "
    "are available; all else is for the operator"
)


class Question(msgspec.Struct, forbid_unknown_fields=True):
    """The body of every request but a hook's."""

    run: str | None = None
    ids: tuple[str, ...] = ()
    at: int | None = None


def refuse_nesting() -> None:
    if supervisor_address():
        raise RunError(ONLY_PROPOSALS)


class RemoteRun:
    """The methods of `Run` that are proposals. `id`, if given, must be the supervised run's."""

    def __init__(self, address: str, id: str | None = None) -> None:
        self._address = address
        self._id = id

    def status(self, at: int | None = None) -> Status:
        return self._ask("status", Status, at=at)

    def why(self, id: str, at: int | None = None) -> Explanation:
        return self._ask("why", Explanation, id, at=at)

    def check(self, *ids: str, progress: object = None) -> Status:
        return self._ask("check", Status, *ids)

    def finalize(self) -> Status:
        return self._ask("finalize", Status)

    def __getattr__(self, name: str) -> NoReturn:
        raise RunError(ONLY_PROPOSALS)

    def _ask(self, verb: str, kind: type[T], *ids: str, at: int | None = None) -> T:
        body = msgspec.json.encode(Question(self._id, ids, at))
        status, output, errors = ask(self._address, f"{verb}\n".encode() + body)
        if status:
            raise RunError(errors.decode().strip())
        return msgspec.json.decode(output, type=kind)
