"""Single Arrow string arrays, inspected as NumPy bytes and copied only where they change.

`columns.py` works on whole columns, which are made of many such arrays.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.columns import CHUNK_ROWS, Column, Mask, mask

type Bytes = NDArray[np.uint8]
type Numbers = NDArray[np.int64]


def byte_set(members: bytes) -> Mask:
    """A table to index with bytes."""
    return np.isin(np.arange(256), list(members))


def text_chunks(column: Column) -> Iterator[pa.Array]:
    """The column in pieces of bounded size, none of them empty, with "" for null."""
    for chunk in column.chunks:
        for start in range(0, len(chunk), CHUNK_ROWS):
            piece = chunk.slice(start, CHUNK_ROWS)
            piece = piece if piece.type == pa.string() else piece.cast(pa.string())
            yield pc.fill_null(piece, "") if piece.null_count else piece


def offsets_of(texts: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, texts.offset * 4)


def bytes_of(texts: pa.Array) -> Bytes:
    offsets = offsets_of(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def sizes_of(texts: pa.Array) -> NDArray[np.int32]:
    """Each text's length in bytes."""
    return np.diff(offsets_of(texts))


def filled(texts: pa.Array) -> Mask:
    return np.not_equal(sizes_of(texts), 0)


def byte_at(texts: pa.Array, index: int) -> Bytes:
    """One byte of each text. It means nothing where the text is shorter."""
    offsets, data = offsets_of(texts), bytes_of(texts)
    if not len(data):
        return np.zeros(len(texts), np.uint8)
    return np.asarray(data.take(offsets[:-1] + (index - offsets[0]), mode="clip"))


def cut(data: bytes, offsets: NDArray[np.integer], *, binary: bool = False) -> pa.Array:
    """The texts that lie between consecutive `offsets` of `data`, which is trusted to be UTF-8 unless `binary`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary() if binary else pa.string(), len(offsets) - 1, buffers)


def nulled(texts: pa.Array, keep: Mask) -> pa.Array:
    """`texts` with null wherever `keep` is false, sharing their memory."""
    if keep.all():
        return texts
    _, offsets, data = texts.buffers()
    validity = pa.py_buffer(np.packbits(keep, bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(texts), [validity, offsets.slice(texts.offset * 4), data])


def picked(texts: pa.Array, rows: Mask) -> pa.Array:
    return texts if rows.all() else texts.filter(pa.array(rows))


def replaced(texts: pa.Array, rows: Mask, others: pa.Array) -> pa.Array:
    """`texts` with `others`, one for each true in `rows`, in their places."""
    if not len(others):
        return texts
    return others if rows.all() else pc.replace_with_mask(texts, pa.array(rows), others)


def redone(texts: pa.Array, rows: Mask, change: Callable[[str], str]) -> pa.Array:
    """Apply a Python function to some of the texts, once for each different one."""
    if not rows.any():
        return texts
    encoded = picked(texts, rows).dictionary_encode()
    changed = pa.array([change(text) for text in encoded.dictionary.to_pylist()], pa.string())
    return replaced(texts, rows, changed.take(encoded.indices))


def matching(texts: pa.Array, pattern: str, among: Mask | None = None) -> Mask:
    """Where the RE2 `pattern` is found, looking only `among` some rows."""
    if among is None:
        return mask(pc.match_substring_regex(texts, pattern))
    found = np.zeros(len(texts), np.bool_)
    if among.any():
        found[among] = matching(picked(texts, among), pattern)
    return found


def lowered(texts: pa.Array) -> pa.Array:
    data = bytes_of(texts)
    if data.max(initial=0) >= 0x80:
        return pc.utf8_lower(texts)
    return pc.ascii_lower(texts) if (data - np.uint8(ord("A")) < 26).any() else texts
