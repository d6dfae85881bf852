"""Lists of keys or columns: in bullets, in a table, or in the run of a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from specharness.compiler.prose.passages import Passage, Sentence, plain
from specharness.compiler.prose.shapes import described
from specharness.compiler.prose.subjects import Point, end_of
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

MAX_DEPTH = 10
OPTIONAL = re.compile(
    r"\b(optional(ly)?|omit(ted)?|(if|where|when) (applicable|available|any(?! \w)|present"
    r"|known|relevant)"
    r"|(may|can) be (absent|missing|left out)|not required|leave (it )?out|left out"
    r"|(present|included?|appears?|added|required|given) only|(present|included|required) (if"
    r"|when|for)"
    r"|only (present|included?|appears?|add|required|if|when|for|on))\b"
)
_CONDITIONAL = re.compile(r"\W*((?!empty|blank|null|none|true|false|yes|\d)\w+\W+)?(if|when) ")
_MARKS = "`\"'“*"
_QUOTED = r"""(?:\*\*)?(?:`"?[^`"]{1,200}"?`|"[^"]{1,60}"|“[^”]{1,60}”|'[^']{1,60}')(?:\*\*)?"""
_NAME = rf"(?:{_QUOTED}|\*\*[^*:]{{1,60}}:?\*\*|[A-Za-z_](?:[\w.\[\]-]*[\w\]])?)"
_AND = re.compile(r",? and |,? & |, ?|; ?")
_ASIDE = r"(?: ?\((?:[^()]|\([^()]*\))*\))?"
_ENTRY = re.compile(
    rf"({_NAME}(?:(?:{_AND.pattern}){_NAME}){{0,60}})"
    r"""(\s*(?:[:(=→].*|[-–—] .*|[,.;]?)|(?<=[`*"]) .*)"""
)
_NOUN = r"(?:keys?|fields?|columns?|properties|attributes|headers?|header row|arrays|sheets|tabs)"
_ANNOUNCED = re.compile(
    rf"\b{_NOUN}(?: (?:names?|named|called|are|is|must be|should be|exactly|as follows|of)\b)*"
    r"(?: \([^()`\"]*order\))?(?:,? in (?:this |that |this exact )?order)?"
    r"[*]*(?:\s*[:(–—-]|,(?= [`\"]))?[*]*\s*\[?",
    re.IGNORECASE,
)
_HOLDING = re.compile(
    r"\b(?:with|containing|contains?|has|have|includes?|including):? (?=[`\"]|[a-z]+_\w)"
    r"|\.[ct]sv[`*]*: (?=[`a-z])"
)
_GLOSSED = re.compile(r"\(`(\w+)`(?:, ([\w ]+))?\)|\ban? (list|array) `(\w+)`")
_MEMBER = re.compile(rf"(?:(?:an?|the) )?({_NAME})({_ASIDE})")
_EXPLAINED = re.compile(r""" (?:for|giving|holding) [\w ]{1,50},(?: and)? (?=[`"])""")
_NAME_TITLE = re.compile(
    r"(\w+ )?(field|key|column|property|attribute|header|sheet)s?( name)?|name"
)
_ASIDES = ("Note", "Important", "Example", "Format", "Tip", "Hint")


class Field(NamedTuple):
    name: str
    description: str
    sources: tuple[Source, ...]
    children: tuple["Field", ...] = ()

    @property
    def optional(self) -> bool:
        text = plain(self.description)
        return bool(OPTIONAL.search(text) or _CONDITIONAL.match(text))

    def cited(self) -> Iterator[Source]:
        yield from self.sources
        yield from (source for child in self.children for source in child.cited())


class FieldList(NamedTuple):
    point: Point
    fields: tuple[Field, ...]
    inline: bool = False

    @property
    def sources(self) -> tuple[Source, ...]:
        return (*self.point.sentence.passage.sources, *(s for f in self.fields for s in f.cited()))

    @property
    def tabulated(self) -> bool:
        return self.fields[0].sources[0].text.lstrip().startswith("|")


def field_lists(task: Task) -> list[FieldList]:
    """Every list, but for those under a key: they are its `children`."""
    found, keys = list[FieldList](), set[Passage]()
    for passage in task.passages:
        if passage in keys or passage.lead in keys:
            keys.add(passage)
        elif passage.sentences and passage.kind != "row":
            found += (listed for sentence in passage.sentences for listed in _inline(sentence))
            if fields := _listed(passage, task, 0):
                found.append(FieldList(end_of(passage.sentences[-1]), fields))
                if not re.search(r"\b((work)?sheets|tabs)\b", passage.sentences[-1].words):
                    keys.update(m for m in passage.members if m.item and _entry(m, task))
    return found


def _unquoted(name: str) -> str:
    return name.strip("*").strip("`").strip("\"'“”").removesuffix(":").strip()


def _is_name(name: str) -> bool:
    return bool(re.fullmatch(r"[\w#$@%][\w ./()%#$\[\]-]{0,60}", name)) and "..." not in name


def _entry(passage: Passage, task: Task) -> re.Match[str] | None:
    names_a_file = any(mention.opens_line for mention in task.named_by(passage))
    return None if names_a_file else _ENTRY.fullmatch(passage.text[:600])


