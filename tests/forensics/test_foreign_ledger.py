import pytest

from specharness import Harness, Ledger, Requirement, Rule, verify
from specharness.ledger.keys import Key
from support.project import Project
from support.proofs import copied
from support.specs import block, command

READING = (
    ("status", "--at", "5"),
    ("status", "--since", "2"),
    ("status",),
    ("why", "tests"),
    ("log", "--type", "completion"),
    ("sql", "SELECT * FROM completions"),
    ("stats",),
    ("audit",),
    ("report",),
)


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def auditor(tmp_path):
    return Project(tmp_path / "auditor" / "desk", tmp_path / "auditor" / "state")


def test_reading_a_copy_needs_no_run_id_creates_nothing_and_executes_nothing(
    project, auditor, tmp_path
):
    project.signed(
        command("tests", "touch ran", outputs=["ran"]) + block("s", "exists", path="spec.md")
    )
    (project.root / "ran").unlink()
    copied(project.ledger, auditor.root / "theirs.db").chmod(0o444)
    project.write("edited afterwards")
    before = files(tmp_path)
    for arguments in READING:
        assert auditor.cli(*arguments, "--ledger", "theirs.db", expect=0).stdout
    assert files(tmp_path) == before


def test_several_runs_are_listed(project, worked, auditor):
    worked.close()
    second = project.start(block("out", "exists", path="out"))
    said = auditor.cli("log", "--ledger", project.ledger, expect=2).stderr
    assert [line.split()[0] for line in said.splitlines()[1:]] == [worked.id, second.id]
    assert not auditor.home.exists()


def test_another_folders_run_is_never_taken_for_this_folders(project, worked, auditor):
    for arguments in (("status",), ("status", "--ledger", project.ledger), ("log",)):
        assert worked.id in project.cli(*arguments, cwd=auditor.root, expect=2).stderr


def test_ones_own_copy_is_read_and_left_as_it_is(project, worked, auditor):
    copy = copied(project.ledger, auditor.root / "copy.db")
    before = files(auditor.root)
    project.cli("why", "tests", "--ledger", copy, cwd=auditor.root, expect=0)
    assert files(auditor.root) == before


def test_an_embedded_run_has_no_workspace_and_answers_all_the_same(auditor, tmp_path):
    path = tmp_path / "app.db"
    with Ledger(path, key=Key.generate("").to_pem()) as ledger:
        run = ledger.start(
            "order-1",
            [
                Requirement(
                    "tests",
                    "Keep it small.",
                    Rule(then="total < 10", accepts=({"total": 1},), refuses=({"total": 11},)),
                )
            ],
        )
        for total in (1, 2):
            run.observe({"total": total})
            run.check()
            assert run.finalize().completion
        receipt = run.receipt().envelope
    for arguments in READING:
        assert auditor.cli(*arguments, "--ledger", path).returncode < 2
    with Harness(auditor.home, path) as harness:
        assert "total changed" in harness.run("order-1").why("tests").steps[1].text
        key = harness.audit().completions[0].signed_by.key
    assert verify(receipt, key).local == ("total",)
