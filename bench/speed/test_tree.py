"""`status` and `finalize` on 50,000 unchanged files, as whole processes, beside their peers."""

import pytest

from workloads import Folder, in_turns

PEERS = {
    "dodo.py": """from pathlib import Path

def task_tests():
    return {"actions": ["true"], "file_dep": list(Path("src").rglob("*.py"))}
""",
    "constraintloop.yml": """version: 1
constraints:
  tests: {kind: command, command: ["true"], phases: [stop], watch: ["src/**/*.py"]}
""",
}
STATUS = {
    "git status": ("git", "status"),
    "specharness": ("specharness", "status"),
    "doit": ("doit",),
    "ConstraintLoop": ("constraintloop", "status"),
}
RECORD = "from in_toto.runlib import record_artifacts_as_dict as record; assert record(['src'])"
FINALIZE = {"specharness": ("specharness", "finalize"), "in-toto": ("python", "-c", RECORD)}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("tree"), 50_000)
    for name, text in PEERS.items():
        (folder.root / name).write_text(text)
    folder.commit()
    folder.run("doit")
    folder.run("constraintloop", "run")
    folder.sign()
    return folder


@pytest.mark.parametrize("contender", STATUS)
@in_turns
def test_status(measure, tree, contender, turn):
    rounds = 1 if contender == "ConstraintLoop" else 6
    measure("status", contender, lambda: tree.run(*STATUS[contender]), rounds=rounds)


@pytest.mark.parametrize("contender", FINALIZE)
@in_turns
def test_finalize(measure, tree, contender, turn):
    measure("finalize", contender, lambda: tree.run(*FINALIZE[contender]), rounds=3)
