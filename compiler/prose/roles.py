"""What a sentence says of a path: write it, edit it, read it, or nothing certain."""

import re
from typing import Literal

from specharness.compiler.prose.mentions import PATH, Mention
from specharness.compiler.prose.passages import plain

Role = Literal["write", "make", "edit", "read", "named"]
"""`write` is said of the path itself. `make` is likely, and gives way if the path exists."""

_AS_VERB = (
    r"(?:^\W*|[,;:.)(—–-] ?|\b(?:and|then|to|please|must|should|shall|also|be|you|will|now|first"
    r"|next|\w+ly|that|which|it|script|program|code) "
    r"|(?<!the)(?<! a) (?=(?:write|save|generate|produce|create) ))"
)
SAVES = (
    r"writ(?:e|es|ing|ten)|sav(?:e|es|ed|ing)|stor(?:e|es|ed)|(?:out)?puts?|plac(?:e|ed)"
    r"|(?:export|dump|record|emit|submit|persist|redirect)(?:s|t?ed)?|serializ(?:e|ed)"
)
_CREATES = r"(?:creat|generat|produc|prepar)(?:e|es|ed|ing)|deliver|make(?! sure)|implement|draft"
MAKES = (
    rf"{_CREATES}|(?:compil|summari[sz]|provid|merg|combin|bundl|packag)(?:e|es|ed|ing)"
    r"|(?:return|render|plot|convert|report|list|log|document)(?:s|ed)?"
    r"|add|append|rename|build|copy|draw|give|leave|collect|send|hand in|format|call|name"
)
_EDITS = r"update|modify|edit|fix|fill(?: in| out)?|complete|repair|patch|rewrite|refactor|correct"
_EDITS += r"|finish"
_READS = r"read|load|parse|use|open|see|analy[sz]e|inspect|examine|review|consult|follow|check|run"
_READS += r"|extract|compare|process|download|import|take|find|have"
_VERB = re.compile(
    rf"{_AS_VERB}(?:(?P<saves>{SAVES})|(?P<makes>{MAKES})|(?P<edits>{_EDITS})|(?P<reads>{_READS}))"
    r"(?![\w-])"
)
_FILLER = (
    r"(?: (?:the|a|an|one|two|three|new|single|final|valid|following|this|these|your|out|output"
    r"|results?|json|jsonl|csv|tsv|yaml|text|excel|markdown|python|pdf|png|word|files?|path|folder"
    r"|directory|dir|location|script|report|workbook|document|image|located|exactly|existing))*"
)
_DIRECT = re.compile(rf"{_FILLER}(?: (?:named|called|at))?[ :(]*")
_DESTINATION = re.compile(
    rf"\b(to|into|as|named|called|in|at|under|inside){_FILLER}(?: at)?[ :(]*$"
)
_SOURCE = re.compile(
    r"\b(from|using|with|of|for|against|given|provided|per|via|on|by|inputs?|same \w+ as|than"
    r"|(?:according|refer|similar|compared|relative|corresponding|identical|next|access) to"
    r"|(?:described|defined|specified|listed|found|documented|shown|given|provided|available) "
    r"(?:in|at|under)|(?:i|we) (?:have )?provided?)(?: (?!to\b|into\b|as\b|named|called|in\b|at\b)"
    r"[\w-]+){0,3}[ :(]*$"
)
_ALREADY = re.compile(
    r"\b(is|are|was|were|been|'re)( \w+)? (saved|stored|located|provided|given|available|placed"
    r"|kept|found|downloaded|written|generated|recorded)\b"
    r"|\b(there (is|are)|you('re| are| will be|'ll be) given)\b"
)
_HELD = re.compile(r"(^\W*(you|i|we) have (?!to\b).*|\binput \w+) stored (at|in|under) $")
_PRODUCT = re.compile(
    r"\b(outputs?|deliverables?|results?|answers?)( files?| paths?| location| directory| folder)?"
    r"( (goes|go|belongs?|(should|must) (be|go)|is expected))?( in| to| at| into| under)?[ :.(|]*$"
    r"|\b(an?|new) [\w -]{0,30}(named|called) $|\b(i|we) (also )?(need|want|expect)\b[^,]{0,40}$"
    r"|\b(is|are) (expected|wanted|required|needed) (in|at) $|\b(goes|belongs) (in|to|into) $"
)
_ONLY_FILE = re.compile(r"\b(change|modify|edit) any (other )?files? (other than|except) $")
_ENSURES = re.compile(r"\b(sure|ensure|checks?|verif\w+)( that)?( the( file)?)? $|^\W*$")
_ATTRIBUTIVE = re.compile(
    r" (parsing|handling|loading|support|parser|reader|validation|generation|failures?|pass|work)\b"
)
_LISTED = re.compile(rf"{PATH} ?(\([^()]*\))?(,|,? (and|plus|&|as well as))( [\w-]+){{0,2}}? $")
_OUTPUT_WORDS = re.compile(
    r"\b(outputs?|deliverables?|produce|create|generate|save|write|submit|submission|deliver"
    r"|(expected|required|result) (files?|artifacts?))\b"
)
_INPUT_WORDS = re.compile(
    r"\b(inputs?|provided?|given|available|existing|^located|resources|you have)\b"
)


