"""Instructions in many styles: the right outputs are signed, and spoiled ones are refused.

The files in instructions/ hold cases. `=== name` opens one, with its instruction. Then:

    --- given PATH     a file that is there at the start
    --- good PATH      a correct output. It is spoiled in every way that bench/damage.py knows.
    --- legal PATH     another correct content, tried in its place
    --- bad PATH       a wrong content, which must be refused
    --- misses REGEX   the spoiling that is not expected to be caught

The workspace is /root. A file with no content gets a sample of its format.
"""

import re
import runpy
from contextlib import suppress
from pathlib import Path

import pytest

from specharness import Harness
from specharness.compiler.artifacts.formats import format_of
from specharness.compiler.check import evaluated
from specharness.ledger.errors import InputError
from support.artifacts import Folder, check
from support.needs import REPOSITORY

DAMAGE = runpy.run_path(str(REPOSITORY / "bench" / "damage.py"))
CASES = [
    pytest.param(body, id=f"{file.stem}-{name}")
    for file in sorted(Path(__file__).with_name("instructions").glob("*.txt"))
    for name, _, body in (
        case.partition("\n") for case in re.split(r"(?m)^=== ", file.read_text("utf-8"))[1:]
    )
]


def parts_of(body):
    instruction, *parts = re.split(r"(?m)^--- (?=given|good|legal|bad|misses)", body)
    found = {role: [] for role in ("given", "good", "legal", "bad", "misses")}
    for head, _, text in (part.partition("\n") for part in parts):
        role, _, path = head.partition(" ")
        found[role].append((path, content_of(path, text.strip("\n"))))
    return instruction, found


def content_of(path, text):
    if text == "(empty)":
        return b""
    if text and path.endswith(".xlsx"):
        return workbook(text)
    format = format_of(path)
    return f"{text}\n".encode() if text or not format else format.sample()


def workbook(text):
    from io import BytesIO

    from openpyxl import Workbook

    book = Workbook()
    for line in text.split("\n"):
        book.create_sheet(line[1:-1]) if line[0] == "[" else book.worksheets[-1].append(
            line.split(",")
        )
    del book["Sheet"]
    book.save(buffer := BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("body", CASES)
def test_instruction(body, tmp_path):
    instruction, parts = parts_of(body)
    root = Folder(tmp_path / "fs")
    root.locate("/root").mkdir(parents=True)
    for path, content in parts["given"]:
        root.write(path, content if content.strip() else b"input")
    (spec := tmp_path / "task.md").write_text(instruction, "utf-8")
    with Harness() as harness:
        try:
            run = harness.start(spec, folder=root.locate("/root"), maps={"/": root.root})
        except InputError as error:
            assert "no hard obligation" in str(error)  # noqa: PT017
            assert not len(parts["good"]), "nothing is required"
            return
        assert parts["good"], "nothing should have been required"
        assert not run.check().ready
        for path, content in parts["good"]:
            root.write(path, content)
        assert not (unmet := run.check().unmet), "; ".join(each.reason for each in unmet)
        plan = next(iter(run.log())).event.plan
    hard = [o for o in plan.obligations if o.disposition == "hard" and "path" in o.params]
    checks = [
        check(o.check, **o.params | {"path": str(Path("/root", o.params["path"]))}) for o in hard
    ]

    def refusal(path, content):
        before = root.locate(path).read_bytes()
        root.locate(path).unlink() if content is None else root.write(path, content)
        messages = "".join(evaluated(each, root).message for each in checks)
        root.write(path, before)
        return messages

    assert [said for pair in parts["legal"] if (said := refusal(*pair))] == []
    missed = [f"{path} bad" for path, content in parts["bad"] if not refusal(path, content)]
    for path, good in parts["good"]:
        spoiled = DAMAGE["gross"](good)[: 3 if has_an_end(path) else 2 if good else 1]
        with suppress(ValueError):
            spoiled += DAMAGE["structural"](path, good, instruction) if good else []
        missed += [f"{path} {name}" for name, content in spoiled if not refusal(path, content)]
    expected = [pattern for pattern, _ in parts["misses"]]
    missed = [what for what in missed if not any(re.search(p, what) for p in expected)]
    assert not missed, f"not caught: {', '.join(missed)}"


def has_an_end(path):
    return path.endswith(".json") or (
        format_of(path) and not path.endswith((".csv", ".tsv", ".py"))
    )
