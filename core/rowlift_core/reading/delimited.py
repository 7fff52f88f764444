"""CSV and its relatives."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rowlift_core.buffers import filled
from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.cleaning import SPACES, TEXT_AS_FORMULA, trimmed
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.grid import Block, Grid, Row
from rowlift_core.reading.headers import OPENING_ROWS, header_number
from rowlift_core.reading.mending import Mender, Run
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.records import Record, RecordReader
from rowlift_core.reading.reports import REPORT_COLUMNS
from rowlift_core.reading.separators import find_separator
from rowlift_core.reading.text import has_undecoded, shown, with_undecoded_flagged

# Decoding removes this byte, so it can stand for a separator that Arrow cannot take, or for none at all.
_STAND_IN = b"\x1f"
_WORKERS = 3
_SPREADSHEET_COLUMNS = 16_384  # Excel may pad every row this far with separators
_MOST_OPENING_LINES = 100_000
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_REPORT_HEADER = re.compile(
    r'{}"?([^"\w])"?{}"?\1"?{}"?\1*(?:[\r\n]|\Z)'.format(*REPORT_COLUMNS).encode(),
)


@dataclass(frozen=True)
class _Layout:
    separator: str | None
    header_row: int
    header: Row
    body_start: int
    columns: int
    width: int  # more than `columns` when rows habitually end with spare separators


def report_separator(opening: bytes) -> str | None:
    """The separator, if this is the start of one of Rowlift's reports, in any encoding."""
    found = _REPORT_HEADER.search(opening.replace(b"\0", b""))
    return found[1].decode("latin-1") if found else None


def read_delimited(pieces: Iterator[bytes], options: ReadOptions) -> Grid:
    opening = next(pieces, b"")
    separator = report_separator(opening) or options.separator
    if declared := _SEP_LINE.match(opening):
        opening = opening[declared.end() :]  # Excel gives this line no row number
        separator = separator or declared[1].decode()
    if separator and separator in '"\r\n\0':
        raise RowliftError("A quotation mark or a line break cannot be the separator. Choose another.")
    is_guess = separator is None
    separator = separator or find_separator(opening)
    if separator and not separator.isascii():
        wide = separator.encode()
        opening, pieces = opening.replace(wide, _STAND_IN), (each.replace(wide, _STAND_IN) for each in pieces)

    opening, layout = _survey(opening, pieces, separator, options.header_row)
    if is_guess and separator and layout.header and layout.columns == 1:
        # The commas in a single column are part of its values.
        opening, layout = _survey(opening, pieces, None, layout.header_row)
    return Grid(
        format="Tab-separated text" if layout.separator == "\t" else "CSV",
        header=layout.header,
        blocks=_blocks(chain([opening[layout.body_start :]], pieces), layout),
        found=ReadOptions(header_row=layout.header_row, separator=layout.separator, encoding=options.encoding),
    )


def _mark(separator: str | None) -> bytes:
    return separator.encode() if separator and separator.isascii() else _STAND_IN


def _opening_records(
    data: bytes, pieces: Iterator[bytes], separator: bytes, wanted: int
) -> tuple[bytes, dict[int, Record]]:
    """The first records that are not empty, by row number, with all the text taken to find them."""
    reader = RecordReader(separator)
    records: dict[int, Record] = {}
    blank = b" \r\n" + separator
    at = number = 0
    while len(records) < wanted:
        record = reader.read(data, at)
        if record.unclosed or record.end == len(data):
            has_room = len(data) - at <= limits.MAX_ROW_BYTES
            if has_room and (piece := next(pieces, None)) is not None:
                data += piece
                continue
            limits.check_row_bytes(record.end - at)
        if at == len(data):
            break
        number += 1
        if data[at : record.end].strip(blank):
            is_vast = len(record.cells) > _SPREADSHEET_COLUMNS
            limits.check_columns(len(record.cells) if is_vast else sum(map(bool, record.cells)))
            records[number] = record
        elif number > wanted + _MOST_OPENING_LINES:
            break
        at = record.end
    return data, records


