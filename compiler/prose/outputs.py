"""Which of the files that a task names it asks for."""

import posixpath
import re
from collections.abc import Collection, Iterator

from specharness.compiler.front_end import Remark
from specharness.compiler.prose.doubts import doubt_about
from specharness.compiler.prose.mentions import PATH, Mention, pattern_of
from specharness.compiler.prose.places import Named, named_files
from specharness.compiler.prose.task import Task

MAX_OUTPUTS = 100
_STRONGEST_FIRST = ("write", "edit", "make", "named", "read")
_OFFICE = ("xlsx", "xlsm", "docx", "pptx")
_DATA = ("json", "jsonl", "csv", "tsv", "txt", "md", "yaml", "yml", "npy", "png", "html", "pdf")
_ARCHIVE = (".zip", ".tar", ".gz", ".tgz", ".jar", ".whl", ".npz")
_WORKS_INSIDE = re.compile(
    r"\b(fill|enter|put|insert|append|populate|add|replace|update)\b[^.]{0,80}"
    r"\b(cells?|columns?|formulas?|sheets?|slides?)\b|\bin[ -]place\b"
)
_DISCARDS = r"\b(delete|remove|rename|move|clean up)"
_DISCARDED = re.compile(rf"{_DISCARDS}( (the|file|old|temporary))* $")
_DISCARDED_LATER = re.compile(
    rf"{_DISCARDS} (it|them|(the|this|that|these) (\w+ )?(files?|copies|originals))\b"
    r"|^ \w+ be (deleted|removed)"
)
_A_TEST = re.compile(r"(^|/)(tests?/|spec/|test_|conftest)|[._-](test|spec)s?\.|Tests?\.")
_STAYS = re.compile(
    r"\s*($|[^\w\s]|(file|so|to|and|with|by|until|in|such|that|which|using|as|from|only"
    r"|according)\b)"
)
"""After the name of a file to edit. "Refactor x into a package" and "fix x failures" are not."""
_DESCRIBED = re.compile(
    r"[ ):]*(file )?((that )?you \w+ )?(must|should|shall|needs to|has to|with the following)\b"
)
_LIKE_AN_OUTPUT = re.compile(
    r"(^|[/_-])(out(puts?)?|results?|answers?|solution|report|submission)[/._]"
)


