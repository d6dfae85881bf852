"""A run as an agent under `run` or `exec` has it: it can propose, and the supervisor decides."""

from typing import NoReturn, TypeVar

import msgspec

from specharness.ledger.errors import RunError
from specharness.status import Status
from specharness.supervisor.client import ask

T = TypeVar("T")

ONLY_PROPOSALS = (
    "this process is under `specharness run` or `exec`, where only status, why, check and finalize "
    "are available; all else is for the operator"
)


class RemoteRun:
    """The methods of `Run` that are proposals. `id`, if given, must be the supervised run's."""

    def __init__(self, address: str, id: str | None = None) -> None:
        self._address = address
        self._id = id

    def status(self) -> Status:
        return self._ask("status", (), Status)

    def check(self, *ids: str, progress: object = None) -> Status:
        return self._ask("check", ids, Status)

    def finalize(self) -> Status:
        return self._ask("finalize", (), Status)

    def __getattr__(self, name: str) -> NoReturn:
        raise RunError(ONLY_PROPOSALS)

    def _ask(self, verb: str, ids: tuple[str, ...], kind: type[T]) -> T:
        body = msgspec.json.encode({"run": self._id, "ids": ids})
        status, output, errors = ask(self._address, f"{verb}\n".encode() + body)
        if status:
            raise RunError(errors.decode())
        return msgspec.json.decode(output, type=kind)
