import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from rowlift_core.errors import RowliftError
from rowlift_core.reading.numbers import shown_numbers
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reader import read_file
from tests.support.sheets import damage, rows

# One invented workbook, written by XlsxWriter and converted by LibreOffice.
WORKBOOKS = Path(__file__).with_name("workbooks")
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def written(fill, **options):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, options) as book:
        fill(book, book.add_worksheet("People"))
    return out.getvalue()


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def with_part(workbook, name, content):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return zipped({each: archive.read(each) for each in archive.namelist()} | {name: content})


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_cells_read_as_shown(suffix):
    sheet = read_file(WORKBOOKS / f"shown.{suffix}")
    assert {name: cells[:2] for name, cells in sheet.cells.to_pydict().items()} == {
        "Email": ["ana@example.org", "bo@example.org"],
        "Zip": ["02134", "60601"],
        "Phone": ["(312) 555-0101", "(312) 555-0102"],
        "Share": ["45%", "12.5%"],
        "Dues": ["1250.50", "1.2345"],
        "Born": ["1990-03-04", "1985-12-25"],
        "Seen": ["2026-03-04T09:30:00", "2026-03-04"],
        "Active": ["true", "false"],
        "Note": ["Renée  <b>\nnights", "NA"],
    }
    assert (sheet.row_numbers.tolist(), sheet.hidden.tolist()) == ([4, 5, 7], [1])
    assert damage(sheet) == {("Spreadsheet error", "Note"): [7]}
    assert sheet.found == ReadOptions(sheet="People & co", header_row=3)
    assert sheet.sheet_names == ("Read me", "People & co")
    assert sheet.numeric_columns & {"Dues", "Born", "Email"} == {"Dues"}


