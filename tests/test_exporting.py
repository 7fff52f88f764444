import csv
import random

import openpyxl
import pyarrow as pa
import pytest

from rowlift_core import exporting
from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.exporting import save_table
from rowlift_core.reading.flaws import Cause
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reader import REPORT_COLUMNS, read_file
from rowlift_core.reading.reports import EXTRA_CELLS
from rowlift_core.watch import Watch
from tests.support.sheets import damage

both_formats = pytest.mark.parametrize("name", ["report.csv", "report.XLSX"])
FORMULAS = ["=1+1", "+44 20 7946 0000", "+447700900123", "-x", "@x", "-1+1"]
ORDINARY = ["Renée", "'t Hart", "-5.5", "0", "0.5", "60601", 'a,"b"\r\nc', "<&>", "NA"]
AWKWARD = [
    "'=1+1",
    "''+x",
    "' =x",
    "'",
    "00417",
    "4111111111111111",
    "1E5",
    "_x0041_x0042_",
    "a\x01b",
    '="007"',
    "Total",
]


def report(columns):
    size = len(next(iter(columns.values())))
    return pa.table(columns | {name: ["x"] * size for name in REPORT_COLUMNS})


@both_formats
def test_a_report_reads_back_unchanged_whatever_the_recipe_says(tmp_path, name):
    cells = FORMULAS + ORDINARY + AWKWARD
    columns = {"=Sum": cells, "Column D": [""] * len(cells), "'@x": cells[::-1], "007": cells}
    save_table(tmp_path / name, report(columns | {"Column D": pa.nulls(len(cells), pa.string())}))
    sheet = read_file(tmp_path / name, ReadOptions(sheet="People", header_row=4, separator=";", encoding="utf-16"))
    assert (sheet.cells.to_pydict(), sheet.is_report, sheet.damage) == (columns, True, ())
    assert sheet.found == ReadOptions()


@both_formats
@pytest.mark.parametrize("seed", range(10))
def test_random_reports_read_back_unchanged(tmp_path, name, seed):
    rng = random.Random(seed)
    columns = {
        heading: [
            "".join(rng.choices("'=+-@ \t\n\r\",;01é🌳<&_x", k=rng.randrange(7))).strip() or "a" for _ in range(60)
        ]
        for heading in "ABC"
    }
    save_table(tmp_path / name, report(columns))
    assert read_file(tmp_path / name).cells.to_pydict() == columns


def test_csv_guards_only_the_cells_that_excel_would_change(tmp_path):
    save_table(tmp_path / "a.csv", pa.table({"=A": [*FORMULAS, *ORDINARY, "00417", "447700900123"]}))
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=A", *(f"'{each}" for each in FORMULAS), *ORDINARY, "00417\t", "447700900123\t"]


def test_a_workbook_holds_text_under_a_bold_frozen_header(tmp_path):
    cells = [*FORMULAS, "00417", "Renée", "a\nb", "x" * 200]
    save_table(tmp_path / "a.xlsx", pa.table({"=A": cells}))
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(each.value, each.data_type, each.number_format) for each in sheet["A"]] == [
        (text, "s", "@") for text in ["=A", *cells]
    ]
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")
    assert sheet.column_dimensions["A"].width == 60


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_a_report_that_excel_saved_again(tmp_path, separator, encoding):
    lines = [
        ["Name", "Phone", *REPORT_COLUMNS, ""],
        ["Renée", "'+44 20", "7", "rejected", "a, b", ""],
        ["", "", "8", "", "", ""],
    ]
    (tmp_path / "a.csv").write_text("\n".join(map(separator.join, lines)), encoding)
    sheet = read_file(tmp_path / "a.csv", ReadOptions(separator="|", encoding="utf-8"))
    assert sheet.cells.to_pylist() == [{"Name": "Renée", "Phone": "+44 20"}]


