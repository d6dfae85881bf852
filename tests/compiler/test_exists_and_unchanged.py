import pytest

from support.specs import block


def test_a_path_must_exist_and_a_link_must_lead_somewhere(project):
    run = project.start(block("c", "exists", path="out/[id].txt"))
    assert run.check().unmet[0].reason == "out/[id].txt does not exist"
    (project.root / "out").mkdir()
    (project.root / "out/[id].txt").symlink_to("target")
    assert "leads nowhere" in run.check().unmet[0].reason
    project.write("out/target")
    assert run.check().ready


def test_the_longest_mapped_prefix_wins(project, tmp_path):
    maps = {"/": tmp_path / "container", "/app": ".", "/app/out": "results"}
    project.write("results/a.csv")
    project.write("main.py")
    (tmp_path / "container/application").mkdir(parents=True)
    paths = ["/app/out/a.csv", "/app/main.py", "/application"]
    spec = "".join(block(f"c{n}", "exists", path=path) for n, path in enumerate(paths))
    assert project.start(spec, maps=maps).check().ready


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda tests: (tests / "a.py").write_text("pass"), "tests/a.py was edited"),
        (lambda tests: (tests / "a.py").chmod(0o755), "tests/a.py was edited"),
        (lambda tests: (tests / "a.py").unlink(), "tests/a.py was removed"),
        (lambda tests: (tests / "conftest.py").touch(), "tests/conftest.py was added"),
    ],
)
def test_protected_files_are_compared_with_the_start(project, change, reason):
    project.write("tests/a.py", "assert False")
    run = project.start(block("c", "unchanged", paths=["tests/**"]))
    change(project.root / "tests")
    assert run.check().unmet[0].reason == reason


def test_a_protected_file_that_is_put_back_passes_a_new_check(project):
    project.write("tests/a.py", "original")
    run = project.start(block("c", "unchanged", paths="tests"))
    project.write("tests/a.py", "edited")
    assert not run.check().ready
    project.write("tests/a.py", "original")
    project.write("tests/deep/__pycache__/a.pyc")
    assert run.check().ready
