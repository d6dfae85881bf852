import base64
import json

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from specharness import Harness, InputError, RunError
from specharness.ledger.keys import Key, public_pem
from specharness.proof.verification import verify
from support.proofs import copied, resigned, statement
from support.specs import block, command


def test_a_receipt_says_who_signed_on_what_evidence(project, signed):
    found = verify(signed.receipt().envelope, project.harness.key())
    (audited,) = project.harness.audit().completions
    assert (found.ok, found.key) == (True, audited.signed_by.key)
    assert found.completion.obligations == audited.obligations
    assert (found.completion.hash, found.completion.requested_by) == (audited.hash, "tester")


@pytest.mark.parametrize("kind", ["receipt", "checkpoint"])
def test_an_independent_dsse_library_verifies_it(project, signed, kind):
    data = signed.receipt().envelope if kind == "receipt" else project.harness.checkpoint()
    key = project.harness.key()
    theirs = SSlibKey.from_crypto(load_pem_public_key(public_pem(key).encode()), keyid=key)
    envelope = Envelope.from_dict(json.loads(data))
    assert list(envelope.verify([theirs], 1)) == [key]
    opened = json.loads(envelope.payload)
    assert opened["_type"] == "https://in-toto.io/Statement/v1"
    assert all(len(subject["digest"]["sha256"]) == 64 for subject in opened["subject"])
    envelope.payload += b" "
    with pytest.raises(VerificationError):
        envelope.verify([theirs], 1)


def test_the_key_that_a_receipt_names_is_not_trusted_for_that(project, signed):
    found = verify(signed.receipt().envelope, Key.generate("stranger").public)
    assert (found.ok, found.completion, found.key) == (False, None, None)


@pytest.mark.parametrize("field", ["payload", "payloadType", "sig"])
def test_an_altered_envelope_fails(project, signed, field):
    envelope = json.loads(signed.receipt().envelope)
    holder = envelope["signatures"][0] if field == "sig" else envelope
    original = holder[field]
    for altered in (original[:20] + "AB"[original[20] == "A"] + original[21:], "", "not base64"):
        holder[field] = altered
        assert not verify(json.dumps(envelope).encode(), project.harness.key()).ok


