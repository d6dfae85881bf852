"""What the hook remembers about an agent's session. No signature rests on any of it."""

import json
import os
from contextlib import suppress
from typing import Any

from blake3 import blake3


class Note:
    """A small value in the state folder or, when that is what has failed, among temporary files."""

    def __init__(self, state: str, *key: str) -> None:
        name = f"{blake3(ascii((state, key)).encode()).hexdigest(12)}.note"
        temporary = os.environ.get("TMPDIR") or "/tmp"
        self._paths = (
            os.path.join(state, "projections", name),
            os.path.join(temporary, f"specharness-{os.getuid()}-{name}"),
        )

    def read(self) -> dict[str, Any]:
        for path in self._paths:
            with suppress(OSError, ValueError), open(path, opener=_own) as file:
                if isinstance(value := json.load(file), dict):
                    return value
        return {}

    def write(self, **value: object) -> bool:
        """False if it can be kept nowhere."""
        self.clear()
        for path in self._paths:
            with suppress(OSError):
                with open(path, "x", opener=_own) as file:
                    json.dump(value, file)
                return self.read() == value
        return False

    def clear(self) -> None:
        for path in self._paths:
            with suppress(OSError):
                os.unlink(path)


def _own(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