def test_choosing_a_sheet():
    assert rows(read_file(WORKBOOKS / "shown.xlsx", ReadOptions(sheet="old"))) == [["old@example.org", "Old"]]
    with pytest.raises(RowliftError, match=r'no sheet named "Staff".*"Read me" and "People & co"'):
        read_file(WORKBOOKS / "shown.xlsx", ReadOptions(sheet="Staff"))


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (447700900123, "0.00E+00", "447700900123"),
        (1e21, "General", "1000000000000000000000"),
        (1e-7, "General", "0.0000001"),
        (0.07, "0%", "7%"),
        (0.0725, "0.0%", "7.25%"),
        (-12, "00000", "-00012"),
        (1234.5, '_-* #,##0.00 "€"_-;-* #,##0.00 "€"_-', "1234.50"),
        (-1234, "#,##0;[Red](#,##0)", "-1234"),
        (5, '"$"0', "5"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (5550101, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-0101"),
        (3125550101, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(312) 555-0101"),
        (447700900123, "\\+0", "+447700900123"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (612345678, '00"."00"."00"."00"."00', "06.12.34.56.78"),
        (17, '"ID-"0000', "ID-0017"),
        (2134, "@", "2134"),
        (1, "d-mmm-yy", "1900-01-01"),
        (61, "[$-F800]dddd, mmmm dd, yyyy", "1900-03-01"),
        (-5, "yyyy-mm-dd", "-5"),
        (0.75, "h:mm AM/PM", "18:00:00"),
        (46085.999999999, "yyyy-mm-dd hh:mm", "2026-03-05"),
        (12, "0.00 USD", "12.00"),
        (5, "Standard", "5"),
    ],
)
def test_number_formats(value, code, text):
    assert shown_numbers(np.array([value], np.float64), code).to_pylist() == [text]


def test_formulas_without_results_and_numbers_without_their_digits(read):
    book = openpyxl.Workbook()
    for row in (["Name", "Card", "Sum"], ["Ana", 4111111111111110, "=1+1"], ["Bo", 411111111111111, 2]):
        book.active.append(row)
    book.save(out := io.BytesIO())
    sheet = read(out.getvalue())
    assert rows(sheet) == [["Ana", "4111111111111110", "=1+1"], ["Bo", "411111111111111", "2"]]
    assert damage(sheet) == {("Formula with no result", "Sum"): [2], ("Digits lost", "Card"): [2]}


def test_a_placeholder_zero_is_not_a_result(read):
    def fill(_, sheet):
        sheet.write_column(0, 0, ["Dues", "=2*3"])
        sheet.write_formula(2, 0, "=2*4", None, 8)

    assert damage(read(written(fill))) == {("Formula with no result", "Dues"): [2]}


def test_a_vast_but_empty_range(read):
    def fill(book, sheet):
        sheet.write_column(0, 0, ["Email", "ana@example.org"])
        sheet.write_blank(1_048_575, 16_383, None, book.add_format({"bold": True}))
        sheet.write(1_000_000, 16_000, "x")

    sheet = read(written(fill))
    assert (rows(sheet), sheet.row_numbers.tolist()) == ([["ana@example.org", ""], ["", "x"]], [2, 1_000_001])


@pytest.mark.parametrize("inline", [False, True])
def test_many_rows_across_pieces(read, small_pieces, inline):
    table = [[f"p{n}@example.org", f"<{n % 7}> & _x0041_ \x01é", n * 1.5] for n in range(140)]

    def fill(_, sheet):
        for number, row in enumerate([["Email", "Note", "Dues"], *table]):
            sheet.write_row(number, 0, row)

    sheet = read(written(fill, constant_memory=inline))
    assert rows(sheet) == [[email, note, f"{dues:g}"] for email, note, dues in table]


def test_xml_as_other_programs_write_it(read):
    xml = """<?xml version="1.0"?><x:worksheet xmlns:x="urn:x"><x:cols><x:col min="1"/></x:cols><x:sheetData>
      <x:row><x:c t="inlineStr"><x:is><x:t>Name</x:t></x:is></x:c><x:c/><x:c t="str"><x:v>Born</x:v></x:c></x:row>
      <!-- <x:c> --><x:row hidden='true' r='3'>
        <x:c t='inlineStr' r='A3'><x:is><x:r><x:rPr><x:b/></x:rPr><x:t>A > </x:t></x:r>
          <x:r><x:t><![CDATA[<&>]]>&#233;</x:t></x:r><x:rPh sb="0"><x:t>guide</x:t></x:rPh></x:is></x:c>
        <x:c t="d" r="C3"><x:v>1990-03-04T00:00:00.000Z</x:v></x:c>
      </x:row><x:row><x:c r="A4" t="str"><x:f>""</x:f><x:v></x:v></x:c><x:c><x:v> 1E2 </x:v></x:c></x:row>
    </x:sheetData></x:worksheet>"""
    sheet = read(with_part(written(lambda *_: None), "xl/worksheets/sheet1.xml", xml))
    assert sheet.columns == ["Name", "Column B", "Born"]
    assert rows(sheet) == [["A > <&>é", "", "1990-03-04"], ["", "100", ""]]
    assert (sheet.row_numbers.tolist(), sheet.hidden.tolist(), sheet.damage) == ([3, 4], [0], ())


def test_a_binary_workbook(read):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def row(index, flags=0):
        return record(0, struct.pack("<IIHBB", index, 0, 300, 0, flags) + bytes(5))

    def cell(kind, column, value, style=0):
        return record(kind, struct.pack("<II", column, style) + value)

    def links(**targets):
        items = (f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{''.join(items)}</Relationships>"

    styles = record(44, struct.pack("<H", 164) + text("00000")) + record(47, bytes(16)) + record(617)
    styles += record(47, bytes(16)) + record(47, struct.pack("<HH", 0, 164) + bytes(12))
    cells = row(0) + cell(6, 0, text("Zip")) + row(1, 0x10) + cell(2, 0, struct.pack("<i", 2134 << 2 | 2), 1)
    parts = {
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(worksheet="sheet.bin", styles="/xl/styles.bin"),
        "xl/workbook.bin": record(156, bytes(8) + text("worksheet") + text("People")),
        "xl/styles.bin": styles,
        "xl/sheet.bin": cells + row(3) + cell(11, 0, b"\x2a") + record(146),
    }
    sheet = read(zipped(parts))
    assert (rows(sheet), sheet.hidden.tolist()) == ([["02134"], ["#N/A"]], [0])
    assert damage(sheet) == {("Spreadsheet error", "Zip"): [4]}


def test_a_web_page_saved_as_xls(read):
    page = """<html><head><meta charset="windows-1252"><style>td {color: red}</style></head><body>
      <table><tr><td>Our members</td></tr></table>
      <TABLE><tr><th>Email<th>Company<th>Zip
      <tr><td><a href="x">ana@example.org</a><td rowspan=2>Renée &amp;
          Co<br>East<td>="02134"
      <tr style="display: none"><td>bo@example.org&nbsp;</td><td>60601</td></tr></TABLE></body></html>"""
    sheet = read(page.encode("cp1252"), "people.xls")
    assert rows(sheet) == [["ana@example.org", "Renée & Co\nEast", "02134"], ["bo@example.org", "", "60601"]]
    assert (sheet.format, sheet.found.sheet, sheet.hidden.tolist()) == ("Web page", "Table 2", [1])


def test_excel_2003_xml_saved_as_xls(read):
    xml = """<?xml version="1.0" encoding="UTF-16"?><?mso-application progid="Excel.Sheet"?>
    <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
      xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ss:ID="z"><NumberFormat ss:Format="00000"/></Style>
      <Style ss:ID="d"><NumberFormat ss:Format="Short Date"/></Style></Styles>
    <Worksheet ss:Name="Empty"><Table/><WorksheetOptions/></Worksheet><Worksheet ss:Name="People"><Table>
      <Row><Cell><Data ss:Type="String">Name</Data></Cell><Cell><Data ss:Type="String">Zip</Data></Cell>
        <Cell><Data ss:Type="String">Born</Data></Cell></Row>
      <Row ss:Index="3" ss:Hidden="1"><Cell ss:Index="2" ss:StyleID="z"><Data ss:Type="Number">2134</Data></Cell>
        <Cell ss:StyleID="d"><Data ss:Type="DateTime">1990-03-04T00:00:00.000</Data></Cell></Row>
      <Row><Cell ss:MergeAcross="1"><Data ss:Type="String">Renée</Data></Cell>
        <Cell><Data ss:Type="Error">#N/A</Data></Cell></Row>
    </Table></Worksheet></Workbook>"""
    sheet = read(xml.encode("utf-16"), "people.xls")
    assert rows(sheet) == [["", "02134", "1990-03-04"], ["Renée", "", "#N/A"]]
    assert (sheet.row_numbers.tolist(), sheet.hidden.tolist()) == ([3, 4], [0])
    assert damage(sheet) == {("Spreadsheet error", "Born"): [4]}
