"""`json`: a file is JSON, and fits a schema."""

from collections.abc import Iterable
from typing import Any, ClassVar

from specharness.compiler.artifacts.documents import Document, json_value


class Json(Document, frozen=True):
    name: ClassVar[str] = "json"
    max_bytes: ClassVar[int] = 256 << 20
    malformed: ClassVar[bytes] = b'{"key": '

    allow_nan: bool = False

    def parse(self, text: str) -> Iterable[Any]:
        return [json_value(text, self.allow_nan)]
