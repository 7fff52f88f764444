from itertools import chain

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from rowlift_core.checking.repeats import repeated_rows
from rowlift_core.columns import patch, take, text_column

texts = st.none() | st.text("abé", max_size=20)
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
def test_every_repeated_key_is_found(chunks):
    flat = list(chain(*chunks)) * 2
    repeats = {at for at, text in enumerate(flat) if text}
    assert set(repeated_rows(column_of(chunks * 2)).tolist()) == repeats
