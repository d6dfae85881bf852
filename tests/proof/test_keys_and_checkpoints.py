import json

import pytest
from msgspec.structs import astuple

from specharness import Harness, InputError, verify
from specharness.ledger.keys import Key
from support.project import Project, events
from support.proofs import copied, forget_runs
from support.specs import block

SPEC = block("spec", "exists", path="spec.md")


def audited(ledger, **options):
    with Harness(ledger=ledger) as harness:
        return harness.audit(**options)


def sign_again(project, run):
    project.write(f"src/{len(list(project.root.rglob('*')))}.txt")
    run.check()
    return run.finalize().completion


def test_old_completions_still_verify_after_a_rotation(project, signed):
    harness = project.harness
    old, receipt = harness.key(), signed.receipt().envelope
    new, handed = astuple(harness.rotate_key())
    assert (handed, harness.key() == new != old) == ((signed.id,), True)
    assert events(signed, "handover")[0].keys == (new,)
    assert verify(receipt, old).ok
    assert verify(signed.receipt().envelope, new).completion.signed_by.key == old
    sign_again(project, signed)
    audit = harness.audit(keys=[old, new])
    assert (audit.ok, [c.signed_by.key for c in audit.completions]) == (True, [old, new])


def test_a_closed_run_keeps_its_receipt_after_a_rotation(project, signed):
    signed.close()
    new, handed = astuple(project.harness.rotate_key())
    assert handed == ()
    assert verify(signed.receipt().envelope, new).ok


def test_a_run_in_another_ledger_is_handed_over_by_rotating_there(project, tmp_path):
    project.write("spec.md", SPEC)
    with Harness(project.home, tmp_path / "second.db") as second:
        run = second.start("spec.md", folder=project.root)
        project.harness.rotate_key()
        assert second.rotate_key().runs == (run.id,)
        run.check()
        assert run.finalize().completion


def test_a_rotation_leaves_other_peoples_runs_alone(project, signed, tmp_path):
    with Harness(tmp_path / "colleague", project.ledger) as colleague:
        assert colleague.rotate_key().runs == ()
    assert sign_again(project, signed)


def test_pinning_finds_a_ledger_that_is_whole_but_signed_by_another(project, signed):
    assert project.harness.audit().ok
    pinned = project.harness.audit(keys=[Key.generate("").public])
    assert (pinned.ok, pinned.completions) == (False, ())
    assert project.harness.key() in pinned.problems[0].message


def test_trust_does_not_follow_a_handover(project, signed):
    old = project.harness.key()
    project.harness.rotate_key()
    sign_again(project, signed)
    pinned = project.harness.audit(keys=[old])
    assert (pinned.ok, [c.signed_by.key for c in pinned.completions]) == (False, [old])


def test_completions_are_chosen_by_signer_and_date(project, signed):
    old = project.harness.key()
    project.harness.rotate_key()
    first, second = signed.status().completion, sign_again(project, signed)

    def chosen(**filters):
        return [completion.seq for completion in project.harness.audit(**filters).completions]

    both = [first.seq, second.seq]
    assert chosen(signer=old) == [first.seq]
    assert chosen(signer="tester") == chosen(signer=first.signed_by.name) == both
    assert chosen(since=first.at[:10], until=second.at[:10]) == both
    assert chosen(since=first.at, until=second.at) == both
    assert chosen(since=first.at.replace("Z", "-01:00")) == []
    assert chosen(signer="nobody") == chosen(until="2001-01-01") == []
    with pytest.raises(InputError, match="write 2026-01-31"):
        chosen(since="01/02/2026")


def test_a_ledger_that_has_grown_extends_its_checkpoints(project, signed):
    first = project.harness.checkpoint()
    sign_again(project, signed)
    both = [first, project.harness.checkpoint()]
    assert project.harness.audit(checkpoints=both, keys=[project.harness.key()]).ok


def test_only_a_checkpoint_finds_a_cut_tail(project, signed, tmp_path):
    seq, checkpoint = signed.status().seq, project.harness.checkpoint()
    cut = f"DELETE FROM stored_events WHERE originator_version = {seq}"
    copy = copied(project.ledger, tmp_path / "copy.db", cut)
    assert audited(copy).ok
    (problem,) = audited(copy, checkpoints=[checkpoint]).problems
    assert (problem.seq, "the tail was cut" in problem.message) == (seq, True)


def test_a_checkpoint_finds_a_deleted_run_and_an_emptied_ledger(project, signed, tmp_path):
    with Harness(project.home) as harness:
        other = Project(tmp_path / "other", project.home)
        other.harness = harness
        kept = other.signed(SPEC).id
    checkpoint = project.harness.checkpoint()
    gone = ("DELETE FROM stored_events WHERE originator_id = ?", [signed.id])
    copy = copied(project.ledger, tmp_path / "copy.db", gone)
    audit = audited(copy, checkpoints=[checkpoint])
    assert [(p.run, "was deleted" in p.message) for p in audit.problems] == [(signed.id, True)]
    assert [completion.run for completion in audit.completions] == [kept]
    assert audited(copy, run=kept, checkpoints=[checkpoint]).ok
    assert not audited(copy, run=signed.id, checkpoints=[checkpoint]).ok
    copy.write_bytes(b"")
    (tmp_path / "checkpoint.json").write_bytes(checkpoint)
    asked = ("audit", "--ledger", copy, "--checkpoint", tmp_path / "checkpoint.json", "--json")
    assert len(project.cli(*asked, expect=1).json["problems"]) == 2


def test_a_checkpoint_finds_a_history_rewritten_with_the_key(project, signed, spec):
    sign_again(project, signed)
    checkpoint = project.harness.checkpoint()
    forget_runs(project)
    again = project.signed(spec.replace("sh check.sh", "true"))
    assert again.id == signed.id
    assert not project.harness.audit(checkpoints=[checkpoint]).ok
    for _ in range(2):
        sign_again(project, again)
    assert project.harness.audit(keys=[project.harness.key()]).ok
    audit = project.harness.audit(checkpoints=[checkpoint])
    assert ("rewritten" in audit.problems[0].message, audit.completions) == (True, ())


def test_an_altered_or_foreign_checkpoint_is_a_problem(project, signed, tmp_path):
    envelope = json.loads(project.harness.checkpoint())
    envelope["payload"] = envelope["payload"][4:]
    assert not project.harness.audit(checkpoints=[json.dumps(envelope).encode()]).ok
    with Harness(tmp_path / "auditor", project.ledger) as auditor:
        foreign = [auditor.checkpoint()]
    assert project.harness.audit(checkpoints=foreign).ok
    assert not project.harness.audit(checkpoints=foreign, keys=[project.harness.key()]).ok
