from msgspec.structs import astuple

from specharness import Harness, verify
from support import independent
from support.ledgers import scratch_server
from support.sandboxes import require_sandbox
from support.specs import block, command


def test_a_ledger_in_postgresql_answers_like_a_file(project):
    project.write("spec.md", block("out", "exists", path="spec.md"))
    with scratch_server() as server, Harness(project.home, server.database()) as harness:
        run = harness.start("spec.md", folder=project.root)
        run.check()
        run.finalize()
        checkpoint, old = harness.checkpoint(), harness.key()
        new, handed = astuple(harness.rotate_key())
        assert handed == (run.id,)
        assert harness.audit(keys=[old], checkpoints=[checkpoint]).ok
        assert verify(run.receipt().envelope, new, workspace=project.root).ok
        assert harness.sql("SELECT key FROM completions").rows == [(old,)]
        assert run.why("out").steps[-1].type == "completion"


def test_a_sandboxed_completion_keeps_its_level_in_a_receipt(project):
    require_sandbox()
    project.write("spec.md", command("made", "test -f out"))
    project.cli("run", "spec.md", "--", "touch", "out", expect=0)
    run, key = project.harness.find(project.root, closed=True), project.harness.key()
    receipt = run.receipt().envelope
    assert verify(receipt, key, workspace=project.root).completion.trust == "sandboxed"
    assert independent.receipt(receipt, key, project.root)["trust"] == "sandboxed"
    (completion,) = independent.completions(project.ledger, run.id)
    assert completion["event"]["trust"] == "sandboxed"
