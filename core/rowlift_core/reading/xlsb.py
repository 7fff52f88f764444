"""Excel's binary workbooks, whose records are described in Microsoft's [MS-XLSB]."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial

from rowlift_core.reading import limits
from rowlift_core.reading.cells import ERROR_TEXTS, Cell, CellRow, Kind, gathered
from rowlift_core.reading.grid import Block
from rowlift_core.reading.numbers import BUILT_IN_FORMATS
from rowlift_core.reading.package import Package
from rowlift_core.reading.workbook import Tab


class _Record(IntEnum):
    ROW = 0
    BLANK = 1
    PACKED_NUMBER = 2
    ERROR = 3
    BOOLEAN = 4
    NUMBER = 5
    TEXT = 6
    SHARED_TEXT = 7
    FORMULA_TEXT = 8
    FORMULA_NUMBER = 9
    FORMULA_BOOLEAN = 10
    FORMULA_ERROR = 11
    # Records 12 to 18 are 1 to 7 again, without the column: each follows the cell before.
    SHORT_BLANK = 12
    SHORT_SHARED_TEXT = 18
    SHARED_STRING = 19
    NUMBER_FORMAT = 44
    STYLE = 47
    RICH_TEXT = 62
    END_OF_ROWS = 146
    WORKBOOK_SETTINGS = 153
    SHEET = 156
    CELL_STYLES = 617


def xlsb_tabs(package: Package, main: str) -> list[Tab]:
    def records(kind: str) -> Iterator[tuple[int, bytes]]:
        part = package.linked(kind, main)
        return _records(package.pieces(part) if part else ())

    strings = [_text(body, 1)[0] for kind, body in records("sharedStrings") if kind == _Record.SHARED_STRING]
    codes = _number_formats(records("styles"))
    book = list(_records([package.read(main)]))
    from_1904 = any(body[0] & 1 for kind, body in book if kind == _Record.WORKBOOK_SETTINGS)

    def blocks(part: str) -> Iterator[Block]:
        return gathered(_rows(_records(package.pieces(part)), strings, codes), from_1904)

    links = package.links(main)
    tabs = []
    for body in (body for kind, body in book if kind == _Record.SHEET):
        link_id, after = _text(body, 8)
        if (link := links.get(link_id)) and link.kind == "worksheet":
            tabs.append(Tab(_text(body, after)[0], partial(blocks, link.part), visible=body[0] == 0))
    return tabs


def _records(pieces: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    data = b""
    for piece in pieces:
        data += piece
        done = 0
        while True:
            try:
                kind, at = _variable_number(data, done)
                size, at = _variable_number(data, at)
            except IndexError:
                break
            if at + size > len(data):
                limits.check_row_bytes(len(data) - at)
                break
            done = at + size
            yield kind, data[at:done]
        data = data[done:]


def _variable_number(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for shift in (0, 7, 14, 21):
        number |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            break
    return number, at


def _whole(body: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(body[at : at + size], "little")


def _text(body: bytes, at: int) -> tuple[str, int]:
    length = _whole(body, at)
    end = at + 4 + (0 if length == 0xFFFFFFFF else 2 * length)
    return body[at + 4 : end].decode("utf-16-le", "replace"), end


def _number_formats(records: Iterable[tuple[int, bytes]]) -> list[str]:
    stated = dict(BUILT_IN_FORMATS)
    codes: list[str] = []
    for kind, body in records:
        if kind == _Record.NUMBER_FORMAT:
            stated[_whole(body, 0, 2)] = _text(body, 2)[0]
        elif kind == _Record.CELL_STYLES:
            codes = []  # those before it were named styles
        elif kind == _Record.STYLE:
            codes.append(stated.get(_whole(body, 2, 2), ""))
    return codes


def _rows(records: Iterable[tuple[int, bytes]], strings: Sequence[str], codes: Sequence[str]) -> Iterator[CellRow]:
    cells: list[Cell] = []
    row = CellRow(0, cells)
    column = -1
    for kind, body in records:
        if kind == _Record.END_OF_ROWS:
            yield row
            return
        if kind == _Record.ROW:
            yield row
            cells, column = [], -1
            row = CellRow(_whole(body, 0) + 1, cells, hidden=bool(body[11] & 0x10))
        elif kind <= _Record.SHORT_SHARED_TEXT or kind == _Record.RICH_TEXT:
            if _Record.SHORT_BLANK <= kind <= _Record.SHORT_SHARED_TEXT:
                kind, column = kind - _Record.SHORT_BLANK + _Record.BLANK, column + 1
            else:
                body, column = body[4:], _whole(body, 0)
            if kind != _Record.BLANK:
                style = _whole(body, 0, 3)
                cells.append(_cell(kind, column, body[4:], strings, codes[style] if style < len(codes) else ""))
    raise ValueError("the sheet is cut short")


def _cell(kind: int, column: int, value: bytes, strings: Sequence[str], code: str) -> Cell:
    match kind:
        case _Record.SHARED_TEXT:
            return Cell(column, Kind.TEXT, strings[_whole(value, 0)])
        case _Record.PACKED_NUMBER:
            return Cell(column, Kind.NUMBER, value=_unpacked(value[:4]), code=code)
        case _Record.NUMBER | _Record.FORMULA_NUMBER:
            return Cell(column, Kind.NUMBER, value=struct.unpack_from("<d", value)[0], code=code)
        case _Record.BOOLEAN | _Record.FORMULA_BOOLEAN:
            return Cell(column, Kind.TEXT, "true" if value[0] else "false")
        case _Record.ERROR | _Record.FORMULA_ERROR:
            return Cell(column, Kind.ERROR, ERROR_TEXTS.get(value[0], "#N/A"))
    return Cell(column, Kind.TEXT, _text(value, 1 if kind == _Record.RICH_TEXT else 0)[0])


def _unpacked(value: bytes) -> float:
    """Thirty bits of a whole number or of a float, then a flag for which, and one for hundredths."""
    bits = int.from_bytes(value, "little", signed=True)
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))[0]
    return number / 100 if bits & 1 else number
