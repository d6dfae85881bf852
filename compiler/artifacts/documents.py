"""Files that hold JSON's kinds of value, and are judged by a JSON Schema."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from specharness.compiler.artifacts import samples
from specharness.compiler.artifacts.artifact import Artifact, Malformed, TooLarge
from specharness.compiler.artifacts.schemas import Judge, Schema
from specharness.compiler.check import Case
from specharness.compiler.grounding import schema_literals

MAX_DEPTH = 200
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"


class Document(Artifact, frozen=True):
    """`schema` is a table, or JSON text for what TOML cannot spell."""

    max_bytes: ClassVar[int]
    malformed: ClassVar[bytes]

    schema: Schema | str | None = None

    def __post_init__(self) -> None:
        self.judge()

    def judge(self) -> Judge:
        return Judge({} if self.schema is None else self.schema)

    def literals(self) -> Iterator[str | float]:
        """That a mapping is not empty goes without saying."""
        text = re.sub(r', "minProperties": 1(?=})', "", json.dumps(self.judge().schema))
        for literal in schema_literals(json.loads(text)):
            yield literal.removeprefix("-") if isinstance(literal, str) else literal

    def parse(self, text: str) -> Iterable[Any]:
        """The documents in the text. Raises `Malformed`."""
        raise NotImplementedError

    def spell(self, value: Any) -> str | None:
        """The text of a file that holds the value, if the format can hold it."""
        return json.dumps(value, ensure_ascii=False)

    def problems(self, file: Path) -> Iterator[str]:
        if file.stat().st_size > self.max_bytes:
            raise TooLarge(f"it is over the limit of {self.max_bytes >> 20} MiB")
        judge = self.judge()
        try:
            documents = list(self.parse(file.read_text(encoding="utf-8-sig")))
        except RecursionError as error:
            raise TooLarge(_TOO_DEEP) from error
        for number, document in enumerate(documents, 1):
            refuse_deep(document)
            for problem in judge.problems(document) if self.schema else ():
                yield f"document {number}: {problem}" if len(documents) > 1 else problem

    def cases(self) -> Iterable[Case]:
        judge = self.judge()
        found = samples.satisfying(judge) if self.schema else [{"key": 1}]
        if found and (text := self.spell(found[0])):
            yield self.case("satisfying", text.encode(), passes=True)
        else:
            plain = replace(self, schema=None)
            name = "well-formed, as no sample of the schema could be made"
            yield next(iter(plain.cases()))._replace(name=name, check=plain)
        for name, value in samples.violating(judge, found[0] if found else {}):
            if text := self.spell(value):
                yield self.case(name, text.encode())
        yield self.case("malformed", self.malformed)
        yield from self.absent_cases()


def json_value(text: str, allow_nan: bool, line: int = 1) -> Any:
    """`line` is the number of the text's first line."""

    def constant(word: str) -> None:
        if not allow_nan:
            raise ValueError(f"{word} is not JSON; write null")

    try:
        return json.loads(text, parse_constant=constant)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = cause if text[error.pos :].strip() else "it ends too soon"
        raise Malformed(f"{place} is not JSON: {cause}") from error
    except RecursionError as error:
        raise TooLarge(_TOO_DEEP) from error
    except ValueError as error:
        raise Malformed(f"line {line}: {error}" if line > 1 else str(error)) from error


def refuse_deep(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return
        level = [v for each in level for v in (each.values() if isinstance(each, dict) else each)]
    raise TooLarge(_TOO_DEEP)
