"""Whether it is the reader who is to write a file, and not a program, a grader or a colleague."""

import re

from specharness.compiler.prose.mentions import PATH, Mention
from specharness.compiler.prose.passages import plain
from specharness.compiler.prose.roles import MAKES, SAVES

_WRITES = rf"(?:{SAVES}|{MAKES})"
_SOFTWARE = (
    r"system|server|service|app|application|cli|tool|command|daemon|function|method|endpoint|api"
    r"|tests?|suite|verifier|grader|checker|harness|simulator|library|user"
)
_OTHERS = re.compile(
    r"(^\W*|[,;:] |\b(that|and|when|so|then|because) )"
    rf"(the|our|this|a|each) (\w+ )?({_SOFTWARE}) (\w+ly |will |shall |should |must |then |also )*"
    rf"(((?<=ll )|(?<=ld )|(?<=st )|(?=\w+s ))\w+ [^,;]{{0,60}}and )?"
    rf"{_WRITES}\b(?! your)(?! the \w+ you)"
    r"|\b(we|i|grader|verifier|tests?) will (\w+ )?(run|mount|supply)\b"
    r"|\b(hidden|held-out|at (test|run) ?time|during (grading|evaluation|testing))\b"
    r"|\bdefault\w* [^,;]{0,20}$"
)
_TOLD = re.compile(
    rf"(?<!you )(?<!you also )\b(will|would) (\w+ly )?{_WRITES}\b[^,;]*$"
    r"|\b(?<!the )(?<!your )(?<!have )(wrote|exported|produced|generated|created|saved)"
    rf" (the |an? |h(is|er) |their |$)[^,;{PATH}]*$"
)
_OWN_PROGRAM = re.compile(
    rf"\b(script|program|code|job|it|that|which) (must|should|shall|will|needs to|reads|takes"
    rf"|{_WRITES}(?<=s))\b"
)
_STATED = re.compile(r"^\W*(it|the \w+) (\w+s [^,;]* and )?(writes|creates|saves|produces|emits) ")
_FEATURE = re.compile(
    rf"^(?!.*\b(script|pipeline|notebook)\b).*\b(that|which) (\w+s [^,;]* and )?{_WRITES}(?<=s) "
    r"(?!.*\band (write|save)\b)|\b(users?|callers?|they|one) can\b|\b(flag|option|button) to\b"
    r"|^\W*(on|at|upon|after each|for each) (startup|start-up|launch|exit|shutdown|request|login)"
)
_UNDOES = re.compile(r"\W*(remove|delete|disable|stop)\b((?!\b(and|then)\b)[^,;])*$")
_NOT_RUN = re.compile(
    r"\b(do not|don't|no need to|never) (need to )?(run|execute) (it|them|the script)\b"
    r"|\b(is|be) invoked\b|\bat test time\b"
)
_STORY = re.compile(r"\b(to reproduce|reproduction|history|what happened|current behaviou?r)\b")


def runs_nothing(prose: str) -> bool:
    """Whether the text says that the program it asks for is run by others, or not at all."""
    return bool(_NOT_RUN.search(prose))


def written_by_another(mention: Mention, *, unrun: bool) -> bool:
    """With `unrun`, what the reader's own program writes is not there when the work is done."""
    before = re.sub(r"\([^()]*\)", "", mention.before[-600:])
    leads = [plain(lead.text) for lead in mention.sentence.passage.leads()]
    labels = [plain(lead.text) for lead in mention.sentence.passage.leads() if lead.is_label]
    told = _TOLD.search(before) and not re.search(r"\b(be|your \w+ will) [^,;]*$", before)
    if told or _STATED.match(before) or any(map(_OTHERS.search, [before, *labels[:1]])):
        return True
    if _UNDOES.match(before) or (not mention.absolute and _FEATURE.search(before)):
        return True
    own = unrun and any(map(_OWN_PROGRAM.search, [before, *labels[:1]]))
    return own or any(len(lead) < 40 and _STORY.search(lead) for lead in leads)
