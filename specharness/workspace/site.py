"""The workspace as a check sees it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from specharness.compiler import resources
from specharness.compiler.process import DEFAULT_TIMEOUT, Execution, execute, shell
from specharness.connection import Connection
from specharness.ledger.actions import Trust
from specharness.ledger.errors import RunError
from specharness.ledger.plan import Obligation
from specharness.ledger.view import View
from specharness.sandbox.bubblewrap import TRIES, Bubblewrap, Launch, choose
from specharness.sandbox.layout import allowed
from specharness.sandbox.mounts import TEMPORARY
from specharness.sandbox.trusted import secrets
from specharness.sandbox.validators import validator_layout
from specharness.workspace import toolchain
from specharness.workspace.observer import Scan
from specharness.workspace.paths import beneath, locate

_SHORTEST_SECRET = 4
_READ_ONLY = re.compile("read-only file system", re.IGNORECASE)
_READ_ONLY_HINT = (
    "\n[In the sandbox, protected paths and all outside the workspace are read-only. "
    "The operator can open a folder with `start --writable`, or declare it in `outputs`.]"
)
_BYTECODE = "PYTHONPYCACHEPREFIX"
"""Python gets an empty bytecode cache: it would trust a stale one by size and mtime."""


class WorkspaceSite:
    """A `Site` on one scan. `trust` is the weakest level at which anything was executed here.

    `hidden` is what commands must not see. Unless it is given, they count as not sandboxed.
    """

    def __init__(
        self,
        scan: Scan,
        view: View,
        obligation: Obligation | None = None,
        hidden: tuple[str, ...] | None = None,
    ) -> None:
        self._obligation = obligation
        self._hidden = hidden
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

    def existed(self, pattern: str) -> bool:
        if self._view.resource(resources.path_resource(pattern)):
            return bool(self.baseline(pattern))
        if "*" not in pattern:
            return self.locate(pattern).exists()
        inputs = {name for obligation in self._view.obligations() for name in obligation.inputs}
        watched = (name for name in inputs if name.startswith(resources.PATH))
        added = (self._scan.members([name]).keys() - self._view.baseline(name) for name in watched)
        return bool(set(self.members(pattern)).difference(*added))

    def resolves(self, program: str) -> bool:
        places = toolchain.candidates(self._workspace, program)
        return any(os.path.isfile(at) or beneath(at, self._workspace.root) for at in places)

    def execute(self, line: str) -> Execution:
        given = {**self._workspace.variables, **self._declared}
        variables = {name: value for name, value in given.items() if value is not None}
        sandbox = choose(self._view.summary.policy, allowed(self._view, self._workspace))
        if isinstance(sandbox, str):
            execution = self._in_the_open(line, variables)
        else:
            execution = self._sandboxed(sandbox, line, variables)
        return execution._replace(output=self._redacted(execution.output))

    def _in_the_open(self, line: str, variables: dict[str, str]) -> Execution:
        self.trust = "cooperative"
        with TemporaryDirectory(prefix="specharness-", ignore_cleanup_errors=True) as bytecode:
            return self._start(Launch(shell(line), {**variables, _BYTECODE: bytecode}))

    def _sandboxed(self, sandbox: Bubblewrap, line: str, variables: dict[str, str]) -> Execution:
        """A sandbox that fails is an error. Doing without it would reward whoever broke it."""
        layout, tight = validator_layout(self._scan, self._view, self._obligation, line)
        if not tight or self._hidden is None:
            self.trust = "cooperative"
        layout = layout._replace(hidden=self._hidden or secrets(Connection()))
        variables = {**variables, _BYTECODE: f"{TEMPORARY}/.bytecode"}
        for _ in range(TRIES):
            execution, ran = sandbox.run(
                layout, shell(line), self._workspace.root, variables, self._start
            )
            if execution.status and _READ_ONLY.search(execution.output):
                execution = execution._replace(output=execution.output + _READ_ONLY_HINT)
            if ran or execution.status is None or execution.status < 0:
                return execution
        raise RunError(f"the sandbox could not be set up: {execution.output.strip()}")

    def _start(self, launch: Launch) -> Execution:
        root = Path(self._workspace.root)
        return execute(launch.command, root, launch.variables, self._timeout, launch.descriptors)

    def _redacted(self, output: str) -> str:
        """Declared values may be secrets, and output goes into the ledger."""
        values = {value: name for name, value in self._declared.items() if value}
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= _SHORTEST_SECRET:
                output = output.replace(value, f"${values[value]}")
        return output
