"""The conventions of Rowlift's error reports, which the writer applies and the reader undoes."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import bytes_of, matching
from rowlift_core.columns import patch, take, text_column
from rowlift_core.reading.cleaning import trimmed
from rowlift_core.reading.grid import Row

REPORT_COLUMNS = ("Rowlift row", "Rowlift result", "Rowlift reason")

# An apostrophe in front keeps a spreadsheet from running a cell. A cell that already looks guarded gets one
# more, so that taking one away is always right.
GUARD = "'"
FORMULA = r"['\s]*[=+\-@]"

# The end of a cell that is too long for a workbook goes on a sheet of its own, and a note stands in for it.
LONG_CELLS_SHEET = "Long cells"
CONTINUED = f" [continued on the sheet {LONG_CELLS_SHEET}, number {{}}]"
_CONTINUED = re.escape(CONTINUED).replace(r"\{\}", r"(\d+)").replace(r"\ ", " ")


def report_columns(header: Row) -> list[int]:
    """Where the three added columns are, or nothing if this is not a report's header."""
    last = sorted(header)[-len(REPORT_COLUMNS) :]
    return last if tuple(header[index] for index in last) == REPORT_COLUMNS else []


def unguarded(texts: pa.Array) -> pa.Array:
    if ord(GUARD) not in bytes_of(texts):
        return texts
    return trimmed(pc.replace_substring_regex(texts, f"^{GUARD}({FORMULA})", r"\1"))


def rejoined(texts: pa.Array, endings: Mapping[str, str]) -> pa.Array:
    """Cells with their endings from the sheet of long cells put back."""
    found = matching(texts, _CONTINUED).nonzero()[0]
    column = pa.chunked_array([texts])
    whole = [
        re.sub(_CONTINUED, lambda note: endings.get(note[1], note[0]), text) for text in take(column, found).to_pylist()
    ]
    return patch(column, found, text_column(whole)).combine_chunks()
