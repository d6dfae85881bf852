"""Read a run's resources as they are now."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property

from blake3 import blake3

from specharness.compiler import resources
from specharness.ledger.commands import Reading
from specharness.ledger.events import Workspace
from specharness.ledger.plan import Obligation
from specharness.workspace import toolchain
from specharness.workspace.files import Files
from specharness.workspace.ignores import Ignores
from specharness.workspace.paths import locate
from specharness.workspace.tree import Members, Tree


class Observer:
    """A workspace under one plan. `secret` keys the digests of variables."""

    def __init__(
        self, workspace: Workspace, obligations: Iterable[Obligation], secret: bytes
    ) -> None:
        self.workspace = workspace
        self.obligations = list(obligations)
        self.secret = secret
        self.ignores = Ignores(workspace.ignores)

    def scan(self, files: Files | None = None) -> "Scan":
        """Every file is read, unless `files` know its stamp."""
        return Scan(self, Tree(self.workspace.root, self.ignores, files or Files()))


class Scan:
    """One look at the workspace. A resource is read when it is first asked for."""

    def __init__(self, observer: Observer, tree: Tree) -> None:
        self.tree = tree
        self.workspace = observer.workspace
        self._observer = observer
        self._readings: dict[str, Reading | None] = {}

    def readings(self, obligations: Iterable[Obligation] | None = None) -> dict[str, Reading]:
        """The resources of these obligations, or of all. Another program's are left out."""
        chosen = self._observer.obligations if obligations is None else obligations
        names = dict.fromkeys(name for obligation in chosen for name in obligation.resources)
        return {name: found for name in names if (found := self.reading(name)) is not None}

    def reading(self, name: str) -> Reading | None:
        if name not in self._readings:
            self._readings[name] = self._read(name)
        return self._readings[name]

    def members(self, names: Iterable[str]) -> Members:
        readings = (self.reading(name) for name in names)
        return {
            k: v for reading in readings if isinstance(reading, dict) for k, v in reading.items()
        }

    def produced(self, outputs: Iterable[str]) -> set[str]:
        """The names of what the outputs match, and of the folders that hold or will hold them."""
        names = set(self.members(outputs := tuple(outputs)))
        patterns = resources.named(resources.PATH, outputs)
        planned = [self.tree.name(locate(self.workspace, pattern)) for pattern in patterns]
        for name in [*names, *planned]:
            while (name := posixpath.dirname(name)).strip("/") and name not in names:
                names.add(name)
        return names

    def _read(self, name: str) -> Reading | None:
        tree, workspace = self.tree, self.workspace
        kind, colon, subject = name.partition(":")
        match kind + colon:
            case resources.PATH:
                return tree.matching(locate(workspace, subject))
            case resources.WORKSPACE:
                return self._less_outputs(tree.matching(f"{workspace.root}/**"))
            case resources.RUNNERS:
                return self._less_outputs(toolchain.runner_settings(tree))
            case resources.PACKAGES:
                return toolchain.packages(tree, workspace)
            case resources.PROGRAM:
                return toolchain.program(tree, workspace, subject)
            case resources.VARIABLE:
                if (value := os.environb.get(subject.encode())) is None:
                    return "unset"
                return blake3(value, key=self._observer.secret).hexdigest()
        return None

    @cached_property
    def outputs(self) -> set[str]:
        """What any obligation produces."""
        return self.produced({name for o in self._observer.obligations for name in o.outputs})

    def _less_outputs(self, members: Members) -> Members:
        for name in self.outputs:
            members.pop(name, None)
        return members