def test_a_long_report_continues_on_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "SHEET_ROWS", 4)
    names = [f"p{n}" for n in range(7)]
    save_table(tmp_path / "a.xlsx", report({"Name": names}))
    assert [sheet.max_row for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")] == [4, 4, 2]
    sheet = read_file(tmp_path / "a.xlsx", ReadOptions(sheet="Rows 2"))
    assert (sheet.cells["Name"].to_pylist(), sheet.row_numbers.tolist()) == (names, list(range(2, 9)))


@both_formats
def test_a_cell_too_long_for_excel_is_not_cut(tmp_path, name):
    notes = ["word  " * 20_000 + "end", "🌳" * 20_000, "é" * 32_767]
    save_table(tmp_path / name, report({"Note": notes}))
    assert read_file(tmp_path / name).cells["Note"].to_pylist() == notes
    if name.endswith("XLSX"):
        cells = [cell for sheet in openpyxl.load_workbook(tmp_path / name) for row in sheet.values for cell in row]
        assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) == 32_767


@both_formats
def test_a_table_with_no_rows_keeps_its_header(tmp_path, name):
    save_table(tmp_path / name, report({"Name": ["a"]}).slice(0, 0))
    with pytest.raises(RowliftError, match="header but no rows"):
        read_file(tmp_path / name)


@both_formats
def test_cancelling_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    watch = Watch()
    watch.cancel()
    with pytest.raises(Cancelled):
        save_table(tmp_path / name, report({"Name": ["a"]}), watch)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_other_kinds_of_file_are_refused(tmp_path):
    with pytest.raises(RowliftError, match=r"\.xlsx or \.csv"):
        save_table(tmp_path / "a.pdf", report({"Name": ["a"]}))


def reported(cause, *rows):
    table = report({"Name": [name for name, _ in rows], "Company": [company for _, company in rows]})
    return table.set_column(4, REPORT_COLUMNS[-1], pa.array([cause.message] * len(rows)))


@both_formats
def test_shifted_rows_are_rejected_again(tmp_path, name):
    save_table(tmp_path / name, reported(Cause.TOO_MANY_CELLS, ("Roy", "Jr,Alder"), ("Li", "00417"), ("Wu", "")))
    sheet = read_file(tmp_path / name)
    assert damage(sheet) == {"Too many cells": [2, 3, 4]}
    assert sheet.cells["Company"].to_pylist() == ["Jr,Alder", "00417", ""]


def test_a_shifted_row_is_accepted_once_its_note_is_deleted(tmp_path):
    path = tmp_path / "a.csv"
    save_table(path, reported(Cause.TOO_MANY_CELLS, ("Roy", "Alder, Inc."), ("Li", "Jr,Birch")))
    path.write_bytes(path.read_bytes().replace(EXTRA_CELLS.encode(), b"", 1))
    sheet = read_file(path)
    assert (damage(sheet), sheet.cells["Company"][0].as_py()) == ({"Too many cells": [3]}, "Alder, Inc.")


@both_formats
@pytest.mark.parametrize(
    ("cause", "left", "corrected", "column"),
    [
        (Cause.BROKEN_QUOTE, '"Alder', 'The "Alder" Co', None),
        (Cause.FOOTER, "1,250", "Alder", None),
        (Cause.NOT_JSON, "", "Alder", None),
        (Cause.UNDECODABLE, "Caf\ufffd", "Café", "Company"),
        (Cause.ERROR_CELL, "#DIV/0!", "#1 Alder", "Company"),
        (Cause.NO_RESULT, "=A1", "Alder", "Company"),
        (Cause.LOST_DIGITS, "4111111111111110", "4111111111111111", "Company"),
    ],
)
def test_damage_lasts_until_it_is_corrected(tmp_path, name, cause, left, corrected, column):
    save_table(tmp_path / name, reported(cause, ("Roy", left), ("Li", corrected)))
    assert damage(read_file(tmp_path / name)) == {(cause.title, column) if column else cause.title: [2]}
