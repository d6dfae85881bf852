"""`command`: a shell line exits 0."""

import re
import signal
from collections.abc import Iterable
from typing import ClassVar

from specharness.compiler.check import Case, Check, Site, Verdict
from specharness.compiler.process import Execution
from specharness.compiler.resources import PACKAGES, PROGRAM, RUNNERS, path_resource
from specharness.compiler.shell import named_in

SHOWN_CHARACTERS = 2000
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Command(Check, frozen=True):
    name: ClassVar[str] = "command"
    reads_workspace: ClassVar[bool] = True

    run: str

    def __post_init__(self) -> None:
        lines = (line.strip() for line in self.run.split("\n"))
        if "\0" in self.run or all(not line or line.startswith("#") for line in lines):
            raise ValueError("`run` holds no command")

    def runners(self) -> tuple[str, ...]:
        named = named_in(self.run)
        programs = (PROGRAM + program for program in named.programs)
        return (*programs, *map(path_resource, named.scripts), RUNNERS, PACKAGES)

    def objection(self, site: Site) -> str:
        program = named_in(self.run).first
        if program and not site.resolves(program):
            return f"the program '{program}' was not found; install it, or activate its environment"
        return ""

    def evaluate(self, site: Site) -> Verdict:
        execution = site.execute(self.run)
        output = _useful_end(execution.output)
        if execution.status == 0:
            return Verdict("passed", output=output)
        if trouble := _trouble(execution):
            problem, repair = trouble
            return Verdict("error", f"`{self.run}` {problem}", repair, output)
        message = f"`{self.run}` exited {execution.status}"
        return Verdict("failed", message, f"Make `{self.run}` pass.", output)

    def cases(self) -> Iterable[Case]:
        """The spec's own line is never run to qualify it. These test the runner."""
        yield Case("exit 0", "passed", check=Command("exit 0"))
        yield Case("exit 1", "failed", check=Command("exit 1"))
        yield Case("missing program", "error", check=Command("./absent"))
        yield Case("killed", "error", check=Command("kill -KILL $$"))


def _trouble(execution: Execution) -> tuple[str, str] | None:
    """What kept the command from giving a result, and the way out."""
    status = execution.status
    if status is None:
        repair = "Make it finish sooner, or have the operator raise `timeout`."
        return f"timed out after {execution.timeout:g} s", repair
    if status == 126:
        return "names a program that cannot be executed", "Make the program executable."
    if status == 127:
        return "names a program that was not found", "Build or install the program."
    # A shell reports its child's signal as 128 plus the number.
    if status < 0 or 128 < status < 160:
        name = signal.strsignal(-status if status < 0 else status - 128)
        return f"was ended by a signal ({name})", "Find out what crashed or killed it."
    return None


def _useful_end(output: str) -> str:
    text = _COLOURS.sub("", output).replace("\r\n", "\n").strip()
    if len(text) <= SHOWN_CHARACTERS:
        return text
    end = text[-SHOWN_CHARACTERS:]
    return "...\n" + (end.partition("\n")[2] or end)
