"""The examples, and those in the pages on embedding and teams, do what they say."""

import json
import os
import runpy
import subprocess
import sys

import pytest

from specharness import Harness, LedgerError
from support import postgres as server
from support.needs import REPOSITORY, shared
from support.pages import examples
from support.specs import block


def printed_by(example, capsys):
    runpy.run_path(REPOSITORY / "examples" / example)
    return capsys.readouterr().out


def test_each_program_prints_what_the_page_shows(capsys):
    programs, outputs = (examples("docs/embedding.md", kind) for kind in ("python", "text"))
    assert programs[0].strip() in (REPOSITORY / "examples/embed.py").read_text()
    for program, output in zip(programs, outputs, strict=True):
        exec(program, {"__name__": "example"})
        assert capsys.readouterr().out.strip() == output.strip()


def test_the_asyncio_example_publishes_only_the_reviewed_draft(capsys):
    assert printed_by("embed_asyncio.py", capsys) == "notes: allow\nguide: block\n"


def test_the_refund_example_pays_only_the_right_amount(capsys):
    lines = printed_by("refunds.py", capsys).splitlines()
    assert [line for line in lines if line.startswith(("pay", "signed"))] == [
        *("pay: block", "pay: allow", "signed: True")
    ]
    assert [line.split()[1] for line in lines[-4:]] == ["satisfied"] * 3 + ["stale"]


def test_the_rule_block_signs(project):
    project.write("order.json", '{"days": 3, "paid": 80}')
    project.write("decision.json", '{"refund": 80}')
    assert project.signed(*examples("docs/embedding.md", "markdown"))


def test_a_ledger_is_moved_backed_up_and_restored(project, postgres):
    project.write("a.txt")
    project.signed(block("a", "exists", path="a.txt"))
    urls = {"TEAM_LEDGER": postgres.database(), "RESTORED_LEDGER": postgres.database()}
    path = os.pathsep.join([os.environ["PATH"], str(server.programs())])
    script = "\n".join(examples("docs/teams.md", "sh"))
    environment = os.environ | urls | {"PATH": path}
    subprocess.run(["sh", "-ec", script], cwd=project.root, env=environment, check=True)
    with Harness(project.home, urls["RESTORED_LEDGER"]) as restored:
        assert restored.audit() == project.harness.audit()
        restored.find(project.root).close()


def test_the_grants_let_a_machine_write_and_an_auditor_only_read(project, postgres):
    url = postgres.database()
    project.write("spec.md", block("a", "exists", path="spec.md"))
    with Harness(ledger=url) as owner:
        owner.start("spec.md", folder=project.root).close()
    for role in ("machine", "auditor"):
        postgres.execute(url, f"CREATE ROLE {role} LOGIN PASSWORD '{server.PASSWORD}'")
    postgres.execute(url, *examples("docs/teams.md", "sql"))
    with Harness(ledger=url.replace("owner", "auditor")) as auditor:
        assert auditor.audit().ok
        with pytest.raises(LedgerError, match="permission denied"):
            auditor.start("spec.md", folder=project.root)
    with Harness(ledger=url.replace("owner", "machine")) as machine:
        assert machine.start("spec.md", folder=project.root).check().ready


def test_the_guidebench_script_counts_and_scores_a_sample(tmp_path):
    for name in ("math_tasks.json", "chat_tasks.json"):
        tasks = json.loads(shared(f"data/guidebench/{name}").read_bytes())
        (tmp_path / name).write_text(json.dumps(tasks[:3]))
    printed = subprocess.check_output([sys.executable, REPOSITORY / "bench/guidebench", tmp_path])
    lines = (line.split(": ", 1) for line in printed.decode().splitlines())
    results = {name: json.loads(value) for name, value in lines}
    assert (results["tasks"], results["instances"]["hard"], results["audit"]) == (6, 9, True)
    assert results["references"] == {"accepted": 2, "refused": 1}
