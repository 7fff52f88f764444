"""Works out how to put back what an upload replaced, leaving later edits alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.filling import is_blank, quoted
from rowlift_core.checking.problems import Problem, Trouble, rejected_by
from rowlift_core.columns import (
    Column,
    Mask,
    Positions,
    blank_table,
    distinct,
    joined,
    mask,
    patch,
    repeated,
    take,
    take_rows,
    without,
)
from rowlift_core.comparing.differences import items_among, same
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Holds, Reversal
from rowlift_core.mapping.values.stored import comparable
from rowlift_core.services.batches import Rows
from rowlift_core.services.connector import Found


@dataclass(frozen=True, eq=False)
class Reversed:
    rows: Rows
    to_send: Mask
    warnings: tuple[Problem, ...]  # what stays as it is, and why


def reverse(written: Rows, created: Mask, now: Found, fields: Sequence[Field]) -> Reversed:
    """`written` are the rows that an upload wrote, and `now` is what the service holds for them today."""
    length = len(written)
    present = mask(now.record_ids.is_valid()) & ~rejected_by(_doubts(now), length)
    warnings = [
        _note("Created, and kept", "The upload created this record. Undo deletes no record.", created & present),
        _note("No longer found", "The record cannot be found any more, so nothing is put back.", ~present),
    ]
    values, changes = {}, {}
    for field in fields:
        wrote, before, current = written.changes[field.name], written.stored[field.name], now.stored[field.name]
        touched = present & mask(wrote.is_valid()) & (~created | (field.reversal is Reversal.UNLINK))
        if field.reversal is Reversal.NONE or field.key or field.holds is Holds.FIRST:
            restored = repeated(None, length)
            message = f"{field.label} cannot be taken back, and stays as the upload left it."
            warnings.append(_note("Cannot be reversed", message, touched, field))
        elif field.holds is Holds.SEVERAL:
            restored = without(items_among(wrote, current, lambda held: held), ~touched)
        else:
            intact = same(current, wrote, field)
            restored = without(before.fill_null(""), ~(touched & intact))
            warnings.append(_later_edit(field, current, touched & ~intact & ~same(current, before, field)))
        changes[field.name] = restored
        names_record = field.key or field.holds is Holds.FIRST
        values[field.name] = written.values[field.name] if names_record else restored
    memos = repeated(None, length) if now.memos is None else now.memos
    rows = Rows(pa.table(values), pa.table(changes), now.stored, now.record_ids, memos, compared=True, undoing=True)
    to_send = np.logical_or.reduce([mask(column.is_valid()) for column in changes.values()])
    return Reversed(rows, to_send, tuple(warning for warning in warnings if len(warning.rows)))


def reload(
    copy: pa.Table, written: pa.Table, now: pa.Table, keys: Sequence[Column], fields: Sequence[Field]
) -> Reversed:
    """Undo an overwrite: the saved copy, with whatever others have edited or added since.

    `keys` has a key column for each of the three tables."""
    copy_keys, written_keys, now_keys = keys
    origin = _index_in(now_keys, written_keys)
    ours = np.flatnonzero(origin >= 0)
    edited = {field.name: np.ones(len(now), np.bool_) for field in fields}
    for field in fields:
        sent = (
            take(written[field.name], origin[ours]) if field.name in written.column_names else repeated(None, len(ours))
        )
        defaulted = is_blank(sent) & field.has_default
        edited[field.name][ours] = ~same(take(now[field.name], ours), sent, field) & ~defaulted
    later = np.flatnonzero(np.logical_or.reduce(list(edited.values())))
    home = _index_in(take(now_keys, later), copy_keys)
    added, order = later[home < 0], np.argsort(home[home >= 0])
    kept, home = later[home >= 0][order], home[home >= 0][order]

    columns, warnings = {}, []
    for field in fields:
        here = edited[field.name][kept]
        column = patch(copy[field.name], home[here], take(now[field.name], kept[here]))
        columns[field.name] = column
        flags = np.zeros(len(copy), np.bool_)
        flags[home[here]] = True
        warnings.append(_later_edit(field, column, flags & ~same(column, copy[field.name], field)))
    values = pa.concat_tables([pa.table(columns), take_rows(now.select(list(columns)), added)])
    length = len(values)
    message = "Someone added or edited this row after the upload, so it is kept."
    warnings.append(_note("Edited since", message, np.arange(length) >= len(copy)))
    nothing = repeated(None, length)
    rows = Rows(values, values, blank_table(values.column_names, length), nothing, nothing, True, undoing=True)
    return Reversed(rows, np.ones(length, np.bool_), tuple(warning for warning in warnings if len(warning.rows)))


def whole_row_keys(table: pa.Table, fields: Sequence[Field]) -> Column:
    """Stands in for a key where there is none: a row is itself only while all these values stay the same."""
    return pc.binary_join_element_wise(
        *(comparable(table[field.name], field).fill_null("") for field in fields), ITEM_SEPARATOR
    )


def _index_in(keys: Column, others: Column) -> Positions:
    codes = distinct(pa.chunked_array([*others.chunks, *keys.chunks], pa.string()))[1]
    index = np.full(len(codes) + 1, -1)
    index[codes[: len(others)]] = np.arange(len(others))
    found: Positions = np.take(index, codes[len(others) :])
    return found


def _doubts(found: Found) -> list[Problem]:
    return [problem for problem in found.problems if problem.cause is Trouble.AMBIGUOUS]


def _later_edit(field: Field, current: Column, flags: Mask) -> Problem:
    rows = np.flatnonzero(flags)
    return Problem(
        cause=Trouble.OTHER,
        title="Edited since",
        message="after the upload, so it is left alone.",
        rows=rows,
        field=field.name,
        rejects=False,
        details=joined(f"Someone changed {field.label} to ", quoted(take(current, rows).fill_null(""))),
    )


def _note(title: str, message: str, flags: Mask, field: Field | None = None) -> Problem:
    name = field.name if field else None
    return Problem(
        cause=Trouble.NOT_APPLIED, title=title, message=message, rows=np.flatnonzero(flags), field=name, rejects=False
    )
