"""Reading one record of delimited text with care, for the lines that a strict parser would get wrong."""

import re
from dataclasses import dataclass

_LINE_END = re.compile(rb"\r\n?|\n|\Z")
_EMAIL = re.compile(rb'[\s"]*[^@\s]+@[^@\s.]+\.[^@\s]+\s*')


@dataclass(frozen=True, slots=True)
class Record:
    cells: list[bytes]
    end: int  # where the next record starts
    broken: bool = False
    unclosed: bool = False  # its quote is still open where the data ends, and more data might close it


class RecordReader:
    def __init__(self, separator: bytes, width: int | None = None) -> None:
        self._separator = separator
        self._width = width
        parts = {b"sep": re.escape(separator), b"pad": b"" if separator == b" " else b" *+"}
        ends = rb"%(pad)s(?=%(sep)s|[\r\n]|\Z)" % parts
        self._cell = re.compile(
            b"|".join(
                form % {**parts, b"ends": ends}
                for form in (
                    rb'%(pad)s"(?P<quoted>(?:[^"]++|"")*+)"%(ends)s',
                    rb'%(pad)s"(?P<slashed>(?:[^"\\\r\n]++|\\.)*+)"%(ends)s',
                    # "Robert "Bob" Roy": the inner quotes were not doubled, but they pair up.
                    rb'"(?P<nested>[^"\r\n%(sep)s]*+(?:"[^"\r\n%(sep)s]++"[^"\r\n%(sep)s]*+)++)"%(ends)s',
                    # 27" screen, and "Bob" Roy.
                    rb'(?P<plain>(?!")[^\r\n%(sep)s]*+|(?:"[^"\r\n%(sep)s]*+"[^"\r\n%(sep)s]*+)++%(ends)s)',
                )
            )
        )
        self._unclosed = re.compile(rb'"(?:[^"]++|"")*+\Z')

    def read(self, data: bytes, start: int) -> Record:
        stop, end = _line_end(data, start)
        line = data[start:stop]
        if b'"' not in line:
            return Record(line.split(self._separator), end)
        cells, at = self._cells(data, start)
        if cells is None:
            return Record(self._loosely(line), end, True, bool(self._unclosed.match(data, at)))
        if at > stop and self._swallows_rows(data[start:at], len(cells)):
            return Record(self._loosely(line), end, True)
        return Record(cells, _line_end(data, at)[1])

    def _cells(self, data: bytes, at: int) -> tuple[list[bytes] | None, int]:
        cells = []
        while cell := self._cell.match(data, at):
            text = cell[cell.lastindex or 0]
            if cell.lastgroup == "quoted":
                text = text.replace(b'""', b'"')
            elif cell.lastgroup == "slashed":
                text = re.sub(rb'\\(["\\])', rb"\1", text)
            cells.append(text)
            at = cell.end()
            if not data.startswith(self._separator, at):
                return cells, at
            at += 1
        return None, at

    def _loosely(self, line: bytes) -> list[bytes]:
        """The cells of one line, where a quote that does not close is just a character."""
        cells = []
        at = 0
        while at <= len(line):
            cell = self._cell.match(line, at)
            if cell and cell.lastgroup == "quoted":
                cells.append(cell["quoted"].replace(b'""', b'"'))
                at = cell.end() + 1
            else:
                stop = line.find(self._separator, at)
                stop = len(line) if stop < 0 else stop
                cells.append(line[at:stop])
                at = stop + 1
        return cells

    def _swallows_rows(self, record: bytes, cells: int) -> bool:
        """Whether a cell of several lines is really whole rows, caught between two stray quotes."""
        if self._width is None:
            return False
        lines = [line for line in record.splitlines() if line]
        wide = (self._loosely(line) for line in lines if line.count(self._separator) >= self._width - 1)
        whole = [line for line in wide if len(line) == self._width]
        if len(whole) < 2 or len(whole) * 4 < len(lines) * 3:
            return False
        if cells != self._width:
            return True
        for column in zip(*whole, strict=True):
            # Addresses that a note lists have a space before them, where the row's own has none.
            if all(map(_EMAIL.fullmatch, column)) and len({cell.startswith(b" ") for cell in column}) == 1:
                return True
        # Prose has a space after each comma, and seldom the same number of commas on every line.
        is_prose = any(cell.startswith(b" ") for line in whole for cell in line)
        return not is_prose and all(line[0] for line in whole) and (self._width - 1) * (len(whole) - 1) >= 4


def _line_end(data: bytes, start: int) -> tuple[int, int]:
    found = _LINE_END.search(data, start)
    return found.span() if found else (len(data), len(data))
