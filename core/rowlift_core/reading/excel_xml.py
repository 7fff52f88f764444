"""Excel 2003 XML, which many systems export under the name .xls."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from xml.etree.ElementTree import Element

from rowlift_core.reading.cells import Cell, CellRow, Kind, gathered
from rowlift_core.reading.grid import Block
from rowlift_core.reading.markup import Pieces, closed_elements, find_tags, sheet_rows, stretch, tag_attribute
from rowlift_core.reading.numbers import is_date_format
from rowlift_core.reading.package import attributes
from rowlift_core.reading.workbook import Tab

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{NAMESPACE}}}"
_NAMED_FORMATS = (
    dict.fromkeys(["General Number", "Scientific", "Yes/No", "True/False", "On/Off"], "")
    | dict.fromkeys(["Currency", "Euro Currency", "Fixed", "Standard"], "0.00")
    | dict.fromkeys(["Long Date", "Medium Date", "Short Date"], "ymd")
    | dict.fromkeys(["Long Time", "Medium Time", "Short Time"], "h")
    | {"General Date": "ymd h", "Percent": "0.00%"}
)


def excel_xml_tabs(pieces: Pieces) -> list[Tab]:
    sheets = find_tags(pieces, b"Worksheet")
    prologue = "".join(stretch(pieces, 0, min(sheets, default=0))).lstrip()
    codes = {}
    for style in closed_elements([prologue]):
        if (number_format := style.find(f"{_SS}NumberFormat")) is not None:
            code = attributes(number_format).get("Format", "")
            codes[attributes(style).get("ID", "")] = _NAMED_FORMATS.get(code, code)

    def blocks(start: int) -> Iterator[Block]:
        return gathered(_rows(sheet_rows(prologue, stretch(pieces, start), f"{_SS}Worksheet", f"{_SS}Row"), codes))

    return [Tab(tag_attribute(tag, "Name"), partial(blocks, start)) for start, tag in sheets.items()]


def _rows(elements: Iterator[Element], codes: Mapping[str, str]) -> Iterator[CellRow]:
    number = 0
    for row in elements:
        about_row = attributes(row)
        number = max(number + 1, int(about_row.get("Index", 0)))
        cells = []
        column = 0
        for element in row.iterfind(f"{_SS}Cell"):
            about = attributes(element)
            column = max(column, int(about.get("Index", 0)) - 1)
            code = codes.get(about.get("StyleID") or about_row.get("StyleID", ""), "")
            if (data := element.find(f"{_SS}Data")) is not None:
                cells.append(_cell(column, attributes(data).get("Type"), "".join(data.itertext()), code))
            elif formula := about.get("Formula"):
                cells.append(Cell(column, Kind.NO_RESULT, formula))
            column += 1 + int(about.get("MergeAcross", 0))
        yield CellRow(number, cells, about_row.get("Hidden") == "1")
        number += int(about_row.get("Span", 0))


def _cell(column: int, kind: str | None, text: str, code: str) -> Cell:
    try:
        match kind:
            case "Number":
                return Cell(column, Kind.NUMBER, value=float(text), code=code)
            case "DateTime":
                days = (datetime.fromisoformat(text).replace(tzinfo=None) - datetime(1899, 12, 30)) / timedelta(1)
                days -= days < 61  # Excel counts a 29 February 1900
                if days >= 0:
                    return Cell(column, Kind.NUMBER, value=days, code=code if is_date_format(code) else "ymd h")
            case "Boolean":
                text = "true" if text.strip().lower() in ("1", "true") else "false"
    except ValueError:
        pass  # exporters give text the wrong type, and it is then best kept as it is
    return Cell(column, Kind.ERROR if kind == "Error" else Kind.TEXT, text)
