"""The front end for `obligation` blocks: TOML that the operator wrote, so a fault is an error."""

import re
import tomllib
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from specharness.compiler import checks
from specharness.compiler.binding import Requirements
from specharness.compiler.drafts import Draft
from specharness.compiler.fences import bound_blocks
from specharness.compiler.units import Piece
from specharness.ledger.errors import InputError
from specharness.ledger.keys import public_key
from specharness.ledger.plan import LOCAL, Provider, Source
from specharness.ledger.rules.planning import suggestion

S = TypeVar("S", bound=Struct)
Patterns = Annotated[tuple[str, ...], Meta(min_length=1)]


class _Common(Struct):
    """The keys that every block may have."""

    id: str
    check: str
    requirement: str = ""
    inputs: Patterns = ()
    outputs: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    timeout: Annotated[float, Meta(gt=0, le=7 * 24 * 3600)] | None = None
    providers: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not (self.id.isprintable() and re.fullmatch(r"[^\s-].{0,199}", self.id)):
            raise ValueError("`id` must be 1 to 200 printable characters, not beginning with '-'")


def drafts(pieces: Iterable[Piece], requirements: Requirements) -> list[Draft]:
    return [_draft(block, source, requirements) for block, source in bound_blocks(pieces)]


def _draft(block: Piece, source: Source, requirements: Requirements) -> Draft:
    table = _table(block)
    try:
        kind = checks.kind(table["check"]) if isinstance(table.get("check"), str) else None
        own = kind.__struct_encode_fields__ if kind else ()
        known = (*_Common.__struct_fields__, *own)
        for key in table:
            if key not in known and (kind or suggestion(key, ["check"])):
                hint = suggestion(key, known) or f"; the keys are {', '.join(known)}"
                raise InputError(f"unknown key '{key}'{hint}")
        common = converted({key: table[key] for key in table if key not in own}, _Common)
        assert kind
        bound = _bound(common, source, requirements)
        draft = Draft(
            id=common.id,
            check=converted({key: table[key] for key in own if key in table}, kind),
            source=bound[0],
            place=str(block.source),
            inputs=common.inputs,
            outputs=common.outputs,
            needs=common.needs,
            env=common.env,
            timeout=common.timeout,
            providers=tuple(Provider(n, public_key(k)) for n, k in common.providers.items())
            or (LOCAL,),
            decides=bound[1:],
        )
        draft.obligation()
    except InputError as error:
        raise InputError(f"{_place(block, str(error))}: {error}") from error
    return draft


def _bound(common: _Common, source: Source, requirements: Requirements) -> tuple[Source, ...]:
    """The units that the block decides. In a side file, an id alone may name a requirement."""
    if common.requirement:
        return requirements.named(common.requirement).sources
    same = requirements.with_id(common.id)
    return (*same.sources, source) if same and same.sources[0].file != source.file else (source,)


def _table(block: Piece) -> dict[str, Any]:
    try:
        return tomllib.loads(block.content)
    except RecursionError as error:
        raise InputError(f"{block.source}: bad TOML: it is nested too deeply") from error
    except ValueError as error:
        problem, _, position = str(error).partition(" (at ")
        lines = block.content.rstrip("\n").split("\n")
        number = int(found[1]) if (found := re.match(r"line (\d+)", position)) else len(lines)
        line = lines[min(number, len(lines)) - 1]
        place = f"{block.source.file}:{block.source.line + number}"
        raise InputError(f"{place}: bad TOML: {problem}{_typography(line)}") from error


def _typography(line: str) -> str:
    if re.search("[“”‘’]", line):
        return "; the line has curly quotes, and TOML needs straight ones"
    if odd := re.search(r"[^\S \t]|[\u200b-\u200f\u2060\ufeff]", line):
        return f"; the line has the invisible character U+{ord(odd[0]):04X}"
    if line.lstrip().startswith(("```", "~~~")):
        return "; close the block with the fence that opened it"
    return f", in `{line.strip()[:80]}`"


def converted(table: dict[str, Any], struct: type[S]) -> S:
    """One string may stand for a list of one."""
    info = msgspec.inspect.type_info(struct)
    assert isinstance(info, msgspec.inspect.StructType)
    lists = {f.encode_name for f in info.fields if isinstance(f.type, msgspec.inspect.VarTupleType)}
    table = {k: [v] if k in lists and isinstance(v, str) else v for k, v in table.items()}
    try:
        return msgspec.convert(table, struct)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        problem = problem.replace("Object missing required field", "the block lacks the key")
        problem = problem.replace("Expected `array` of length >= 1", "the list is empty")
        raise InputError(f"`{key}: {problem}" if key else problem) from error


def _place(block: Piece, message: str) -> str:
    """The line of the key that the message is about, or else the block's first line."""
    if message.startswith("unknown check"):
        wanted = r"check\s*="
    elif message.endswith("pattern is empty"):
        wanted = r""".*(["'])\s*\1"""
    elif key := re.match(r"(?:unknown key '|`)([^'`\[.]+)", message):
        wanted = rf"""["']?{re.escape(key[1])}["']?\s*="""
    else:
        return str(block.source)
    lines = enumerate(block.content.split("\n"), 1)
    offset = next((n for n, line in lines if re.match(wanted, line.strip())), 0)
    return f"{block.source.file}:{block.source.line + offset}"
