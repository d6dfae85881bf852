"""A command's JUnit report: named tests pass, enough ran, and it is this run's."""

import pytest

from specharness import InputError
from specharness.compiler import junit
from support.specs import command

TESTS = """\
import pytest

class TestCart:
    @pytest.mark.parametrize("n", ["a/b", "c"])
    def test_adds(self, n): pass

def test_pays(): pass

@pytest.mark.skip
def test_refunds(): pass
"""
GOOD = '<testsuites><testsuite><testcase classname="a.B" name="c()"/></testsuite></testsuites>'


def checked(project, run, **keys):
    return project.start(command("tests", run, **keys)).check().obligations[0]


def test_pytests_report_names_tests_and_deleting_one_falls_below_the_floor(project):
    project.write("tests/test_shop.py", TESTS)
    names = ["test_pays", "tests/test_shop.py::TestCart::test_adds[a/b]", "TestCart.test_adds"]
    line = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q --junitxml=out/report.xml"
    run = project.signed(command("tests", line, junit="out/report.xml", tests=names, min_tests=3))
    project.write("tests/test_shop.py", TESTS.replace("def test_pays(): pass", ""))
    reason = run.check().obligations[0].reason
    assert "out/report.xml: test_pays did not run; 2 tests ran, expected at least 3" in reason


@pytest.mark.parametrize("line", ["true", "touch report.xml", "chmod +x report.xml; true"])
def test_a_report_left_over_earns_no_pass(project, line):
    project.write("report.xml", GOOD)
    assert checked(project, line, junit="report.xml").state == "failed"


def test_of_a_glob_only_the_reports_written_now_count(project):
    project.write("good", GOOD)
    project.write("reports/old.xml", GOOD)
    line = "cp good reports/a.xml; cp good reports/b.xml"
    found = checked(project, line, junit="reports/*.xml", tests="a.B#c", min_tests=3)
    assert found.reason.endswith("reports/*.xml: 2 tests ran, expected at least 3")
    assert (project.root / "reports/old.xml").exists()


def test_a_file_that_is_no_report_is_not_removed(project):
    project.write("pom.xml", "<project/>")
    assert "did not write it" in checked(project, "true", junit="pom.xml").reason
    assert (project.root / "pom.xml").exists()


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        ('<testsuite><testcase name="c"><failure/></testcase></testsuite>', "c failed"),
        ('<testsuite><testcase name="c"><error/></testcase></testsuite>', "c failed"),
        ('<testsuite name="s"><error/><testcase name="c"/></testsuite>', "s failed"),
        ('<testsuite><testcase name="c"><skipped/></testcase></testsuite>', "c skipped; 0 tests"),
        ('<testsuite><testcase name="c" status="notrun"/></testsuite>', "c skipped"),
        ('<testsuite><testcase name="abc"/></testsuite>', "c did not run"),
        ('<testsuite tests="9"/>', "0 tests ran"),
        ("<html/>", "not a JUnit report"),
        (GOOD[:-3], "not whole XML"),
        ('<?xml version="1.0" encoding="odd"?><testsuite/>', "not whole XML"),
        ("", "not whole XML"),
    ],
)
def test_exit_0_does_not_outweigh_the_report(project, report, reason):
    project.write("given", report)
    found = checked(project, "cp given report.xml", junit="report.xml", tests="c")
    assert found.state == "failed"
    assert reason in found.reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_is_read_as_windows_saves_it(project, encoding):
    file = project.write("report.xml", GOOD.replace("><", ">\r\n<").encode(encoding))
    assert list(junit.tests_in(file)) == [("a.B.c()", "passed")]


def test_named_tests_need_a_report(project):
    with pytest.raises(InputError, match="`tests` needs `junit`"):
        checked(project, "true", tests="c")
