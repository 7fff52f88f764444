"""Excel 97-2003 workbooks."""

import io
from collections.abc import Iterator
from functools import partial

import xlrd

from rowlift_core.reading.cells import ERROR_TEXTS, Cell, CellRow, Kind, gathered
from rowlift_core.reading.grid import Block
from rowlift_core.reading.numbers import BUILT_IN_FORMATS
from rowlift_core.reading.refusals import needs_password, not_a_table
from rowlift_core.reading.workbook import Tab
from rowlift_core.watch import Watch


def xls_tabs(data: bytes, watch: Watch) -> list[Tab]:
    watch.report("Opening the workbook")
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        # A newer workbook with a password is wrapped in the same kind of container.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise needs_password() from error
        raise not_a_table() from error
    except xlrd.compdoc.CompDocError as error:
        raise ValueError("the container is damaged") from error
    stated = {key: each.format_str or "" for key, each in book.format_map.items()} | dict(BUILT_IN_FORMATS)
    codes = [stated.get(style.format_key, "") for style in book.xf_list]

    def blocks(sheet: xlrd.sheet.Sheet) -> Iterator[Block]:
        return gathered(_rows(sheet, codes, watch), from_1904=bool(book.datemode))

    return [Tab(sheet.name, partial(blocks, sheet), not sheet.visibility) for sheet in book.sheets()]


def _rows(sheet: xlrd.sheet.Sheet, codes: list[str], watch: Watch) -> Iterator[CellRow]:
    for row in range(sheet.nrows):
        watch.report("Reading the workbook", row / sheet.nrows)
        cells = []
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_TEXT:
                cells.append(Cell(column, Kind.TEXT, value))
            elif kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                cells.append(Cell(column, Kind.NUMBER, value=value, code=codes[sheet.cell_xf_index(row, column)]))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                cells.append(Cell(column, Kind.TEXT, "true" if value else "false"))
            elif kind == xlrd.XL_CELL_ERROR:
                cells.append(Cell(column, Kind.ERROR, ERROR_TEXTS.get(value, "#N/A")))
        about = sheet.rowinfo_map.get(row)
        yield CellRow(row + 1, cells, bool(about and about.hidden))
