"""`yaml`: a file is YAML 1.2, and each document in it fits a schema. No tag is ever executed."""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any, ClassVar

from specharness.compiler.artifacts.artifact import Malformed, TooLarge, shown
from specharness.compiler.artifacts.documents import Document

MAX_VALUES = 2_000_000
"""With every alias expanded, since a small file can stand for a vast one."""


class Yaml(Document, frozen=True):
    name: ClassVar[str] = "yaml"
    max_bytes: ClassVar[int] = 8 << 20
    malformed: ClassVar[bytes] = b"key: [1"

    def parse(self, text: str) -> Iterable[Any]:
        from ruamel.yaml import YAML
        from ruamel.yaml.constructor import SafeConstructor
        from ruamel.yaml.error import MarkedYAMLError, YAMLError

        class Plain(SafeConstructor):
            """A date stays text, and a value with a tag of its own is read as if it had none."""

        def untagged(constructor: SafeConstructor, node: Any) -> Any:
            if node.id == "sequence":
                return constructor.construct_sequence(node, deep=True)
            if node.id == "mapping":
                return constructor.construct_mapping(node, deep=True)
            return node.value

        for tag in (None, *(f"tag:yaml.org,2002:{t}" for t in ("timestamp", "value", "binary"))):
            Plain.add_constructor(tag, untagged)
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = Plain
        try:
            documents = [each for each in reader.load_all(text) if each is not None]
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            place = f"line {mark.line + 1}, column {mark.column + 1}" if mark else "it"
            raise Malformed(f"{place} is not YAML: {shown(str(error.problem), 120)}") from error
        except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
            raise Malformed(f"it is not YAML: {shown(str(error), 120)}") from error
        if not documents:
            raise Malformed("it holds no value")
        return _plain(documents, count())  # type: ignore[no-any-return]

    def spell(self, value: Any) -> str | None:
        """JSON is YAML, once the characters that YAML forbids are escaped."""
        text = "" if value is None else json.dumps(value, ensure_ascii=False)
        return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _plain(value: Any, counter: "count[int]") -> Any:
    if next(counter) > MAX_VALUES:
        raise TooLarge(f"it expands to over the limit of {MAX_VALUES:,} values")
    if isinstance(value, dict):
        return {_key(key): _plain(inner, counter) for key, inner in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(inner, counter) for inner in value]
    return value


def _key(key: Any) -> str:
    return "null" if key is None else str(key).lower() if isinstance(key, bool) else str(key)
