"""A verifier written from docs/formats.md. It uses none of SpecHarness, and fails by assertion."""

import base64
import hashlib
import json
import os
import sqlite3
from contextlib import closing
from graphlib import TopologicalSorter

from blake3 import blake3
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

AUTHORITY = {"start", "amendment", "handover", "close", "evidence", "closure", "completion"}


class Spelled(str):
    """A number with a fraction or an exponent, as the document spells it."""


def parse(data):
    return json.loads(data, parse_float=Spelled)


def canonical(value):
    if isinstance(value, dict):
        return b"{%b}" % b",".join(canonical(k) + b":" + canonical(value[k]) for k in sorted(value))
    if isinstance(value, list):
        return b"[%b]" % b",".join(map(canonical, value))
    return (value if isinstance(value, Spelled) else json.dumps(value, ensure_ascii=False)).encode()


def digest(value):
    return blake3(canonical(value)).hexdigest()


def signs(key, message, signature):
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key[8:])).verify(signature, message)
    except InvalidSignature:
        return False
    return True


def plan_digest(plan):
    plan = parse(canonical(plan))
    files = {spec["file"] for spec in plan.get("specs", [])}
    sources = [each["source"] for each in plan["obligations"] + plan.get("units", [])]
    for holder in sources + plan.get("specs", []):
        if holder["file"] in files:
            holder["file"] = holder["file"].rpartition("/")[2]
    return digest(plan)


def resources(obligation):
    return [name for kind in ("inputs", "outputs", "runners") for name in obligation.get(kind, [])]


def hard_obligations(plan, qualifications):
    hard = {o["id"]: o for o in plan["obligations"] if o["disposition"] == "hard"}
    assert hard
    assert len({o["id"] for o in plan["obligations"]}) == len(plan["obligations"])
    needs = {id: obligation.get("needs", []) for id, obligation in hard.items()}
    assert set(TopologicalSorter(needs).static_order()) == hard.keys()
    trials = {each["validator"]: each["trials"] for each in qualifications}
    for obligation in hard.values():
        own = trials[obligation["validator"]]
        assert obligation["providers"]
        assert all(trial["got"] == trial["expected"] for trial in own)
        assert {"passed", "failed"} <= {trial["expected"] for trial in own}
    return hard


def admit(evidence, obligation, versions, passed, origin):
    """`passed` maps each satisfied obligation to the number of its evidence."""
    attestation = evidence.get("attestation", {})
    providers = [(p["name"], p.get("key")) for p in obligation["providers"]]
    assert (evidence["provider"], attestation.get("key")) in providers
    assert evidence["validator"] == obligation["validator"]
    read = {name: versions[name] for name in resources(obligation)}
    assert evidence["dependencies"] == digest(
        {"resources": read, "validator": evidence["validator"]}
    )
    assert evidence.get("needs", {}) == {n: passed.get(n) for n in obligation.get("needs", [])}
    if attestation:
        names = ("dependencies", "message", "obligation", "provider", "result", "validator")
        signed = {name: evidence.get(name, "") for name in names}
        signed |= {"nonce": attestation["nonce"], "origin": origin}
        message = b"specharness evidence 1\n" + canonical(signed)
        assert signs(attestation["key"], message, bytes.fromhex(attestation["signature"]))


def chained(path, run):
    """The run's records, once their chain and signatures hold."""
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT * FROM stored_events WHERE originator_id = ? ORDER BY originator_version"
        rows = database.execute(query, [run]).fetchall()
    records, pending, keys = [], [], []
    for seq, (_, version, topic, state) in enumerate(rows, 1):
        record = parse(state)
        assert (record["run"], record["seq"], record["event"]["type"]) == (run, seq, topic)
        assert (record["format"], version, topic == "start") == (1, seq, seq == 1)
        assert record["hash"] == blake3(state.rpartition(b',"hash":"')[0]).hexdigest()
        assert record["prev"] == (records[-1]["hash"] if records else "")
        assert topic != "close" or seq == len(rows)
        keys = record["event"]["keys"] if topic == "start" else keys
        pending += [record] * (topic in AUTHORITY)
        if signer := record.get("signer"):
            message = b"specharness transaction 1\n" + record["hash"].encode()
            assert signer["key"] in keys
            assert signs(signer["key"], message, bytes.fromhex(record["signature"]))
            for covered in pending:
                assert covered["seq"] >= signer["first"]
                keys = covered["event"].get("keys", keys)
            pending = []
        assert signer or topic != "completion"
        records.append(record)
    assert not pending
    return records


