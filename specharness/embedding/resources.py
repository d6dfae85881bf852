"""A program's values, as the ledger takes them: JSON, of which it keeps only a digest."""

import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

import msgspec
from blake3 import blake3

from specharness.ledger.errors import InputError
from specharness.ledger.values import canonical

T = TypeVar("T")

MAX_DEPTH = 100
UNREPORTED = "unreported"
"""The version of a resource until the program reports one."""


class Snapshot(NamedTuple):
    """A value as it was when it was reported. Changing the original later does not change it."""

    version: str
    content: bytes

    @property
    def value(self) -> Any:
        return msgspec.json.decode(self.content)


def snapshot(name: str, value: object) -> Snapshot:
    try:
        kept = (Decimal, datetime, timedelta)
        plain = msgspec.to_builtins(value, str_keys=True, order="sorted", builtin_types=kept)
        content = canonical(_comparable(plain))
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{name} cannot be taken as JSON: {error}") from error
    return Snapshot(blake3(content).hexdigest(), content)


def typed(what: str, value: object, kind: type[T]) -> T:
    """A copy that is known to read back. A value of a wrong type would damage the run for good."""
    try:
        return msgspec.json.decode(snapshot(what, value).content, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{what}: {error}") from error


def label(what: str, value: object) -> str:
    if not (isinstance(value, str) and value.isprintable() and 0 < len(value.strip()) <= 200):
        raise InputError(f"{what} must be 1 to 200 printable characters, not {value!r:.80}")
    return value


def _comparable(value: object, depth: int = 0) -> object:
    """JSON would make text of amounts and times, and as text 100 is less than 40."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
    match value:
        case dict():
            return {key: _comparable(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [_comparable(item, depth + 1) for item in value]
        case float() | Decimal() if not math.isfinite(value):
            raise ValueError(f"it holds {value}")
        case Decimal() if str(value).lstrip("-").isdigit():
            return int(value)
        case Decimal():
            if Decimal(repr(float(value))) != value:
                raise ValueError(f"{value} has more digits than a JSON number keeps; round it")
            return float(value)
        case datetime():
            moment = value.astimezone(UTC) if value.tzinfo else value
            return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")
        case timedelta():
            return value.total_seconds()
    return value
