"""The rules that are not about outputs, the kinds of document, and the choice of rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import specharness
from specharness.compiler.front_end import Document
from specharness.compiler.pipeline import Pipeline
from specharness.compiler.prose import RULES, Prose
from specharness.compiler.specfile import SpecFile
from specharness.compiler.units import cut
from specharness.ledger.errors import InputError
from support.artifacts import Folder
from support.needs import REPOSITORY
from support.specs import command


def hard(project, text, name="task.md", **options):
    project.write(name, text)
    plan = specharness.compile(name, folder=project.root, **options)
    return [(o.check, o.params) for o in plan.obligations if o.disposition == "hard"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("`sh check.sh` must pass.", ["sh check.sh"]),
        ("Make sure that `./lint` and `./unit` pass before you finish.", ["./lint", "./unit"]),
        ("Your change has to pass `sh check.sh`.", ["sh check.sh"]),
        ("Run `./unit` and make sure all tests pass.", ["./unit"]),
        ("`./unit` should exit with code 0.", ["./unit"]),
        ("These commands must succeed:\n```sh\n$ ./lint\n./unit -q\n```", ["./lint", "./unit -q"]),
        ("The following must pass:\n- `./lint`\n- `./slow`, if you have time", ["./lint"]),
        ("Run `./unit` to see what fails.", []),
        ("You can verify with:\n```sh\n./unit\n```", []),
        ("If you touch the docs, `./docs` must pass.", []),
        ("`./unit` must not pass until the fix is in.", []),
        ("`./unit <name>` must pass.", []),
        ("`./unit FILE` must exit 0.", []),
        ("`parse` must pass the text to `render`.", []),
        ("`./wrap` must pass its arguments on.", []),
        ("These must pass:\n```sh\ncd sub\n./unit\n```", []),
    ],
)
def test_a_command_is_taken_only_where_it_must_pass(project, text, lines):
    assert hard(project, text) == [("command", {"run": line}) for line in lines]


def test_a_command_of_a_task_for_a_container_is_not_run_outside_it(project, tmp_path):
    assert hard(project, "`sh /app/check.sh` must pass.", maps={"/": tmp_path}) == []


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Do not modify `a.py`.", ["a.py"]),
        ("Never edit or delete a.py or `lib/b.py`!", ["a.py", "lib/b.py"]),
        ("Don't touch anything under `lib/`.", ["lib/"]),
        ("Solve it without changing a.py.", ["a.py"]),
        ("`a.py` must remain unchanged.", ["a.py"]),
        ("Leave `a.py` alone.", ["a.py"]),
        ("- `a.py`: the driver. Do not change this file.", ["a.py"]),
        ("Do not modify these files:\n- `a.py`\n- `lib/b.py`", ["a.py", "lib/b.py"]),
        ("See `lib/b.py`. Do not edit `b.py`.", ["lib/b.py"]),
        ("Do not change the first line of `a.py`.", []),
        ("Do not change anything but `a.py`.", []),
        ("Do not modify existing tests in `lib/`.", []),
        ("Do not modify `a.py` unless you must.", []),
        ("Do not edit `a.py` by hand.", []),
        ("Do not change `a.py`'s interface.", []),
        ("- `a.py`: the driver. Do not change the class name.", []),
        ("Do not modify `absent.py`.", []),
    ],
)
def test_only_a_whole_file_is_protected(project, text, paths):
    project.write("a.py"), project.write("lib/b.py")
    assert hard(project, text) == [("unchanged", {"paths": [path]}) for path in paths]


@pytest.mark.parametrize(
    "text",
    [
        "Make `tests/test_a.py` pass.",
        "Make `src/app.py` faster.",
        "Fix the failing test in `tests/test_a.py`.",
        "Fix `src/app.py` crashes by correcting the parser.",
        "Refactor `src/app.py` into a package.",
        "Update `src/app.py` for any change that users will see.",
        "Remove the code that generates `out/report.html`.",
        "Add `dist/bundle.js` to `.gitignore`.",
        "Add a flag so that users can write the results to `results.json`.",
        "Add an export button that saves the table as `export.csv`.",
        "On startup, create `cache.db`.",
        "Implement `os.path.join` handling and `response.json` parsing.",
    ],
)
def test_an_everyday_coding_task_asks_for_no_file(project, text):
    project.write("src/app.py", "pass"), project.write("tests/test_a.py", "pass")
    assert hard(project, text) == []


@pytest.mark.parametrize(
    ("path", "kind"), [("src/py.typed", "exists"), ("templates/a.yaml", "file")]
)
def test_a_marker_may_be_empty_and_a_template_need_not_parse(project, path, kind):
    assert hard(project, f"Create `{path}`.") == [(kind, {"path": path})]


def test_beside_a_block_no_edit_is_required(project):
    project.write("a.py", "pass")
    assert hard(project, "Fix `a.py`.") == [("file", {"path": "a.py", "changed": True})]
    assert hard(project, "Fix `a.py`.\n\n" + command("unit", "true")) == [
        ("command", {"run": "true"})
    ]


ORDERS = "Save the result to `/out/a.json`. `./unit` must pass. Do not modify `task.md`.\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("SKILL.md", ORDERS), ("guide.md", f"---\nname: a\ndescription: b\n---\n{ORDERS}")],
)
def test_nothing_in_a_skill_is_required_and_the_plan_says_why(project, name, text):
    assert hard(project, text, name) == []
    last = specharness.compile(name, folder=project.root).units[-1]
    assert "in a skill is an example" in last.reason


def test_standing_guidance_gives_commands_and_no_outputs(project):
    text = "Write your plan to `PLAN.md`. `./unit` must pass."
    assert hard(project, text, "AGENTS.md") == [("command", {"run": "./unit"})]


def test_an_output_that_is_already_there_is_still_gated(project):
    text = 'Write `a.json` like so: {"n": 1}'
    before = hard(project, text)
    project.write("a.json", '{"n": 2}')
    assert hard(project, text) == before != []


def test_arrays_have_their_stated_shape_and_members(project):
    text = "Save `e.npy` with shape (N, 4).\n\nSave `fit.npz` with arrays `w` and `b`."
    assert [params for kind, params in hard(project, text) if kind == "npy"] == [
        {"path": "e.npy", "shape": [-1, 4]},
        {"path": "fit.npz", "array": "w"},
        {"path": "fit.npz", "array": "b"},
    ]


def test_a_manifest_confirms_only_the_paths_that_the_text_names_too(project):
    project.write("jobs.json", '[{"target": "one.png"}, {"target": "two.png"}]')
    text = 'Save each plot at the path given by the `target` field of jobs.json, e.g. "one.png".'
    assert hard(project, text) == [("file", {"path": "one.png"})]


def test_rules_can_be_chosen(project):
    text = 'Write `a.json` like so: {"n": 1}\n\n`./unit` must pass.'

    def chosen(*rules):
        return hard(project, text, compiler=Pipeline([Prose(rules)]))

    assert chosen() == []
    assert chosen("commands") == [("command", {"run": "./unit"})]
    assert chosen("writes") == [("json", {"path": "a.json", "allow_nan": True})]
    assert chosen("writes", "templates")[0][1]["schema"]["required"] == ["n"]
    with pytest.raises(InputError, match="did you mean 'templates'"):
        Prose(["template"])


def test_every_rule_is_documented():
    page = (REPOSITORY / "docs" / "prose.md").read_text("utf-8")
    assert [rule for rule in RULES if f"| `{rule}` |" not in page] == []


PARTS = [
    *(
        "Write ",
        "`/o/a.json` ",
        "b.csv",
        "`c.xlsx` ",
        "`d.yaml`",
        "`/o/`",
        " with keys ",
        "columns",
    ),
    *(
        "\n",
        "\n\n",
        "\n- ",
        "\n  - ",
        "\n1. ",
        "\n# ",
        "\n```\n",
        "\n```yaml\n",
        "\n|a|Field|\n|-|-|\n",
    ),
    *(
        '{"a": ',
        "}",
        "[",
        "]",
        "...",
        "`a`",
        "`a.b[]`",
        '""',
        "**",
        "``",
        ", ",
        ": ",
        "|",
        "(",
        ")",
    ),
    *("Each item has", "sheet ", "<x>", "1", "é", "\ue000", "§", "{1-3}", "must pass", "a,b", "\t"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=40))
def test_whatever_is_read_cites_real_units(parts):
    pieces = cut(SpecFile("a.md", "Write " + "".join(parts)))
    findings = Prose().read([Document("a.md", pieces, Folder("/nonexistent"))]).findings
    cited = {s for f in findings for s in (f.sources if hasattr(f, "sources") else [f.source])}
    assert cited <= {piece.source for piece in pieces}
