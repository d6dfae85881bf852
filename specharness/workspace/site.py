"""The workspace as a check sees it."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from specharness.compiler import resources
from specharness.compiler.process import DEFAULT_TIMEOUT, Execution, execute, shell
from specharness.ledger.actions import Trust
from specharness.ledger.plan import Obligation
from specharness.ledger.view import View
from specharness.workspace import toolchain
from specharness.workspace.observer import Scan
from specharness.workspace.paths import beneath, locate

_SHORTEST_SECRET = 4


class WorkspaceSite:
    """A `Site` on one scan. `trust` is the weakest level at which anything was executed here."""

    def __init__(self, scan: Scan, view: View, obligation: Obligation | None = None) -> None:
        self._scan = scan
        self._view = view
        self._workspace = scan.workspace
        self._timeout = (obligation and obligation.timeout) or DEFAULT_TIMEOUT
        names = resources.named(resources.VARIABLE, obligation.inputs if obligation else ())
        self._declared = {name: os.environ.get(name) for name in names}
        self.trust: Trust = view.summary.policy.trust

    def locate(self, path: str) -> Path:
        return Path(locate(self._workspace, resources.path_resource(path)[len(resources.PATH) :]))

    def members(self, pattern: str) -> Mapping[str, str]:
        return self._scan.members([resources.path_resource(pattern)])

    def baseline(self, pattern: str) -> Mapping[str, str]:
        return self._view.baseline(resources.path_resource(pattern))

    def resolves(self, program: str) -> bool:
        places = toolchain.candidates(self._workspace, program)
        return any(os.path.isfile(at) or beneath(at, self._workspace.root) for at in places)

    def execute(self, line: str) -> Execution:
        """Python gets an empty bytecode cache: it would trust a stale one by size and mtime."""
        self.trust = "cooperative"
        with TemporaryDirectory(prefix="specharness-", ignore_cleanup_errors=True) as bytecode:
            given = {**self._workspace.variables, **self._declared, "PYTHONPYCACHEPREFIX": bytecode}
            variables = {name: value for name, value in given.items() if value is not None}
            execution = execute(shell(line), Path(self._workspace.root), variables, self._timeout)
        return execution._replace(output=self._redacted(execution.output))

    def _redacted(self, output: str) -> str:
        """Declared values may be secrets, and output goes into the ledger."""
        values = {value: name for name, value in self._declared.items() if value}
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= _SHORTEST_SECRET:
                output = output.replace(value, f"${values[value]}")
        return output
