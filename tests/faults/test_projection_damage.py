"""Whatever is done to the projection file, it earns no signature and costs no deserved one."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from specharness import SpecHarnessError
from specharness.projections.schema import TABLES
from support.ledgers import sized
from support.project import states
from support.specs import block

SPEC = block("kept", "unchanged", paths=["kept"]) + block(
    "note", "exists", path="note.txt", needs=["kept"]
)


def executed(script):
    def damage(file, *_):
        with closing(sqlite3.connect(file)) as db:
            db.executescript(script)

    return damage


def scrambled(file, old, chance):
    content = bytearray(file.read_bytes())
    for _ in range(chance.choice([3, 30, 300])):
        start = chance.randrange(len(content) - 8)
        content[start : start + 8] = chance.randbytes(8)
    file.write_bytes(content)


def cells_edited(file, old, chance):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        for table in chance.sample(sorted(TABLES), 3):
            column = chance.choice(list(TABLES[table][0]))
            value = chance.choice([None, 0, 1, -1, 2.5, "", "note", "{}", b"\xff", 10**18])
            rows = chance.choice(["1", "rowid % 2", "rowid % 2 = 0"])
            db.execute(f'UPDATE OR IGNORE {table} SET "{column}" = ? WHERE {rows}', [value])


WHOLE = {
    "deleted": lambda file, *_: file.unlink(),
    "emptied": lambda file, *_: file.write_bytes(b""),
    "cut short": lambda file, *_: file.write_bytes(file.read_bytes()[:9000]),
    "not a database": lambda file, *_: file.write_bytes(b"text" * 2000),
    "outdated": lambda file, old, _: shutil.copy(old, file),
    "of another release": executed("PRAGMA user_version = 99"),
    "without a table": executed("DROP TABLE standings"),
    "ahead of the log": executed("UPDATE runs SET seq = seq + 5"),
    "of another history": executed("UPDATE runs SET hash = 'other'"),
}
EDITS = {
    "all satisfied": executed(
        "UPDATE standings SET state = 'satisfied', body = json_set(body, '$.state', 'satisfied')"
    ),
    "no obligations": executed("DELETE FROM obligations"),
    "no index": executed("DELETE FROM readers; DELETE FROM dependents"),
    "no members": executed("DELETE FROM members"),
    "other members": executed("UPDATE members SET name = name || '.old'"),
    "nameless members": executed("UPDATE members SET name = CAST(name AS BLOB)"),
    **{f"cells {seed}": cells_edited for seed in range(sized(12, 400))},
    **{f"bytes {seed}": scrambled for seed in range(sized(4, 200))},
}


@pytest.fixture
def damaged(project, tmp_path, name):
    """A signed run in which `kept` was then edited, and whose projections were then damaged."""
    project.write("kept/a.txt", "as it was")
    project.write("kept/b.txt")
    project.write("note.txt")
    run = project.signed(SPEC)
    project.harness.close()
    (file,) = (project.home / "projections").glob("*.db")
    old = shutil.copy(file, tmp_path / "old.db")
    project.write("kept/a.txt", "edited")
    run.check()
    project.harness.close()
    (WHOLE | EDITS)[name](file, old, random.Random(name))
    return run


@pytest.mark.parametrize("name", WHOLE)
def test_a_broken_file_is_rebuilt(damaged):
    assert states(damaged.status()) == {"kept": "failed", "note": "stale"}


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_file_earns_no_signature_and_spoils_nothing(project, damaged):
    project.write("kept/c.txt")
    with suppress(SpecHarnessError):
        damaged.status()
    assert damaged.finalize().completion is None
    assert not damaged.status().ready

    project.write("kept/a.txt", "as it was")
    (project.root / "kept/c.txt").unlink()
    damaged.check()
    assert damaged.finalize().completion
    audit = project.harness.audit()
    assert (audit.ok, len(audit.completions)) == (True, 2)
