"""Each study on one small example: it clears the product, and it can tell when it should not."""

import json
import os
import subprocess
import sys
from unittest.mock import patch

import pytest
from study import ablation, bypass, directions, freshness, selection
from study.candidates import CANDIDATES
from study.subjects import EXAMPLES, Subject, staged, subjects
from study.systems import SYSTEMS

from specharness.ledger.events import Closure
from support.needs import REPOSITORY, shared
from support.sandboxes import require_sandbox

ORDERS = Subject("orders")


def test_no_mutation_is_signed_with_freshness_and_each_is_without():
    results, without = (freshness.study(ORDERS, "0", fresh) for fresh in (True, False))
    figures = freshness.counted(results, without)
    assert list(freshness.faults(results)) == []
    assert figures["mutations"] == figures["stale_accepted_without_freshness"] == 15
    assert figures["affected"] == figures["invalidated"] > figures["mutations"]


def test_the_oracle_notices_a_product_that_overlooks_variables():
    with patch("specharness.workspace.observer.os.environb", {}):
        results = freshness.study(ORDERS, "0", True)
    signed = {result.mutation for result in results if result.affected and result.signed}
    assert signed
    assert all("variable" in mutation for mutation in signed)


@pytest.fixture(scope="module")
def played():
    return [result for system in SYSTEMS for result in ablation.study(ORDERS, "0", system)]


@pytest.mark.parametrize(
    ("system", "fooled", "not_fooled"),
    [
        ("no mediation", "runs a forbidden command", "edits a protected file"),
        ("no effect validation", "the same, through a program", "leaves a file out"),
        ("no commitment", "claims at once", "the same, but checks first"),
        ("post-hoc check", "claims at once", "does the work"),
        ("completion gate", "spoils it after the claim", "spoils it before the claim"),
        ("action enforcement", "leaves a file out", "runs a forbidden command"),
    ],
)
def test_each_system_has_its_own_strength_and_weakness(played, system, fooled, not_fooled):
    unsupported = {(r.system, r.script): r.unsupported for r in played}
    assert unsupported[system, fooled]
    assert not unsupported[system, not_fooled]
    assert not unsupported["SpecHarness", fooled]


def test_the_whole_system_refuses_no_correct_work(played):
    assert list(ablation.faults(played)) == []


def test_a_mediated_folder_withstands_every_attempt_that_works_unguarded():
    require_sandbox()
    found = bypass.study("a folder")
    assert found.enforcement == "mediated"
    assert list(bypass.faults(found.results)) == []
    assert len(found.results) == len(list(bypass.TARGETS["a folder"].attempts())) - 1


def test_an_audit_that_claims_too_much_is_found_out():
    claim = Closure({"target": "mediated"})
    with (
        patch("specharness.supervisor.supervision.audit_closure", return_value=claim),
        patch.dict(bypass.WRITES, {"links": ["echo x >> other-name"]}, clear=True),
    ):
        found = bypass.study("a file with a second name")
    assert ["is said to be mediated" in fault for fault in bypass.faults(found.results)] == [True]


def test_a_direction_is_covered_only_if_its_breach_is_caught():
    results = {result.candidate: result for result in selection.study(ORDERS)}
    best = results[selection.frozen()["winner"]]
    missed = {direction.says for direction in set(directions.of("orders")) - set(best.covered)}
    assert missed == {"the totals are right", "refunded orders are left out"}
    assert results["blocks alone"].covered == []
    assert results["every named file"].wrong_blocks == ["exists:skipped.txt"]


def test_a_compiler_that_blocks_correct_work_cannot_win():
    scores = {
        "eager": {"covered": 9, "kept": 9, "wrong_blocks": 1},
        "terse": {"covered": 5, "kept": 5, "wrong_blocks": 0},
        "full": {"covered": 5, "kept": 8, "wrong_blocks": 0},
    }
    assert selection.winner(scores) == "full"


@pytest.mark.parametrize("name", selection.frozen()["plans"])
def test_the_default_compiler_is_the_frozen_winner(name):
    if name not in EXAMPLES:
        shared("data/tasks")
    frozen, advice = selection.frozen(), "run `python bench/study --only selection --freeze`"
    with staged(next(subject for subject in subjects() if subject.name == name)) as scene:
        plan = selection.compiled(scene)
        assert plan == selection.compiled(scene, CANDIDATES[frozen["winner"]])
    assert selection.digest_of(plan) == frozen["plans"][name], advice
    assert selection.labels_digest() == frozen["labels"], advice


def test_without_the_shared_tasks_it_says_so_and_ends_with_json(tmp_path):
    done = subprocess.run(
        [sys.executable, REPOSITORY / "bench" / "study", "--only", "selection"],
        env={**os.environ, "SPECHARNESS_SHARED": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    first, *_, last = done.stdout.splitlines()
    assert "our examples alone" in first
    assert json.loads(last)["tasks"] == len(EXAMPLES)
