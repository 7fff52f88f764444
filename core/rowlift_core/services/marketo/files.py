"""Import files: cutting rows into them, writing them, and tracing Marketo's reports back to rows."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from types import MappingProxyType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from rowlift_core.columns import Positions

FILE_BYTES = 9_000_000  # the limit is "10 MB", of no stated kind
SEPARATORS = MappingProxyType({"csv": ",", "tsv": "\t"})
_WORTH_TWO_LANES = 5000  # rows


def row_bytes(table: pa.Table) -> Positions:
    """The most that each row can take in a file."""
    sizes = np.full(len(table), len(table.columns), np.int64)
    for column in table.columns:
        quoted = pc.add(pc.add(pc.binary_length(column), pc.count_substring(column, '"')), 2)
        sizes += pc.fill_null(quoted, 0).to_numpy()
    return sizes


def cut(sizes: Positions, most_bytes: int, lanes: int) -> list[Positions]:
    """The places of each file's rows: few files, and as much for one lane as for the other."""
    ends = np.concatenate([[0], np.cumsum(sizes)])
    step = lanes if len(sizes) >= _WORTH_TWO_LANES else 1
    for files in count(-(-int(ends[-1]) // (most_bytes * step)) * step, step):
        # A lane's time goes by rows, so equal rows are best, but long rows may bunch in one part of the file.
        by_rows = np.linspace(0, len(sizes), files + 1).astype(np.int64)
        by_bytes = np.searchsorted(ends, np.linspace(0, ends[-1], files + 1))
        for edges in (np.unique(by_rows), np.unique(by_bytes)):
            if np.all((np.diff(ends[edges]) <= most_bytes) | (np.diff(edges) == 1)):
                return np.split(np.arange(len(sizes)), edges[1:-1])
    raise AssertionError


def write(table: pa.Table, separator: str) -> bytes:
    def written(quoting: str) -> bytes:
        sink = io.BytesIO()
        options = arrow_csv.WriteOptions(delimiter=separator, quoting_style=quoting, quoting_header="none")
        arrow_csv.write_csv(table, sink, options)
        return sink.getvalue()

    with suppress(pa.ArrowInvalid):  # a cell needs quotes, and Arrow quotes either all of them or none
        return written("none")
    return written("needed")


def trace(report: bytes, separator: str, sent: pa.Table, keys: Sequence[str]) -> dict[int, str]:
    """The reason for each row that a failure or warning file certainly means, by its place in `sent`.

    Reports have no row numbers, and can lack any column. Where the key is missing, the other columns may do."""
    try:
        text = io.StringIO(report.decode("utf-8-sig", errors="replace"), newline="")
        header, *lines = filter(None, csv.reader(text, delimiter=separator))
    except csv.Error, ValueError:
        return {}
    ours = {name.lower(): name for name in sent.column_names}
    places = {ours[name]: place for place, cell in enumerate(header[:-1]) if (name := cell.strip().lower()) in ours}
    if set(keys) <= places.keys():
        places = {name: places[name] for name in keys}
        # A line may have fewer cells than the header. A key in front is still in its place.
        in_front = max(places.values()) < len(keys)
        lines = [line for line in lines if len(line) == len(header) or (in_front and len(line) > len(keys))]
    else:
        lines = [line for line in lines if len(line) == len(header)]
    return _match(lines, places, sent) if places else {}


def _match(lines: Sequence[Sequence[str]], places: Mapping[str, int], sent: pa.Table) -> dict[int, str]:
    def spelt(columns: Sequence[pa.Array]) -> pa.Array:
        plain = (pc.utf8_lower(pc.utf8_trim_whitespace(pc.fill_null(column, ""))) for column in columns)
        return pc.binary_join_element_wise(*plain, "\x1f")

    reported = spelt([pa.array([line[place] for line in lines], pa.string()) for place in places.values()])
    reasons = defaultdict(list)
    for text, line in zip(reported.to_pylist(), lines, strict=True):
        reasons[text].append(line[-1].strip())
    ours = spelt([sent[name] for name in places])
    named = pc.is_in(ours, reported)
    rows = defaultdict(list)
    for text, row in zip(ours.filter(named).to_pylist(), pc.indices_nonzero(named).to_pylist(), strict=True):
        rows[text].append(row)
    # Of several rows that look alike, none is blamed unless all are.
    return {
        row: "; ".join(dict.fromkeys(reasons[text]))
        for text, alike in rows.items()
        if len(reasons[text]) >= len(alike)
        for row in alike
    }
