"""Whatever turns a prompt into text. One that fails is an error, never a weaker plan."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

MAX_REPLY = 1 << 20


class Reply(NamedTuple):
    text: str
    cut_off: bool = False


class Speaker(Protocol):
    def ask(self, prompt: str, schema: Mapping[str, Any]) -> Reply:
        """`schema` is the form that the reply should have. Raises `InputError`."""

    def settings(self) -> dict[str, Any]:
        """What the plan records. It holds no secret."""
