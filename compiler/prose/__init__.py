"""The front end that reads plain instructions, offline. In doubt, it abstains.

A `task` is cut into `passages`, and the `mentions` of paths in them are given `roles`. Those decide
the `outputs`. `templates` and `fields` are tied to their `subjects`, and become the `contents` of
each output. `protected` files and `commands` are read apart.
"""

from collections.abc import Iterable, Iterator, Sequence

from specharness.compiler.fences import is_block
from specharness.compiler.front_end import Document, Inference, Reading, Remark
from specharness.ledger.errors import InputError
from specharness.ledger.rules.planning import suggestion

VERSION = 1
RULES = {
    "writes": "A path that the text says to write must exist and be whole.",
    "new-paths": "So must any other path that it names and that is absent at the start.",
    "manifests": "So must a named path that an input lists, where the text defers to that input.",
    "edits": "A file that the text says to edit must differ from what it was.",
    "templates": "An output has the keys and types of its template.",
    "fields": "An output has the keys that are listed for it.",
    "columns": "A table has the columns that are shown or listed for it.",
    "sheets": "A workbook has the sheets that are named for it.",
    "numbers": "A file that is to hold a single number holds one.",
    "arrays": "A NumPy file has the stated shape or arrays.",
    "protected": "A file that the text says not to modify is unchanged.",
    "commands": "A command that the text says must pass does.",
}


class Prose:
    """`rules` are the names of those among `RULES` to apply."""

    name = "prose"

    def __init__(self, rules: Iterable[str] = RULES) -> None:
        wanted = set(rules)
        for unknown in sorted(wanted - RULES.keys()):
            raise InputError(f"unknown rule '{unknown}'{suggestion(unknown, RULES)}")
        self.rules = tuple(rule for rule in RULES if rule in wanted)

    def read(self, documents: Sequence[Document]) -> Reading:
        findings = [finding for document in documents for finding in self._findings(document)]
        chosen = {} if len(self.rules) == len(RULES) else {"rules": list(self.rules)}
        return Reading(findings, {"version": VERSION, **chosen})

    def _findings(self, document: Document) -> Iterator[Inference | Remark]:
        from specharness.compiler.prose.commands import commands
        from specharness.compiler.prose.manifests import listed_outputs
        from specharness.compiler.prose.outputs import Outputs
        from specharness.compiler.prose.protected import protections
        from specharness.compiler.prose.task import Task

        task = Task(document)
        # Whoever writes blocks has said how the work is checked, so the bolder rules stand back.
        bold = ("edits", "new-paths") if any(map(is_block, document.pieces)) else ()
        outputs = Outputs(task, [rule for rule in self.rules if rule not in bold])
        yield from outputs.doubts
        if outputs.found:
            from specharness.compiler.prose.contents import Contents

            yield from Contents(task, outputs, self.rules).inferences()
        if "manifests" in self.rules:
            yield from listed_outputs(task)
        if "protected" in self.rules:
            yield from protections(task, outputs)
        if "commands" in self.rules:
            yield from commands(task)
