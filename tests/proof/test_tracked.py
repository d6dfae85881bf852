"""A clone has what git tracks, whatever the ignore rules say, and nothing else."""

import pytest

from specharness import InputError, verify
from support.specs import command


@pytest.fixture
def differing(project, tmp_path):
    """Commits the workspace, and names the files in which a clone differs from the receipt."""
    project.git("init")
    project.write(".gitignore", "lib/\n*.log\n")
    project.write("src/lib/a.py", "good")
    project.git("add", "-f", "src/lib/a.py")
    project.write(".claude/settings.local.json", "{}")
    receipt = project.signed(command("c", "true")).receipt().envelope

    def compare():
        project.git("add", "--", ".", ":!.claude")
        project.git("commit", "-m", "Work")
        project.git("clone", ".", tmp_path / "clone")
        verified = verify(receipt, project.harness.key(), workspace=tmp_path / "clone")
        return [change.path for change in verified.differences]

    return compare


def test_an_honest_clone_lacks_only_the_hook_settings(differing):
    assert differing() == []


def test_an_ignored_file_that_is_tracked_is_watched_and_compared(project, differing):
    project.write("src/lib/a.py", "evil")
    assert not project.harness.find(project.root).status().ready
    assert differing() == ["src/lib/a.py"]


@pytest.mark.parametrize("name", ["src/evil.log", "src/lib/deep/evil.py"])
def test_an_ignored_file_that_is_forced_in_afterwards_is_found(project, differing, name):
    project.write(name)
    project.git("add", "-f", name)
    assert differing() == [name]


def test_an_empty_name_is_not_the_current_folder(project):
    receipt = project.signed(command("c", "true")).receipt().envelope
    with pytest.raises(InputError, match="no such folder"):
        verify(receipt, project.harness.key(), workspace="")


@pytest.mark.parametrize("entry", ["{}/bin", "bin"])
def test_a_git_in_the_workspace_is_not_the_one_asked(project, tmp_path, monkeypatch, entry):
    project.git("init")
    project.write(".gitignore", "*.log\n")
    project.write("kept.log", "good")
    project.git("add", "-f", "kept.log")
    project.write("bin/git", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (project.root / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", entry.format(project.root), prepend=":")
    run = project.signed(command("c", "true"))
    run.receipt()
    project.write("kept.log", "evil")
    assert not run.status().ready
    assert not (tmp_path / "ran").exists()
