"""Finds the rows that are one record.

A hash table of every key takes several times the memory of the keys. So each key is boiled down to a number, the
numbers are sorted, and only the rows whose numbers repeat have their keys compared.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.buffers import bytes_of, offsets_of, text_chunks
from rowlift_core.columns import NO_POSITIONS, Column, Mask, Positions, distinct, mask, without

type Digests = NDArray[np.uint64]  # one per row: zero for a blank key, and equal for equal keys

_WORD = 8
_MOST_BYTES = 128
_KEPT = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Repeats(NamedTuple):
    rows: Positions
    labels: Positions  # for each of `rows`, a number that the rows of its record have in common


def digests_of(key: Column) -> Digests:
    return np.concatenate([np.empty(0, np.uint64), *map(_digests, text_chunks(key))])


def holding(digests: Digests, wanted: Digests) -> Positions:
    """The rows whose key may be one of those wanted. A blank matches nothing."""
    wanted = wanted[wanted != 0]
    return np.flatnonzero(mask(pc.is_in(digests, pa.array(wanted)))) if len(wanted) else NO_POSITIONS


def find_repeats(
    digests: Sequence[Digests], keys_at: Callable[[Positions], Sequence[Column]], eligible: Mask
) -> Repeats:
    """The eligible rows that share any of their keys with another. `keys_at` gives the keys themselves."""
    suspected = np.zeros(len(eligible), np.bool_)
    for column in digests:
        ordered = np.sort(column)
        suspected[holding(column, ordered[1:][ordered[1:] == ordered[:-1]])] = True
    suspects = np.flatnonzero(suspected & eligible)
    if not len(suspects):
        return Repeats(NO_POSITIONS, NO_POSITIONS)
    links = [distinct(without(key, pc.equal(key, "")))[1] for key in keys_at(suspects)]
    labels = np.arange(len(suspects))
    while True:  # rows may be joined through a chain of different keys
        before = labels.copy()
        for codes in links:
            filled, least = codes >= 0, np.full(len(suspects), len(suspects))
            np.minimum.at(least, codes[filled], labels[filled])
            labels[filled] = least[codes[filled]]
        labels = labels[labels]
        if len(links) == 1 or np.array_equal(labels, before):
            shared = np.bincount(labels)[labels] > 1
            return Repeats(suspects[shared], labels[shared])


def _digests(texts: pa.Array) -> Digests:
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
