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
