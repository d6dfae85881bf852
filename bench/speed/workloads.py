"""The trees, plans and logs on which speed is measured. All are the same on every run."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from specharness.ledger.actions import Action
from specharness.ledger.commands import Command, Observe, Propose, Submit
from specharness.ledger.events import Evidence, Start
from specharness.ledger.journal import Journal
from specharness.ledger.keys import Key
from specharness.ledger.memory_view import MemoryView
from specharness.ledger.plan import LOCAL, Obligation, Plan, Qualification, Source, Trial
from specharness.ledger.rules.freshness import current_digest, current_needs, dependency_digest
from specharness.ledger.store import Store
from specharness.ledger.view import MutableView, View

in_turns = pytest.mark.parametrize("turn", range(4))
"""A machine's speed drifts, so contenders take turns. `figures.py` pools their rounds."""

BIN = Path(sys.executable).parent
KEY = Key.generate("bench")
QUALIFIED = (Qualification("v", (Trial("a", "passed", "passed"), Trial("b", "failed", "failed"))),)
PROPOSAL = Propose(Action("Bash", "pytest -q", commands=(("pytest", "-q"),)), "claude-code")
SPEC = """The tests must pass.

```obligation
id = "tests"
check = "command"
run = "true"
```

The first folder stays as it is.

```obligation
id = "kept"
check = "unchanged"
paths = ["src/0/**"]
```
"""


class Folder:
    """A workspace of small files, 100 to a folder, with a state folder beside it."""

    def __init__(self, top: Path, files: int) -> None:
        self.root, self.home = top / "work", top / "state"
        self.names = [f"src/{n // 100}/module_{n}.py" for n in range(files)]
        for number, name in enumerate(self.names):
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"VALUE = {number}\n" * 20)
        (self.root / ".gitignore").write_text("*.log\n/build/\n.doit*\n.constraintloop/\n")
        (self.root / "spec.md").write_text(SPEC)
        kept = {k: v for k, v in os.environ.items() if not k.startswith("SPECHARNESS_")}
        self.variables = {**kept, "SPECHARNESS_HOME": str(self.home)}

    def run(self, *line: str | Path, input: bytes = b"") -> bytes:
        """A whole process, which must succeed. Programs come from this environment first."""
        program = BIN / line[0] if (BIN / line[0]).exists() else line[0]
        done = subprocess.run(
            [program, *line[1:]],
            cwd=self.root,
            env=self.variables,
            input=input,
            capture_output=True,
        )
        assert done.returncode == 0, (line, done.stdout[-2000:], done.stderr[-2000:])
        return done.stdout

    def commit(self) -> None:
        self.run("git", "init")
        self.run("git", "add", ".")
        who = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
        self.run("git", *who, "-c", "gc.auto=0", "commit", "-qm", "Start")

    def sign(self) -> None:
        self.run("specharness", "start", "spec.md")
        self.run("specharness", "finalize", "--check")


def obligation(id: str, inputs: Sequence[str], needs: Sequence[str] = ()) -> Obligation:
    source = Source("spec.md", 1, 1, "A requirement.")
    terms = {"inputs": tuple(inputs), "needs": tuple(needs), "providers": (LOCAL,)}
    return Obligation(id, "hard", "scripted", source, "v", **terms)


def evidence(view: View, obligation: Obligation) -> Submit:
    bound = (current_digest(view, obligation), current_needs(view, obligation))
    return Submit(Evidence(obligation.id, "passed", LOCAL.name, "v", *bound))


def prove(journal: Journal, obligations: Sequence[Obligation]) -> None:
    journal.commit(lambda view: (evidence(view, obligation) for obligation in obligations))


def started(store: Store, view: MutableView, obligations: Sequence[Obligation]) -> Journal:
    journal = Journal(store, view, "bench", lambda: KEY)
    versions = {name: "0" for obligation in obligations for name in obligation.inputs}
    journal.commit(Start(Plan(tuple(obligations)), QUALIFIED, (KEY.public,)), Observe(versions))
    return journal


def write_history(store: Store, events: int, run: str = "history") -> None:
    """Signed transactions of 100 events: 80 authorizations, then 4 times one observation that
    invalidates two obligations, and their new evidence."""
    obligations = [obligation(f"o{n}", [f"r{n // 2}"]) for n in range(8)]
    journal = started(store, MemoryView(run), obligations)
    prove(journal, obligations)

    def transaction(version: str) -> Iterator[Command]:
        yield from [PROPOSAL] * 80
        for number in range(4):
            yield Observe(versions := {f"r{number}": version})
            digest = dependency_digest("v", versions)
            for id in (f"o{2 * number}", f"o{2 * number + 1}"):
                yield Submit(Evidence(id, "passed", LOCAL.name, "v", digest))

    for number in range(events // 100):
        assert len(journal.commit(*transaction(str(number + 1)))) == 100
