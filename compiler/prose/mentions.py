"""The paths that a text names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from specharness.compiler.prose.passages import Sentence, plain
from specharness.ledger.plan import Source

PATH = "§"
"""Stands for a path, so that no word inside one is read as English."""

_EXTENSIONS = re.compile(
    r"jsonl?|ndjson|geojson|ipynb|ya?ml|toml|ini|cfg|conf|xml|[ct]sv|txt|md|rst|tex|bib|log|lock"
    r"|xls[xm]?|docx?|pptx?|od[tsp]|pdf|epub|html?|css|svg|png|jpe?g|gif|webp|tiff?|bmp|dot"
    r"|wav|mp[34]|m4a|flac|ogg|mov|avi|mkv|webm|srt|vtt|midi?|ics|eml|np[yz]|parquet|pkl|pth?"
    r"|h5|hdf5|nc|mat|db|sqlite3?|sql|zip|tar|t?gz|bz2|xz|jar|whl|stl|obj|ply|glb|dxf|gpx|kml"
    r"|py|pyi|[jt]sx?|mjs|java|scala|kt|go|rs|rb|c|cc|cpp|h|hpp|sh|lean|jl|diff|patch|rules"
    r"|fasta|fa|vcf|bed|pdb|sdf|cif|pcap|onnx|bin|dat|proto|tf|graphml|pddl|mmd|sparql|ttl",
    re.IGNORECASE,
)
_PLACEHOLDER = r"<[\w -]{1,40}>|\$?\{[\w:, .-]{1,60}\}|\[[\w-]{1,40}\](?!\()|%0?\d*[ds]"
_TOKEN = re.compile(
    r"\w+://\S+|\]\([^)\s]*\)|\$[^$\s][^$]*\$(?!\w)"
    r"|`(?P<quoted>[^`]+)`"
    r"""|["“](?P<spaced>/[^"”]*\.\w+)["”]"""
    rf"|(?<![\w/.@$\\-])(?P<bare>(?:[\w./~+-]|(?<=[/_])\*|{_PLACEHOLDER})+)",
    re.ASCII,
)
_SPELLING = re.compile(rf"(?:[\w./~*+@-]|{_PLACEHOLDER})+")
_VARYING = re.compile(
    rf"{_PLACEHOLDER}|(?<![A-Za-z])(?:X{{2,}}|x{{3,}}|N{{2,}}|YYYY[-_MDH]*[MDH]|YYYY)(?![A-Za-z])"
    r"|(?<=_)[NX](?=\.)|(?<=[a-z]_)[A-Z_]*(?:ID|NAME|DATE|NUM|NUMBER)(?=[._])"
)
_SERIES = re.compile(r"\{(\d{1,3})(?:-|\.\.)(\d{1,3})\}|\{([\w.-]+(?:, ?[\w.-]+)+)\}")


@dataclass(eq=False)
class Mention:
    """`before` and `after` are the rest of its sentence, in lower case and with paths masked."""

    path: str
    sentence: Sentence
    start: int
    end: int
    before: str = ""
    after: str = ""
    unrun: bool = False
    """Whether its document says that the program it asks for is not to be run."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.sentence.passage.sources

    @property
    def absolute(self) -> bool:
        return self.path.startswith(("/", "~/"))

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def folder(self) -> bool:
        return self.path.endswith("/") or not extension(self.path)

    @property
    def opens_line(self) -> bool:
        return not self.sentence.start and not re.search(r"[a-z]{2}", self.before)


def extension(path: str) -> str:
    suffix = PurePosixPath(path).suffix[1:].lower()
    return suffix if re.fullmatch(r"\d?[a-z][a-z\d]{0,11}", suffix) else ""


def pattern_of(path: str) -> str:
    """A name with a placeholder in it stands for whichever files fit."""
    return re.sub(r"\*+", "*", _VARYING.sub("*", path)) if "**" not in path else path


def series(path: str) -> list[str]:
    """`part{1-3}.pdf` and `{a,b}.csv` name several files."""
    found = _SERIES.search(path)
    if not found:
        return [path]
    parts = found[3].split(",") if found[3] else range(int(found[1]), int(found[2]) + 1)
    width = len(found[1] or "")
    names = (str(part).strip().zfill(width) for part in list(parts)[:50])
    return [path[: found.start()] + name + path[found.end() :] for name in names]


def mentions(sentence: Sentence, *, unrun: bool) -> list[Mention]:
    spans = list(_spans(sentence.text))
    gaps, done = [], 0
    for _, start, end in spans:
        gaps.append(plain(sentence.text[done:start]).rstrip("["))
        done = end
    gaps.append(plain(sentence.text[done:]))
    return [
        Mention(
            path, sentence, start, end, PATH.join(gaps[: n + 1]), PATH.join(gaps[n + 1 :]), unrun
        )
        for n, (path, start, end) in enumerate(spans)
    ]


def _spans(text: str) -> Iterator[tuple[str, int, int]]:
    for token in _TOKEN.finditer(text):
        bare = token["bare"]
        word = (
            bare.rstrip(".") if bare else (token["quoted"] or token["spaced"] or "").strip("\"' ")
        )
        if bare and word.endswith("**"):
            word = word.rstrip("*")
        named_folder = re.match(r"[*\s]*(sub)?(folder|director)", text[token.end() :])
        if _is_path(word, quoted=not bare):
            yield word, token.start(), token.start() + len(word) if bare else token.end()
        elif named_folder and token["quoted"] and _SPELLING.fullmatch(word):
            yield f"{word}/", token.start(), token.end()


def _is_path(word: str, *, quoted: bool) -> bool:
    absolute = word.startswith(("/", "~/"))
    spelled = word.replace(" ", "_") if absolute and extension(word) and " /" not in word else word
    if not (_SPELLING.fullmatch(spelled) and re.search(r"\w", word)) or re.search(
        r"\.{3}| -", word
    ):
        return False
    if absolute:
        return bool(re.match(r"~?/[\w.<{]", word))
    if word.endswith("/"):
        return quoted or word.startswith("./") or word.count("/") == 1
    if not quoted and re.fullmatch(r"[A-Z]\w*\.js|\w\.\w|\w+\.\w+/\w+\.\w+", word):
        return False
    return bool(
        _EXTENSIONS.fullmatch(extension(word)) or (quoted and "/" in word and extension(word))
    )
