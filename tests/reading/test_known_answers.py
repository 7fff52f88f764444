import json
from pathlib import Path

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reader import read_file
from tests.support.sheets import damage, rows

TESTS = Path(__file__).parents[1]
AWKWARD = TESTS / "fixtures/awkward"
ANSWERS = json.loads((AWKWARD / "answers.json").read_bytes())
PUBLIC = TESTS.parents[1] / "shared/inputs/public"
public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="other projects' test files are not beside this one")


@pytest.mark.parametrize("name", [name for name, answer in ANSWERS.items() if "read" in answer])
def test_awkward_files(name):
    sheet = read_file(AWKWARD / name)
    assert sheet.cells.to_pylist() == ANSWERS[name]["read"]
    assert not sheet.damage


def test_awkward_problems():
    assert damage(read_file(AWKWARD / "extra-cell.csv")) == {"Too many cells": [2]}
    assert damage(read_file(AWKWARD / "error-cell.xlsx")) == {("Spreadsheet error", "Company"): [2]}
    assert read_file(AWKWARD / "hidden-row.xlsx").hidden.tolist() == [0]
    assert rows(read_file(AWKWARD / "zeros-and-na.csv")) == [["ana@example.org", "None", "01067", "NA"]]


@public
@pytest.mark.parametrize("path", sorted(PUBLIC.glob("csv-spectrum/csvs/*.csv")), ids=lambda path: path.stem)
def test_csv_spectrum(path):
    expected = json.loads((path.parents[1] / f"json/{path.stem}.json").read_bytes())
    if path.stem == "location_coordinates":  # its published answer has another phone number
        expected = [expected | {"Contact Phone Number": "2095257564"}]
    sheet = read_file(path)
    assert sheet.cells.to_pylist() == expected
    assert not sheet.damage


@public
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "xlsb", "ods"])
def test_each_kind_of_value(suffix):
    sheet = read_file(PUBLIC / f"python-calamine/base.{suffix}", ReadOptions(sheet="Sheet1"))
    moments = ["2010-10-10", "2010-10-10T10:10:10", "10:10:10", "10:10:10.1", "255:10:10"]
    assert rows(sheet) == [["String", "1", "1.1", "true", "false", *moments]]
    assert sheet.row_numbers.tolist() == [2]
    for empty in ("Sheet2", "Merged Cells"):
        with pytest.raises(RowliftError, match="is empty"):
            read_file(PUBLIC / f"python-calamine/base.{suffix}", ReadOptions(sheet=empty))


@public
@pytest.mark.parametrize("suffix", ["xlsx", "xlsb"])
def test_a_table_away_from_the_corner(suffix):
    sheet = read_file(PUBLIC / f"python-calamine/base.{suffix}", ReadOptions(sheet="Sheet3", header_row=0))
    assert sheet.columns == ["Column B", "Column C", "Column D"]
    assert rows(sheet) == [["line1"] * 3, ["line2"] * 3, ["line3"] * 3]


@public
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("date_1904.xlsx", ["2021-01-01", "2021-01-02", "255:10:10"]),
        ("date_1904.xls", ["2021-01-01", "2021-01-02", "255:10:10"]),
        ("date.ods", ["2021-01-01", "2021-01-01T10:10:10", "10:10:10", "10:10:10.123456"]),
    ],
)
def test_dates(name, expected):
    assert rows(read_file(PUBLIC / "calamine" / name)) == [[text, str(n)] for n, text in enumerate(expected, 15)]


@public
def test_calamine_workbooks():
    folder = PUBLIC / "calamine"
    errors = read_file(folder / "errors.xlsx")
    assert errors.cells[0].to_pylist() == ["#DIV/0!", "#NAME?", "#VALUE!", "#NULL!", "#REF!", "#NUM!", "#N/A"]
    assert damage(errors) == {("Spreadsheet error", "Column A"): [1, 2, 3, 4, 5, 6, 7]}

    merged = read_file(folder / "merge_cells.xlsx", ReadOptions(header_row=0))
    assert rows(merged) == [["Row Merge", "", "Not Merged"], ["Column Merge", "Chunk Merged", ""]]

    visible = read_file(folder / "any_sheets.xlsx")
    assert visible.sheet_names == ("Visible",)
    assert rows(visible)[:3] == [["1", "2"], ["3", "4"], ["5", "6"]]
    assert damage(visible) == {"Totals or footer line": [5]}

    titled = read_file(folder / "header-row.xlsx")
    assert titled.columns == ["Columns", "Column A", "Column B", "Column C"]
    assert (rows(titled), titled.row_numbers.tolist()) == ([["put data here", "1", "2", "3"]], [10])

    with pytest.raises(RowliftError, match="password"):
        read_file(folder / "pass_protected.xlsx")
