"""JSON, JSON Lines, YAML and TOML."""

import json

import pytest

from specharness.compiler.checks.json import Json
from support.artifacts import Folder
from support.specs import block

ITEM = {"required": ["total"], "properties": {"total": {"type": "number", "minimum": 0}}}
ORDER = {"required": ["items"], "properties": {"items": {"type": "array", "items": ITEM}}}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "files")


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("json", '{"items": [{"total": 1}]}', '{"items": [{"total": 1}, {}]}'),
        ("yaml", "items:\n- total: 1\n", "items:\n- total: 1\n- {}\n"),
        ("toml", "[[items]]\ntotal = 1\n", "[[items]]\ntotal = 1\n[[items]]\n"),
    ],
)
def test_a_message_points_at_the_place(folder, kind, good, bad):
    assert not folder.fault(kind, "report", good, schema=ORDER)
    assert not folder.fault(kind, "report", "\ufeff" + good.replace("\n", "\r\n"), schema=ORDER)
    assert folder.fault(kind, "report", bad, schema=ORDER) == "report: /items/1/total is missing"


@pytest.mark.parametrize(
    ("schema", "value", "said"),
    [
        (ITEM, {"total": "3"}, '/total is the string "3", expected number'),
        (ITEM, [], "the top level is the array [], expected object"),
        (ITEM, {"total": True}, "/total is the boolean true, expected number"),
        (ITEM, {"total": -1}, "/total: -1 is less than the minimum of 0"),
        ({"items": {"decimals": 2}}, [0.1, 2, 1.005], "/2 is 1.005, expected at most 2 decimal"),
        ({"items": {"enum": ["a", "b"]}}, ["c"], '/0: "c" is not one of'),
        ({"sortedBy": ["-n", "id"]}, [{"n": 1, "id": 2}, {"n": 1, "id": 1}], "see item 1"),
        ({"sortedBy": "."}, [1, "a"], "is not sorted"),
        ({"anyOf": [{"type": "array"}, ITEM]}, {}, "/total is missing"),
        ({"items": {"format": "date"}}, ["31/01/2026"], '/0: "31/01/2026" is not a "date"'),
        ({"required": ["a/b\x1b"]}, {}, r"/a~1b\x1b is missing"),
    ],
)
def test_each_kind_of_violation_is_explained(folder, schema, value, said):
    assert said in folder.fault("json", "a", json.dumps(value), schema=schema)


@pytest.mark.parametrize(
    ("kind", "content", "said"),
    [
        ("json", '{\n"a": 1,\n', "line 3, column 1 is not JSON: it ends too soon"),
        ("json", "{'a': 1}", "line 1, column 2 is not JSON"),
        ("json", "[NaN]", "NaN is not JSON"),
        ("json", "[1]".encode("utf-16"), "not UTF-8"),
        ("json", "", "it is empty"),
        ("jsonl", '{}\n\n{"a"\n', "line 3"),
        ("jsonl", "\n\n", "it has 0 rows, expected at least 1"),
        ("yaml", "a: [1\n", "is not YAML"),
        ("yaml", "# nothing\n", "it holds no value"),
        ("yaml", "a: 1\na: 2\n", "line 2"),
        ("toml", "a = \n", "line 1"),
    ],
)
def test_a_malformed_file_fails_and_says_why(folder, kind, content, said):
    assert said in folder.fault(kind, "a", content)


def test_nan_counts_as_null_where_it_is_allowed(folder):
    keys = {"allow_nan": True, "schema": {"items": {"type": "number"}}}
    assert not folder.fault("json", "a", "[NaN]", allow_nan=True)
    assert "/0 is null" in folder.fault("json", "a", "[NaN]", **keys)


def test_half_a_surrogate_pair_is_still_json(folder):
    assert not folder.fault("json", "a", r'{"total": 1, "name": "\ud83d"}', schema=ITEM)


def test_json_lines_are_judged_and_counted_one_by_one(folder):
    rows = '{"total": 1}\n{}\n'
    assert folder.fault("jsonl", "a", rows, schema=ITEM) == "a: line 2: /total is missing"
    assert "it has 2 rows, expected 1" in folder.fault("jsonl", "a", rows, max_rows=1)
    assert not folder.fault("jsonl", "a", "", min_rows=0)


def test_yaml_tags_are_never_executed_and_dates_stay_text(folder, tmp_path):
    text = f"run: !!python/object/apply:os.mkdir [{tmp_path}/made]\non: 2026-01-31\n1: !Ref x\n"
    schema = {"required": ["on", "1"], "properties": {"on": {"const": "2026-01-31"}}}
    assert not folder.fault("yaml", "a", text, schema=schema)
    assert not (tmp_path / "made").exists()


def test_every_yaml_document_is_judged(folder):
    said = folder.fault("yaml", "a", "total: 1\n---\nsum: 1\n", schema=ITEM)
    assert said == "a: document 2: /total is missing"


def test_past_a_limit_nothing_is_established(folder, monkeypatch):
    monkeypatch.setattr("specharness.compiler.checks.yaml.MAX_VALUES", 1000)
    aliases = "a0: &a0 [1, 1]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
    )
    for kind, text in [("json", "[" * 300 + "]" * 300), ("json", "[" * 10**5), ("yaml", aliases)]:
        verdict = folder.verdict(kind, "a", text)
        assert (verdict.outcome, "limit" in verdict.message) == ("error", True)
    monkeypatch.setattr(Json, "max_bytes", 1 << 20)
    assert "over the limit of 1 MiB" in folder.verdict("json", "a", " " * (2 << 20)).message


def test_a_glob_checks_each_match_and_needs_one(project, tmp_path):
    spec = block("all", "json", path="/out/*.json", schema=ITEM)
    run = project.start(spec, maps={"/": tmp_path / "mapped"})
    assert "does not exist" in run.check().unmet[0].reason
    outside = Folder(tmp_path / "mapped")
    outside.write("/out/a.json", '{"total": 1}')
    assert run.check().ready
    outside.write("/out/b\\c.json", "{}")
    assert "c.json: /total is missing" in run.check().unmet[0].reason


def test_a_file_that_a_link_leads_out_to_is_not_quoted(project, tmp_path):
    (tmp_path / "private").write_text('{"total": "secret"}')
    (project.root / "a.json").symlink_to(tmp_path / "private")
    (unmet,) = project.start(block("a", "json", path="a.json", schema=ITEM)).check().unmet
    assert unmet.state == "failed"
    assert "secret" not in unmet.reason


def test_a_folder_in_the_place_of_a_file_fails(project):
    project.write("a.json/inside", "{}")
    (unmet,) = project.start(block("a", "json", path="a.json")).check().unmet
    assert "not a regular file" in unmet.reason
