import os
import shutil

import pytest

from specharness.proof.verification import verify
from support.project import Project
from support.proofs import clone
from support.specs import block, command


def changes(project, receipt, folder):
    found = verify(receipt, project.harness.key(), workspace=folder)
    assert found.ok == (not found.differences), found.problems
    return {change.path: change.change for change in found.differences}


def test_an_honest_clone_passes_with_the_receipt_committed_in_it(project, tmp_path):
    project.write(".gitignore", ".env\ndist/\nvendor/\n")
    for name in (".env", "conftest.py", "src/naïve \\ name.py", "vendor/lib.py", "src/a\nb"):
        project.write(name, name)
    project.write("run.sh", "#!/bin/sh\nmkdir -p dist; date +%N | tee dist/app > log").chmod(0o755)
    (project.root / "empty").mkdir()
    (project.root / "alias").symlink_to("src")
    (project.root / "lib").symlink_to("vendor")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "big").write_text("only here")
    (project.root / "data").symlink_to(tmp_path / "data")
    (project.root / "data-too").symlink_to("data")
    project.git("init", "-q")
    spec = command("build", "./run.sh", outputs=["dist/**", "log"])
    run = project.signed(spec + command("env", "true", inputs=[".env", "dist"], needs=["build"]))
    project.write(".git/info/exclude", "log\n")
    project.git("add", "-A")
    receipt = project.write("receipt.json", run.receipt().envelope)
    folder = clone(project, tmp_path / "else" / "where")
    shutil.rmtree(tmp_path / "data")
    assert changes(project, folder / "receipt.json", folder) == {}
    assert changes(project, receipt.read_bytes(), folder) == {}
    assert changes(project, receipt, project.root) == {}


def test_the_files_that_differ_are_named(project, signed, tmp_path):
    folder = clone(project, tmp_path / "clone")
    (folder / "src/app.txt").write_text("wrong\n")
    (folder / "src/.new").write_text("")
    (folder / "spec.md").unlink()
    (folder / "check.sh").chmod(0o755)
    assert changes(project, signed.receipt().envelope, folder) == {
        "check.sh": "changed",
        "spec.md": "removed",
        "src/.new": "added",
        "src/app.txt": "changed",
    }


def test_only_dependencies_are_compared_and_scripts_and_runner_settings_are_such(project, tmp_path):
    project.write("src/app.py")
    project.write("test.sh", "#!/bin/sh\n").chmod(0o755)
    run = project.signed(command("tests", "./test.sh", inputs=["src/*.py"]))
    folder = clone(project, tmp_path / "clone")
    for name in ("README.md", "src/notes.txt", "src/conftest.py", "Makefile", "test.sh"):
        (folder / name).write_text("new")
    found = changes(project, run.receipt().envelope, folder)
    assert found == {"Makefile": "added", "src/conftest.py": "added", "test.sh": "changed"}


def test_an_ignored_dependency_counts_once_it_is_committed(project, tmp_path):
    project.write(".gitignore", "conftest.py\n")
    receipt = project.signed(command("tests", "true")).receipt().envelope
    other = Project(clone(project, tmp_path / "clone"), tmp_path / "unused")
    other.write("conftest.py", "collect_ignore_glob = ['*']")
    assert changes(project, receipt, other.root) == {}
    other.git("add", "--force", "conftest.py")
    assert changes(project, receipt, other.root) == {"conftest.py": "added"}


def test_a_clone_cannot_hide_a_file_with_its_own_ignore_rules(project, signed, tmp_path):
    folder = clone(project, tmp_path / "clone")
    (folder / "src/.gitignore").write_text("*\n")
    (folder / "src/extra.py").write_text("")
    assert set(changes(project, signed.receipt().envelope, folder)) == {
        "src/.gitignore",
        "src/extra.py",
    }


def test_a_committed_output_is_compared(project, tmp_path):
    run = project.signed(command("make", "echo made > made.txt", outputs=["made.txt"]))
    folder = clone(project, tmp_path / "clone")
    receipt = run.receipt().envelope
    assert changes(project, receipt, folder) == {}
    (folder / "made.txt").unlink()
    assert changes(project, receipt, folder) == {"made.txt": "removed"}


