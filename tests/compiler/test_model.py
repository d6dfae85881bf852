"""A model's drafts are untrusted, and its failures never yield a silently weaker plan."""

import json
import shlex
import sys

import jsonschema_rs
import pytest

import specharness
from specharness import Compiler, InputError
from support.endpoint import SILENCE, Endpoint, completion

SPEC = """\
Read `orders.csv`, whose columns are id and total.

Our auditors expect `sums.json`, and a “total” in it.

`test -s 'sums.json'` must pass.

Never run `rm -rf build`.

If there are refunds, write `refunds.csv`. A log could go to `debug.txt`, for example.

Leave `orders.csv` untouched.
"""
SUMS = {"path": "sums.json", "schema": {"type": "object", "required": ["total"]}}


def draft(unit, check, **params):
    return {"units": [unit], "check": check, "params": params}


GOOD = {"drafts": [draft(2, "json", **SUMS)]}


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


@pytest.fixture
def compiled(project, endpoint, monkeypatch):
    """With the model's drafts alone."""
    monkeypatch.setattr("specharness.compiler.pipeline.offline", tuple)
    project.write("spec.md", SPEC)
    project.write("orders.csv", "id,total\n")

    def compiled(*script, **options):
        endpoint.script = list(script)
        options = options if "model_command" in options else {**asked, **options}
        return specharness.compile("spec.md", folder=project.root, compiler=Compiler(**options))

    asked = {"model": "small", "model_url": endpoint.url}
    return compiled


def blocking(plan):
    return [o.id for o in plan.obligations if o.disposition in ("hard", "guard")]


def test_grounded_drafts_block_and_the_plan_records_how_they_were_obtained(compiled, endpoint):
    drafts = [
        *GOOD["drafts"],
        draft(3, "command", run='test  -s "sums.json"'),
        draft(4, "forbid", command="rm -rf build"),
        draft(6, "unchanged", paths="orders.csv"),
    ]
    plan = compiled(completion({"drafts": drafts, "abstain": [{"unit": 5, "reason": "unsure"}]}))
    assert [o.disposition for o in plan.obligations] == ["hard", "hard", "guard", "hard"]
    assert plan.obligations[1].params == {"run": "test -s 'sums.json'"}
    assert plan.units[4].reason == "the model abstains: unsure"
    record = plan.compiler["model"]
    assert (record["name"], record["url"]) == ("small", endpoint.url)
    assert record["settings"]["temperature"] == endpoint.requests[0]["temperature"] == 0
    assert "key-of-the-test" not in repr(plan)


def test_the_prompt_digest_follows_the_spec(compiled, project):
    first, again = (compiled(completion(GOOD)).compiler["model"]["prompt"] for _ in range(2))
    project.write("spec.md", SPEC + "\nMore.")
    assert first == again != compiled(completion(GOOD)).compiler["model"]["prompt"]


@pytest.mark.parametrize(
    ("weak", "reason"),
    [
        (draft(2, "exists", path="other.json"), "'other.json' is not in the text"),
        (draft(1, "json", **SUMS), "'sums.json' is not in the text"),
        (draft(2, "json", path="sums.json", schema={"required": ["tax"]}), "'tax' is not in"),
        (draft(2, "json", path="sums.json", schema={"minItems": 7}), "'7' is not in"),
        (draft(2, "json", path="sums.json", schema={"additionalProperties": False}), "not ask"),
        (draft(2, "json", path="sums.json", schema={"$ref": "other.json"}), "was refused"),
        (draft(2, "json", path="sums.json", schema={"not": {}}), "does not ask"),
        (draft(2, "csv", path="sums.json"), "does not say that sums.json is csv"),
        (draft(1, "csv", path="orders.csv", columns=["id"]), "does not ask for orders.csv"),
        (draft(5, "csv", path="refunds.csv"), "does not ask for refunds.csv"),
        (draft(5, "exists", path="debug.txt"), "does not ask for debug.txt"),
        (draft(2, "unchanged", paths=["sums.json"]), "is to be left alone"),
        (draft(4, "command", run="rm -rf build"), "does not say that the command must pass"),
        (draft(3, "command", run="test -s"), "not one that the cited text sets apart"),
        (draft(3, "command", run="test -s 'sums.json'; touch x"), "not one that the cited"),
        (draft(3, "command", run="test -s 'sums.json'", junit="sums.json"), "no parameter"),
        (draft(3, "forbid", command="test -s 'sums.json'"), "does not forbid"),
        (draft(2, "python", code="1"), "'python' is not a check"),
        (draft(2, "exists", path=7), "was refused"),
        ({"units": [2], "check": ["json"]}, "is not a check"),
    ],
)
def test_a_weak_draft_is_demoted_with_the_reason(compiled, weak, reason):
    plan = compiled(completion({"drafts": [weak]}))
    assert not blocking(plan)
    unit = plan.units[weak["units"][0] - 1]
    assert unit.disposition == "advisory"
    assert reason in unit.reason


