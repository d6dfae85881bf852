"""The examples in the pages on checks and on plain instructions do what the pages say."""

import tomllib

import msgspec
import numpy
import pytest
from openpyxl import Workbook

from specharness.compiler import checks
from specharness.compiler.artifacts.formats import FORMATS
from support.pages import examples, page


def test_every_kind_key_and_format_is_documented():
    text = page("docs/checks.md")
    elsewhere = ("forbid", "approval", "rule")
    kinds = [checks.kind(name) for name in checks.kinds() if name not in elsewhere]
    keys = [field.encode_name for kind in kinds for field in msgspec.structs.fields(kind)]
    assert [name for name in (*checks.kinds(), *keys, *FORMATS) if f"`{name}`" not in text] == []


@pytest.mark.parametrize("toml", examples("docs/checks.md", "obligation"), ids=lambda t: t[6:12])
def test_each_example_block_is_refused_and_then_met(project, toml):
    run = project.start(f"It is required.\n\n```obligation\n{toml}\n```\n")
    assert [unmet.id for unmet in run.check().unmet] == [tomllib.loads(toml)["id"]]
    tests = (
        "import pytest\n@pytest.mark.parametrize('n', range(40))\ndef test_pay(n): assert n < 40"
    )
    project.write("test_cart.py", tests)
    project.write("handout.pdf", FORMATS["pdf"].sample())
    project.write("report.json", '{"items": [{"total": 2.25}, {"total": 1}]}')
    project.write("prices.csv", "sku,price,state\na,1.50,open\n")
    project.write("CHANGES.md", "## 1.2\n")
    numpy.save(project.root / "weights.npy", numpy.ones((5, 3), "float32"))
    book = Workbook()
    for row in (["month", "sum"], [1, "=1"], [2, "=2"]):
        book.active.append(row)
    book.active.title = "Totals"
    book.save(project.root / "budget.xlsx")
    assert run.check().ready


def test_the_example_instruction_requires_what_the_page_says(project):
    project.write("orders.csv", "a\n")
    run = project.start(*examples("docs/prose.md", "markdown"))
    project.write("report.json", '{"total": "1", "by_region": {}}')
    assert "/total is the string" in run.check().unmet[0].reason
    project.write("report.json", '{"total": 1, "by_region": {}}')
    assert run.check().ready
    project.write("orders.csv", "b\n")
    assert not run.check().ready
