"""Ordinary projects get signed with one plain block, and real tasks are gated."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support.needs import REPOSITORY, program, shared
from support.project import Project
from support.specs import block, command


def test_the_demo_refuses_signs_and_audits():
    demo = subprocess.run(["sh", REPOSITORY / "examples/demo.sh"], capture_output=True, text=True)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    for text in ("spec.md:3", "failed", "slugify.py changed", "signed by"):
        assert text in demo.stdout


@pytest.mark.parametrize("grown", [False, True], ids=["new", "grown"])
@pytest.mark.parametrize("environment", [".venv", "venv"])
def test_a_pytest_project(project, monkeypatch, environment, grown):
    venv = project.root / environment
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "tools.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    line = "python -m pytest -q --cov=app --cov-report=xml --cov-report=html"
    files = {"app.py": "x = 1\n", "test_app.py": "import app\ndef test_x():\n    assert app.x\n"}
    if grown:
        project.git("init")
        project.write(".gitignore", "build/\n*.egg-info/\n")
        for name in ("build/lib/app.py", "app.egg-info/PKG-INFO", *files):
            project.write(name, files.get(name, ""))
        subprocess.run(line, shell=True, cwd=project.root, check=True, capture_output=True)
    run = project.start(command("tests", line))
    for name, text in files.items():
        project.write(name, text + "# The agent's work.\n")
    assert run.check().unmet == ()
    assert (project.root / "coverage.xml").exists()
    assert run.finalize().completion


@pytest.mark.parametrize("grown", [False, True], ids=["new", "grown"])
def test_an_npm_project(project, tmp_path, monkeypatch, grown):
    program("npm")
    monkeypatch.setenv("HOME", str(tmp_path))
    scripts = {
        "pretest": "mkdir -p dist && cp index.js dist && date > node_modules/.built",
        "test": "NODE_V8_COVERAGE=coverage/tmp node --test app.test.js",
    }
    project.write(".npmrc", "update-notifier=false\n")
    project.write("package.json", json.dumps({"name": "app", "scripts": scripts}))
    project.write("node_modules/two/index.js", "module.exports = 2")
    project.write("app.test.js", "require('assert').equal(require('./dist'), 3)")
    project.write("index.js", "module.exports = require('two')")
    if grown:
        project.write(".gitignore", "dist\ncoverage\nnode_modules\n")
        subprocess.run(["npm", "test"], cwd=project.root, capture_output=True)
    run = project.start(command("tests", "npm test"))
    assert run.check().unmet[0].state == "failed"
    project.write("index.js", "module.exports = require('two') + 1")
    assert run.check().unmet == ()
    assert run.finalize().completion


TASKS = {
    "3d-scan-calc": block("report", "exists", path="/root/mass_report.json")
    + command("mass", "python -m json.tool mass_report.json | grep main_part_mass"),
    "hvac-control": block("metrics", "exists", path="/root/metrics.json")
    + command("gains", "grep -q Kp tuned_gains.json", needs=["metrics"]),
}


@pytest.mark.parametrize(("name", "blocks"), TASKS.items(), ids=TASKS)
def test_a_real_task_is_refused_bare_and_signed_with_its_correct_outputs(tmp_path, name, blocks):
    task, top = shared(f"data/tasks/{name}"), tmp_path / "container"
    shutil.copytree(task / "input", top)
    workdir = json.loads((task / "meta.json").read_text())["workdir"]
    project = Project(top / workdir.lstrip("/"), tmp_path / "state")
    project.write("task.md", f"{(task / 'instruction.md').read_text()}\n\n{blocks}")
    project.cli("start", "task.md", "--map", f"/={top}", expect=0)
    assert "task.md:" in project.cli("finalize", "--check", expect=1).stdout
    shutil.copytree(task / "good", top, dirs_exist_ok=True)
    project.cli("finalize", "--check", expect=0)
