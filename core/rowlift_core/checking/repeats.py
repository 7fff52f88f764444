"""Narrows a column of keys down to the rows that may repeat.

A hash table of every key takes several times the memory of the keys. Sorting a number for each is smaller and quicker.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.columns import Column, Positions
from rowlift_core.mapping.values.buffers import bytes_of, offsets_of, text_chunks

_WORD = 8
_MOST_BYTES = 128  # longer keys that begin alike are told apart by the caller
_KEPT = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def repeated_rows(key: Column) -> Positions:
    """Every row whose key is filled and occurs again, with perhaps a few others."""
    digests = np.concatenate([np.empty(0, np.uint64), *map(_digests, text_chunks(key))])
    ordered = np.sort(digests)
    twice = ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)]
    if not len(twice):
        return np.empty(0, np.int64)
    return np.flatnonzero(pc.is_in(digests, pa.array(twice)).to_numpy(zero_copy_only=False))


def _digests(texts: pa.Array) -> NDArray[np.uint64]:
    """Zero for a blank, and odd for anything else."""
    offsets = offsets_of(texts)
    starts, sizes = offsets[:-1] - offsets[0], np.diff(offsets)
    data = np.concatenate([bytes_of(texts), np.zeros(_MOST_BYTES + _WORD, np.uint8)])
    words = np.ndarray(len(data) - _WORD + 1, "<u8", data, strides=(1,))
    digests = sizes.astype(np.uint64)
    # Each word is mixed on its own, so that a key's digest does not depend on the longest key beside it.
    for at in range(0, min(int(sizes.max()), _MOST_BYTES), _WORD):
        word = (words[starts + at] & _KEPT[np.clip(sizes - at, 0, _WORD)]) * _MIX
        digests += (word ^ (word >> np.uint64(29))) * (_MIX + np.uint64(2 * at))
    return np.where(sizes > 0, digests | np.uint64(1), np.uint64(0))
