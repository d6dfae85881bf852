"""Commands that the text says must pass. One that is only shown or suggested is never taken."""

import re
from collections.abc import Iterator

from specharness.compiler.checks.command import Command
from specharness.compiler.front_end import Inference, Remark
from specharness.compiler.prose.passages import Passage, Sentence, plain
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

_CODE = re.compile(r"`([^`]+)`")
_PROGRAMS = re.compile(
    r"(\./[\w./-]+|pytest|tox|nox|mypy|pyright|ruff|flake8|make|python[\d.]*|uv|poetry|npm|npx|pnpm"
    r"|yarn|bun|node|deno|tsc|eslint|jest|vitest|cargo|go|mvn|gradle|sbt|dotnet|swift|bundle|rake"
    r"|mix|lake|ctest|cmake|bash|sh|just|cd|test|git|diff|cmp|grep|pre-commit|shellcheck)( .*)?"
)
_MUST = r"(?:must|should|shall|has to|have to|needs? to)(?: all| both| still| also)*"
_PASS = (
    r"(?:pass(?:es)?|succeeds?|exits? (?:with )?(?:(?:exit )?(?:code|status) )?(?:0|zero"
    r"|successfully|cleanly)"
    r"|(?:be|is|are) green|(?:runs?|completes?|finish(?:es)?) (?:successfully|cleanly"
    r"|without errors?))"
    r"(?= ?[.,;:!)]|\s*$| (?:and|with|without|before|after|at|on|cleanly|too|when)\b)"
)
_LIST = r"¤(?:(?:,|,? and) ¤)*"
_DEMANDS = re.compile(
    rf"{_LIST}\)?(?: command)? {_MUST} {_PASS}"
    rf"|{_MUST} pass(?: (?:with|under|using|via|when run with|by running))?[ :(]+{_LIST}"
    rf"|\b(?:make sure|ensure|verify|confirm|done when|until)(?: that)? {_LIST} {_PASS}"
    rf"|\bmake {_LIST} pass\b"
    rf"|\brun {_LIST}[,;:]? (?:and |to )?(?:(?:make sure|ensure|confirm)(?: that)? "
    rf"|(?=(?:\w+ ){{1,3}}{_MUST}))"
    rf"(?:it|they|everything|(?:all|the)(?: \w+){{0,2}})(?: {_MUST})? {_PASS}"
)
_ANNOUNCES = re.compile(
    r"\b(?:following|these|this|tests?|checks?"
    rf"|build)(?: \w+){{0,2}} {_MUST} {_PASS}[^.]{{0,40}}:\W*$"
)
_HEDGED = re.compile(
    r"\b(if|unless|when(?! (run|you are|you're|done))|whenever|not|never|e\.g|for example"
    r"|such as|either|or"
    r"|optional\w*|ideally|given|for (any|changes))\b|n't"
)
_UNFIT = re.compile(
    r"<[\w -]+>|\{\w+\}|\.\.\.|path/to|\[\w+\]|--watch|\bsudo\b| (?!HEAD)[A-Z_]{3,}( |$)"
)


def commands(task: Task) -> Iterator[Inference | Remark]:
    for sentence in task.sentences:
        for line, sources in _demanded(sentence, task):
            if doubt := _doubt(line, sentence, task):
                yield Remark(sources[0], "abstain", f"`{line}` is not required: {doubt}")
            else:
                yield Inference(Command(line), sources)


def _demanded(sentence: Sentence, task: Task) -> Iterator[tuple[str, tuple[Source, ...]]]:
    passage, spans = sentence.passage, _CODE.findall(sentence.text.replace("¤", ""))
    masked = plain(_CODE.sub("¤", sentence.text.replace("¤", "")))
    for demand in _DEMANDS.finditer(masked):
        first = masked.count("¤", 0, demand.start())
        for line in spans[first : first + demand[0].count("¤")]:
            if _is_command(line):
                yield line.strip(), passage.sources
    if sentence is passage.sentences[-1] and _ANNOUNCES.search(masked):
        for member in task.passages[passage.index + 1 : passage.index + 30]:
            for line in _lines(member) if member.lead is passage else ():
                yield line, (*passage.sources, *member.sources)


def _lines(member: Passage) -> list[str]:
    """A script whose lines depend on one another is not taken apart."""
    if member.kind != "example":
        found = _CODE.match(member.text)
        sure = found and member.item and not _HEDGED.search(plain(member.text[found.end() :]))
        return [found[1]] if found and sure and _is_command(found[1]) else []
    lines = [line.strip().removeprefix("$ ") for line in member.text.split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    apart = all(_is_command(line) and not re.fullmatch(r"cd [^&]*|.*\\", line) for line in lines)
    return lines if apart else []


def _is_command(line: str) -> bool:
    return (
        bool(_PROGRAMS.fullmatch(re.sub(r"^(\w+=\S+ )+", "", line.strip())))
        and "\0" not in line
        and line not in ("test", "go", "cd")
    )


def _doubt(line: str, sentence: Sentence, task: Task) -> str:
    leads = [plain(lead.text) for lead in sentence.passage.leads()]
    if task.is_skill:
        return "a command in a skill is an example"
    if _HEDGED.search(plain(_CODE.sub("", sentence.text))) or any(
        re.match(r"\W*(if|when|scenario|optional|example)\b", text) for text in leads
    ):
        return "the text asks for it only in some cases"
    if _UNFIT.search(line):
        return "it cannot be run as it is written"
    site = task.site
    if site and any(
        m.path[0] == "/" and str(site.locate(m.path)) != m.path.rstrip("/") for m in task.roles
    ):
        return "the task's paths are mapped, and those of a command would not be"
    if site and any(
        str(site.locate(path)) != path.rstrip("/")
        for path in re.findall(r"(?<![\w.])/(?!dev/)[\w./-]+", line)
    ):
        return "the task's paths are mapped, and those of a command would not be"
    return ""
