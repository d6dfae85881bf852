import json
import os
import pty
import subprocess
import sys

import pytest

from specharness import InputError, attest, verify
from specharness.ledger.keys import Key, public_pem
from support.project import Project, events, states
from support.proofs import clone, resigned, ssh_key, statement
from support.specs import block, command


@pytest.fixture
def reviewer(tmp_path):
    return ssh_key(tmp_path / "id_ed25519")


@pytest.fixture
def ci():
    return Key.generate("ci")


@pytest.fixture
def terms(reviewer, ci):
    by_ci = {"inputs": ["src"], "providers": {"ci": public_pem(ci.public)}}
    return (
        block("review", "approval", inputs=["src"], providers={"reviewer": reviewer[1]})
        + command("tests", "no-such-program", **by_ci)
        + command("twin", "no-such-program", **by_ci)
        + command("local", "true", inputs=["src"])
    )


@pytest.fixture
def run(project, terms):
    project.write("src/app.py", "1")
    return project.start(terms)


@pytest.fixture
def answer(project, run, ci):
    def answer(id="tests", key=ci, result="passed", folder=project.root, run=run):
        return attest(run.request(id), key.to_pem(), result, workspace=folder).evidence

    return answer


def test_an_approval_is_a_signature_that_goes_stale_like_any_evidence(project, run, reviewer):
    assert states(run.check())["review"] == "unknown"
    assert run.approve("review", reviewer[0], message="Read it all.").accepted
    project.write("notes.md", "not an input")
    assert states(run.status())["review"] == "satisfied"
    project.write("src/app.py", "2")
    assert states(run.check())["review"] == "stale"
    assert run.approve("review", reviewer[0], reject=True, message="Rename it.").accepted
    (review, *_) = run.finalize().unmet
    assert (review.state, review.reason) == ("failed", "Rename it.")


def test_an_approval_by_an_unlisted_key_is_rejected_and_recorded(run, tmp_path):
    done = run.approve("review", ssh_key(tmp_path / "stranger")[0])
    assert (done.accepted, states(run.status())["review"]) == (False, "unknown")
    assert "does not list the provider" in events(run, "rejection")[0].reason


def test_an_approval_with_nobody_to_give_it_cannot_start(project):
    with pytest.raises(InputError, match="add providers"):
        project.start(block("review", "approval"))


def test_only_an_approval_is_approved(run, reviewer):
    with pytest.raises(InputError, match="no approval"):
        run.approve("tests", reviewer[0])
    with pytest.raises(InputError, match="only `specharness check`"):
        run.approve("local", reviewer[0])


def test_an_approval_waits_for_what_it_needs(project, reviewer):
    review = block("review", "approval", needs=["out"], providers={"reviewer": reviewer[1]})
    run = project.start(block("out", "exists", path="spec.md") + review)
    assert "needs out" in run.approve("review", reviewer[0]).reason
    run.check()
    assert run.approve("review", reviewer[0]).accepted
    assert run.finalize().completion


def test_keys_that_cannot_sign_say_why(run, reviewer, tmp_path):
    locked = ssh_key(tmp_path / "locked", "sesame")[0]
    for key, passphrase, cause in (
        (f"{reviewer[0]}.pub", None, "not a private key"),
        (ssh_key(tmp_path / "ecdsa", kind="ecdsa")[0], None, "not an Ed25519 key"),
        (tmp_path / "absent", None, "No such file"),
        (locked, None, "needs a terminal"),
        (locked, lambda: "wrong", "passphrase is wrong"),
    ):
        with pytest.raises(InputError, match=cause):
            run.approve("review", key, passphrase=passphrase)
    assert not events(run, "rejection")


def test_approve_takes_the_usual_ssh_key_and_asks_a_terminal_for_its_passphrase(project, tmp_path):
    (tmp_path / ".ssh").mkdir()
    _, public = ssh_key(tmp_path / ".ssh/id_ed25519", "sesame")
    run = project.start(block("review", "approval", providers={"reviewer": public}))
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "specharness", "approve", "review"],
        cwd=project.root,
        env={**os.environ, "HOME": str(tmp_path)},
        stdin=theirs,
        stderr=theirs,
        start_new_session=True,
    ) as process:
        os.close(theirs)
        shown = b""
        while b"Passphrase: " not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, b"sesame\n")
        assert process.wait(60) == 0
    os.close(ours)
    assert run.finalize().completion