def _listed(lead: Passage, task: Task, depth: int) -> tuple[Field, ...]:
    """Most items must be names. Bare words count only where the opening announces names."""
    items = [m for m in lead.members if m.kind == "text" and (m.item or lead.kind == "text")]
    entries = {item: entry for item in items if depth < MAX_DEPTH and (entry := _entry(item, task))}
    announced = bool(re.search(rf"\b{_NOUN}\b|^\S+\.[ct]sv\W*$", plain(lead.text[-120:])))
    all_names = all(item in entries for item in items if item.item)
    fields = [f for m in lead.members if m.heads_table for f in _tabulated(m)]
    for item, entry in entries.items():
        inline = (listed.fields for sentence in item.sentences for listed in _inline(sentence))
        children = _listed(item, task, depth + 1) or next(inline, ())
        for spelled in re.findall(_NAME, entry[1].replace(" and ", ", ")):
            name = _unquoted(spelled)
            expected = all_names and (announced or (depth and name.islower()))
            if (
                spelled.lstrip("*")[0] in _MARKS
                or "_" in name
                or (expected and _bare(name, entry[2]))
            ):
                parts = (part.strip() for part in name.split(","))
                fields += [Field(part, entry[2], item.sources, children) for part in parts]
    fields = [field for field in fields if _is_name(field.name)]
    return tuple(fields) if len(fields) * 2 > len(items) else ()


def _bare(name: str, rest: str) -> bool:
    """Whether an unquoted word is a whole name. That of `Rainfall (mm)` may include its unit."""
    unit = (
        name[0].isupper() and re.fullmatch(r" ?\(\S{1,6}\).*", rest) and not described(rest).types
    )
    return " " not in name and name not in _ASIDES and not unit


def _tabulated(header: Passage) -> Iterator[Field]:
    titles = [plain(cell).strip(" ?") for cell in header.cells]
    naming = [title for title in titles if _NAME_TITLE.fullmatch(title)]
    for row in header.members if naming else ():
        cells = dict(zip(titles, row.cells, strict=False))
        lettered = len(naming) > 1 and re.fullmatch(r"[A-Z]|\d+", cells.get(naming[0], ""))
        name = cells.pop(naming[bool(lettered)], "")
        kind = next((cells.pop(title) for title in list(cells) if "type" in title), "")
        required = re.match(r"y|true|required|always|[✓✔✅]|x$", plain(cells.get("required", "y")))
        optional = not required or re.match("y|true", plain(cells.get("optional", "")))
        text = "; ".join([*filter(None, [kind, *cells.values()]), *["optional"] * bool(optional)])
        if name and (name[0] in _MARKS or " " not in name or "column" in naming[0]):
            yield Field(_unquoted(name), text, row.sources)


def _inline(sentence: Sentence) -> Iterator[FieldList]:
    text, done = sentence.text, 0
    yield from _glossed(sentence)
    for opening in sorted([*_ANNOUNCED.finditer(text), *_HOLDING.finditer(text)], key=re.Match.end):
        members = _members(text, opening.end()) if opening.end() >= done else []
        fields = tuple(
            Field(name.strip(), member[2], sentence.passage.sources)
            for member in members
            for name in _unquoted(member[1]).split(",")
            if _is_name(name.strip()) and name != "etc"
        )
        lone = len(fields) == 1 and (opening.re is _HOLDING or members[0][1][0] not in _MARKS)
        if fields and not lone and not re.fullmatch(r"[\d.]+|true|false|null", fields[0].name):
            done = members[-1].end()
            yield FieldList(Point(sentence, opening.end()), fields, inline=True)


def _glossed(sentence: Sentence) -> Iterator[FieldList]:
    """As in "containing the sum (`total`), the mean (`mean`) and a list `rows`"."""
    if opening := re.search(r"\b(contain(ing|s)?|object with) ", sentence.text):
        own = re.split(r"\b(?:where|each|every|whose)\b", sentence.text[opening.end() :])[0]
        found = _GLOSSED.findall(own)
        sources = sentence.passage.sources
        fields = (Field(key or name, type or kind, sources) for key, type, kind, name in found)
        if len(found) > 1:
            yield FieldList(Point(sentence, opening.end()), tuple(fields), inline=True)


def _members(text: str, at: int) -> list[re.Match[str]]:
    """Quoted names end where the quotes do. Bare ones must run to the end of the clause."""
    quoted = text[at:].removeprefix("a ").removeprefix("an ").removeprefix("the ")[:1] in _MARKS
    members: list[re.Match[str]] = []
    while (member := _MEMBER.match(text, at)) and (member[1][0] in _MARKS or not quoted):
        members.append(member)
        explained = quoted and _EXPLAINED.match(text, member.end())
        if not (joint := explained or _AND.match(text, member.end())):
            break
        at = joint.end()
    rest = text[members[-1].end() :] if members else ""
    if re.match(r",? or\b", rest):
        return []
    if quoted:
        return members
    if not re.match(r"\s*([.;:)]|$|in \w+ order)", rest):
        members = members[:-1] if len(members) > 2 and any("_" in m[1] for m in members) else []
    return [member for member in members if _bare(member[1], member[2])]
