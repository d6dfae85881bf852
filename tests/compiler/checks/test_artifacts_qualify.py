"""A sound block always qualifies, and an unsound one says what is wrong with it."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specharness.compiler.artifacts.formats import FORMATS
from specharness.ledger.errors import InputError
from support.artifacts import check, trials
from support.specs import block

ORDER = {
    "type": "object",
    "required": ["id", "items"],
    "additionalProperties": False,
    "properties": {
        "id": {"type": "string", "pattern": r"^[A-Z]{2}-\d{4}$"},
        "on": {"type": "string", "format": "date"},
        "items": {"minItems": 3, "sortedBy": "-total", "items": {"$ref": "#/$defs/item"}},
    },
    "$defs": {
        "item": {
            "required": ["total"],
            "properties": {"total": {"exclusiveMinimum": 0, "maximum": 1, "decimals": 2}},
        }
    },
}
TREE = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#"}}}}
PRICES = {"price": {"minimum": 0.5, "decimals": 2}, "state": {"enum": ["open", "shut"]}}
SAMPLED = [
    *((kind, {"schema": s}) for kind in ("json", "jsonl", "yaml", "toml") for s in (ORDER, TREE)),
    *((kind, {}) for kind in ("json", "jsonl", "yaml", "toml", "csv", "xlsx", "npy", "text")),
    ("json", {"schema": '{"const": null}'}),
    ("json", {"schema": {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}}),
    ("json", {"schema": {"items": {"type": "integer"}, "uniqueItems": True, "minItems": 40}}),
    ("jsonl", {"min_rows": 0}),
    ("jsonl", {"min_rows": 0, "max_rows": 0}),
    ("jsonl", {"min_rows": 10**7}),
    ("csv", {"columns": ["a,b", 'say "hi"', "x;y"], "exact": True, "max_rows": 0}),
    ("csv", {"columns": ["only"], "min_rows": 1, "max_rows": 1}),
    ("csv", {"values": PRICES, "unique": ["id"], "sorted_by": ["state", "-price"], "min_rows": 30}),
    ("csv", {"header": False, "delimiter": ";", "min_rows": 3, "max_rows": 3}),
    ("xlsx", {"sheets": ["A", "B"], "sheet": "C", "values": PRICES, "formulas": ["A2:B3"]}),
    ("xlsx", {"columns": ["=a"], "min_rows": 2}),
    ("npy", {"shape": [-1, 3], "dtype": "float32", "finite": True, "minimum": 0.1, "maximum": 0.2}),
    ("npy", {"shape": [], "dtype": "int", "maximum": -2.5}),
    ("npy", {"shape": [10**5, 10**5], "array": "w"}),
    ("npy", {"shape": [0], "dtype": "bool"}),
    ("npy", {"dtype": "str"}),
    ("text", {"contains": ["## Usage"], "lacks": ["TODO"], "matches": [r"^v\d+\.\d+$"]}),
    ("text", {"each_line": r"-?\d+\.\d{5}", "min_lines": 1, "max_lines": 1}),
    ("text", {"contains": ["a", "b"], "max_lines": 1}),
    ("text", {"min_lines": 0, "max_lines": 0}),
]
HARD_TO_SAMPLE = [
    ("json", {"schema": {"type": "array", "minItems": 10**6}}),
    ("json", {"schema": {"type": "integer", "not": {"maximum": 10**6}}}),
    ("toml", {"schema": {"required": ["a"], "properties": {"a": {"not": {"type": "string"}}}}}),
    ("csv", {"columns": ["a"], "min_rows": 10**6}),
    ("csv", {"values": {"a": {"pattern": r"^(?=.*7)(?=.*Z)\w{2}$"}}, "min_rows": 3}),
    ("text", {"contains": ["total"], "each_line": r"\w+=\d+"}),
    ("text", {"min_lines": 10**6}),
]


@pytest.mark.parametrize(("kind", "keys"), SAMPLED)
def test_cases_are_made_from_the_blocks_own_parameters(kind, keys):
    assert {"satisfying", "malformed", "missing"} <= set(trials(kind, path="/out/*.x", **keys))


@pytest.mark.parametrize(("kind", "keys"), HARD_TO_SAMPLE)
def test_a_block_with_no_cheap_sample_qualifies_and_says_so(kind, keys):
    assert any("no sample" in name for name in trials(kind, path="out", **keys))


def test_violations_are_aimed_at_the_schema():
    assert {"/id dropped", "/items dropped"} <= set(trials("json", path="a.json", schema=ORDER))


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_tells_a_whole_file_from_a_cut_one(extension):
    assert "cut short" in trials("file", path=f"a.{extension}", changed=True)


_LEAVES = st.sampled_from(
    [
        {},
        {"type": "null"},
        {"enum": [1, "é\x7f", None]},
        {"type": "string", "pattern": r"\S+@\W"},
        {"type": "integer", "multipleOf": 7, "minimum": 50},
        {"type": ["number", "null"], "exclusiveMaximum": -1e9},
    ]
)
_KEYS = st.text(max_size=3)
_SCHEMAS = st.recursive(
    _LEAVES,
    lambda inner: st.one_of(
        st.dictionaries(_KEYS, inner, max_size=3).map(
            lambda p: {"properties": p, "required": list(p)}
        ),
        st.builds(lambda s, n: {"items": s, "minItems": n}, inner, st.integers(0, 3)),
        st.lists(inner, min_size=1, max_size=2).map(lambda each: {"anyOf": each}),
    ),
    max_leaves=5,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["json", "jsonl", "yaml", "toml"]), _SCHEMAS)
def test_any_schema_qualifies(kind, schema):
    assert trials(kind, path="a", schema=schema)


_TEXTS = st.lists(st.text("a1?, \"'=é", min_size=1, max_size=4).filter(str.strip), max_size=3)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(_TEXTS, _TEXTS, st.sampled_from(["", r"\d+", ".*", r"\s*a"]), st.integers(0, 3))
def test_any_text_or_table_block_qualifies(some, others, pattern, count):
    lacks = [phrase for phrase in others if not any(phrase in each for each in some)]
    keys = {"contains": some, "lacks": lacks, "each_line": pattern, "matches": [pattern]}
    assert trials("text", path="a", min_lines=count, **keys)
    names = [" ".join(name.split()) for name in some]
    values = {name: {"pattern": pattern} for name in names[:1]}
    assert trials("csv", path="a", columns=names, values=values, unique=names[1:], min_rows=count)


@pytest.mark.parametrize(
    ("kind", "keys", "said"),
    [
        ("json", {"schema": {"requried": ["a"]}}, "did you mean 'required'"),
        ("json", {"schema": {"properties": {"a": {"type": "int"}}}}, "/properties/a/type"),
        ("json", {"schema": {"$ref": "other.json"}}, "no reference is fetched"),
        ("json", {"schema": "{nope"}, "not a JSON Schema"),
        ("json", {"schema": {"minimum": 2, "maximum": 1}}, "`minimum` is above `maximum`"),
        ("csv", {"min_rows": 2, "max_rows": 1}, "below the least"),
        ("csv", {"exact": True}, "`exact` needs `columns`"),
        ("xlsx", {"formulas": ["Task!A1"]}, "ranges like B2:D9"),
        ("text", {"each_line": "("}, "bad regular expression"),
        ("text", {"contains": ["ab"], "lacks": ["a"]}, "forbids 'a'"),
        ("npy", {"dtype": "flaot"}, "NumPy does not know"),
    ],
)
def test_an_unsound_block_is_an_input_error(project, kind, keys, said):
    with pytest.raises(InputError, match=r"spec\.md:\d") as raised:
        project.start(block("a", kind, path="a", **keys))
    assert said in str(raised.value)


@pytest.mark.parametrize(("kind", "module"), [("xlsx", "openpyxl"), ("npy", "numpy")])
def test_a_missing_extra_is_an_error_that_names_the_install(project, monkeypatch, kind, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"pip install {module}"):
        project.start(block("a", kind, path="a"))
    verdict = check(kind, path="a").evaluate(None)
    assert verdict.outcome == "error"
    assert f"pip install {module}" in verdict.message
