"""Every release opens and verifies what the first one wrote. The files in 1/ never change."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from specharness import Ledger, verify
from support.format_fixtures import FACTS, KEY, REFUNDS

FOLDER = Path(__file__).with_name("1")
TYPES = {
    *("amendment", "authorization", "close", "closure", "completion", "error", "evidence"),
    *("handover", "invalidation", "observation", "qualification", "refusal", "rejection"),
    *("session", "start"),
}


@pytest.fixture
def ledger(tmp_path):
    return shutil.copy(FOLDER / "ledger.db", tmp_path)


def includes(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(includes(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


def test_the_ledger_audits_as_it_did(project, ledger):
    audit = project.cli("audit", "--json", "--ledger", ledger, expect=0).json
    assert includes(audit, json.loads((FOLDER / "audit.json").read_bytes()))
    assert len(audit["completions"]) == 2


def test_every_type_of_event_is_read_shown_and_projected(project, ledger):
    with Ledger(ledger) as opened:
        assert {record.type for record in opened.run("workspace").log()} == TYPES
    assert "handover" in project.cli("log", "--run=workspace", "--ledger", ledger, expect=0).stdout
    project.cli("rebuild", "--ledger", ledger, expect=0)


def test_its_open_run_goes_on_with_its_evidence_fresh(ledger):
    with Ledger(ledger, key=KEY.to_pem()) as opened:
        run = opened.start("embedded", REFUNDS)
        run.observe(FACTS)
        assert run.status().completion
        run.observe({"order": {"paid": 41}})
        assert not run.status().ready
        run.check()
        assert run.finalize().completion
        assert opened.audit().ok


@pytest.mark.parametrize("run", ["workspace", "embedded"])
def test_the_receipt_verifies_until_it_is_altered(run):
    receipt = (FOLDER / f"{run}.receipt.json").read_bytes()
    assert verify(receipt, KEY.public).ok
    envelope = json.loads(receipt)
    payload = base64.b64decode(envelope["payload"]).replace(b"cooperative", b"sandboxed")
    envelope["payload"] = base64.b64encode(payload).decode()
    assert not verify(json.dumps(envelope).encode(), KEY.public).ok
