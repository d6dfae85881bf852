"""The product as users get it: from a wheel or a git URL, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from support.needs import REPOSITORY, program
from support.specs import block

PROGRAM = """
import compiler, ledger, specharness
assert (compiler.OWNER, ledger.OWNER) == ("user", "user")
with specharness.Harness() as harness:
    print(specharness.__file__, len(harness.audit().completions))
"""


def run(*line, cwd=None):
    done = subprocess.run(line, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of_the_source(folder):
    folder.mkdir()
    for name in ("specharness", "ledger", "projections", "compiler"):
        shutil.copytree(REPOSITORY / name, folder / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def wheel(source):
    """Built from the source distribution, as a release would be."""
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        run(program("git"), *who, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [wheel, git_url])
def test_it_works_beside_packages_of_the_same_names(project, tmp_path, packaged):
    source, venv = copy_of_the_source(tmp_path / "source"), tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/*/site-packages")
    # The dependencies are borrowed, so that no index is needed. The checkout does not come along.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(venv / "bin/python", "-m", "pip", "install", *offline, packaged(source))
    shutil.rmtree(source)
    installed = {path.name.split("-")[0] for path in packages.iterdir() if path.is_dir()}
    assert installed == {"specharness"}
    assert (packages / "specharness/py.typed").exists()

    for name in ("ledger", "compiler"):
        project.write(f"{name}/__init__.py", "OWNER = 'user'")
    project.write("spec.md", block("c", "exists", path="ledger"))
    run(venv / "bin/specharness", "start", "spec.md", cwd=project.root)
    run(venv / "bin/specharness", "finalize", "--check", cwd=project.root)
    printed = run(venv / "bin/python", "-c", PROGRAM, cwd=project.root)
    assert printed == f"{packages}/specharness/__init__.py 1\n"
