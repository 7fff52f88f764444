"""Cleaning and inspecting Arrow string arrays, without copying those that need no change."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.columns import Mask

type Bytes = NDArray[np.uint8]

SPACES = " \t\n\r\v\f\x1c\x1d\x1e\x85\xa0\xad\u1680\u180e\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, [*range(0x2000, 0x2010), *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
)
# No service stores a NUL, and Rowlift itself puts U+001F between the items of a list.
UNWANTED = "\x00\x1f"


def byte_set(members: bytes) -> Mask:
    """A table to index with bytes."""
    return np.isin(np.arange(256), list(members))


_STARTS_SPACE = byte_set(bytes(space.encode()[0] for space in SPACES))
_ENDS_SPACE = byte_set(bytes(space.encode()[-1] for space in SPACES))


def layout(texts: pa.Array) -> tuple[NDArray[np.int32], Bytes]:
    """Where each string starts and ends, and the bytes to which that refers."""
    _, offsets, data = texts.buffers()
    return (
        np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4),
        np.frombuffer(data or b"", np.uint8),
    )


def joined(texts: pa.Array) -> bytes:
    offsets, data = layout(texts)
    return data[offsets[0] : offsets[-1]].tobytes()


def filled(texts: pa.Array) -> Mask:
    offsets, _ = layout(texts)
    return np.not_equal(offsets[1:], offsets[:-1])


def matching(texts: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False), np.bool_)


def cut(data: bytes, offsets: NDArray[np.integer]) -> pa.Array:
    """The bytes between each offset and the next."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def trimmed(texts: pa.Array) -> pa.Array:
    offsets, data = layout(texts)
    if offsets[0] == offsets[-1]:
        return texts
    # An empty string borrows a neighbour's bytes here, which at worst causes a needless trim.
    first, last = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")
    if _STARTS_SPACE.take(first).any() or _ENDS_SPACE.take(last).any():
        return pc.utf8_trim(texts, SPACES)
    return texts


def cleaned(texts: pa.Array) -> pa.Array:
    """Strings as a sheet holds them: never null, trimmed, and free of unwanted characters."""
    texts = texts.fill_null("")
    data = joined(texts)
    for character in UNWANTED:
        if character.encode() in data:
            texts = pc.replace_substring(texts, character, "")
    return trimmed(texts)


def redone(texts: pa.Array, which: Mask, change: Callable[[str], str]) -> pa.Array:
    """Apply a Python function to some of the strings, once for each different one."""
    if not which.any():
        return texts
    encoded = texts.filter(which).dictionary_encode()
    changed = pa.array([change(text) for text in encoded.dictionary.to_pylist()], pa.string())
    return pc.replace_with_mask(texts, pa.array(which), changed.take(encoded.indices))
