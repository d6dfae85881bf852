"""`command`: a shell line exits 0, and the tests that it reports are the ones required."""

import glob
import re
import shlex
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta

from specharness.compiler import junit as reports
from specharness.compiler.check import Case, Check, Site, Verdict
from specharness.compiler.process import Execution
from specharness.compiler.resources import PACKAGES, PROGRAM, RUNNERS, path_resource
from specharness.compiler.shell import named_in
from specharness.ledger.plan import Outcome

SHOWN_CHARACTERS = 2000
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Command(Check, frozen=True):
    name: ClassVar[str] = "command"
    reads_workspace: ClassVar[bool] = True

    run: str
    junit: str = ""
    tests: tuple[str, ...] = ()
    min_tests: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    passes_on: tuple[str, ...] = ()
    fails_on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        lines = (line.strip() for line in self.run.split("\n"))
        if "\0" in self.run or all(not line or line.startswith("#") for line in lines):
            raise ValueError("`run` holds no command")
        if (self.tests or self.min_tests > 1) and not self.junit:
            key = "tests" if self.tests else "min_tests"
            raise ValueError(f"`{key}` needs `junit`, the report that the command writes")
        if not all(name.strip() and name.isprintable() for name in self.tests):
            raise ValueError("`tests` has a name that is blank or not printable")
        if not all(folder.strip() for folder, _ in self.fixtures()):
            raise ValueError("`passes_on` and `fails_on` list folders, and one is blank")

    def fixtures(self) -> list[tuple[str, Outcome]]:
        """Folders on which its outcome is known. It is tried on them only when a plan starts."""
        passing: list[tuple[str, Outcome]] = [(folder, "passed") for folder in self.passes_on]
        return passing + [(folder, "failed") for folder in self.fails_on]

    def written_paths(self) -> tuple[str, ...]:
        return (self.junit,) if self.junit else ()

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
        earlier = self._left_over(site)
        # As in CI systems, any line of a script can fail it.
        execution = site.execute(f"set -e; {self.run}" if "\n" in self.run.strip() else self.run)
        output = _useful_end(execution.output)
        if execution.status == 0:
            if problem := self._report_problem(site, earlier):
                repair = f"Make `{self.run}` run and pass those tests, and report them."
                return Verdict("failed", f"{self.junit}: {problem}", repair, output)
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
        if self.junit:
            yield from self._report_cases()

    def _report_cases(self) -> Iterable[Case]:
        def case(name: str, expected: Outcome, content: bytes, run: str = "cp a b") -> Case:
            check = Command(run, "b", self.tests, self.min_tests)
            return Case(name, expected, {"a": content, "b": good}, check=check)

        named = [reports.Test(name, "passed") for name in self.tests]
        others = [reports.Test("-", "passed")] * self.min_tests
        good = reports.report(named + others[len(named) :])
        yield case("a satisfying report", "passed", good)
        yield case("a report left over", "failed", good, run="exit 0")
        yield case("a report cut short", "failed", good[:-1])
        yield case("too few tests", "failed", reports.report(others[1:]))
        failing = [*named, *others, reports.Test("-", "failed")]
        yield case("a test failed", "failed", reports.report(failing))
        if named:
            skipping = [reports.Test(named[0].name, "skipped"), *named[1:], *others]
            yield case("a named test skipped", "failed", reports.report(skipping))

    def _reports(self, site: Site) -> dict[Path, tuple[int, int]]:
        """Each file that `junit` matches, with what changes when it is written."""
        if not self.junit:
            return {}
        place, root = site.locate(self.junit), site.locate(".")
        pattern = str(place.relative_to(root) if place.is_relative_to(root) else place)
        files = [place, *(root / f for f in glob.glob(pattern, root_dir=root, recursive=True))]
        return {f: (f.stat().st_ino, f.stat().st_ctime_ns) for f in sorted(files) if f.is_file()}

    def _left_over(self, site: Site) -> dict[Path, tuple[int, int]]:
        """A report that is named outright is removed, with no more rights than the command has."""
        if self.junit and (file := site.locate(self.junit)).is_file() and reports.is_report(file):
            site.execute(f"command -p rm -f -- {shlex.quote(str(file))}")
        return self._reports(site)

    def _report_problem(self, site: Site, earlier: dict[Path, tuple[int, int]]) -> str:
        fresh = [file for file, stamp in self._reports(site).items() if stamp != earlier.get(file)]
        if not fresh:
            return self.junit and "the command did not write it"
        try:
            tests = (test for file in fresh for test in reports.tests_in(file))
            return reports.shortfall(tests, self.tests, self.min_tests)
        except reports.Unreadable as error:
            return f"it {error}" if len(fresh) == 1 else f"one of the files {error}"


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
