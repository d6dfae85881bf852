"""Evaluate a check on files in a folder, with no ledger."""

from pathlib import Path

import msgspec

from specharness.compiler import checks
from specharness.compiler.check import evaluated
from specharness.compiler.qualification import Qualifier


class Folder:
    """The part of a `Site` that checks on artifacts use."""

    def __init__(self, root):
        self.root = Path(root)

    def locate(self, path):
        return self.root / path.lstrip("/")

    def members(self, pattern):
        found = self.root.glob(pattern.lstrip("/"))
        return {str(path.relative_to(self.root)): "file:1" for path in found}

    def baseline(self, pattern):
        return {}

    def existed(self, pattern):
        return False

    def write(self, path, content):
        self.locate(path).parent.mkdir(parents=True, exist_ok=True)
        self.locate(path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def verdict(self, kind, path, content, **keys):
        self.write(path, content)
        return evaluated(check(kind, path=path, **keys), self)

    def fault(self, kind, path, content, **keys):
        """The message of a failure, or nothing if it passes. An error is neither."""
        verdict = self.verdict(kind, path, content, **keys)
        assert verdict.outcome != "error", verdict.message
        return verdict.message


def check(kind, **keys):
    return msgspec.convert(keys, checks.kind(kind))


def trials(kind, **keys):
    """The names of the cases of a check that qualifies."""
    qualification = Qualifier().qualify(check(kind, **keys))
    assert not qualification.shortfall, (qualification.shortfall, keys)
    return [trial.case for trial in qualification.trials]
