"""Arrow strings seen as NumPy bytes, for tests far cheaper than a regular expression."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.columns import CHUNK_ROWS, Column, Mask, mask
from rowlift_core.mapping.fields import ITEM_SEPARATOR

type Numbers = NDArray[np.int64]


def text_chunks(column: Column) -> Iterator[pa.Array]:
    """The column in pieces of bounded size, none of them empty, with "" for null."""
    for chunk in column.chunks:
        for start in range(0, len(chunk), CHUNK_ROWS):
            piece = chunk.slice(start, CHUNK_ROWS)
            piece = piece if piece.type == pa.string() else piece.cast(pa.string())
            yield pc.fill_null(piece, "") if piece.null_count else piece


def offsets_of(texts: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, texts.offset * 4)


def bytes_of(texts: pa.Array) -> NDArray[np.uint8]:
    offsets = offsets_of(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def sizes_of(texts: pa.Array) -> NDArray[np.int32]:
    """Each text's length in bytes."""
    return np.diff(offsets_of(texts))


def byte_at(texts: pa.Array, index: int) -> NDArray[np.uint8]:
    """One byte of each text. It means nothing where the text is shorter."""
    offsets, data = offsets_of(texts), bytes_of(texts)
    if not len(data):
        return np.zeros(len(texts), np.uint8)
    return np.asarray(data.take(offsets[:-1] + (index - offsets[0]), mode="clip"))


def cut(data: bytes, offsets: NDArray[np.integer]) -> pa.Array:
    """The texts that lie between consecutive `offsets` of `data`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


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


def matching(texts: pa.Array, pattern: str, among: Mask | None = None) -> Mask:
    """Where the RE2 `pattern` is found, looking only `among` some rows."""
    if among is None:
        return mask(pc.match_substring_regex(texts, pattern))
    found = np.zeros(len(texts), np.bool_)
    if among.any():
        found[among] = matching(picked(texts, among), pattern)
    return found


def has_items(texts: pa.Array) -> bool:
    return bool((bytes_of(texts) == ord(ITEM_SEPARATOR)).any())


def flattened(lists: pa.Array) -> tuple[pa.Array, Numbers]:
    """The items of all the lists, and the index of the list that each came from."""
    return pc.list_flatten(lists), pc.list_parent_indices(lists).to_numpy()


def rejoined(items: pa.Array, parents: Numbers, length: int, separator: str = ITEM_SEPARATOR) -> pa.Array:
    """`length` texts, each made of the items whose entry in `parents`, which ascends, is its index."""
    offsets = np.searchsorted(parents, np.arange(length + 1)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), separator)


def lowered(texts: pa.Array) -> pa.Array:
    data = bytes_of(texts)
    if data.max(initial=0) >= 0x80:
        return pc.utf8_lower(texts)
    return pc.ascii_lower(texts) if (data - np.uint8(ord("A")) < 26).any() else texts
