"""OpenDocument spreadsheets."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from rowlift_core.reading import limits
from rowlift_core.reading.cells import Cell, CellRow, Kind, gathered
from rowlift_core.reading.flaws import ERROR_TEXT
from rowlift_core.reading.grid import Block
from rowlift_core.reading.markup import Pieces, closed_elements, find_tags, sheet_rows, stretch, tag_attribute
from rowlift_core.reading.package import Package, attributes
from rowlift_core.reading.workbook import Tab

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ERROR = re.compile(ERROR_TEXT)
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?")
_AMOUNT = re.compile(r"[.,]|^\D*\d{1,3}(?:[\s'’]\d{3})+\D*$")
_CELL_BYTES = 40  # about what a repeated cell would take if it were written out


def ods_tabs(package: Package) -> list[Tab]:
    pieces = partial(package.pieces, "content.xml")
    tables = find_tags(pieces, b"table")
    prologue = "".join(stretch(pieces, 0, min(tables, default=0)))
    hidden_styles = {
        attributes(style).get("name")
        for style in closed_elements([prologue])
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    return [
        Tab(
            tag_attribute(tag, "name"),
            partial(_blocks, pieces, prologue, start),
            tag_attribute(tag, "style-name") not in hidden_styles,
        )
        for start, tag in tables.items()
    ]


def _blocks(pieces: Pieces, prologue: str, start: int) -> Iterator[Block]:
    return gathered(_rows(sheet_rows(prologue, stretch(pieces, start), f"{_TABLE}table", f"{_TABLE}table-row")))


def _rows(elements: Iterator[Element]) -> Iterator[CellRow]:
    number, size = 1, 0
    for row in elements:
        repeats = int(row.get(f"{_TABLE}number-rows-repeated", 1))
        if cells := _cells(row):
            size += repeats * sum(_CELL_BYTES + len(cell.text) for cell in cells)
            limits.check_rows(repeats)
            limits.check_bytes(size)
            hidden = row.get(f"{_TABLE}visibility", "visible") != "visible"
            for repeat in range(repeats):
                yield CellRow(number + repeat, cells, hidden)
        number += repeats


def _cells(row: Element) -> list[Cell]:
    cells: list[Cell] = []
    column = 0
    for element in row:
        repeats = int(element.get(f"{_TABLE}number-columns-repeated", 1))
        # A covered cell lies under a merged one, and is not shown.
        if element.tag == f"{_TABLE}table-cell" and (cell := _cell(element, column)):
            limits.check_columns(len(cells) + repeats)
            cells += [cell, *(cell._replace(column=column + step) for step in range(1, repeats))]
        column += repeats
    return cells


def _cell(element: Element, column: int) -> Cell | None:
    paragraphs = element.findall(f"{_TEXT}p")
    shown = "\n".join(map(_text, paragraphs))
    kind = element.get(f"{_OFFICE}value-type")
    if formula := element.get(f"{_TABLE}formula"):
        if element.get(_CALC_TYPE) == "error" or _ERROR.fullmatch(shown):
            return Cell(column, Kind.ERROR, shown or "#N/A")
        if kind is None and not paragraphs:
            return Cell(column, Kind.NO_RESULT, formula.removeprefix("of:"))
    match kind:
        case "float" if shown in ("TRUE", "FALSE"):
            text = shown.lower()
        case "float" | "currency" | "percentage":
            return _number(column, kind, float(element.attrib[f"{_OFFICE}value"]), shown)
        case "date":
            moment = element.attrib[f"{_OFFICE}date-value"].removesuffix("T00:00:00")
            text = moment if ":" in shown or not shown else moment.partition("T")[0]
        case "time":
            text = _time(element.attrib[f"{_OFFICE}time-value"])
        case "boolean":
            text = element.attrib[f"{_OFFICE}boolean-value"]
        case _:
            text = shown or element.get(f"{_OFFICE}string-value", "")
    return Cell(column, Kind.TEXT, text) if text else None


def _text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), 1000)
    own = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag) or element.text or ""
    return own + "".join(_text(child) + (child.tail or "") for child in element) if len(element) else own


def _number(column: int, kind: str, value: float, shown: str) -> Cell:
    """The file keeps the text that was shown, from which the part of the format that matters can be told."""
    digits = re.sub(r"[^0-9]", "", shown)[:30]
    is_whole = value.is_integer() and bool(digits) and int(digits) == value
    if kind == "float" and is_whole and shown != f"{value:.0f}" and not _AMOUNT.search(shown):
        return Cell(column, Kind.TEXT, shown)  # 02134, (312) 555-0101
    scale, suffix = (100, "%") if kind == "percentage" else (1, "")
    fraction = re.search(r"[.,](\d+)\D*$", shown)
    places = len(fraction[1]) if fraction else 0
    if not digits or places > 15 or abs(int(digits) - abs(value) * scale * 10**places) > 1:
        places = 0  # that was a thousands separator
    return Cell(column, Kind.NUMBER, value=value, code=f"0.{'0' * places}{suffix}")


def _time(duration: str) -> str:
    found = _DURATION.fullmatch(duration)
    if not found:
        return duration
    days, hours, minutes, seconds = (int(part or 0) for part in found.groups()[1:5])
    return f"{found[1]}{days * 24 + hours:02}:{minutes:02}:{seconds:02}{(found[6] or '').rstrip('0').rstrip('.')}"
