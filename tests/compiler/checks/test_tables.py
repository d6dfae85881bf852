"""CSV, TSV and xlsx."""

import io
from datetime import datetime

import pytest
from openpyxl import Workbook
from openpyxl.worksheet.formula import ArrayFormula

from support.artifacts import Folder

CLEAN = "id,unit price,state\n1,2.50,open\n2,10,shut\n"
RULES = {
    "columns": ["id", "unit price", "state"],
    "exact": True,
    "values": {"unit price": {"minimum": 0, "decimals": 2}, "state": {"enum": ["open", "shut"]}},
    "unique": ["id"],
    "sorted_by": ["unit price"],
    "min_rows": 2,
    "max_rows": 2,
}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    del book["Sheet"]
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        "\n" + CLEAN.replace("\n", "\n\n"),
        '"id","unit\nprice","state"\n"1","2.50","open"\n"2","10","shut"\n',
    ],
)
def test_a_table_as_it_is_saved_passes_like_a_clean_one(folder, saved):
    assert not folder.fault("csv", "a.csv", saved, **RULES)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace(",", ";"), "separated by semicolons"),
        (CLEAN.replace(",", "\t"), "separated by tabs"),
        ("sep=,\n" + CLEAN, "`sep=` line"),
        ("Prices\n\n" + CLEAN, "the header is in row 3"),
        ("Prices,,\n" + CLEAN, "the header is in row 2"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("open", "öpen").encode("cp1252"), "UTF-8"),
        (CLEAN.replace("2.50", '"2,50"'), "with a decimal point"),
        (CLEAN.replace("id,", "Id,"), "the column 'id' is missing; the header is: Id, unit"),
        (CLEAN.replace("state", "state,more"), "expected id, unit price, state"),
        (CLEAN.replace("2.50", "2.505"), "row 2, 'unit price' is 2.505"),
        (CLEAN.replace("2.50", "-1"), "row 2, 'unit price': -1 is less than"),
        (CLEAN.replace("2.50", ""), "row 2, 'unit price' is the string \"\""),
        (CLEAN.replace("shut", "ajar"), "row 3, 'state'"),
        (CLEAN.replace("2,10", "1,10"), "row 3 repeats the id of row 2"),
        (CLEAN.replace("2.50", "11"), "row 3 is not sorted by unit price"),
        (CLEAN + "3,11,open\n", "it has 3 data rows, expected 2"),
        (CLEAN[:-8], "row 3 has 2 fields"),
        (CLEAN.replace("shut", '"shut'), "open quote"),
        ("\n\n", "it is blank"),
    ],
)
def test_a_fault_in_a_table_is_named(folder, content, said):
    assert said in folder.fault("csv", "a.csv", content, **RULES)


def test_the_delimiter_follows_the_name_or_the_block(folder):
    assert not folder.fault("csv", "a.tsv", CLEAN.replace(",", "\t"), **RULES)
    assert not folder.fault("csv", "a.csv", CLEAN.replace(",", ";"), delimiter=";", **RULES)


def test_a_quote_in_a_tsv_file_is_only_a_character(folder):
    text = 'a\tb\n5" pipe\t1\n"so" it is\t2\n'
    assert not folder.fault("csv", "a.tsv", text, columns=["b"], min_rows=2)


def test_without_a_header_every_row_is_data(folder):
    assert not folder.fault("csv", "a.csv", "1,2\n3,4\n", header=False, min_rows=2, max_rows=2)


def test_a_sheet_is_judged_like_a_table_even_under_a_title(folder):
    rows = [["Prices"], [], RULES["columns"], [1, 2.5, "open"], [2, 10, "shut"]]
    assert not folder.fault("xlsx", "a.xlsx", workbook(A=[], B=rows), sheet="B", **RULES)
    rows[4][1] = "ten"
    said = folder.fault("xlsx", "a.xlsx", workbook(B=rows), **RULES)
    assert said.startswith("a.xlsx: sheet 'B': row 5, 'unit price' is the string \"ten\"")


def test_a_date_in_a_sheet_reads_as_iso_and_a_sum_as_a_spreadsheet_shows_it(folder):
    book = workbook(A=[["on", "sum"], [datetime(2026, 1, 31), 0.1 + 0.2]])
    values = {"on": {"format": "date"}, "sum": {"decimals": 1}}
    assert not folder.fault("xlsx", "a.xlsx", book, values=values)


def test_a_missing_sheet_is_named_with_those_that_are_there(folder):
    said = folder.fault("xlsx", "a.xlsx", workbook(A=[], B=[]), sheets=["A", "C"])
    assert said == "a.xlsx: the sheet 'C' is missing; the sheets are: A, B"


def test_a_constant_where_a_formula_belongs_is_named(folder):
    book = workbook(A=[["=1", ArrayFormula("B1:B2", "=A1:A2")], ["=2", 2], ["=3", 3]])
    assert not folder.fault("xlsx", "a.xlsx", book, formulas=["A1:B2", "A3"])
    said = folder.fault("xlsx", "a.xlsx", book, formulas=["B3:B4"])
    assert said == "a.xlsx: A!B3 holds no formula; A!B4 holds no formula"


@pytest.mark.parametrize("spoil", [lambda book: book[: len(book) // 2], lambda book: b"a,b\n"])
def test_a_broken_workbook_fails(folder, spoil):
    assert "not a whole xlsx file" in folder.fault("xlsx", "a.xlsx", spoil(workbook(A=[[1]])))
