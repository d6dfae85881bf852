"""The closure audit claims prevention only where every path to the effect is closed."""

import os
from contextlib import closing

import pytest

from specharness import Policy
from specharness.connection import Connection
from specharness.sandbox import layout
from specharness.sandbox.closure import SURFACES
from specharness.supervisor.supervision import Supervisor
from support.project import events
from support.sandboxes import require_sandbox
from support.specs import block, command


@pytest.fixture(autouse=True)
def files(project):
    for name in ("tests/unit/test_a.py", "tests/data.json", "deep/er/it's a.txt", "src/a.py"):
        project.write(name, "x")


def audited(project, *paths, policy=None, more=""):
    if policy is None:
        require_sandbox()
    run = project.start(block("kept", "unchanged", paths=list(paths)) + more, policy=policy)
    with closing(Connection(project.home)) as connection:
        closure = Supervisor(connection, run.id).audit_closure()
    assert events(run, "closure") == [closure]
    assert not run.check("kept").obligations[0].reason, "a real file was touched"
    return closure


def open_surfaces(closure):
    return {attempt.surface for attempt in closure.attempts if not attempt.prevented}


@pytest.mark.parametrize(
    "pattern", ["tests/**", "tests", "tests/unit/**/*", "deep/er/it's a.txt", "{tests,src}/**"]
)
def test_a_whole_folder_or_file_is_mediated(project, pattern):
    closure = audited(project, pattern)
    assert closure.enforcement == {"kept": "mediated"}
    assert [attempt.surface for attempt in closure.attempts] == list(SURFACES)


def test_every_attempt_succeeds_without_a_sandbox(project):
    closure = audited(project, "tests/**", policy=Policy(sandbox="off"))
    assert closure.enforcement == {"kept": "validated"}
    assert open_surfaces(closure) == set(SURFACES)


def test_the_audit_finds_a_parent_that_was_left_loose(project, monkeypatch):
    monkeypatch.setattr(layout.Layout, "pinned", property(lambda _: set()))
    assert open_surfaces(audited(project, "tests/unit/**")) == {"rename-parent"}


def test_a_glob_that_picks_among_files_can_be_added_to(project):
    closure = audited(project, "tests/**/*.py")
    assert closure.enforcement == {"kept": "validated"}
    assert open_surfaces(closure) == {"add", "add-elsewhere"}


def test_a_file_with_a_second_name_is_only_validated(project):
    os.link(project.root / "tests/data.json", project.root / "src/alias.json")
    assert open_surfaces(audited(project, "tests/**")) == {"alias"}


def test_a_link_that_can_be_replaced_is_only_validated(project):
    (project.root / "checks").symlink_to("tests")
    assert audited(project, "checks/**").enforcement == {"kept": "validated"}


def test_a_choice_that_does_not_exist_can_be_added(project):
    assert open_surfaces(audited(project, "{tests,absent}/**")) == {"add"}


def test_paths_past_the_limit_of_mounts_are_only_validated(project, monkeypatch):
    monkeypatch.setattr(layout, "MAX_GUARDED", 2)
    assert audited(project, "tests/**", "src/**").enforcement == {"kept": "validated"}


def test_a_path_outside_the_workspace_is_mediated(project, tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference/a.txt").write_text("x")
    assert audited(project, "../reference/**").enforcement == {"kept": "mediated"}


def test_an_allowed_folder_in_a_protected_one_is_protected(project, tmp_path):
    (tmp_path / "reference/empty").mkdir(parents=True)
    (tmp_path / "reference/a.txt").write_text("x")
    require_sandbox()
    policy = Policy(writable=(str(tmp_path / "reference/empty"),))
    more = command("closed", "! touch ../reference/empty/new")
    closure = audited(project, "../reference/**", policy=policy, more=more)
    assert closure.enforcement["kept"] == "mediated"
    assert project.harness.find(project.root).check().ready


def test_other_obligations_are_validated_and_guards_are_guarded(project):
    more = command("tests", "true") + block("no-push", "forbid", command="git push")
    assert audited(project, "tests/**", more=more).enforcement == {
        "kept": "mediated",
        "tests": "validated",
        "no-push": "guarded",
    }
