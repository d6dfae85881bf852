"""Files that the text says to leave alone."""

import re
from collections.abc import Iterator

from specharness.compiler.checks.unchanged import Unchanged
from specharness.compiler.conflicts import covers
from specharness.compiler.front_end import Inference, Remark
from specharness.compiler.prose.mentions import PATH, Mention, pattern_of
from specharness.compiler.prose.outputs import Outputs
from specharness.compiler.prose.passages import plain
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

_NOT = (
    r"(?:do not|don't|never|must not|mustn't|should not|shouldn't|shall not|may not|cannot"
    r"|not allowed to|without)"
)
_ALTER = r"(?:modify|edit|chang|alter|touch|overwrit)(?:e|ing)?"
_VERBS = rf"(?:\w+(?:,| or|, or) )*{_ALTER}(?:(?:,| or|, or) \w+)*"
_WHOLE = (
    r"(?: (?:the|any|anything|of|files?|original|provided|existing|input|source|contents?|data"
    r"|tests?|folder|directory|script|simulator|in|under|inside|at))*"
)
_OTHERS = rf"(?:{PATH}(?: \w+)?(?:,|,? (?:or|and|nor))(?: the)? )*"
_BEFORE = re.compile(rf"\b{_NOT} {_VERBS}{_WHOLE}[ :(]+{_OTHERS}$")
_LEFT = re.compile(rf"\b(?:leave|keep){_WHOLE} {_OTHERS}$")
_AS_IT_IS = r"(?:unchanged|untouched|unmodified|alone|as (?:it )?is)"
_AFTER = re.compile(
    rf"(?:(?:,|,? and) {PATH})*(?: \w+)? (?:{_NOT} be (?:modified|edited|changed|altered|touched)"
    rf"|(?:must|should|shall) (?:remain|stay|be left) {_AS_IT_IS}|(?:is|are) read-only)"
)
_THIS_FILE = re.compile(rf"\b{_NOT} {_ALTER}(?: (?:it|this file|this))?\s*(?:[.)!]|$)")
_OPENS_LIST = re.compile(
    rf"\b{_NOT} {_ALTER}(?: (?:any of )?(?:these|the following)( files)?)?\W*$"
)
_QUALIFIED = re.compile(
    r"\b(unless|except|other than|if|when|while|until|before|after|during|by hand|manually|directly"
    r"|generated|beyond|outside|apart from|in[ -]place|without (asking|approval|permission))\b"
)
_PART = re.compile(
    r"'?s\b| (?!or\b|and\b|nor\b|files?\b|folder|director|in any|at all|itself|as\b|because"
    r"|since|script|to\b|which)[a-z]"
)


def protections(task: Task, outputs: Outputs) -> Iterator[Inference | Remark]:
    for mention in task.roles:
        if not _protects(mention, task):
            continue
        sources, (path, cited) = mention.sentence.passage.sources, _located(mention, task)
        said = f"{mention.before} {mention.after}"
        folder = path.rstrip("/")
        if task.is_skill:
            reason = task.why_not_a_task
        elif _QUALIFIED.search(said) or pattern_of(mention.path) != mention.path:
            reason = "the text allows some changes to it"
        elif mention.folder and re.search(r"\b(existing|new|add)\b", said):
            reason = "the text allows files to be added to it"
        elif any(covers(folder, o.path) and folder != o.path for o in outputs.found):
            reason = "an output is to be written inside it"
        else:
            yield Inference(Unchanged((path,)), tuple(dict.fromkeys((*sources, *cited))))
            continue
        yield Remark(sources[0], "abstain", f"{mention.path} is not protected: {reason}")


def _protects(mention: Mention, task: Task) -> bool:
    if _BEFORE.search(mention.before[-200:]):
        return not _PART.match(mention.after) or bool(_QUALIFIED.search(mention.after))
    if _LEFT.search(mention.before[-200:]):
        return bool(re.match(rf"(?:(?:,|,? and) {PATH})*(?: \w+)? {_AS_IT_IS}", mention.after))
    whole = re.fullmatch(
        rf"\W*(?:(?:the|files?|all|everything|in|under|and|input|{PATH},?) )*", mention.before
    )
    if whole and _AFTER.match(mention.after):
        return True
    passage = mention.sentence.passage
    lead = plain(passage.lead.text).strip() if passage.lead and mention.opens_line else ""
    if _OPENS_LIST.search(lead):
        return not _QUALIFIED.search(lead)
    alone = len(list(task.named_by(passage))) == 1
    return alone and mention.opens_line and bool(_THIS_FILE.search(plain(passage.text)))


def _located(mention: Mention, task: Task) -> tuple[str, tuple[Source, ...]]:
    """A short name is the long one that ends in it, if the text has just one."""
    longer = {m.path: m for m in task.roles if m.path.endswith(f"/{mention.path}")}
    if len(longer) == 1 and not task.exists(mention.path):
        ((path, other),) = longer.items()
        return path, other.sentence.passage.sources
    return mention.path, ()
