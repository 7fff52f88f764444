"""Tables in a web page, which many systems export under the name .xls."""

import re
from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser

from rowlift_core.reading import limits
from rowlift_core.reading.cells import Cell, CellRow, Kind, gathered
from rowlift_core.reading.cleaning import TEXT_AS_FORMULA
from rowlift_core.reading.grid import Block
from rowlift_core.reading.markup import Pieces, find_tags, stretch
from rowlift_core.reading.workbook import Tab

_MOST_TABLES = 200
_SPACES = re.compile(r"[ \t\r\n]+")
_FORMULA_TEXT = re.compile(TEXT_AS_FORMULA)


def html_tabs(pieces: Pieces) -> list[Tab]:
    def blocks(start: int) -> Iterator[Block]:
        return gathered(_rows(stretch(pieces, start)))

    starts = list(find_tags(pieces, b"table"))[:_MOST_TABLES]
    return [Tab(f"Table {number}", partial(blocks, start)) for number, start in enumerate(starts, 1)]


def _rows(texts: Iterator[str]) -> Iterator[CellRow]:
    table = _Table()
    for text in texts:
        table.feed(text)
        yield from table.rows
        table.rows.clear()
        if table.finished:
            return
    raise ValueError("the table is cut short")


class _Table(HTMLParser):
    """Collects the rows of the table with which the text starts. Tables inside it are read on their own."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[CellRow] = []
        self.finished = False
        self._depth = 0
        self._number = 0
        self._hidden = False
        self._cells: list[Cell] = []
        self._column = self._next_column = 0
        self._text: list[str] | None = None
        self._covered_until: dict[int, int] = {}  # the last row that a merged cell covers, by column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._depth += tag == "table"
        if self._depth != 1 or self.finished:
            return
        about = dict(attrs)
        if tag in ("tr", "caption"):
            self._end_row()
            self._number += 1
            self._hidden = "hidden" in about or "display:none" in (about.get("style") or "").replace(" ", "")
        if tag in ("td", "th", "caption"):
            self._start_cell(_span(about.get("colspan")), _span(about.get("rowspan")))
        elif tag in ("br", "p", "div", "li") and self._text:
            self._text.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if self._depth == 1 and tag in ("td", "th", "caption"):
            self._end_cell()
        self._depth -= tag == "table"
        if tag in ("table", "body", "html") and (self._depth == 0 or tag != "table") and not self.finished:
            self._end_row()
            self.finished = True

    def handle_data(self, data: str) -> None:
        if self._text is not None and self._depth == 1 and self.cdata_elem not in ("script", "style"):
            self._text.append(_SPACES.sub(" ", data))

    def _start_cell(self, columns: int, rows: int) -> None:
        self._end_cell()
        self._number = max(1, self._number)
        self._column = self._next_column
        while self._covered_until.get(self._column, 0) >= self._number:
            self._column += 1
        self._next_column = self._column + columns
        if rows > 1:
            self._covered_until |= dict.fromkeys(range(self._column, self._next_column), self._number + rows - 1)
        self._text = []

    def _end_cell(self) -> None:
        if self._text:
            text = re.sub(r" *\n *", "\n", "".join(self._text)).strip()
            self._cells.append(Cell(self._column, Kind.TEXT, _FORMULA_TEXT.sub(r"\1", text)))
        self._text = None

    def _end_row(self) -> None:
        self._end_cell()
        self.rows.append(CellRow(self._number, self._cells, self._hidden))
        self._cells, self._next_column = [], 0


def _span(text: str | None) -> int:
    return min(max(1, int(text)), limits.MAX_COLUMNS) if text and text.isdecimal() else 1
