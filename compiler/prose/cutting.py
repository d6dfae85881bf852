"""Cut a document into passages, and find what introduces each.

Markdown's own blocks are not enough, because people leave templates unfenced and write one
statement to a line.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specharness.compiler.prose.passages import DEFINITION, EXAMPLE, MAX_EXAMPLE, Passage
from specharness.compiler.units import Piece
from specharness.ledger.plan import Source

_ITEM = re.compile(r"[\s>]*(?:(?:[-*+•]|\(?\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?")
_OPENING = re.compile(
    r"""(?:\[\s*){0,3}\{\s*(?:["'“][^\n"”']{1,80}["'”]\s*:|(?<=\n)\s*[\w<]+>?\??:|//)"""
)
_BRACKET = re.compile(r'"[^"\n]*"(?=\s*[,:\]}\n])|[\[\]{}]')
_OPEN_ENDED = re.compile(r"(,|\b(to|in|at|as|into|under|the|a|an|and|of|with|file|named|called))$")
_UNFENCED_ROW = re.compile(r"[\w.-]+(,[\w.:/-]*)+(?<!,)")
_FILE_LABEL = re.compile(r"(?m)^(?://|#)? *(?:File: )?([\w./-]+\.(?:jsonl?|csv|tsv|ya?ml)):? *\n")
_TREE_LINE = re.compile(r"([\s│├└─|+`\\-]*)([\w./<>{}*-]*(?:/|\.\w+))(\s+(?:[#(<←—-].*)?)?")


def passages(pieces: Sequence[Piece]) -> list[Passage]:
    found = list(_cut(pieces))
    open_leads: list[Passage] = []
    for index, passage in enumerate(found):
        passage.index = index
        if passage.kind == "example":
            passage.lead = passage.lead or next(
                (p for p in reversed(found[max(0, index - 9) : index]) if p.kind != "example"), None
            )
            continue
        while open_leads and not _introduces(open_leads[-1], passage, found[index - 1]):
            open_leads.pop()
        passage.lead = open_leads[-1] if open_leads else None
        if passage.lead:
            passage.lead.members.append(passage)
        open_leads.append(passage)
    return found


def _introduces(lead: Passage, passage: Passage, previous: Passage) -> bool:
    if lead.kind == "heading":
        return passage.kind != "heading" or passage.depth > lead.depth
    if passage.kind == "heading":
        return False
    if lead.kind == "row":
        return passage.kind == "row" and lead.heads_table and not passage.heads_table
    around = lead.item or (lead.lead.item if lead.lead and lead.depth else "")
    if passage.item and around not in ("", passage.item) and lead.is_label:
        return passage.item == "-" or passage.depth > lead.depth  # Bullets are often not indented.
    if lead.item or lead.depth > passage.depth:
        return passage.depth > lead.depth
    if passage.item or passage.kind == "row":
        return True
    # Lines such as "`a`: ..." or "a.json" form a list under an opening line, even with no bullets.
    listed = DEFINITION.match(passage.text) or re.fullmatch(r"\S+\.\w+[`*]*", passage.text)
    listed = listed or re.fullmatch(r"[\w`]+(, ?[\w`]+)+", passage.text)
    opens = lead.text.rstrip("* ").endswith(":") and " " in lead.text
    opens = opens and not any(member.item for member in lead.members[-1:])
    return bool(listed and opens and (previous is lead or lead in previous.leads()))


def _cut(pieces: Sequence[Piece]) -> Iterator[Passage]:
    lines, lifted = _lift_templates(pieces)
    in_table = False
    for piece in pieces:
        source = piece.source
        own = [(n, lines[n]) for n in range(source.line, source.end_line + 1)]
        touched = "\n".join(text for _, text in own) != source.text
        depth = len(source.text) - len(source.text.lstrip())
        if piece.kind == "fence" or (piece.kind == "code" and not touched):
            language = piece.info.lower().partition(" ")[0]
            example = Passage("example", piece.content, (source,), depth, language=language)
            yield from _listed_paths(example) or _labelled(example)
        elif piece.kind == "heading" and not touched:
            level = len(piece.marker) if "#" in piece.marker else 1 + (piece.marker == "-")
            yield Passage("heading", piece.content, (source,), level)
        elif piece.kind == "row":
            yield Passage("row", source.text, (source,), depth, heads_table=not in_table)
        elif piece.kind in ("paragraph", "code", "heading"):
            for passage, numbers in _statements(own, source):
                examples = [example for n in numbers for example in lifted.get(n, ())]
                if re.search(r"\w", passage.text):
                    yield passage
                    for example, at in zip(
                        examples, re.finditer(EXAMPLE, passage.text), strict=False
                    ):
                        example.lead, example.offset = passage, at.start()
                yield from examples
        in_table = piece.kind == "row" or (in_table and piece.kind == "other")


def _statements(
    lines: list[tuple[int, str]], source: Source
) -> Iterator[tuple[Passage, list[int]]]:
    """The lines of a paragraph, with those that were only wrapped joined again."""
    found: list[tuple[Passage, list[int]]] = []
    for number, line in lines:
        marker = _ITEM.match(line)
        assert marker
        text, item = line[marker.end() :].strip(), marker[0].strip(" \t>")
        item = item and ("1" if re.search(r"\d", item) else "-")
        last = found[-1][0].text if found else ""
        continues = _OPEN_ENDED.search(last[-12:]) or (
            re.match(r"[a-z`(]", text)
            and not (DEFINITION.match(text) or re.fullmatch(r"\S+\.\w+`?", text))
            and not last.endswith((".", ":", EXAMPLE))
        )
        in_table = bool(found) and found[-1][0].kind == "example"
        if not item and _UNFENCED_ROW.fullmatch(text.rstrip(",") if in_table else text):
            if in_table:
                found[-1][0].text += f"\n{text}"
            else:
                found.append((Passage("example", text, (source,)), [number]))
        elif text and last and not item and continues:
            found[-1][0].text += f" {text}"
            found[-1][1].append(number)
        elif text:
            depth = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
            if found and found[0][0].item and not item:  # It continues the item, however indented.
                depth = max(depth, found[0][0].depth + 1)
            found.append((Passage("text", text, (source,), depth, item), [number]))
    return iter(found)


def _lift_templates(pieces: Sequence[Piece]) -> tuple[dict[int, str], dict[int, list[Passage]]]:
    """Each line with unfenced JSON taken out, and what was taken, by the line where it began."""
    lines: dict[int, str] = {}
    owners: dict[int, Piece] = {}
    for piece in pieces:
        for number, line in enumerate(piece.source.text.split("\n"), piece.source.line):
            lines[number], owners[number] = line, piece
    prose = {n for n, p in owners.items() if p.kind not in ("fence", "row", "front_matter", "html")}
    text = "\n".join(lines[n] if n in prose else "" for n in range(max(lines, default=0) + 1))
    lifted: dict[int, list[Passage]] = {}
    kept, done, at, number, unclosed = [], 0, 0, 0, 0
    while unclosed < 20 and (opening := _OPENING.search(text, at)):
        start, end = opening.start(), _closing(text, opening.start())
        at, unclosed = end or opening.end(), unclosed + (not end)
        if end:
            number += text.count("\n", done, start)
            span = range(number, number + text.count("\n", start, end) + 1)
            sources = tuple(dict.fromkeys(owners[n].source for n in span if n in owners))
            lifted.setdefault(number, []).append(Passage("example", text[start:end], sources))
            kept += [text[done:start], EXAMPLE, "\n" * (len(span) - 1)]
            done, number = end, span[-1]
    remaining = "".join([*kept, text[done:]]).split("\n")
    return lines | {n: remaining[n] for n in prose}, lifted


def _closing(text: str, start: int) -> int:
    depth = 0
    for found in _BRACKET.finditer(text, start, start + MAX_EXAMPLE):
        depth += (found[0] in "[{") - (found[0] in "]}")
        if not depth:
            return found.end()
    return 0


def _labelled(example: Passage) -> Iterator[Passage]:
    """A fence may show several files, each under a line with its name."""
    first, *rest = _FILE_LABEL.split(example.text)
    if first.strip() or not rest:
        yield replace(example, text=first)
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        yield Passage("text", f"`{name}`:", example.sources, example.depth)
        yield replace(example, text=text, members=[])


def _listed_paths(example: Passage) -> list[Passage]:
    """A fence that holds only paths, or a tree under an absolute folder, is a list of them."""
    lines = [line for line in example.text.split("\n") if line.strip(" │|")]
    matches = [found for line in lines if (found := _TREE_LINE.fullmatch(line[:300]))]
    if not matches or len(matches) < len(lines) or not matches[0][2].startswith("/"):
        return []
    return [
        Passage("text", f"`{m[2]}`{m[3] or ''}", example.sources, example.depth + len(m[1]), "-")
        for m in matches
    ]
