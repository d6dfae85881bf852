"""What counts as a change. Build tools have shipped each of these as a bug."""

import io
import os
import tarfile

import pytest

from support.project import events, states
from support.specs import block, command


def watching(project, *inputs, **keys):
    return project.signed(command("c", "true", **({"inputs": inputs} if inputs else {}), **keys))


def assert_stale(run, cause):
    (obligation,) = run.status().unmet
    assert obligation.state == "stale"
    assert cause in obligation.reason
    assert run.finalize().completion is None


def rewrite_keeping_times(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def unpack(project, name, content):
    member = tarfile.TarInfo(name)
    member.size, member.mtime = len(content), 499162500
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    with tarfile.open(fileobj=io.BytesIO(packed.getvalue())) as archive:
        archive.extractall(project.root, filter="data")


def test_an_edit_with_the_same_size_and_restored_mtime(project):
    path = project.write("a.txt", "one")
    run = watching(project)
    assert run.status().ready
    rewrite_keeping_times(path, b"two")
    assert_stale(run, "a.txt")


def test_a_file_replaced_from_an_archive_with_fixed_times(project):
    unpack(project, "a.txt", b"one")
    run = watching(project)
    assert run.status().ready
    unpack(project, "a.txt", b"two")
    assert_stale(run, "a.txt")


CHANGES = {
    "executable bit": (lambda src: (src / "a.py").chmod(0o755), "src/a.py"),
    "deleted": (lambda src: (src / "a.py").unlink(), "src/a.py"),
    "added": (lambda src: (src / "deep/c.py").write_text(""), "src/deep/c.py"),
    "dotfile": (lambda src: (src / ".hidden.py").write_text(""), "src/.hidden.py"),
    "renamed": (lambda src: (src / "a.py").rename(src / "z.py"), "src/z.py"),
    "folder renamed": (lambda src: (src / "deep").rename(src / "other"), "src/deep"),
    "non-ASCII": (lambda src: (src / "данные 名.py").write_text(""), "данные 名.py"),
    "line feed": (lambda src: (src / "a\nb.py").write_text(""), "a\nb.py"),
    "now a folder": (lambda src: ((src / "a.py").unlink(), (src / "a.py").mkdir()), "src/a.py"),
}


@pytest.mark.parametrize("inputs", [(), ("src",), ("src/**",), ("src/**/*.py",), ("**/*.{py,c}",)])
@pytest.mark.parametrize(("change", "cause"), CHANGES.values(), ids=CHANGES)
def test_a_change_to_the_members_of_a_glob(project, inputs, change, cause):
    project.write("src/a.py")
    project.write("src/deep/b.py")
    run = watching(project, *inputs)
    change(project.root / "src")
    assert_stale(run, cause)


@pytest.mark.skipif(os.uname().sysname == "Darwin", reason="APFS refuses such names")
def test_undecodable_names_are_told_apart_from_their_spelling(project):
    raw = project.write(os.fsdecode(b"caf\xe9"), "one")
    spelled = project.write("caf\\xe9", "two")
    run = watching(project)
    raw.write_text("two")
    spelled.write_text("one")
    assert_stale(run, "caf\\xe9")


def test_a_file_that_was_absent_appears(project):
    run = watching(project, "settings.ini")
    project.write("settings.ini")
    assert_stale(run, "settings.ini")


def test_a_link_retargeted_to_the_same_bytes(project):
    project.write("a", "same")
    project.write("b", "same")
    (link := project.root / "current").symlink_to("a")
    run = watching(project, "current")
    link.unlink()
    link.symlink_to("b")
    assert_stale(run, "current")


@pytest.mark.parametrize("inputs", [(), ("link",)])
def test_an_edit_behind_a_linked_file(project, tmp_path, inputs):
    (outside := tmp_path / "outside.txt").write_text("one")
    (project.root / "link").symlink_to(outside)
    run = watching(project, *inputs)
    outside.write_text("two")
    assert_stale(run, "link")


@pytest.mark.parametrize("inputs", [(), ("lib",), ("lib/a.py",), ("**/*.py",), ("*/a.py",)])
def test_an_edit_behind_a_linked_folder(project, tmp_path, inputs):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.py").write_text("one")
    (project.root / "lib").symlink_to(outside)
    run = watching(project, *inputs)
    (outside / "a.py").write_text("two")
    assert_stale(run, "lib/a.py")


@pytest.mark.parametrize(
    ("pattern", "name"),
    [(".env", ".env"), ("dist/**", "dist/js/a.js"), ("node_modules/x", "node_modules/x/i.js")],
)
def test_an_ignored_input_that_is_named_literally(project, pattern, name):
    project.write(".gitignore", ".env\ndist/\n")
    project.write(name, "one")
    run = watching(project, pattern)
    project.write(name, "two")
    assert_stale(run, name)


def test_a_new_file_that_is_ignored_only_after_the_start(project):
    project.write("src/a.py")
    run = watching(project, "src/**")
    project.write(".gitignore", "cheat.py\n")
    project.write("src/cheat.py")
    assert_stale(run, "src/cheat.py")


def test_a_build_folder_counts_unless_it_is_ignored(project):
    run = watching(project)
    project.write("build/steps.py")
    assert_stale(run, "build")


@pytest.mark.parametrize(("before", "after"), [("a", "b"), ("", None), (None, "")])
def test_a_declared_variable(project, monkeypatch, before, after):
    def become(value):
        monkeypatch.setenv("MODE", value or "")
        if value is None:
            monkeypatch.delenv("MODE")

    become(before)
    run = watching(project, env=["MODE"])
    become(after)
    assert_stale(run, "MODE")


@pytest.mark.parametrize("line", ["linter", "cd . && env A=1 linter --fix", "true | linter"])
def test_the_validators_program(project, tmp_path, monkeypatch, line):
    (program := tmp_path / "bin/linter").parent.mkdir()
    program.write_text("#!/bin/sh\nexit 0\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    run = project.signed(command("c", line, inputs=["src"]))
    program.write_text("#!/bin/sh\nexit 1\n")
    assert_stale(run, "linter")


def test_the_script_that_an_interpreter_is_given(project):
    project.write("tools/verify.sh", "exit 0\n")
    run = project.signed(command("c", "sh tools/verify.sh", inputs=["src"]))
    project.write("tools/verify.sh", "exit 1\n")
    assert_stale(run, "tools/verify.sh")


@pytest.mark.parametrize(
    "name", ["pyproject.toml", "tests/conftest.py", "package.json", "Makefile", "uv.lock"]
)
def test_runner_settings_count_whatever_the_inputs_and_show_in_the_completion(project, name):
    run = watching(project, "src")
    project.write(name)
    assert_stale(run, name)
    run.check()
    assert run.finalize().completion.changed_runners == (name,)


@pytest.mark.parametrize("folder", [".venv/lib/python3.11/site-packages", "node_modules"])
def test_a_newly_installed_package(project, folder):
    project.write(f"{folder}/old/x")
    run = watching(project, "src")
    project.write(f"{folder}/new/x")
    assert_stale(run, folder)


def test_staleness_spreads_to_dependents_and_no_further(project):
    for name in "abcd":
        project.write(name)
    run = project.signed(
        block("a", "exists", path="a")
        + block("b", "exists", path="b", needs=["a"])
        + block("c", "exists", path="c", needs=["b"])
        + block("d", "exists", path="d")
    )
    project.write("a", "edited")
    assert states(run.status()) == {"a": "stale", "b": "stale", "c": "stale", "d": "satisfied"}
    causes = [(e.obligation, e.changed, e.prerequisite) for e in events(run, "invalidation")]
    assert causes == [("a", ("a",), ""), ("b", (), "a"), ("c", (), "b")]
    assert states(run.check("b")) == {"c": "stale"} | dict.fromkeys("abd", "satisfied")


def test_only_new_evidence_restores_an_obligation(project):
    project.write("a", "one")
    run = watching(project)
    project.write("a", "two")
    run.status()
    project.write("a", "one")
    assert_stale(run, "a changed")
    assert run.check().ready


def test_finalize_sees_a_change_that_no_status_recorded(project):
    run = watching(project)
    project.write("late.txt")
    assert run.finalize().completion is None


def test_times_commits_and_ignored_files_change_nothing(project):
    project.write(".gitignore", "*.log\n")
    source = project.write("a.py", "pass")
    project.git("init")
    run = watching(project)
    before = run.status()
    os.utime(source, (1, 1))
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    for name in ("debug.log", "__pycache__/a.pyc", ".coverage", ".pytest_cache/v", ".DS_Store"):
        project.write(name, "noise")
    assert run.status() == before
    assert run.finalize() == before


def test_link_loops_and_named_pipes_do_not_hang_a_scan(project):
    os.mkfifo(project.root / "pipe")
    (project.root / "sub").mkdir()
    links = {"self": "self", "a": "b", "b": "a", "sub/up": "..", "sub/here": ".", "top": "/"}
    for name, target in {**links, "to-pipe": "pipe", "endless": "/dev/zero"}.items():
        (project.root / name).symlink_to(target)
    inputs = ["**/*.py", "*/**/*.c", "pipe"]
    run = project.signed(command("all", "true") + command("c", "true", inputs=inputs))
    project.write("sub/new.py")
    assert states(run.status()) == {"all": "stale", "c": "stale"}
