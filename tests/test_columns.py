from itertools import chain

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from rowlift_core.checking.repeats import digests_of, find_repeats
from rowlift_core.columns import patch, take, text_column

texts = st.none() | st.text("abé", max_size=20) | st.sampled_from(["a", "x" * 200 + "a", "x" * 200 + "b"])
chunked = st.lists(st.lists(texts, max_size=6), min_size=1, max_size=5).filter(lambda chunks: any(chunks))
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def column_of(chunks):
    # Sliced, so that each chunk starts part of the way into its buffers.
    return pa.chunked_array([pa.array(["pad", *chunk], pa.string())[1:] for chunk in chunks])


@seeded
@given(chunked, st.data())
def test_take_is_indexing(chunks, data):
    flat = list(chain(*chunks))
    positions = data.draw(st.lists(st.integers(0, len(flat) - 1), max_size=12))
    assert take(column_of(chunks), np.array(positions, np.int64)).to_pylist() == [flat[at] for at in positions]


@seeded
@given(chunked, st.data())
def test_patch_is_assignment(chunks, data):
    flat = list(chain(*chunks))
    changes = dict(sorted(data.draw(st.dictionaries(st.integers(0, len(flat) - 1), texts)).items()))
    patched = patch(column_of(chunks), np.array(list(changes), np.int64), text_column(list(changes.values())))
    assert patched.to_pylist() == [changes.get(at, text) for at, text in enumerate(flat)]


@seeded
@given(chunked)
def test_exactly_the_repeated_keys_are_found(chunks):
    flat, column = list(chain(*chunks)), column_of(chunks)
    found = find_repeats([digests_of(column)], lambda rows: [take(column, rows)], np.ones(len(flat), np.bool_))
    assert dict(zip(*found, strict=True)).keys() == {
        at for at, text in enumerate(flat) if text and flat.count(text) > 1
    }
    assert len({(flat[row], label) for row, label in zip(*found, strict=True)}) == len(set(found.labels))
