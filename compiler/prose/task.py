"""One document, read once for all the rules."""

import re
from collections.abc import Iterator
from functools import cached_property

from specharness.compiler.front_end import Document
from specharness.compiler.prose.cutting import passages
from specharness.compiler.prose.mentions import Mention, mentions, pattern_of, series
from specharness.compiler.prose.passages import Passage, Sentence
from specharness.compiler.prose.roles import Role, role_of
from specharness.compiler.prose.writers import runs_nothing
from specharness.ledger.errors import InputError

MAX_FOLDERS = 40
_STANDING = re.compile(r"(^|/)(agents|claude|gemini|contributing|constitution)\.md$", re.IGNORECASE)
_STANDING_TITLE = re.compile(r"(?i)agents\.md|(contributor|repository|agent|development) guide")
_PRODUCT_HEADING = re.compile(
    r"(requirement|scenario):|requirement \d|(added|modified|removed) requirements|user stor(y|ies)"
    r"|what changes|feature specification|要件",
    re.IGNORECASE,
)
_PRODUCT_FOLDER = re.compile(r"(^|/)(openspec|\.kiro|\.specify)/")
_PLAN = re.compile(r"(^|/)(tasks|tasks-template|proposal)\.md$")


class Task:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.site = document.site
        self.passages = passages(document.pieces)
        self.sentences = [sentence for passage in self.passages for sentence in passage.sentences]
        unrun = any(runs_nothing(sentence.words) for sentence in self.sentences)
        self._mentions = {sentence: mentions(sentence, unrun=unrun) for sentence in self.sentences}
        self.roles: dict[Mention, Role] = {}
        for found in self._mentions.values():
            role = None
            for mention in found:
                self.roles[mention] = role = role_of(mention, role)

    def named_in(self, sentence: Sentence) -> list[Mention]:
        return self._mentions[sentence]

    def named_by(self, passage: Passage) -> Iterator[Mention]:
        return (mention for s in passage.sentences for mention in self._mentions[s])

    @cached_property
    def folders(self) -> list[Mention]:
        return [mention for mention in self.roles if mention.folder][:MAX_FOLDERS]

    def asks_for(self, mention: Mention) -> bool:
        return self.roles[mention] in ("write", "make")

    @cached_property
    def words(self) -> frozenset[str]:
        """All that its prose uses, outside examples."""
        return frozenset(w for s in self.sentences for w in re.findall(r"[a-z\d]+", s.words))

    def exists(self, path: str) -> bool:
        """At the start of the run, so that `amend` does not take finished work for an input."""
        try:
            patterns = map(pattern_of, series(path))
            return self.site is not None and any(map(self.site.existed, patterns))
        except (InputError, OSError):
            return False

    @cached_property
    def laid_out(self) -> bool:
        """Whether the inputs are where the text says. Only then does a path's absence tell."""
        inputs = [m.path for m, role in self.roles.items() if role == "read" and m.path[0] == "/"]
        files = [m.path for m in self.roles if m.absolute and m.path.count("/") > 1]
        return bool(self.site) and (not inputs or any(map(self.exists, inputs + files[:50])))

    @cached_property
    def is_skill(self) -> bool:
        """A skill teaches a method. Its paths and commands are examples, whatever their wording."""
        first = self.document.pieces[0] if self.document.pieces else None
        described = first and first.kind == "front_matter"
        keys = re.findall(r"(?m)^(name|description):", first.content) if first and described else ()
        return len(set(keys)) == 2 or self.document.name.lower().endswith("skill.md")

    @cached_property
    def why_not_a_task(self) -> str:
        """Why the files that it names are not things to hand in, or nothing."""
        name = self.document.name
        headings = [p.text.strip("*") for p in self.passages if p.kind == "heading"]
        if self.is_skill:
            return "a path in a skill is an example"
        if _STANDING.search(name):
            return "it is standing guidance"
        if any(m.absolute and role == "write" for m, role in self.roles.items()):
            return "it describes a product" if _PRODUCT_FOLDER.search(name) else ""
        if any(map(_STANDING_TITLE.search, headings[:1])):
            return "it is standing guidance"
        planned = _PLAN.search(name) or _PRODUCT_FOLDER.search(name)
        required = sum(bool(_PRODUCT_HEADING.match(heading)) for heading in headings) > 1
        return "it describes a product" if planned or required else ""
