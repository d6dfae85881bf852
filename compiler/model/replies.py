"""From a model's reply to findings. Nothing in a reply is taken on trust, not even its shape."""

from collections.abc import Mapping
from typing import Any

from specharness.compiler import checks
from specharness.compiler.blocks import converted
from specharness.compiler.front_end import Inference, Remark
from specharness.compiler.grounding import ungrounded
from specharness.compiler.model.prompt import KINDS
from specharness.compiler.model.warrant import spelled_command, unwarranted
from specharness.compiler.units import Piece
from specharness.ledger.errors import InputError

MAX_CITED = 30


def drafted(draft: Any, units: Mapping[int, Piece]) -> Inference | Remark | None:
    """None, if it does not even cite units that the model was shown."""
    cited = draft.get("units") if isinstance(draft, dict) else None
    numbers: list[Any] = cited if isinstance(cited, list) else [cited]
    if not 0 < len(numbers) <= MAX_CITED or not all(_is_unit(n, units) for n in numbers):
        return None
    pieces = [units[number] for number in dict.fromkeys(numbers)]
    try:
        return _inference(draft.get("check"), draft.get("params"), pieces)
    except (InputError, RecursionError) as error:
        reason = f"the model's draft was refused: {_brief(str(error))}"
        return Remark(pieces[0].source, "advisory", reason)


def abstained(entry: Any, units: Mapping[int, Piece]) -> Remark | None:
    if not (isinstance(entry, dict) and _is_unit(entry.get("unit"), units)):
        return None
    reason = f"the model abstains: {_brief(str(entry.get('reason') or 'it gave no reason'))}"
    return Remark(units[entry["unit"]].source, "abstain", reason)


def _inference(name: Any, params: Any, pieces: list[Piece]) -> Inference:
    if not (isinstance(name, str) and name in KINDS):
        raise InputError(f"'{name}' is not a check that it may use")
    if not isinstance(params, dict):
        raise InputError("it has no parameters")
    if extra := [key for key in params if key not in KINDS[name][0].split(", ")]:
        raise InputError(f"`{name}` has no parameter '{extra[0]}' that it may set")
    params = {key: value for key, value in params.items() if value is not None}
    for key in params.keys() & {"run", "command"}:
        # The spec's own spelling is used, because a change of quotes changes what a shell does.
        if not (line := spelled_command(str(params[key]), pieces)):
            raise InputError("its command is not one that the cited text sets apart as code")
        params[key] = line
    check = converted(params, checks.kind(name))
    sources = tuple(piece.source for piece in pieces)
    return Inference(check, sources, ungrounded(check, sources) or unwarranted(check, pieces))


def _is_unit(number: Any, units: Mapping[int, Piece]) -> bool:
    return type(number) is int and number in units


def _brief(text: str) -> str:
    return " ".join(text.split())[:200]