def role_of(mention: Mention, previous: Role | None) -> Role:
    """`previous` is the role of the path before it in the sentence, which a list hands on."""
    listed = _LISTED.search(mention.before)
    if previous and listed and not _VERB.search(listed[0]):
        return previous
    role, after = (
        _said(mention.before[-600:]),
        re.sub(rf"^[ ,{PATH}]*(and {PATH} )?", "", mention.after),
    )
    if re.match(r"(must )?exists?\b", after) and _ENSURES.search(mention.before):
        return "make"
    if _ATTRIBUTIVE.match(mention.after) or (
        re.search(r"\badd $", mention.before) and mention.after.startswith(" to ")
    ):
        return "read"
    moved = re.match(rf"( \w+){{0,2}} (to|into|as) {PATH}", mention.after)
    if (moved and not _DESTINATION.search(mention.before)) or (
        role == "named" and _ALREADY.match(after)
    ):
        return "read"
    if role == "named" and re.match(rf"(must|should|has to) be ({SAVES}|{MAKES})", after):
        return "write"
    if re.match(rf"(which|that) you (must|should|need to) ({_CREATES}|write)\b", after):
        return "write"
    opens = re.fullmatch(r"\W*in (the file )?", mention.before)
    if _ONLY_FILE.search(mention.before) or (opens and re.match(rf"({_EDITS}|implement) ", after)):
        return "edit"
    return _inherited(mention) if role == "named" and not mention.sentence.start else role


def _said(before: str) -> Role:
    """The words just before a path decide, and after them the verbs of its clause."""
    before = re.sub(r" ?\([^()]*\)", "", before).rpartition(";")[2]
    verbs = list(_VERB.finditer(before))
    last = verbs[-1] if verbs else None
    rest = before[last.end() :] if last else before
    if last and _DIRECT.fullmatch(rest) and (role := _of_object(last)):
        return role
    if _ALREADY.search(rest) and not re.search(r"\b(ensure|make sure)\b", before):
        return "read"
    if _HELD.search(before) or (_SOURCE.search(before) and not _PRODUCT.search(before)):
        return "read"
    if (destination := _DESTINATION.search(before)) and (
        role := _of_place(destination, verbs, rest)
    ):
        return role
    writing = last and (last["saves"] or last["makes"])
    if _PRODUCT.search(before) or (
        writing and (rest.count(" ") <= 8 or rest.endswith((": ", ", ")))
    ):
        return "make"
    return "read" if last and last["reads"] and len(rest) < 40 else "named"


def _orders(verb: re.Match[str]) -> bool:
    """A participle with no "be" before it, as in "the data, saved as x", may only describe."""
    return not verb[0].endswith(("ed", "written")) or "be " in verb[0]


def _of_object(verb: re.Match[str]) -> Role | None:
    """As in "create x". What is converted, plotted or merged is often an input."""
    if verb["reads"] or verb["edits"]:
        return "read" if verb["reads"] else "edit"
    if not _orders(verb):
        return None
    return "write" if verb["saves"] or re.fullmatch(_CREATES, verb["makes"]) else "make"


def _of_place(preposition: re.Match[str], verbs: list[re.Match[str]], rest: str) -> Role | None:
    """As in "save it to x". After "in" or "at" may come the place of something else."""
    writing = [verb for verb in verbs if verb["saves"] or verb["makes"]]
    if writing and preposition[1] in ("to", "into", "as", "named", "called"):
        return "write" if any(verb["saves"] and _orders(verb) for verb in writing) else "make"
    if verbs and verbs[-1]["edits"] and PATH not in rest and preposition[1] == "in":
        return "edit"
    if writing and writing[-1] is verbs[-1]:
        ours = re.fullmatch(r" (your|the|all|it|them)( \w+){0,2} \w+[ :]*", rest)
        return "write" if verbs[-1]["saves"] and _orders(verbs[-1]) and ours else "make"
    return (
        "make" if re.search(rf"\b({SAVES}) $", preposition.string[: preposition.start()]) else None
    )


def _inherited(mention: Mention) -> Role:
    """A path that heads an item, or is all that an item names, is what its list says it is."""
    passage = mention.sentence.passage
    heads = len(mention.before.split()) <= 6 or passage.kind == "row"
    if PATH in mention.before or not heads:
        return "named"
    for lead in passage.leads():
        text = plain(lead.sentences[-1].text if lead.sentences else "")
        of_a_file = lead.sentences and re.search(r"\w\.[a-z]{2,5}\b", text) and "files" not in text
        if of_a_file and not mention.absolute:
            break  # The list says what that file holds.
        if lead.kind == "text" and (role := _said(text)) != "named":
            return "make" if role == "write" and not mention.opens_line else role
        wanted, given = _OUTPUT_WORDS.search(text), _INPUT_WORDS.search(text)
        if wanted or given:
            return "named" if wanted and given else "make" if wanted else "read"
        if lead.kind == "heading":
            break
    return "named"
