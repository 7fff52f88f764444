"""Cutting delimited text into runs of whole records that Arrow's fast parser reads correctly.

Arrow lets an open quote swallow the rows after it, and stops at a row of the wrong width. Text is checked for
both a run at a time, and only the lines at fault are rewritten in Python.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rowlift_core.buffers import Bytes, byte_set, cut, matching
from rowlift_core.columns import Positions
from rowlift_core.reading import limits
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.grid import positions
from rowlift_core.reading.records import RecordReader

_QUOTE, _LF, _CR = b'"\n\r'
_RUN_CELLS = 4_000_000


@dataclass(frozen=True)
class Run:
    data: bytes
    flaws: tuple[Flaw, ...] = ()  # numbered from 0


class Mender:
    def __init__(self, separator: bytes, width: int) -> None:
        self._separator = separator
        self._width = width
        self._reader = RecordReader(separator, width)
        self._beside_quote = byte_set(b'"\r\n' + separator)
        mark = rf"\x{separator[0]:02x}"
        bare = rf'[^"\r\n{mark}]'
        # A quote after spaces opens a quoted cell for us, but not for Arrow.
        literal = rf'(?: *[^" \r\n{mark}][^\r\n{mark}]*|{bare}*)' if separator != b" " else f"{bare}*"
        self._tidy_line, self._unquoted_line = (
            rf"^{cell}(?:{mark}{cell})*\r?\n?$" for cell in (rf'(?:"(?:[^"]|"")*"|{bare}*)', literal)
        )

    def runs(self, pieces: Iterable[bytes]) -> Iterator[Run]:
        """Runs whose quotes are sound. Their rows may still be of the wrong width."""
        data = b""
        for piece in self._bounded(pieces):
            data += piece
            # A final CR may be half of a CRLF.
            end = max(data.rfind(b"\n"), data.rfind(b"\r", max(0, data.rfind(b"\n")), -1)) + 1
            if sound := self._sound_length(data, end):
                yield Run(data[:sound])
                data = data[sound:]
            elif end:
                run, used = self.mend(data[:end], more_follows=True)
                if used:
                    yield run
                data = data[used:]
            else:
                limits.check_row_bytes(len(data))
        if data:
            yield self.mend(data)[0]

    def mend(self, data: bytes, *, more_follows: bool = False) -> tuple[Run, int]:
        """Rewrite the odd lines of `data`. Also returns how much of it was used."""
        codes = np.frombuffer(data, np.uint8)
        starts = _line_starts(codes)
        bounds = np.concatenate([[0], starts[starts < len(data)], [len(data)]])
        widths = self._widths(data, bounds)
        is_empty = (codes[bounds[:-1]] == _LF) | (codes[bounds[:-1]] == _CR)
        odd = np.flatnonzero((widths != self._width) & ~is_empty)
        parts: list[bytes] = []
        flawed: dict[Cause, list[int]] = {Cause.BROKEN_QUOTE: [], Cause.TOO_MANY_CELLS: []}
        done, stop, inner_lines = 0, len(data), 0
        for line, start, end, width in np.column_stack([odd, bounds[odd], bounds[odd + 1], widths[odd]]).tolist():
            if start < done:
                continue
            if 0 < width < self._width:
                parts += data[done:end].rstrip(b"\r\n"), self._separator * (self._width - width), b"\r\n"
                done = end
                continue
            record = self._reader.read(data, start)
            if record.unclosed and more_follows and len(data) - start < limits.MAX_ROW_BYTES:
                stop = start
                break
            if record.broken:
                flawed[Cause.BROKEN_QUOTE].append(line - inner_lines)
            elif len(record.cells) > self._width and any(map(bytes.strip, record.cells[1:])):
                flawed[Cause.TOO_MANY_CELLS].append(line - inner_lines)
            parts += data[done:start], self._rewritten(record.cells)
            done = record.end
            if done > end:
                inner_lines += int(bounds.searchsorted(done)) - line - 1
        parts.append(data[done:stop])
        flaws = tuple(Flaw(cause, positions(rows)) for cause, rows in flawed.items() if rows)
        return Run(b"".join(parts), flaws), stop

    def _bounded(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Every row is filled out to the full width, so empty lines in a wide table must come a few at a time."""
        most = max(1, _RUN_CELLS // self._width)
        for piece in pieces:
            if len(piece) <= most or np.count_nonzero(np.frombuffer(piece, np.uint8) <= _CR) <= 2 * most:
                yield piece
            else:
                yield from (piece[start : start + most] for start in range(0, len(piece), most))

    def _widths(self, data: bytes, bounds: Positions) -> Positions:
        """How many cells each line has, or 0 where it takes care to tell."""
        codes, lines = np.frombuffer(data, np.uint8), cut(data, bounds, binary=True)
        separators = np.flatnonzero(codes == self._separator[0])
        counts = np.diff(separators.searchsorted(bounds))
        is_tidy = matching(lines, self._tidy_line)
        quotes = np.flatnonzero(codes == _QUOTE)
        quote_lines = bounds.searchsorted(quotes, "right") - 1
        paired = is_tidy[quote_lines]
        before = separators.searchsorted(quotes[paired])
        quoted = np.bincount(quote_lines[paired][::2], before[1::2] - before[::2], len(lines))
        is_plain = is_tidy.copy()
        is_plain[~is_tidy] = matching(lines.filter(~is_tidy), self._unquoted_line)
        return np.where(is_plain, counts - quoted + 1, 0).astype(np.int64)

    def _rewritten(self, cells: list[bytes]) -> bytes:
        last = self._width - 1
        if len(cells) > self._width:
            cells = [*cells[:last], self._separator.join(cells[last:]).rstrip(self._separator)]
        # NULs were removed when the text was decoded, so one can stand for the joins while quotes are doubled.
        quoted = b"\0".join(cells).replace(b'"', b'""').replace(b"\0", b'"%s"' % self._separator)
        return b'"%s"%s\r\n' % (quoted, self._separator * (self._width - len(cells)))

    def _sound_length(self, data: bytes, end: int) -> int:
        """How much of `data[:end]` is whole records with nothing doubtful in their quotes; 0 if in doubt."""
        if data.find(b'"', 0, end) < 0:
            return end
        codes = np.frombuffer(data, np.uint8, end)
        quotes = np.flatnonzero(codes == _QUOTE)
        opens, closes = quotes[::2], quotes[1::2]
        # At the very start, index -1 finds the line end with which the text closes.
        if not (self._beside_quote[codes[opens - 1]].all() and self._beside_quote[codes[closes + 1]].all()):
            return 0
        starts = _line_starts(codes)
        quotes_before = np.searchsorted(quotes, starts)
        inside = quotes_before % 2 == 1
        if not inside.any():
            return end
        if inside.all():
            return 0
        # Rows that were swallowed bring a row's worth of separators into one cell.
        cell_starts = opens[codes[opens - 1] != _QUOTE]
        cell_ends = np.append(closes[codes[closes + 1] != _QUOTE], end)
        spanning = np.unique(np.searchsorted(cell_starts, starts[inside]) - 1)
        separators = np.flatnonzero(codes == self._separator[0])
        held = separators.searchsorted(cell_ends[spanning]) - separators.searchsorted(cell_starts[spanning])
        # And they do so on one line, which a long note does not.
        on_line = np.diff(separators.searchsorted(np.append(starts, end)))[inside]
        return 0 if min(held.max(), on_line.max()) >= self._width - 1 else int(starts[~inside][-1])


def _line_starts(codes: Bytes) -> Positions:
    """The position after each LF, CRLF or lone CR."""
    controls = np.flatnonzero(codes <= _CR)
    found, following = codes[controls], codes.take(controls + 1, mode="clip")
    return np.asarray(controls[(found == _LF) | ((found == _CR) & (following != _LF))] + 1, np.int64)
