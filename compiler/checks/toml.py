"""`toml`: a file is TOML, and fits a schema. Dates and times count as strings."""

import json
import tomllib
from collections.abc import Iterable
from typing import Any, ClassVar

import msgspec

from specharness.compiler.artifacts.artifact import Malformed, shown
from specharness.compiler.artifacts.documents import Document


class Toml(Document, frozen=True):
    name: ClassVar[str] = "toml"
    max_bytes: ClassVar[int] = 8 << 20
    malformed: ClassVar[bytes] = b"key = [1"

    def parse(self, text: str) -> Iterable[Any]:
        try:
            return [msgspec.to_builtins(tomllib.loads(text))]
        except ValueError as error:
            raise Malformed(f"it is not TOML: {shown(str(error), 160)}") from error

    def spell(self, value: Any) -> str | None:
        if not isinstance(value, dict):
            return None
        text = "\n".join(_pairs(value)) + "\n"
        try:
            return text if self.parse(text) == [value] else None
        except Malformed:  # TOML has no null.
            return None


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{_inline(key)} = {_inline(value)}" for key, value in table.items()]


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