def _row(record: Record) -> Row:
    texts = (shown(cell.decode()).strip(SPACES) for cell in record.cells)
    return {index: text for index, text in enumerate(texts) if text}


def _survey(
    opening: bytes, pieces: Iterator[bytes], separator: str | None, chosen_header: int | None
) -> tuple[bytes, _Layout]:
    opening, records = _opening_records(opening, pieces, _mark(separator), OPENING_ROWS + (chosen_header or 0))
    rows = {number: row for number, record in records.items() if (row := _row(record))}
    header_row = header_number(rows, chosen_header)
    header = records.get(header_row)
    if header and header.broken:
        raise RowliftError(
            f'A quotation mark (") in the header, row {header_row:,}, is not closed properly, so the columns '
            "cannot be told apart. Close or remove the quote and try again."
        )
    body = [records[number].cells for number in rows if number > header_row and not records[number].broken]
    counts = Counter(map(len, body))
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    columns = len(header.cells) if header else usual
    with_spares = sum(len(cells) == usual and not b"".join(cells[columns:]).strip() for cells in body)
    width = usual if usual > columns and with_spares * 2 > len(body) else columns
    return opening, _Layout(
        separator, header_row, rows.get(header_row, {}), header.end if header else 0, columns, width
    )


def _blocks(pieces: Iterable[bytes], layout: _Layout) -> Iterator[Block]:
    number = layout.header_row + 1
    mender = Mender(_mark(layout.separator), layout.width)
    for block in _parsed(mender, mender.runs(pieces), layout):
        yield block.renumbered(number)
        number += len(block)
        # Empty rows are not kept, but they still take time.
        limits.check_rows(number // 2)
        limits.check_columns(min(layout.width, limits.MAX_COLUMNS), number)


def _parsed(mender: Mender, runs: Iterable[Run], layout: _Layout) -> Iterator[Block]:
    with ThreadPoolExecutor(_WORKERS, "rowlift-read") as pool:
        waiting: deque[Future[Block]] = deque()
        for run in runs:
            waiting.append(pool.submit(_parse, mender, run, layout))
            while waiting and (len(waiting) > _WORKERS or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _parse(mender: Mender, run: Run, layout: _Layout) -> Block:
    try:
        columns = _split(run.data, layout)
    except pa.ArrowInvalid:
        run, _ = mender.mend(run.data)
        columns = _split(run.data, layout)
    numbers = np.arange(len(columns[0]), dtype=np.int64)
    flaws = list(run.flaws)
    if layout.separator and not layout.separator.isascii():
        columns = [pc.replace_substring(texts, _STAND_IN, layout.separator) for texts in columns]
    if b"=" in run.data and b'="' in run.data:
        columns = [pc.replace_substring_regex(texts, TEXT_AS_FORMULA, r"\1") for texts in columns]
    columns = [trimmed(texts) for texts in columns]
    if layout.width > layout.columns:
        last, *spare = columns[layout.columns - 1 :]
        overflowing = np.any([filled(texts) for texts in spare], axis=0)
        flaws.append(Flaw(Cause.TOO_MANY_CELLS, numbers[overflowing]))
        folded = pc.binary_join_element_wise(last, *spare, layout.separator)
        columns[layout.columns - 1 :] = [pc.if_else(overflowing, trimmed(folded), last)]
    block = Block({index: texts for index, texts in enumerate(columns) if filled(texts).any()}, numbers, flaws)
    return with_undecoded_flagged(block) if has_undecoded(run.data) else block


def _split(data: bytes, layout: _Layout) -> list[pa.Array]:
    names = [str(index) for index in range(layout.width)]
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
        csv.ParseOptions(delimiter=_mark(layout.separator).decode(), newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
