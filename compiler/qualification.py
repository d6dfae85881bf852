"""Try a validator on cases whose right outcome is known, before it may block anything."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from specharness.compiler.check import Case, Check, evaluated
from specharness.compiler.process import DEFAULT_TIMEOUT, Execution, execute, shell
from specharness.ledger.plan import Outcome, Qualification, Trial
from specharness.ledger.values import digest


class Qualifier:
    """Remembers the cases that validators share, such as the tests of the command runner."""

    def __init__(self) -> None:
        self._shared: dict[tuple[str, str], Outcome] = {}

    def qualify(self, check: Check) -> Qualification:
        trials = (Trial(case.name, case.expected, self._got(check, case)) for case in check.cases())
        return Qualification(check.validator, tuple(trials))

    def _got(self, check: Check, case: Case) -> Outcome:
        if case.check is None:
            return _twice(check, case)
        key = (case.check.validator, digest([case.name, case.files]))
        if key not in self._shared:
            self._shared[key] = _twice(case.check, case)
        return self._shared[key]


def _twice(check: Check, case: Case) -> Outcome:
    """The wrong one of two outcomes, so that a validator that wavers does not qualify."""
    outcomes = []
    for _ in range(2):
        with _Scratch(case) as site:
            outcomes.append(evaluated(check, site).outcome)
    return next((outcome for outcome in outcomes if outcome != case.expected), case.expected)


class _Scratch:
    """A `Site` that holds one case. No path of a spec can lead out of its folder."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._temporary: TemporaryDirectory[str] | None = None

    def __enter__(self) -> "_Scratch":
        for path, content in self._case.files.items():
            self.locate(path).parent.mkdir(parents=True, exist_ok=True)
            self.locate(path).write_bytes(content)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._temporary:
            self._temporary.cleanup()

    @cached_property
    def _folder(self) -> Path:
        self._temporary = TemporaryDirectory(prefix="specharness-")
        return Path(self._temporary.name)

    def locate(self, path: str) -> Path:
        return self._folder / os.path.normpath(f"/{path}").lstrip("/")

    def members(self, pattern: str) -> Mapping[str, str]:
        if pattern in self._case.files:
            return {pattern: f"file:{digest(self._case.files[pattern])}"}
        return self._case.members.get(pattern, {})

    def baseline(self, pattern: str) -> Mapping[str, str]:
        return self._case.baseline.get(pattern, {})

    def existed(self, pattern: str) -> bool:
        return bool(self.baseline(pattern))

    def resolves(self, program: str) -> bool:
        return True

    def execute(self, line: str) -> Execution:
        return execute(shell(line), self._folder, {"PATH": os.defpath}, DEFAULT_TIMEOUT)
