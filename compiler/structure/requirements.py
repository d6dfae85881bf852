"""Each named requirement, with an id that is unique in the plan and the reason it has no check."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from specharness.compiler.front_end import Document, Requirement
from specharness.compiler.structure.outline import Entry, entries, words

_CONDITION = re.compile(r"(given|when|if|while|where)\b|.*(場合|とき|時)、", re.IGNORECASE)


def requirements(documents: Sequence[Document]) -> list[Requirement]:
    found = [entry for document in documents for entry in entries(document)]
    _mark_replaced(found)
    files: dict[str, set[str]] = defaultdict(set)
    for entry in found:
        if not entry.replaced:
            files[entry.label].add(entry.source.file)
    return [_requirement(entry, files[entry.label]) for entry in found]


def _mark_replaced(found: Sequence[Entry]) -> None:
    """An OpenSpec change overrides the requirement of the same name in the same capability."""

    def key(entry: Entry) -> tuple[str, str]:
        entry = entry.parent or entry
        return PurePosixPath(entry.source.file).parent.name, entry.label.casefold()

    changes = {key(e): e for e in found if e.delta in ("modified", "removed") and not e.parent}
    for entry in found:
        if not entry.delta and (change := changes.get(key(entry))):
            entry.replaced = f"{change.delta} by {change.pieces[0].source}"


def _requirement(entry: Entry, files: set[str]) -> Requirement:
    label, file = entry.label, entry.source.file
    id = "" if entry.replaced or not label else _telling(file, files - {file}) + label
    sources = tuple(dict.fromkeys([entry.source, *(piece.source for piece in entry.pieces)]))
    text = words(entry.pieces[0])
    if entry.replaced or entry.delta == "removed":
        reason = entry.replaced or "this change removes it"
        return Requirement(id, label, sources, "abstain", reason, doubt=reason)
    if any("[NEEDS CLARIFICATION" in source.text for source in sources):
        reason = "it is marked as needing clarification"
        return Requirement(id, label, sources, "abstain", reason, doubt=reason)
    reason = "a ticked box is a claim, not evidence" if entry.ticked else "no check is bound to it"
    conditional = entry.role == "scenario" or (entry.role == "criterion" and _CONDITION.match(text))
    doubt = "it holds only in the situation that is described" if conditional else ""
    return Requirement(id, label, sources, "advisory", reason, doubt)


def _telling(file: str, others: set[str]) -> str:
    """As much of the end of the file's name as tells it from the others that use the same id."""
    if not others:
        return ""
    parts = file.split("/")
    ends = ("/".join(parts[start:]) for start in reversed(range(len(parts))))
    unique = (end for end in ends if not any(f"/{o}".endswith(f"/{end}") for o in others))
    return f"{next(unique, file)}#"
