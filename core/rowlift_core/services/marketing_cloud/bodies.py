"""Rows as JSON, built a column at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.buffers import bytes_of, offsets_of
from rowlift_core.columns import Positions
from rowlift_core.mapping.fields import Field, Kind

# The service's hard limits are 32,000 rows and 5.9 MB.
MOST_ROWS = 30_000
MOST_BYTES = 4_990_000
ROWS_AT_A_TIME = 2_500
_BACKSLASH = ord("\\")


@dataclass(frozen=True)
class Part:
    """The rows of one request."""

    rows: int
    array: bytes

    def body(self, wrapper: str) -> bytes:
        return b'{"%b":%b}' % (wrapper.encode(), self.array) if wrapper else self.array


def first_part(tables: Iterator[pa.Table], fields: Sequence[Field], most_bytes: int) -> Part:
    """As many of the leading rows as fit, and at least one."""
    pieces, rows, room = [], 0, most_bytes
    for table in tables:
        ends, text = _contents(_objects(table, fields))
        fitting = max(int(np.searchsorted(ends, room, side="right")), 0 if rows else 1)
        if fitting:
            pieces.append(text[: ends[fitting - 1]].tobytes())
            rows, room = rows + fitting, room - len(pieces[-1])
        if fitting < len(table):
            break
    return Part(rows, b"[%b]" % b"".join(pieces)[:-1])


def cut(positions: Positions, tables: Iterator[pa.Table], fields: Sequence[Field]) -> list[Positions]:
    """The rows, in runs that each fit one request."""
    sizes = np.concatenate([pc.binary_length(_objects(table, fields)).to_numpy() for table in tables])
    ends = np.cumsum(sizes, dtype=np.int64)
    runs, start = [], 0
    while start < len(positions):
        stop = int(np.searchsorted(ends, ends[start] - sizes[start] + MOST_BYTES, side="right"))
        stop = min(max(stop, start + 1), start + MOST_ROWS)
        runs.append(positions[start:stop])
        start = stop
    return runs


def _objects(table: pa.Table, fields: Sequence[Field]) -> pa.Array:
    """One JSON object for each row, and a comma. A null cell is left out, and an empty one becomes null."""
    members = [_members(table[one.name].combine_chunks(), one) for one in fields if one.name in table.schema.names]
    joined = pc.binary_join_element_wise(*members, "", null_handling="replace")
    without_first_comma = pc.binary_replace_slice(joined, 0, 1, "")
    return pc.binary_join_element_wise("{", without_first_comma, "},", "")


def _members(values: pa.Array, field: Field) -> pa.Array:
    name = f",{orjson.dumps(field.name).decode()}:"
    quote = "" if field.kind is Kind.BOOLEAN else '"'
    members = pc.binary_join_element_wise(name + quote, _escaped(values), quote, "")
    cleared = pc.equal(values, "")
    return pc.if_else(cleared, name + "null", members) if pc.any(cleared).as_py() else members


def _escaped(values: pa.Array) -> pa.Array:
    _, text = _contents(values)
    special = np.unique(text[(text < 32) | (text == ord('"')) | (text == _BACKSLASH)]).tolist()
    for code in sorted(special, key=lambda code: code != _BACKSLASH):
        values = pc.replace_substring(values, chr(code), orjson.dumps(chr(code)).decode()[1:-1])
    return values


def _contents(texts: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each text ends, and all their bytes, without a copy."""
    bounds = offsets_of(texts)
    return bounds[1:] - bounds[0], bytes_of(texts)
