"""Operations on Arrow columns that touch only the chunks concerned.

Arrow's own `take` and `replace_with_mask` first join every chunk, which makes a one-row edit cost as much as
the whole file.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Column = pa.ChunkedArray
type Positions = NDArray[np.int64]
type Mask = NDArray[np.bool_]

NO_POSITIONS: Positions = np.empty(0, np.int64)
CHUNK_ROWS = 65_536


def text_column(texts: Sequence[str | None]) -> Column:
    return pa.chunked_array([pa.array(texts, pa.string())])


def repeated(text: str | None, length: int) -> Column:
    """A column of one value, which costs one chunk of memory however long it is."""
    chunk = pa.repeat(pa.scalar(text, pa.string()), min(length, CHUNK_ROWS))
    whole, rest = divmod(length, CHUNK_ROWS)
    return pa.chunked_array([chunk] * whole + [chunk[:rest]], pa.string())


def blank_table(names: Sequence[str], length: int) -> pa.Table:
    return pa.table(dict.fromkeys(names, repeated(None, length)))


def without(column: Column, drop: Column | Mask) -> Column:
    """`column` with null wherever `drop` is true."""
    flags = drop if isinstance(drop, np.ndarray) else mask(drop)
    positions = np.flatnonzero(flags)
    return patch(column, positions, repeated(None, len(positions))) if len(positions) else column


def joined(*parts: Column | str) -> Column:
    return pc.binary_join_element_wise(*parts, "")


def numerals(numbers: NDArray[np.integer]) -> Column:
    return pa.chunked_array([pc.cast(pa.array(numbers), pa.string())])


def differs(one: Column, other: Column) -> Mask:
    """Where two columns differ, counting null as a value."""
    return mask(pc.not_equal(one, other)) | mask(pc.xor(one.is_null(), other.is_null()))


def mask(flags: Column) -> Mask:
    """Arrow booleans as NumPy ones, with null as false."""
    whole = flags.combine_chunks() if isinstance(flags, pa.ChunkedArray) else flags
    if not len(whole):
        return np.zeros(0, np.bool_)
    whole = whole.fill_null(False) if whole.null_count else whole
    bits = np.unpackbits(
        np.frombuffer(whole.buffers()[1], np.uint8), count=whole.offset + len(whole), bitorder="little"
    )
    return bits[whole.offset :].view(np.bool_)


def where(flags: Column) -> Positions:
    return np.flatnonzero(mask(flags))


def flagged(positions: Positions, length: int) -> Mask:
    flags = np.zeros(length, np.bool_)
    flags[positions] = True
    return flags


def union(*parts: Positions) -> Positions:
    """Ascending, without repeats. NumPy's own takes a second for a million, and holds up other threads."""
    positions = np.concatenate([NO_POSITIONS, *parts])
    return np.flatnonzero(flagged(positions, positions.max(initial=-1) + 1))


def take(column: Column, positions: Positions) -> Column:
    if column.null_count == len(column) and column.type == pa.string():
        return repeated(None, len(positions))
    if np.any(positions[1:] < positions[:-1]):
        order = np.argsort(positions, kind="stable")
        return take(column, positions[order]).take(np.argsort(order))
    pieces = [_take_from(chunk, local) for chunk, local, _ in _by_chunk(column, positions) if len(local)]
    taken = pa.chunked_array(pieces, column.type)
    return pa.chunked_array([taken.combine_chunks()]) if 0 < len(positions) <= CHUNK_ROWS else taken


def take_rows(table: pa.Table, positions: Positions) -> pa.Table:
    return pa.table({name: take(table[name], positions) for name in table.column_names})


def patch(column: Column, positions: Positions, values: Column) -> Column:
    """`column` with `values` at `positions`, which ascend without repeats."""
    if len(positions) == len(column):
        return values
    if column.null_count == len(column) and values.null_count == len(values):
        return column
    pieces = [
        pc.replace_with_mask(chunk, pa.array(flagged(local, len(chunk))), values[span].combine_chunks())
        if len(local)
        else chunk
        for chunk, local, span in _by_chunk(column, positions)
    ]
    return pa.chunked_array(pieces, column.type)


def patch_rows(table: pa.Table, positions: Positions, rows: pa.Table) -> pa.Table:
    return pa.table({name: patch(table[name], positions, rows[name]) for name in table.column_names})


def distinct(column: Column) -> tuple[pa.Array, NDArray[np.int32]]:
    """The different values of a column, and each row's index among them: -1 for null."""
    encoded = pc.dictionary_encode(column)
    if not encoded.num_chunks:
        return pa.array([], column.type), np.empty(0, np.int32)
    indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, pc.fill_null(indices, -1).to_numpy()


def map_distinct(column: Column, change: Callable[[str], str | None]) -> Column:
    """Apply a Python function once to each different value. Nulls stay null."""
    values, indices = distinct(column)
    changed = pa.array([change(value) for value in values.to_pylist()], pa.string())
    return pa.chunked_array([changed.take(pa.array(indices, mask=indices < 0))])


def _take_from(chunk: pa.Array, positions: Positions) -> pa.Array:
    is_run = positions[-1] - positions[0] + 1 == len(positions) and np.all(np.diff(positions))
    return chunk[positions[0] : positions[-1] + 1] if is_run else chunk.take(positions)


def _by_chunk(column: Column, positions: Positions) -> Iterator[tuple[pa.Array, Positions, slice]]:
    chunks = column.chunks
    starts = np.cumsum([0, *map(len, chunks)])
    cuts = np.searchsorted(positions, starts).tolist()
    for index, chunk in enumerate(chunks):
        span = slice(cuts[index], cuts[index + 1])
        yield chunk, positions[span] - starts[index], span
