"""The manual names everything that there is, leads nowhere else, and its examples work."""

import json
import re
import subprocess
import sys

import pytest

import specharness
from specharness.workspace.ignores import ALWAYS
from specharness.workspace.surroundings import FROZEN
from support.needs import REPOSITORY
from support.pages import examples, page
from support.specs import command
from support.surface import commands

PAGES = ["README.md", "CONTRIBUTING.md", *(f"docs/{p.name}" for p in REPOSITORY.glob("docs/*.md"))]


def run(project, *line):
    done = subprocess.run(line, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readme_gates_and_audits_a_project(project):
    printed = run(project, "sh", "-ec", "\n".join(examples("README.md", "sh")))
    assert re.search(r"refused, with.*Signed.*stale: greet.sh changed", printed, re.DOTALL)
    assert len(project.harness.audit().completions) == 1


def test_the_readme_embeds_a_ledger(project):
    (program,) = examples("README.md", "python")
    assert run(project, sys.executable, "-c", program) == ""


def test_the_example_spec_is_refused_and_then_signed(project):
    project.write("src/a.txt", "goodbye")
    started = project.start(*examples("docs/specs.md", "markdown"))
    assert [obligation.id for obligation in started.check().unmet] == ["greets"]
    project.write("src/a.txt", "hello")
    assert started.check().ready


def test_the_python_example_signs_and_the_json_example_has_real_fields(project):
    project.write("spec.md", command("tests", "true"))
    (program,) = examples("docs/commands.md", "python")
    assert run(project, sys.executable, "-c", program).startswith("signed by ed25519:")
    shown = json.loads(*examples("docs/commands.md", "json"))
    real = project.cli("status", "--json").json
    assert shown.keys() <= real.keys()
    assert shown["obligations"][0].keys() <= real["obligations"][0].keys()


def test_the_repositorys_own_spec_gates_lint_types_and_tests():
    plan = specharness.compile("spec.md", folder=REPOSITORY)
    assert [o.id for o in plan.obligations if o.disposition == "hard"] == ["lint", "types", "tests"]


def test_every_command_and_option_is_documented():
    manual = "\n".join(map(page, PAGES))
    for name, options in commands().items():
        assert re.search(rf"`{name}[ `]", page("docs/commands.md")), name
        for spellings in options:
            assert any(re.search(rf"{spelling}\b", manual) for spelling in spellings), spellings


@pytest.mark.parametrize(
    ("name", "listed"), [("docs/specs.md", FROZEN), ("docs/freshness.md", ALWAYS)]
)
def test_fixed_lists_are_documented(name, listed):
    assert [entry for entry in listed if f"`{entry}`" not in page(name)] == []


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1|`.*?`(?!\]\()", "", page(name))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (REPOSITORY / name).parent / path if path else REPOSITORY / name
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
