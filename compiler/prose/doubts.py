"""Why a sentence that names a path may not be asking for it."""

import re

from specharness.compiler.prose.mentions import PATH, Mention
from specharness.compiler.prose.passages import plain
from specharness.compiler.prose.roles import SAVES
from specharness.compiler.prose.writers import written_by_another

_EXAMPLE = re.compile(
    r"\b(e\.g\b|for example|for instance|such as|examples?:|(?<!d )like(?= \W*$))"
)
_AND_SO_ON = re.compile(rf"(, {PATH})*,? (\.\.\.|…|etc|and so on)")
_NEGATED = re.compile(r"\b(not|never|no need to|avoid|without|instead of|rather than)\b|n't\b")
_OPTIONAL = re.compile(
    r"\b(optional(ly)?|(you|it) (may|can|could|might)|may be|can be|feel free|bonus:|temporary"
    r"|if (needed|necessary|any|desired|you (want|wish|like))|scratch|intermediate|cached?)\b"
)
_OPTIONAL_LIST = re.compile(r"^\W*(\w+ )?(optional|bonus|stretch)|\(optional|\b(one|any) of\b")
CONDITION = (
    r"\b(?<!even )(?<!check )(?<!determine )(if|unless|in case|otherwise|whenever"
    r"|on (error|failure)|should (any|there)"
    r"|when(?! you('re|'ve| are| have)| (you )?(done|finish|complete|ready)))\b"
)
_UNCHECKED = re.compile(
    r"(not|n't) (be )?(checked|graded|evaluated)\b|\byour own (convenience|use)"
)
_ADDRESS = re.compile(r"\b(routes?|endpoints?|urls?|serves?d?|href|src|get|post)\b[^,;]{0,25}$")


def doubt_about(mention: Mention) -> str:
    before = re.sub(r"\([^()]*\)", "", mention.before[-600:])
    clause = re.split(r"[,;:]|\b(?:but|and then)\b|[—–]", before)[-1]
    near = re.split(r"[;,:]| (?:with|containing|where|that|which|and) ", mention.after)[0][:60]
    labels = [plain(lead.text) for lead in mention.sentence.passage.leads() if lead.is_label]
    if _is_example(before, clause, mention.after):
        return "it is given as an example"
    if _NEGATED.search(
        re.split(rf"\band (?=(?:{SAVES}|must|should) )", clause)[-1]
    ) and not re.search(r"forget|(other than|except) $", clause):
        return "the sentence is a negative one"
    if _is_optional(mention, before, near) or any(map(_OPTIONAL_LIST.search, labels)):
        return "it is optional"
    if _is_conditional(before, near) or any(re.match(rf"\W*{CONDITION}", t) for t in labels):
        return "it is asked for only under a condition"
    choice = r",? \(?or( \w+){0,3} "
    if re.match(rf"{choice}({PATH}|\w+where)", mention.after) or re.search(
        f"{PATH}{choice}$", mention.before
    ):
        return "it is one of several choices"
    if "default" in near or written_by_another(mention, unrun=mention.unrun):
        return "it is written by a program when that is run, or by someone else"
    if mention.absolute and _ADDRESS.search(before) and not re.search(rf"\b({SAVES})\b", before):
        return "it may be an address, and not a file"
    return ""


def _is_example(before: str, clause: str, after: str) -> bool:
    sent_there = re.search(rf"\b({SAVES}) .*\b(to|into)\b", clause)
    nearby = _EXAMPLE.search(before[-80:].rpartition(";")[2]) and not sent_there
    return bool(nearby or _EXAMPLE.search(before[:20]) or _AND_SO_ON.match(after))


def _is_optional(mention: Mention, before: str, near: str) -> bool:
    own = re.split(r";|\b(?:must|then)\b", before)[-1]
    entry = mention.opens_line and re.search(r"\boptional\W", mention.after[:80])
    unchecked = _UNCHECKED.search(mention.after.partition(PATH)[0])
    return bool(_OPTIONAL.search(own) or _OPTIONAL.search(near) or entry or unchecked)


def _is_conditional(before: str, near: str) -> bool:
    opening = re.sub(r"^\W*((step|note) ?\d*\W+|only |and |but )", "", before)
    trailing = re.search(CONDITION, near) and not re.search(r"\bexist|missing|absent", near)
    return bool(re.match(CONDITION, opening) or re.search(rf"[,;] {CONDITION}", before) or trailing)
