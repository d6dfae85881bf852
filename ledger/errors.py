"""Errors, grouped by whose fault they are. A refusal is not among them: it is a value."""


class SpecHarnessError(Exception):
    """The question could not be answered."""


class InputError(SpecHarnessError):
    """The caller's spec, path or argument is unusable. Nothing was recorded."""


class RunError(SpecHarnessError):
    """There is no such run, or it is in no state to take the command."""


class LedgerError(SpecHarnessError):
    """The ledger or the state folder cannot be opened, read or written."""


class ConflictError(LedgerError):
    """Another writer appended to the run first."""


class DamageError(LedgerError):
    """A stored event is altered, missing, unsigned or against the rules."""

    def __init__(self, run: str, seq: int, problem: str) -> None:
        super().__init__(run, seq, problem)
        self.run = run
        self.seq = seq
        self.problem = problem

    def __str__(self) -> str:
        return f"run {self.run} is damaged at event {self.seq}: {self.problem}"