def test_drafts_that_cite_nothing_are_counted_and_spoil_no_other(compiled):
    stray = [None, "json", draft(99, "json", **SUMS), draft(True, "json", **SUMS), {"units": []}]
    plan = compiled(completion({"drafts": stray + GOOD["drafts"], "abstain": [3, {"unit": []}]}))
    assert blocking(plan) == ["json:sums.json"]
    assert plan.compiler["model"]["discarded_drafts"] == 5


@pytest.mark.parametrize(
    "first",
    [(429, {}), (503, {}), completion("Sure!"), completion('{"drafts": 3}'), completion("")],
)
def test_a_passing_fault_is_asked_past(compiled, first):
    chatty = completion(f"Here you are:\n```json\n{json.dumps(GOOD)}\n```\nDone {{}}.")
    assert blocking(compiled(first, chatty)) == ["json:sums.json"]


def test_settings_that_a_model_refuses_are_left_out_and_not_recorded(compiled, endpoint):
    plan = compiled((400, {}), completion(GOOD))
    assert plan.compiler["model"]["settings"] == {}
    assert set(endpoint.requests[1]) == {"model", "messages"}


def test_a_cut_off_reply_is_not_used_and_fewer_units_are_asked_about(compiled):
    cut = completion({"drafts": [draft(6, "unchanged", paths="orders.csv")]}, "length")
    plan = compiled(cut, completion(GOOD), cut)
    assert blocking(plan) == ["json:sums.json"]
    assert {(u.disposition, u.reason) for u in plan.units[3:]} == {
        ("abstain", "the model's reply was cut off")
    }


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ((429, {}), "still rate-limited"),
        ((401, {}), "refused the key"),
        ((404, {"error": "no model for key-of-the-test"}), r"no model for \$OPENAI_API_KEY"),
        ((200, b"<html>"), "did not answer as an OpenAI-compatible endpoint"),
        ((200, {"choices": []}), "did not answer as an OpenAI-compatible endpoint"),
        (completion("No."), "no usable reply"),
        (completion('{"drafts": ' + "[" * 5000), "no usable reply"),
        (completion('{"drafts": [', "length"), "was cut off"),
    ],
)
def test_a_lasting_fault_is_an_error(compiled, step, message):
    with pytest.raises(InputError, match=message):
        compiled(step)


def test_a_silent_endpoint_times_out(compiled):
    with pytest.raises(InputError, match=r"no answer in 0\.1 s"):
        compiled(SILENCE, model_timeout=0.1)


def test_there_is_no_default_endpoint(endpoint):
    with pytest.raises(InputError, match="give --model-url, or set OPENAI_BASE_URL"):
        Compiler(model="small")


def test_a_missing_client_names_the_install(compiled, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"pip install '\.\[model\]'"):
        compiled(completion(GOOD))


def test_a_program_gets_the_prompt_and_its_drafts_gate_the_work(project):
    project.write("spec.md", SPEC.split("\n\n`test")[0])
    line = f"grep -q auditors && echo thinking >&2 && echo {shlex.quote(json.dumps(GOOD))}"
    project.cli("start", "spec.md", "--with", line, expect=0)
    project.write("sums.json", "{}")
    assert "/total is missing" in project.cli("finalize", "--check", expect=1).stdout
    project.write("sums.json", '{"total": 3}')
    project.cli("finalize", "--check", expect=0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("echo no login >&2; exit 3", "exited 3: no login"),
        ("./absent", "exited 127"),
        ("sleep 30", "no answer in 1 s"),
        ("cat", "no usable reply"),
        ("yes", "was cut off"),
    ],
)
def test_a_program_that_fails_is_an_error(compiled, line, message):
    with pytest.raises(InputError, match=message):
        compiled(model_command=line, model_timeout=1 if "sleep" in line else 60)


def test_the_reply_format_that_is_sent_admits_a_good_draft_and_no_unknown_unit(compiled, endpoint):
    compiled(completion(GOOD))
    schema = endpoint.requests[0]["response_format"]["json_schema"]["schema"]
    assert jsonschema_rs.is_valid(schema, GOOD | {"abstain": []})
    assert not jsonschema_rs.is_valid(schema, {"drafts": [draft(7, "json", **SUMS)], "abstain": []})