def test_a_provider_with_a_clone_and_no_ledger_gives_evidence(project, run, ci, tmp_path):
    there = Project(clone(project, tmp_path / "ci"), tmp_path / "no-state")
    (tmp_path / "ci.pem").write_bytes(ci.to_pem())
    request = project.cli("request", "tests", expect=0).stdout
    signing = ("attest", "-", "--key", tmp_path / "ci.pem", "--result", "passed")
    evidence = there.cli(*signing, input=request, expect=0).stdout
    assert project.cli("submit", "--json", input=evidence, expect=0).json["accepted"]
    assert "already submitted" in project.cli("submit", input=evidence, expect=1).stdout
    there.write("src/app.py", "another commit")
    refused = there.cli(*signing, input=request, expect=1)
    assert (refused.stdout, "src/app.py" in refused.stderr) == ("", True)
    assert not there.home.exists()


def test_a_request_cannot_show_one_set_of_files_and_get_a_signature_for_another(project, run, ci):
    honest = json.loads(run.request("tests"))
    project.write("src/app.py", "broken")
    forged = json.loads(run.request("tests"))
    project.write("src/app.py", "1")
    forged["dependencies"]["path:src"]["portable"] = honest["dependencies"]["path:src"]["portable"]
    with pytest.raises(InputError, match="not that of its members"):
        attest(json.dumps(forged).encode(), ci.to_pem(), "passed", workspace=project.root)


def edited(evidence, **fields):
    return json.dumps(json.loads(evidence) | fields).encode()


def rejected(run, evidence, id="tests"):
    done = run.submit(evidence)
    assert not done.accepted
    assert states(run.status())[id] != "satisfied"
    assert events(run, "rejection")[-1].reason == done.reason
    return done.reason


def test_evidence_with_an_unlisted_key_is_rejected(run, answer):
    stranger = answer(key=Key.generate(""))
    assert "does not list" in rejected(run, stranger)
    assert "does not list" in rejected(run, edited(stranger, provider="ci"))


def test_evidence_cannot_be_moved_or_reworded(run, answer):
    assert "signature" in rejected(run, edited(answer("twin"), obligation="tests"))
    assert "signature" in rejected(run, edited(answer(result="failed"), result="passed"))
    assert "no hard obligation" in rejected(run, edited(answer(), obligation="other"))


def test_evidence_for_another_run_is_rejected(project, run, answer, terms):
    evidence = answer()
    run.close()
    assert "in this run" in rejected(project.start(terms), evidence)


def test_evidence_for_old_versions_is_rejected_though_nothing_observed_the_edit(
    project, run, answer
):
    evidence = answer()
    project.write("src/app.py", "2")
    assert "other versions" in rejected(run, evidence)


def test_evidence_is_good_once_even_if_the_bytes_come_back(project, run, answer):
    evidence = answer()
    assert run.submit(evidence).accepted
    project.write("src/app.py", "2")
    run.status()
    project.write("src/app.py", "1")
    assert "already submitted" in rejected(run, evidence)


def test_nobody_submits_in_the_name_of_the_local_validator(project, run):
    run.check("local")
    (real,) = events(run, "evidence")
    project.write("src/app.py", "2")
    run.status()
    project.write("src/app.py", "1")
    fields = ("obligation", "result", "provider", "validator", "dependencies")
    unsigned = json.dumps({name: getattr(real, name) for name in fields}).encode()
    assert rejected(run, unsigned, "local") == "it is not signed"


def test_a_receipt_carries_signatures_that_its_signer_cannot_forge(project, run, answer, reviewer):
    run.check()
    run.approve("review", reviewer[0], message="Fine.")
    assert all(run.submit(answer(id)).accepted for id in ("tests", "twin"))
    run.finalize()
    receipt, key = run.receipt().envelope, project.harness.key()
    found = verify(receipt, key, workspace=project.root)
    assert found.ok
    assert [s.provider for s in found.completion.obligations][:2] == ["reviewer", "ci"]
    assert found.completion.attested_by == project.harness.audit().completions[0].attested_by
    assert found.completion.attested_by["tests"] == events(run, "evidence")[-1].attestation.key
    for forge in (
        lambda p: p["evidence"][0]["evidence"].update(message="Perfect."),
        lambda p: p["evidence"][0]["evidence"].pop("attestation"),
        lambda p: p["dependencies"]["path:src"].update(withheld=1),
        lambda p: p.update(origin="0" * 64),
    ):
        opened = statement(receipt)
        forge(opened["predicate"])
        assert not verify(resigned(project, opened), key).ok


def test_what_is_no_evidence_is_bad_input_and_leaves_no_event(run, answer):
    for content in (
        b"",
        b"{}",
        edited(answer(), result="fine"),
        edited(answer(), message="x" * 10**5),
    ):
        with pytest.raises(InputError):
            run.submit(content)
    assert not events(run, "rejection")