def completions(path, run):
    """The records of the run's completions, once all of it verifies."""
    records = chained(path, run)
    origin, trust = records[0]["hash"], records[0]["event"].get("policy", {}).get("trust")
    versions, observed, members, evidence, passed = {}, {}, {}, {}, {}
    nonces, sandboxes, found = set(), 0, []
    for record in records:
        event, seq = record["event"], record["seq"]
        kind, id = event["type"], event.get("obligation")
        if kind in ("authorization", "session", "evidence") and "attestation" not in event:
            trust = trust and event.get("trust")
        if kind == "session" and event.get("host") == "supervisor":
            sandboxes += {"began": 1, "ended": -1}.get(event["phase"], 0)
        elif kind in ("start", "amendment"):
            plan, hard = event["plan"], hard_obligations(event["plan"], event["qualifications"])
        elif kind == "observation":
            for change in event["changes"]:
                name, differing = change["resource"], change.get("members", {})
                trust = None if differing and name in versions and sandboxes <= 0 else trust
                versions[name], observed[name] = change["version"], seq
                members[name] = {k: v for k, v in (members.get(name, {}) | differing).items() if v}
        elif kind == "invalidation":
            passed.pop(id, None)
        elif kind == "evidence":
            admit(event, hard[id], versions, passed, origin)
            if attestation := event.get("attestation"):
                used = (attestation["key"], attestation["nonce"])
                assert used not in nonces
                nonces.add(used)
            evidence[id], passed[id] = event, seq if event["result"] == "passed" else None
        elif kind == "completion":
            assert (event["plan"], event["trust"]) == (plan_digest(plan), trust or "cooperative")
            assert [(s["id"], s["seq"]) for s in event["obligations"]] == [
                (i, passed.get(i)) for i in hard
            ]
            for id, obligation in hard.items():
                admit(evidence[id], obligation, versions, passed, origin)
                for name in resources(obligation):
                    assert observed[name] < passed[id]
                    assert not members[name] or versions[name] == digest(members[name])
            found.append(record)
    return found


def opened(data, key, kind):
    envelope = parse(data)
    payload, type = base64.b64decode(envelope["payload"]), envelope["payloadType"].encode()
    message = b" ".join([b"DSSEv1", b"%d" % len(type), type, b"%d" % len(payload), payload])
    assert any(signs(key, message, base64.b64decode(s["sig"])) for s in envelope["signatures"])
    statement = parse(payload)
    assert type == b"application/vnd.in-toto+json"
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["predicateType"] == f"urn:specharness:{kind}:v1"
    return {s["name"]: s["digest"]["sha256"] for s in statement["subject"]}, statement["predicate"]


def receipt(data, key, checkout):
    """The predicate, once it verifies and the checkout has its files, which must be no links."""
    subjects, stated = opened(data, key, "receipt")
    dependencies, plan = stated["dependencies"], stated["plan"]
    versions = {name: each["version"] for name, each in dependencies.items()}
    portable = [each.get("portable", {}) for each in dependencies.values()]
    files = {name: v for each in portable for name, v in each.items() if v != "dir"}
    contents = {"files": canonical(files), "resources": canonical(versions)}
    assert subjects == {name: hashlib.sha256(c).hexdigest() for name, c in contents.items()}
    hard = hard_obligations(plan, stated["qualifications"])
    assert stated["plan_digest"] == plan_digest(plan)
    assert stated["not_proven"] == [o["id"] for o in plan["obligations"] if o["id"] not in hard]
    passed = {each["evidence"]["obligation"]: each["seq"] for each in stated["evidence"]}
    assert list(passed) == list(hard)
    for each in stated["evidence"]:
        evidence, obligation = each["evidence"], hard[each["evidence"]["obligation"]]
        assert evidence["result"] == "passed"
        admit(evidence, obligation, versions, passed, stated["origin"])
        attested = "attestation" in evidence
        assert attested or stated["trust"] in ("cooperative", evidence.get("trust"))
        for dependency in map(dependencies.get, resources(obligation)):
            members = dependency.get("portable", {}) | dependency.get("local", {})
            assert dependency["seq"] < each["seq"]
            if dependency.get("withheld"):
                assert not attested
            else:
                assert not members or dependency["version"] == digest(members)
    for name, version in files.items():
        kind = "exec" if os.stat(checkout / name).st_mode & 0o100 else "file"
        assert version == f"{kind}:{blake3((checkout / name).read_bytes()).hexdigest()}"
    return stated


def extends(path, data, key):
    heads = opened(data, key, "checkpoint")[1]["runs"]
    known = {(r["run"], r["seq"], r["hash"]) for h in heads for r in chained(path, h["run"])}
    return all((head["run"], head["seq"], head["hash"]) in known for head in heads)
