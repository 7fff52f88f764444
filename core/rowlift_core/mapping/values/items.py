"""Cells that hold several items."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, bytes_of
from rowlift_core.mapping.fields import ITEM_SEPARATOR


def has_items(texts: pa.Array) -> bool:
    return bool((bytes_of(texts) == ord(ITEM_SEPARATOR)).any())


def flattened(lists: pa.Array) -> tuple[pa.Array, Numbers]:
    """The items of all the lists, and the index of the list that each came from."""
    return pc.list_flatten(lists), pc.list_parent_indices(lists).to_numpy()


def rejoined(items: pa.Array, parents: Numbers, length: int, separator: str = ITEM_SEPARATOR) -> pa.Array:
    """`length` texts, each made of the items whose entry in `parents`, which ascends, is its index."""
    offsets = np.searchsorted(parents, np.arange(length + 1)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), separator)
