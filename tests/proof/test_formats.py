import inspect
import re

import msgspec.inspect as shapes
import pytest

from specharness.ledger.events import Record
from specharness.proof import attestation, checkpoint, envelope, receipt
from support import independent
from support.needs import REPOSITORY
from support.proofs import copied, resigned, ssh_key, statement
from support.specs import block, command
from support.traces import act

PAGE = (REPOSITORY / "docs/formats.md").read_text()
ROOTS = {
    Record: "Record",
    envelope.Envelope: "Envelope",
    envelope.Statement: "Statement",
    receipt.Predicate: "Receipt",
    checkpoint.Predicate: "Checkpoint",
    attestation.Request: "Request",
    attestation.Answer: "Answer",
}


def structs(shape, found):
    if isinstance(shape, shapes.StructType):
        if shape.cls in found:
            return found
        found[shape.cls] = shape
        inner = [field.type for field in shape.fields]
    else:
        held = (getattr(shape, name, None) for name in ("item_type", "value_type"))
        inner = [*getattr(shape, "types", ()), *filter(None, held)]
    for each in inner:
        structs(each, found)
    return found


def test_every_stored_field_is_documented_in_the_row_of_its_object():
    rows = dict(re.findall(r"^\| `?(\w+)`?(?: \*)? \| (.*) \|$", PAGE, re.MULTILINE))
    found = {}
    for root in ROOTS:
        structs(shapes.type_info(root), found)
    assert len(found) > 40
    missing = [
        f"{name}.{field.encode_name}"
        for shape in found.values()
        for name in [shape.tag or ROOTS.get(shape.cls, shape.cls.__name__)]
        for field in shape.fields
        if f"`{field.encode_name}`" not in rows.get(name, "")
    ]
    assert not missing, "describe these in docs/formats.md"


@pytest.fixture
def eventful(project, tmp_path):
    """An approval, a prerequisite, a guard, a failure, an amendment, a rotation and a close."""
    key, public = ssh_key(tmp_path / "id")
    project.write("src/naïve 名.txt", "wrong")
    spec = (
        command("tests", "grep -qr right src", text='Say "right"\t\\ é 😀.', timeout=1e-7 + 60)
        + block("review", "approval", needs=["tests"], providers={"reviewer": public})
        + block("push", "forbid", command="git push")
    )
    project.write("specs/a.md", spec)
    run = project.harness.start("specs/a.md", folder=project.root)
    run.check()
    for content in ("right", "right again"):
        act(project, run, "Edit", writes=["src"])
        project.write("src/naïve 名.txt", content)
        run.amend("specs/a.md", reason=content)
        run.check()
        run.approve("review", key, message="Très bien.\n")
        project.harness.rotate_key()
        assert run.finalize().completion
    run.close()
    return run


def test_a_verifier_written_from_the_page_agrees_with_ours(project, eventful, tmp_path):
    assert not re.search(r"(import|from) (specharness|support)", inspect.getsource(independent))
    key, ours = project.harness.key(), project.harness.audit().completions
    theirs = independent.completions(project.ledger, eventful.id)
    assert [record["hash"] for record in theirs] == [completion.hash for completion in ours]
    assert len(theirs) == 2
    data, head = eventful.receipt().envelope, project.harness.checkpoint()
    stated = independent.receipt(data, key, project.root)
    assert stated["hash"] == ours[-1].hash
    text = (project.root / "specs/a.md").read_text().rstrip("\n")
    assert stated["plan"]["specs"][0]["digest"] == independent.digest(text)
    assert independent.extends(project.ledger, head, key)

    cut = "DELETE FROM stored_events WHERE topic = 'close'"
    assert not independent.extends(copied(project.ledger, tmp_path / "cut.db", cut), head, key)
    edit = "UPDATE stored_events SET state = CAST(replace(state, 'failed', 'passed') AS BLOB)"
    with pytest.raises(AssertionError):
        independent.completions(copied(project.ledger, tmp_path / "edit.db", edit), eventful.id)
    forged = statement(data)
    forged["predicate"]["evidence"][1]["evidence"]["message"] = "Perfect."
    with pytest.raises(AssertionError):
        independent.receipt(resigned(project, forged), key, project.root)
    project.write("src/naïve 名.txt", "edited")
    with pytest.raises(AssertionError):
        independent.receipt(data, key, project.root)
