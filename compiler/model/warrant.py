"""Whether the cited text asks for a check, and does not merely mention its parameters.

A weak model copies well and reads badly: it makes an output of an input, and a command that must
pass of one that must never run. These rules can only demote.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from specharness.compiler.check import Check
from specharness.compiler.grounding import plain
from specharness.compiler.units import Piece

_NOT = r"\b(not|never|no|cannot|without|avoid|forbidden|prohibited)\b|n't\b"
_HEDGE = (
    r"\b(if|unless|when|optional\w*|may|might|could|either|otherwise|for example|for instance"
    r"|such as|e\.g)\b"
)
_PRODUCES = (
    r"\b(writ|sav|creat|produc|generat|output|export|stor|emit|put|plac|deliver|dump|record|leave"
    r"|hand|expect|need|end up|go(es)? (to|in)|must|shall|should)"
)
_CONSUMES = r"\b(read|load|given|input|provided|from|see|using|delete|remove)\b"
_PASSES = r"\b(pass|passes|passing|succeeds?|green|clean|cleanly|exits? (with )?(code )?(0|zero))\b"
_LEFT_ALONE = (
    rf"({_NOT}).*\b(modif|chang|edit|touch|alter|overwrit)"
    r"|\b(unchanged|unmodified|untouched|read-only|alone|intact|as (it is|they are))\b"
)
_SPELLINGS = {
    "json": "json",
    "jsonl": "jsonl|ndjson|json lines",
    "yaml": "ya?ml",
    "toml": "toml",
    "csv": "[ct]sv|(comma|tab)-separated",
    "xlsx": "xls[xm]",
    "npy": "np[yz]",
}
_CUES = {
    '"exact": true': r"exact|only|in (this|that) order",
    '"additionalProperties": false': r"exact|only|no (other|additional|extra)",
    '"finite": true': r"finite|\bnan|\binf",
    '"unique": [': r"unique|duplicate|distinct|once",
    '"sorted_by": [': r"sort|order|ascending|descending",
    '"lacks": [': _NOT,
    '"not": ': _NOT,
    '"uniqueItems": true': r"unique|duplicate|distinct|once",
    '"sortedBy": ': r"sort|order|ascending|descending",
    '"formulas": [': r"formula",
}


def spelled_command(line: str, pieces: Sequence[Piece]) -> str:
    """The command as the spec writes it, if the spec sets it apart as code. Else nothing."""
    return next((code for code in _code(pieces) if plain(code) == plain(line)), "")


def unwarranted(check: Check, pieces: Sequence[Piece]) -> str:
    """Why the text does not ask for the check, or nothing."""
    params = check.params
    if line := params.get("run") or params.get("command"):
        said = [s.replace(plain(line).lower(), "") for s in _sentences(pieces, line)]
        if check.name == "forbid":
            banned = any(re.search(_NOT, s) and not re.search(_HEDGE, s) for s in said)
            return "" if banned else "the text does not forbid the command"
        required = any(re.search(_PASSES, s) and not re.search(f"{_NOT}|{_HEDGE}", s) for s in said)
        return "" if required else "the text does not say that the command must pass"
    for path in check.named_paths():
        name = plain(PurePosixPath(path).name).lower()
        said = _sentences(pieces, name)
        if check.name == "unchanged":
            if not any(_protects(sentence, name) for sentence in said):
                return f"the text does not say that {path} is to be left alone"
        elif not any(_produces(sentence, name, pieces[0]) for sentence in said):
            return f"the text does not ask for {path} as a result of the work"
        elif not _in_format(check.name, path, said):
            return f"the text does not say that {path} is {check.name}"
    text = " ".join(piece.content for piece in pieces).lower()
    stated = json.dumps(params)
    missing = (key for key, cue in _CUES.items() if key in stated and not re.search(cue, text))
    return next((f"the text does not ask for {key.split(':')[0]}" for key in missing), "")


def _code(pieces: Sequence[Piece]) -> Iterator[str]:
    for piece in pieces:
        if piece.kind in ("fence", "code"):
            yield piece.content.strip()
            lines = piece.content.replace("\\\n", " ").split("\n")
            yield from (line.strip().removeprefix("$ ") for line in lines)
        else:
            spans = re.findall(r"(`+)(.+?)\1", piece.content.replace("\n", " "))
            yield from (code.strip() for _, code in spans)


def _sentences(pieces: Sequence[Piece], about: str) -> list[str]:
    """Those that mention it, in the order of the spec. A colon runs on into the next unit."""
    ordered = sorted(pieces, key=lambda piece: (piece.source.file, piece.source.line))
    texts = (plain(piece.content).replace("**", "").lower() for piece in ordered)
    whole = " ".join(text if text.endswith(":") else f"{text} ." for text in texts)
    about = plain(about).lower()
    masked = re.split(r"(?<!e\.g)[.!?;] ", whole.replace(about, "\0") + " ")
    return [sentence.replace("\0", about) for sentence in masked if "\0" in sentence]


def _protects(sentence: str, name: str) -> bool:
    clause = next(c for c in [*re.split(r",? (?:but|except) ", sentence), name] if name in c)
    return bool(re.search(_LEFT_ALONE, clause)) and not re.search(_HEDGE, sentence)


def _produces(sentence: str, name: str, piece: Piece) -> bool:
    before, _, after = sentence.rpartition(name)
    before = re.sub(r"\S*$", "", before)
    if re.search(_HEDGE, f"{before} {after}") or re.search(_NOT, before):
        return False
    if piece.source.file.endswith("SKILL.md") and not re.search(r"\b(must|shall)\b", sentence):
        return False
    verbs = list(re.finditer(f"(?P<consumes>{_CONSUMES})|{_PRODUCES}", before))
    if verbs:
        return not verbs[-1]["consumes"]
    return bool(
        re.match(r"\W*(must|shall|should|has to|needs to) (?!not|never|stay|remain)", after)
    )


def _in_format(kind: str, path: str, sentences: Sequence[str]) -> bool:
    """The ending of the name decides. Without a known one, the sentence must name the format."""
    ending = PurePosixPath(path).suffix[1:].lower()
    known = [name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, ending)]
    if kind not in _SPELLINGS:
        return kind != "text" or not {"xlsx", "npy"} & set(known)
    if known:
        return kind in known
    return any(re.search(rf"(?<![\w.])({_SPELLINGS[kind]})\b", s) for s in sentences)
