import json

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.services.marketing_cloud import bodies

FIELDS = (
    Field(name='Odd "name" \\ é', label=""),
    Field(name="Member", label="", kind=Kind.BOOLEAN),
    Field(name="Note", label=""),
)
TEXT = st.none() | st.text(max_size=12) | st.text('"\\\n\x00{},', max_size=4)
ROWS = st.lists(st.tuples(TEXT, st.sampled_from([None, "", "true", "false"]), TEXT), min_size=2, max_size=12)


def table_of(rows):
    columns = zip(*rows, strict=True)
    return pa.table({one.name: pa.array(column, pa.string()) for one, column in zip(FIELDS, columns, strict=True)})


def as_json(row):
    first, member, note = row
    values = (first or None, {"true": True, "false": False}.get(member), note or None)
    return {one.name: value for one, cell, value in zip(FIELDS, row, values, strict=True) if cell is not None}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ROWS)
def test_any_text_arrives_as_it_was(rows):
    table = table_of(rows)
    part = bodies.first_part(iter([table[:1], table[1:]]), FIELDS, 10_000)
    assert json.loads(part.body("items")) == {"items": [as_json(row) for row in rows]}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(ROWS, st.integers(1, 300))
def test_a_part_is_the_most_rows_that_fit_and_never_none(rows, limit):
    table = table_of(rows)
    part = bodies.first_part(iter([table[:1], table[1:]]), FIELDS, limit)
    assert json.loads(part.body("")) == [as_json(row) for row in rows[: part.rows]]
    assert part.rows == 1 or len(part.array) <= limit + 1
    if part.rows < len(rows):
        assert len(bodies.first_part(iter([table[: part.rows + 1]]), FIELDS, 10_000).array) > limit


def test_rows_are_cut_by_number_and_by_size():
    short, long = ("a", None, None), ("a", None, "é" * 1_000_000)
    table = table_of([short] * 30_001 + [long] * 3)
    runs = bodies.cut(np.arange(len(table)), iter([table]), FIELDS)
    assert [len(run) for run in runs] == [30_000, 3, 1]
