"""The conventions of Rowlift's error reports, which the writer applies and the reader undoes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import bytes_of, matching
from rowlift_core.columns import Mask, mask, patch, take, text_column
from rowlift_core.reading.cleaning import trimmed
from rowlift_core.reading.flaws import ERROR_TEXT, GARBLED_TEXT, Cause, Flaw
from rowlift_core.reading.grid import Block, Row

REPORT_COLUMNS = ("Rowlift row", "Rowlift result", "Rowlift reason")

# An apostrophe in front keeps a spreadsheet from running a cell. A cell that already looks guarded gets one
# more, so that taking one away is always right.
GUARD = "'"
FORMULA = r"['\s]*[=+\-@]"

# The end of a cell that is too long for a workbook goes on a sheet of its own, and a note stands in for it.
LONG_CELLS_SHEET = "Long cells"
CONTINUED = f" [continued on the sheet {LONG_CELLS_SHEET}, number {{}}]"
_CONTINUED = re.escape(CONTINUED).replace(r"\{\}", r"(\d+)").replace(r"\ ", " ")

# Nothing else would show, once such a row is in a report's columns, that its values may be shifted.
EXTRA_CELLS = "[too many cells: check each column, then delete this note]"

# What a cell that was reported for each cause looks like until it is corrected.
_UNCORRECTED = MappingProxyType(
    {
        Cause.BROKEN_QUOTE: r'^"|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$',
        Cause.UNDECODABLE: "\ufffd",
        Cause.GARBLED: GARBLED_TEXT,
        Cause.ERROR_CELL: f"^(?:{ERROR_TEXT})$",
        Cause.NO_RESULT: "^=",
        Cause.LOST_DIGITS: r"^-?\d{15,}0$",
    }
)


def report_columns(header: Row) -> list[int]:
    """Where the three added columns are, or nothing if this is not a report's header."""
    last = sorted(header)[-len(REPORT_COLUMNS) :]
    return last if tuple(header[index] for index in last) == REPORT_COLUMNS else []


def unguarded(texts: pa.Array) -> pa.Array:
    if ord(GUARD) not in bytes_of(texts):
        return texts
    return trimmed(pc.replace_substring_regex(texts, f"^{GUARD}({FORMULA})", r"\1"))


def with_notes(table: pa.Table) -> pa.Table:
    """A report as it is written. Any other table is returned as it is."""
    at = table.num_columns - len(REPORT_COLUMNS) - 1
    if at < 0 or tuple(table.column_names[at + 1 :]) != REPORT_COLUMNS:
        return table
    rows = np.flatnonzero(_mention(table[-1], Cause.TOO_MANY_CELLS))
    if not len(rows):
        return table
    noted = pc.binary_join_element_wise(take(table[at], rows), EXTRA_CELLS, " ", null_handling="replace")
    return table.set_column(at, table.column_names[at], patch(table[at], rows, noted))


def restored(block: Block, added: Sequence[int]) -> Block:
    """A report's rows as they were before it was written, with the damage that has not been corrected since."""
    columns = {index: unguarded(texts) for index, texts in block.columns.items() if index not in added}
    flaws = list(block.flaws)
    for index, texts in columns.items():
        if (noted := mask(pc.match_substring(texts, EXTRA_CELLS))).any():
            flaws.append(Flaw(Cause.TOO_MANY_CELLS, block.numbers[noted]))
            columns[index] = trimmed(pc.replace_substring(texts, EXTRA_CELLS, ""))
    reasons = block.columns.get(added[-1])
    block = replace(block, columns=columns)
    return replace(block, flaws=flaws if reasons is None else [*flaws, *_still_flawed(block, reasons)])


def _still_flawed(block: Block, reasons: pa.Array) -> Iterator[Flaw]:
    for cause, pattern in _UNCORRECTED.items():
        if (reported := _mention(reasons, cause)).any():
            for index, texts in block.columns.items():
                rows = block.numbers[matching(texts, pattern, reported)]
                yield Flaw(cause, rows, None if cause is Cause.BROKEN_QUOTE else index)
    for cause in (Cause.FOOTER, Cause.NOT_JSON):
        if (reported := _mention(reasons, cause)).any():
            # Either is one cell of words, with figures at most beside it.
            worded = np.sum([matching(texts, r"\pL", reported) for texts in block.columns.values()], axis=0)
            yield Flaw(cause, block.numbers[reported & (worded < 2)])


def _mention(reasons: pa.Array, cause: Cause) -> Mask:
    return mask(pc.match_substring(reasons, cause.message))


def rejoined(texts: pa.Array, endings: Mapping[str, str]) -> pa.Array:
    """Cells with their endings from the sheet of long cells put back."""
    found = matching(texts, _CONTINUED).nonzero()[0]
    column = pa.chunked_array([texts])
    whole = [
        re.sub(_CONTINUED, lambda note: endings.get(note[1], note[0]), text) for text in take(column, found).to_pylist()
    ]
    return patch(column, found, text_column(whole)).combine_chunks()