def test_an_envelope_that_another_tool_saved_again_verifies(project, signed):
    envelope = json.loads(signed.receipt().envelope)
    (signature,) = envelope["signatures"]
    safe = base64.urlsafe_b64encode(base64.b64decode(signature["sig"])).decode()
    envelope |= {"signatures": [{"sig": "AAAA"}, {"sig": safe}], "added": 1}
    saved = json.dumps(envelope, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert verify(saved, project.harness.key()).ok


LIES = {
    "failed evidence": lambda p: p["evidence"][0]["evidence"].update(result="failed"),
    "no evidence": lambda p: p["evidence"].pop(),
    "other validator": lambda p: p["evidence"][0]["evidence"].update(validator="exists@1:0"),
    "other provider": lambda p: p["evidence"][0]["evidence"].update(provider="the agent"),
    "other versions": lambda p: p["evidence"][0]["evidence"].update(dependencies="0" * 64),
    "changed later": lambda p: p["dependencies"]["workspace"].update(seq=99),
    "a folder added": lambda p: p["dependencies"]["workspace"]["portable"].update(new="dir"),
    "a file swapped": lambda p: p["dependencies"]["workspace"]["portable"].update(x="file:0"),
    "a better level": lambda p: p.update(trust="sandboxed"),
    "a smaller plan": lambda p: (p["plan"]["obligations"].pop(), p["evidence"].pop()),
    "no qualification": lambda p: p["qualifications"].pop(),
    "a false gap": lambda p: p["not_proven"].append("tests"),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_good_signature_does_not_carry_a_completion_that_the_rules_refuse(project, signed, lie):
    opened = statement(signed.receipt().envelope)
    assert verify(resigned(project, opened), project.harness.key()).ok
    LIES[lie](opened["predicate"])
    found = verify(resigned(project, opened), project.harness.key())
    assert (found.ok, found.completion, found.key) == (False, None, project.harness.key())


def test_it_proves_which_spec_was_in_force_whatever_is_ticked(project, tmp_path):
    project.write("out")
    text = "- [ ] Write it.\n\n" + block("out", "exists", path="out")
    receipt = project.signed(text).receipt().envelope
    other = tmp_path / "renamed.md"
    other.write_bytes(text.replace("[ ]", "[x]").replace("\n", "\r\n").encode("utf-8-sig"))
    assert verify(receipt, project.harness.key(), specs=[other]).ok
    other.write_text(text.replace("Write", "Skip"))
    (problem,) = verify(receipt, project.harness.key(), specs=[other]).problems
    assert "renamed.md is not the spec that was in force (spec.md)" in problem


def test_amendments_and_what_was_not_enforced_travel_with_it(project, signed, spec):
    after = command("after", "true", needs=["tests"], inputs=["src"])
    project.write(
        "spec.md", spec + after + block("push", "forbid", "Never push.", command="git push")
    )
    signed.amend("spec.md", reason="no pushing")
    signed.check()
    assert signed.finalize().completion
    found = verify(signed.receipt().envelope, project.harness.key(), workspace=project.root)
    assert found.ok, found.problems
    assert [amended.reason for amended in found.completion.amendments] == ["no pushing"]
    assert found.completion.not_proven == ("push",)
    assert [(u.disposition, u.source.text) for u in found.not_enforced] == [
        ("guard", "Never push.")
    ]


def test_it_tells_nothing_of_the_signers_machine(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    project.write(".gitignore", ".env\n")
    project.write(".env", "PIN=1234")
    spec = tmp_path / "private-folder" / "spec.md"
    spec.parent.mkdir()
    spec.write_text(command("tests", "pwd", inputs=[".env", "*"], env=["TOKEN"]))
    run = project.harness.start(spec, folder=project.root)
    (tmp_path / "pyproject.toml").write_text("")
    run.check()
    completion = run.finalize().completion
    receipt = run.receipt().envelope
    text = json.dumps(statement(receipt))
    pin = next(r.event for r in run.log(paths=[".env"])).changes[0].members[".env"]
    for secret in (str(tmp_path), "private-folder", "/bin", completion.signed_by.name, pin):
        assert secret not in text
    found = verify(receipt, project.harness.key(), specs=[spec])
    assert found.ok
    assert {"path:.env", "env:TOKEN"} <= set(found.local)
    assert found.completion.changed_runners == (".../pyproject.toml",)


def test_a_receipt_of_a_run_that_has_moved_on_is_of_what_was_signed(project, signed):
    project.write("src/app.txt", "wrong\n")
    signed.check()
    receipt = signed.receipt()
    assert "the run has changed since this completion" in receipt.warnings[-1]
    found = verify(receipt.envelope, project.harness.key(), workspace=project.root)
    assert [change.path for change in found.differences] == ["src/app.txt"]


def test_there_is_no_receipt_without_a_completion(project):
    with pytest.raises(RunError, match="no completion"):
        project.start(block("out", "exists", path="out")).receipt()


def test_a_stranger_cannot_export_a_receipt(project, signed, tmp_path):
    with Harness(tmp_path / "other", copied(project.ledger, tmp_path / "copy.db")) as other:
        other.key()
        with pytest.raises(RunError, match="only a key of run"):
            other.run(signed.id).receipt()


def test_a_checkpoint_is_no_receipt(project, signed):
    with pytest.raises(InputError, match="not a receipt"):
        verify(project.harness.checkpoint(), project.harness.key())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"[]", "not a receipt"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b"[" * 10**6, ""),
    ],
    ids=["empty", "list", "utf-16", "deep"],
)
def test_what_is_no_receipt_is_bad_input(content, cause):
    with pytest.raises(InputError, match=cause or "not a receipt"):
        verify(content, Key.generate("").public)


def test_keys_come_as_users_save_them(project, signed, tmp_path):
    receipt, file = signed.receipt().envelope, tmp_path / "keys.pem"
    both = (
        "# old\n" + public_pem(Key.generate("").public) + "\n" + public_pem(project.harness.key())
    )
    file.write_bytes(both.replace("\n", "\r\n").encode("utf-8-sig"))
    assert verify(receipt, file).ok
    with pytest.raises(InputError, match="a private key"):
        verify(receipt, project.home / "key.pem")
    file.write_text("")
    with pytest.raises(InputError, match="empty"):
        verify(receipt, file)


def test_the_commands_make_a_merge_gate(project, signed, tmp_path):
    (tmp_path / "key.pem").write_text(project.cli("key", expect=0).stdout)
    project.write("receipt.json", project.cli("receipt", expect=0).stdout)
    gate = ("verify", "receipt.json", "--key", tmp_path / "key.pem", "--workspace", ".")
    nowhere = {"SPECHARNESS_HOME": str(tmp_path / "none")}
    assert "3 files match" in project.cli(*gate, "--spec", "spec.md", env=nowhere, expect=0).stdout
    project.write("src/app.txt", "other")
    assert "changed  src/app.txt" in project.cli(*gate, env=nowhere, expect=1).stdout
    assert not (tmp_path / "none").exists()