def test_an_output_committed_after_the_receipt_must_be_the_one_that_was_made(project, tmp_path):
    project.git("init", "-q")
    run = project.signed(command("make", "echo made > made.txt", outputs=["made.txt"]))
    receipt = run.receipt().envelope
    folder = clone(project, tmp_path / "clone")
    assert changes(project, receipt, folder) == {}
    (folder / "made.txt").write_text("by hand")
    assert list(changes(project, receipt, folder)) == ["made.txt"]


def test_a_new_receipt_may_replace_the_one_that_was_signed_over(project, signed, tmp_path):
    project.write("receipt.json", signed.receipt().envelope)
    signed.check()
    signed.finalize()
    project.write("receipt.json", signed.receipt().envelope)
    folder = clone(project, tmp_path / "clone")
    assert changes(project, folder / "receipt.json", folder) == {}


@pytest.mark.parametrize("name", ["src/app.txt", "src/json.py"])
def test_the_receipts_bytes_excuse_no_other_file(project, signed, name):
    receipt = project.write("receipt.json", signed.receipt().envelope)
    project.write(name, receipt.read_bytes())
    assert list(changes(project, receipt, project.root)) == [name]


def test_mapped_paths_are_found_in_a_clone(project, tmp_path):
    project.write("out/a.csv")
    run = project.signed(block("csv", "exists", path="/app/out/*.csv"), maps={"/app": "."})
    folder = clone(project, tmp_path / "clone")
    assert changes(project, run.receipt().envelope, folder) == {}
    (folder / "out/b.csv").write_text("")
    assert changes(project, run.receipt().envelope, folder) == {"out/b.csv": "added"}


def test_a_link_is_compared_by_its_text_and_by_what_a_clone_finds_behind_it(project, tmp_path):
    project.write("shared/config", "a")
    (project.root / "src").mkdir()
    (project.root / "src/config").symlink_to("../shared/config")
    (project.root / "src/away").symlink_to(tmp_path / "one")
    run = project.signed(command("tests", "true", inputs=["src"]))
    folder = clone(project, tmp_path / "clone")
    (folder / "shared/config").write_text("b")
    (folder / "src/away").unlink()
    (folder / "src/away").symlink_to(tmp_path / "two")
    assert list(changes(project, run.receipt().envelope, folder)) == ["src/away", "src/config"]


def test_receipt_warns_of_inputs_that_git_does_not_track(project):
    project.git("init", "-q")
    project.write(".gitignore", ".env\n")
    project.write(".env")
    project.write("src/new.py")
    run = project.signed(command("tests", "true", inputs=["src", ".env"]))
    untracked, ignored = run.receipt().warnings
    assert untracked.startswith("git does not track src/new.py; a clone")
    assert ignored.startswith("git does not track .env; `verify` will not")
    project.git("add", "--force", ".")
    assert run.receipt().warnings == ()


def test_git_runs_nothing_that_the_repository_configures(project, signed, tmp_path):
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    assert changes(project, signed.receipt().envelope, project.root) == {}
    assert not (tmp_path / "ran").exists()


def test_what_git_cannot_carry_is_local(project, tmp_path):
    project.write("venv/lib/python3.11/site-packages/package.py")
    os.mkfifo(project.root / "pipe")
    receipt = project.signed(command("tests", "true")).receipt().envelope
    assert changes(project, receipt, project.root) == {}
    assert changes(project, receipt, clone(project, tmp_path / "clone")) == {}


def test_an_ignored_dependency_counts_in_a_clone_that_git_cannot_read(project, tmp_path):
    project.write(".gitignore", "conftest.py\n")
    receipt = project.signed(command("tests", "true")).receipt().envelope
    folder = clone(project, tmp_path / "clone")
    (folder / "conftest.py").write_text("")
    (folder / ".git/index").write_text("broken")
    assert changes(project, receipt, folder) == {"conftest.py": "added"}
