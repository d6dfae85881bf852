"""What the writers of the fault tests do, and what a ledger must hold afterwards."""

import itertools
from collections import defaultdict
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from specharness import Harness, Ledger, RunError
from specharness.ledger.keys import Key
from support.embedded import AtMost, small
from support.specs import block

KEY = Key(Ed25519PrivateKey.from_private_bytes(bytes(32)), "").to_pem()
SPEC = block("note", "exists", path="note.txt")


def opened(location):
    return Ledger(location, key=KEY, validators=[AtMost])


def joined(ledger, id):
    return ledger.start(id, [small("a")])


def transaction(run, request):
    """A signed batch between two marks, so that a part of one would show. Returns its hashes."""
    with run.batch(request) as batch:
        batch.propose("begin")
        batch.observe({"a": -int.from_bytes(request.encode())})
        batch.check()
        batch.propose("end")
        batch.finalize()
    return [record.hash for record in batch.records]


def assert_intact(ledger, id, acknowledged):
    """Each acknowledged transaction is there as it was told, and every one is whole and single."""
    found = defaultdict(list)
    for record in ledger.run(id).log():
        found[record.request].append(record)
    del found[""]
    for records in found.values():
        marks = [r.event.action.tool for r in records if r.type == "authorization"]
        assert (marks, records[-1].type) == (["begin", "end"], "completion")
        assert records[-1].signer.first == records[0].seq == records[-1].seq - len(records) + 1
    hashes = {request: [r.hash for r in records] for request, records in found.items()}
    assert {request: hashes.get(request) for request in acknowledged} == acknowledged


def write(location, id, requests, pipe, barrier=None):
    """Each request is acknowledged on the pipe once it is committed."""
    if barrier:
        barrier.wait(120)
    with opened(location) as ledger:
        run = joined(ledger, id)
        for request in requests:
            pipe.send((request, transaction(run, request)))


def workspace(folder):
    folder.mkdir(parents=True)
    (folder / "spec.md").write_text(SPEC)
    (folder / "note.txt").touch()
    return folder


def found_or_started(harness, folder):
    try:
        return harness.start("spec.md", folder=folder)
    except RunError:
        return harness.find(folder)


def edit_and_sign(run, folder, text):
    """The hash of the completion, or None if another writer's edit came between."""
    Path(folder, "note.txt").write_text(text)
    run.status()
    run.check()
    completion = run.finalize().completion
    return completion and completion.hash


def work(home, location, folder, name, rounds, pipe, barrier=None):
    """As the command line does: with a state folder, projections and a workspace."""
    if barrier:
        barrier.wait(120)
    with Harness(home, location) as harness:
        run = found_or_started(harness, folder)
        for number in itertools.islice(itertools.count(), rounds):
            pipe.send(edit_and_sign(run, folder, f"{name} {number}"))


def received(pipe):
    """All that a process sent before it ended."""
    found = []
    try:
        while pipe.poll(300):
            found.append(pipe.recv())
    except EOFError:
        return found
    raise TimeoutError("a writer hangs")


def launch(processes, target, *arguments, **options):
    ours, theirs = processes.Pipe(duplex=False)
    process = processes.Process(target=target, args=(*arguments, theirs), kwargs=options)
    process.start()
    theirs.close()
    return process, ours