class Outputs:
    """`doubts` are the paths that might have been outputs, and why they were not taken."""

    def __init__(self, task: Task, rules: Collection[str]) -> None:
        self._task = task
        self.doubts: list[Remark] = []
        files = named_files(task)
        chosen = [file for file in files if self._rule_for(file) in rules]
        for file in chosen[MAX_OUTPUTS:]:
            reason = f"{file.path} is not required: only {MAX_OUTPUTS} outputs are read from a file"
            self.doubts.append(Remark(file.sources[0], "abstain", reason))
        del chosen[MAX_OUTPUTS:]
        self.found = [file for file in chosen if not _superseded(file, chosen)]
        for file in self.found if not all(file.edited for file in self.found) else ():
            file.edited &= file.extension not in _DATA  # The result may be what is saved elsewhere.
        if not (self.found or self.doubts) and "edits" in rules:
            self.found += self._worked_in(files)
        self.by_mention = {m: output for output in self.found for m in output.mentions}

    def _rule_for(self, file: Named) -> str:
        """The rule by which it is an output, or nothing."""
        task = self._task
        asked = [m for m in file.mentions if task.roles[m] in ("write", "make", "edit")]
        firm = [m for m in file.mentions if not doubt_about(m)]
        best = min(firm, key=lambda m: _STRONGEST_FIRST.index(task.roles[m]), default=None)
        doubt = task.why_not_a_task or self._objection(file)
        if asked and (doubt or best not in asked):
            reason = f"{asked[0].path} is not required: {doubt or doubt_about(asked[0])}"
            if task.is_skill or not task.why_not_a_task:
                self.doubts.append(Remark(asked[0].sources[0], "abstain", reason))
            return ""
        if doubt or not best:
            return ""
        file.sources = tuple(dict.fromkeys(best.sources + file.sources))
        present = task.exists(file.path)
        return self._if_present(file, best) if present else self._if_absent(file, best)

    def _objection(self, file: Named) -> str:
        if not file.path:
            return "it could belong in more than one folder"
        packed = file.path.endswith(_ARCHIVE)
        if any(
            _DISCARDED.search(m.before) or (_DISCARDED_LATER.search(m.after) and not packed)
            for m in file.mentions
        ):
            return "it may be gone by the end"
        site = self._task.site
        if file.path.startswith("~") and site and str(site.locate("/")) != "/":
            return "the task's paths are mapped, and its home folder is not known"
        first = file.mentions[0]
        around = [m for m in self._task.named_in(first.sentence) if m.start < first.start]
        around += [m for lead in first.sentence.passage.leads() for m in self._task.named_by(lead)]
        if not first.absolute and any(m.path.endswith(_ARCHIVE) for m in around):
            return "" if packed else "it may be a member of an archive"
        return ""

    def _if_present(self, file: Named, best: Mention) -> str:
        """Data that is to be written may be there from an earlier try. Code there is a skeleton."""
        role = self._task.roles[best]
        if best.folder or "*" in pattern_of(file.path):
            return ""
        only_asked = all(self._task.roles[mention] != "read" for mention in file.mentions)
        skeleton = role == "write" or (role == "make" and "implement" in best.before)
        file.edited = role == "edit" or (skeleton and file.extension not in _DATA)
        if role != "read" and (_A_TEST.search(file.path) or not _STAYS.match(best.after)):
            file.edited = False
            return "writes" * (role == "write" and file.extension in _DATA)
        if file.edited or (role == "make" and re.search(r"\b(add|append)\b.* to $", best.before)):
            return "edits"
        leads = " ".join(lead.text.lower() for lead in best.sentence.passage.leads())
        listed = best.opens_line and re.search("output|deliverable", leads) and "input" not in leads
        return "writes" * bool(role == "write" or (role == "make" and only_asked and listed))

    def _if_absent(self, file: Named, best: Mention) -> str:
        task, role = self._task, self._task.roles[best]
        varies = "*" in pattern_of(file.path)
        read_first = task.roles[file.mentions[0]] == "read"
        if best.folder:
            return "writes" if role == "write" and task.laid_out and not varies else ""
        if role != "write" and not best.absolute and self._elsewhere(best):
            return ""
        if role == "edit":
            return "writes" * bool(task.laid_out and re.search(r"\bfill (in|out) $", best.before))
        if role == "write" or (role == "make" and (task.laid_out or not read_first)):
            return "writes"
        if varies or not task.laid_out or doubt_about(file.mentions[0]):
            return ""
        if _LIKE_AN_OUTPUT.search(best.path):
            return "new-paths" * (not read_first or self._among_inputs(best))
        likely = any(map(self._described, file.mentions)) or self._among_inputs(best)
        placed = best.opens_line and file.path != best.path and any(map(task.asks_for, task.roles))
        return "new-paths" * (not read_first and (likely or placed))

    def _elsewhere(self, mention: Mention) -> bool:
        places = [*(folder.path.rstrip("/") for folder in self._task.folders), "**"]
        return any(self._task.exists(f"{place}/{mention.name}") for place in places)

    def _among_inputs(self, mention: Mention) -> bool:
        """Absence tells only in a part of the file system that is there."""
        top = re.match(r"/(?!etc/|usr/|var/|tmp/|tests/)[^/]+/", mention.path)
        peers = (m for m in self._task.roles if top and m.path.startswith(top[0]))
        beside = top and self._task.exists(posixpath.dirname(mention.path))
        return bool(beside) or any(self._task.exists(peer.path) for peer in peers)

    def _described(self, mention: Mention) -> bool:
        following = self._task.passages[mention.sentence.passage.index + 1 :][:1]
        labels = mention.opens_line and any(p.kind == "example" for p in following)
        return bool(labels or (PATH not in mention.before and _DESCRIBED.match(mention.after)))

    def _worked_in(self, files: list[Named]) -> Iterator[Named]:
        """With nothing to hand in, work on the cells or slides of one document is done in it."""
        task = self._task
        documents = [file for file in files if file.extension in _OFFICE]
        doing = [
            sentence
            for sentence in task.sentences
            if _WORKS_INSIDE.search(sentence.words)
            and not re.search(r"\b(not|never|no)\b|n't", sentence.words)
        ]
        if doing and len(documents) == 1 and not task.why_not_a_task:
            (file,) = documents
            if task.exists(file.path):
                sources = dict.fromkeys(file.sources + doing[0].passage.sources)
                yield Named(file.path, tuple(sources), file.mentions, edited=True)


def _superseded(file: Named, outputs: list[Named]) -> bool:
    """An edit may be saved under another name, and a folder is implied by a file in it."""
    new = [other for other in outputs if not other.edited and other is not file]
    if file.edited:
        document = file.extension in (*_OFFICE, "pdf")
        return any(document or other.extension == file.extension for other in new)
    return any(other.path.startswith(file.path.rstrip("/") + "/") for other in new)
