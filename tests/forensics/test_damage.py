import json
import sqlite3
from contextlib import closing
from itertools import combinations

import pytest

from specharness import DamageError, Harness
from support.proofs import copied
from support.specs import block


class Ledger:
    """A small ledger whose rows can be replaced at will."""

    def __init__(self, project, path):
        self.checkpoint = project.harness.checkpoint()
        self.path = copied(project.ledger, path)
        with closing(sqlite3.connect(path)) as database:
            self.rows = database.execute("SELECT * FROM stored_events ORDER BY 2").fetchall()

    def audit(self, rows, **options):
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("DELETE FROM stored_events")
            database.executemany("INSERT INTO stored_events VALUES (?, ?, ?, ?)", rows)
        with Harness(ledger=self.path) as harness:
            return harness.audit(**options)

    def first_bad(self, rows, **options):
        return min((problem.seq for problem in self.audit(rows, **options).problems), default=None)


@pytest.fixture
def small(project, tmp_path):
    project.write("out", "1")
    run = project.signed(block("out", "exists", path="out"))
    project.write("out", "2")
    run.status()
    return Ledger(project, tmp_path / "small.db")


def variations(value):
    """The value with each one of its fields, at any depth, changed or left out."""
    if isinstance(value, dict):
        for key in value:
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: other} for other in variations(value[key]))
    elif isinstance(value, list):
        for n, item in enumerate(value):
            yield value[:n] + value[n + 1 :]
            yield from ([*value[:n], other, *value[n + 1 :]] for other in variations(item))
    elif isinstance(value, str):
        yield value[:-1] + "01"[value.endswith("0")]
    else:
        yield (not value) if isinstance(value, bool) else value + 1


def encoded(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False).encode()


def renumbered(rows):
    return [(run, seq, *rest) for seq, (run, _, *rest) in enumerate(rows, 1)]


def test_a_change_to_any_one_stored_field_is_found_at_its_event(small):
    tried = 0
    assert small.first_bad(small.rows) is None
    for n, (run, seq, topic, state) in enumerate(small.rows):
        assert encoded(json.loads(state)) == state
        for other in variations(json.loads(state)):
            row = (run, seq, topic, encoded(other))
            # A signature that is taken away leaves its whole transaction unsigned.
            allowed = {seq, json.loads(state).get("signer", {}).get("first")} - {None}
            assert small.first_bad([*small.rows[:n], row, *small.rows[n + 1 :]]) in allowed, other
            tried += 1
    assert tried > 200


def test_a_change_to_any_column_is_found(small):
    for n, row in enumerate(small.rows):
        for column in range(4):
            for other in ("other", 0, 99, b"\xff"):
                changed = (*row[:column], other, *row[column + 1 :])
                assert not small.audit([*small.rows[:n], changed, *small.rows[n + 1 :]]).ok, changed


def test_deleting_any_events_is_found(small):
    count = len(small.rows)
    for size in range(count):
        for kept in map(list, combinations(small.rows, size)):
            is_cut = kept == small.rows[:size]
            options = {"checkpoints": [small.checkpoint]} if is_cut else {}
            assert not small.audit(kept, **options).ok
            assert not small.audit(renumbered(kept), **options).ok


def test_repeating_or_swapping_any_events_is_found(small):
    rows = small.rows
    for row in rows:
        for place in range(len(rows) + 1):
            assert not small.audit(renumbered([*rows[:place], row, *rows[place:]])).ok
    for a, b in combinations(range(len(rows)), 2):
        swapped = list(rows)
        swapped[a], swapped[b] = rows[b], rows[a]
        assert small.first_bad(renumbered(swapped)) == a + 1


def test_what_comes_before_the_damage_is_still_told(project, worked, tmp_path):
    first, _ = (completion.seq for completion in project.harness.audit().completions)
    edit = "UPDATE stored_events SET state = CAST(replace(state, 'coder', 'other') AS BLOB) "
    copy = copied(
        project.ledger, tmp_path / "copy.db", edit + f"WHERE originator_version > {first}"
    )
    with Harness(tmp_path / "none", copy) as harness:
        audit, run = harness.audit(), harness.run(worked.id)
        assert [problem.seq for problem in audit.problems] == [first + 1]
        assert ([c.seq for c in audit.completions], audit.events) == ([first], first)
        assert run.status(first).completion
        answer = harness.sql("SELECT max(seq) FROM trace")
        assert (answer.rows, answer.problems) == ([(first,)], audit.problems)
        assert (harness.stats().events, harness.stats().problems) == (first, audit.problems)
        assert f"Damaged at event {first + 1}" in run.report().html
        for ask in (run.status, lambda: run.status(first + 1), lambda: run.why("tests")):
            with pytest.raises(DamageError):
                ask()


def test_a_change_whose_invalidation_was_cut_off_still_makes_evidence_stale(small):
    assert small.rows[-1][2] == "invalidation"
    assert small.audit(small.rows[:-1]).ok
    with Harness(ledger=small.path) as harness:
        run = harness.run(small.rows[0][0])
        assert not run.status(len(small.rows) - 1).ready
        assert "<h1>Not signed" in run.report().html
