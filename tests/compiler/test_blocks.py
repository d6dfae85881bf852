"""Blocks as people write and save them, and the ones that must be refused."""

import textwrap

import pytest

import specharness
from specharness import InputError
from support.specs import block, command

BODY = 'id = "out"\ncheck = "exists"\npath = "out.txt"'
CLEAN = f"# Task\n\nLeave a result.\n\n```obligation\n{BODY}\n```\n"


def compiled(project, text):
    project.write("spec.md", text)
    return specharness.compile("spec.md", folder=project.root)


def hard(plan):
    return [o for o in plan.obligations if o.disposition == "hard"]


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip()],
    ids=["BOM", "CRLF", "CR", "no last line feed"],
)
def test_how_a_spec_is_saved_does_not_change_the_plan(project, saved):
    assert compiled(project, saved).digest == compiled(project, CLEAN).digest


@pytest.mark.parametrize(
    ("text", "line", "source"),
    [
        (CLEAN.replace("```", "~~~"), 3, "Leave a result."),
        (CLEAN.replace("obligation", "OBLIGATION"), 3, "Leave a result."),
        (CLEAN.replace("```obligation", "``` Obligation  "), 3, "Leave a result."),
        (CLEAN.replace("result.\n\n", "result.\n"), 3, "Leave a result."),
        ("---\ntitle: x\n---\n" + CLEAN, 6, "Leave a result."),
        (CLEAN.replace("Leave a result.", "結果を残す。\u2028نتيجة"), 3, "結果を残す。\u2028نتيجة"),
        ("- One\n- Two\n" + textwrap.indent(f"```obligation\n{BODY}\n```", "  "), 2, "- Two"),
        ("1. One\n\n" + textwrap.indent(f"```obligation\n{BODY}\n```", "   "), 1, "1. One"),
        (textwrap.indent(f"Quoted\n```obligation\n{BODY}\n```", "> "), 1, "> Quoted"),
    ],
)
def test_a_block_binds_to_the_text_before_it(project, text, line, source):
    (obligation,) = hard(compiled(project, text))
    assert (obligation.id, obligation.params) == ("out", {"path": "out.txt"})
    assert (obligation.source.line, obligation.source.text) == (line, source)


@pytest.mark.parametrize("fence", ["````", "~~~"])
def test_a_block_inside_another_fence_is_an_example(project, fence):
    assert hard(compiled(project, f"Like so:\n\n{fence}markdown\n{CLEAN}{fence}\n")) == []


def test_every_line_is_in_exactly_one_unit(project):
    text = (
        f"---\na: 1\n---\n{CLEAN}\n***\n\n| a |\n|---|\n| 1 |\n\n[x]: y\n\n<!-- c -->\n- i\n  - j\n"
    )
    lines = text.split("\n")
    spans = [range(u.source.line, u.source.end_line + 1) for u in compiled(project, text).units]
    covered = [number for span in spans for number in span if lines[number - 1]]
    assert covered == [number for number, line in enumerate(lines, 1) if line]


def test_the_plan_digest_is_the_same_in_any_folder_and_follows_the_content(project, tmp_path):
    digest = compiled(project, CLEAN).digest
    (elsewhere := tmp_path / "other/deep").mkdir(parents=True)
    (elsewhere / "spec.md").write_text(CLEAN)
    assert specharness.compile("spec.md", folder=elsewhere).digest == digest
    assert specharness.compile(elsewhere / "spec.md", folder=project.root).digest == digest
    assert project.start(CLEAN).status().plan == digest
    assert compiled(project, CLEAN.replace("out.txt", "in.txt")).digest != digest


def test_compiling_and_starting_execute_nothing_from_the_spec(project):
    project.start(command("c", "touch ran"))
    assert not (project.root / "ran").exists()


BAD = {
    "unknown key": (command("c", "true", input=["a"]), "spec.md:7: .*did you mean 'inputs'"),
    "unknown check": (block("c", "comand", run="true"), "spec.md:5: .*did you mean 'command'"),
    "missing key": (block("c", "exists"), "spec.md:3: .*lacks the key `path`"),
    "wrong type": (command("c", "true", timeout="soon"), "spec.md:7: `timeout`"),
    "no time at all": (command("c", "true", timeout=0), "spec.md:7: `timeout`"),
    "bad TOML": (CLEAN.replace('"out.txt"', "out.txt"), "spec.md:8: bad TOML"),
    "curly quotes": (CLEAN.replace('"out"', "“out”"), "spec.md:6: .*curly quotes"),
    "no-break space": (CLEAN.replace("id = ", "id\xa0= "), r"spec.md:6: .*U\+00A0"),
    "deep TOML": (CLEAN.replace('"out.txt"', "[" * 9000), "spec.md:.*TOML"),
    "duplicate id": (command("c", "true") * 2, "spec.md:9: duplicate id 'c'.*spec.md:1"),
    "unknown need": (
        command("build", "true") + command("c", "true", needs=["biuld"]),
        "spec.md:9: .*did you mean 'build'",
    ),
    "cycle": (
        command("a", "true", needs=["b"]) + command("b", "true", needs=["a"]),
        r"spec.md:\d+: .*cycle: . -> . -> .",
    ),
    "needs itself": (command("a", "true", needs=["a"]), "spec.md:1: .*cycle"),
    "empty pattern": (command("c", "true", inputs=["src", " "]), "spec.md:7: .*empty"),
    "empty path": (block("c", "exists", path=""), "spec.md:6: .*empty"),
    "empty list": (block("c", "unchanged", paths=[]), "spec.md:6: .*empty"),
    "empty command": (command("c", "# later"), "spec.md:.*no command"),
    "misspelt fence": (CLEAN.replace("obligation", "obligations"), "spec.md:5: .*did you mean"),
    "swallowed block": ("```sh\nmake\n\n" + CLEAN, "spec.md:8: .*inside the fence"),
    "nothing to protect": (block("c", "unchanged", paths=["tets/**"]), "spec.md:3: .*nothing"),
    "missing program": (command("c", "/no/such/program"), "spec.md:3: .*not found"),
    "no hard obligation": ("# Notes\n\nBe kind.\n", "spec.md: no hard obligation"),
    "empty": (" \n\n", "spec.md:1: .*empty"),
    "binary": (b"PK\x03\x04\0\0", "spec.md:1: .*binary"),
    "UTF-16": (CLEAN.encode("utf-16"), "spec.md:1: .*UTF-8"),
    "Latin-1": (b"# Task\n\nCaf\xe9\n", "spec.md:3: not UTF-8"),
    "too large": ("x" * (5 << 20), "spec.md: .*at most 4 MiB"),
}


@pytest.mark.parametrize(("spec", "message"), BAD.values(), ids=BAD)
def test_bad_input_names_file_line_and_cause_and_records_nothing(project, spec, message):
    with pytest.raises(InputError, match=message):
        project.start(spec)
    assert not project.home.exists()
