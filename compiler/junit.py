"""JUnit XML reports, as test runners of any language write them. A report is streamed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.sax.saxutils import quoteattr

from specharness.ledger.values import listed

MAX_BYTES = 256 << 20
Result = Literal["passed", "failed", "skipped"]


class Unreadable(Exception):
    """The message follows the report's name."""


class Test(NamedTuple):
    """`name` is the class and the test, joined by dots."""

    name: str
    result: Result

    def is_called(self, wanted: str) -> bool:
        """By the end of its name. A name without parameters stands for all of them."""
        names = (self.name, re.sub(r"\[.*\]$|\(.*\)(\[\d+\])?$", "", self.name))
        ends = (f".{wanted}", f".{_dotted(wanted)}")
        return any(f".{name}".endswith(ends) for name in names)


def tests_in(file: Path) -> Iterator[Test]:
    if file.stat().st_size > MAX_BYTES:
        raise Unreadable(f"is over the limit of {MAX_BYTES >> 20} MiB")
    opened: list[Element] = []
    with file.open("rb") as stream:
        try:
            for event, element in iterparse(stream, ("start", "end")):
                if event == "start":
                    if not opened and _tag(element) not in ("testsuite", "testsuites"):
                        raise Unreadable("is not a JUnit report")
                    opened.append(element)
                    continue
                opened.pop()
                if opened and _tag(opened[-1]) != "testcase":
                    yield from _tests_of(element, opened[-1])
                    opened[-1].remove(element)
        except (ParseError, LookupError, ValueError) as error:
            raise Unreadable(f"is not whole XML ({error})") from error


def is_report(file: Path) -> bool:
    try:
        next(tests_in(file), None)
    except (Unreadable, OSError):
        return False
    return True


def shortfall(tests: Iterable[Test], named: Sequence[str], floor: int) -> str:
    """What keeps the tests from counting, or nothing. A skipped test did not run."""
    ran, failed, skipped, unseen = 0, [], [], dict.fromkeys(named)
    for test in tests:
        ran += test.result != "skipped"
        names = [name for name in named if test.is_called(name)]
        for name in names:
            unseen.pop(name, None)
        if test.result == "failed":
            failed.append(test.name[:200])
        elif test.result == "skipped" and names:
            skipped.append(test.name[:200])
    problems = {"failed": failed, "skipped": skipped, "did not run": list(unseen)}
    said = [f"{listed(names)} {what}" for what, names in problems.items() if names]
    if ran < floor:
        said.append(f"{ran} test{'s' * (ran != 1)} ran, expected at least {floor}")
    return "; ".join(said)


def report(tests: Iterable[Test]) -> bytes:
    marks = {"passed": "", "failed": "<failure/>", "skipped": "<skipped/>"}
    cases = (f"<testcase name={quoteattr(t.name)}>{marks[t.result]}</testcase>" for t in tests)
    return f"<testsuite>{''.join(cases)}</testsuite>".encode()


def _tests_of(element: Element, suite: Element) -> Iterator[Test]:
    """A failure outside any test, as of a suite's set-up, counts as a test that failed."""
    if _tag(element) in ("failure", "error"):
        yield Test(suite.get("name") or "a suite", "failed")
    elif _tag(element) == "testcase":
        owner = _dotted(element.get("classname", ""))
        name = ".".join(filter(None, [owner, element.get("name", "").strip()]))
        marks = {_tag(child) for child in element} | {element.get("status", "")}
        if marks & {"failure", "error", "failed", "fail"}:
            yield Test(name, "failed")
        else:
            yield Test(name, "skipped" if marks & {"skipped", "notrun", "disabled"} else "passed")


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _dotted(name: str) -> str:
    """`tests/test_a.py::TestB::test_c[x/y]` is `tests.test_a.TestB.test_c[x/y]` in a report."""
    path, bracket, parameters = name.partition("[")
    return re.sub(r"(\.py)?::|[/#]", ".", path) + bracket + parameters
