"""Folds the rows for one record into one, where they agree or fill each other's blanks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.checking.filling import Binding, is_blank, unique_items
from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.checking.repeats import Repeats
from rowlift_core.columns import Column, Mask, Positions, differs, joined, map_distinct, mask, numerals, patch, take
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Holds
from rowlift_core.mapping.values.stored import comparable

type Leads = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Merged:
    values: pa.Table
    leads: Leads  # for each row that shares its record, the position of the row that speaks for it; else -1
    problems: tuple[Problem, ...]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Which of a record's rows wins where they disagree."""

    policy: Literal["first", "last"] | None
    preferred: Mask
    numbers: Positions


def merge(values: pa.Table, bindings: Sequence[Binding], repeats: Repeats, ranking: Ranking) -> Merged:
    leads = np.full(len(ranking.numbers), -1, np.int32)
    rows, labels = repeats
    if not len(rows):
        return Merged(values, leads, ())
    order = np.lexsort((-rows if ranking.policy == "last" else rows, ~ranking.preferred[rows], labels))
    rows = rows[order]
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    group = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
    heads = rows[starts]
    leads[rows] = heads[group]
    undecided = ~ranking.preferred[heads] & (ranking.policy is None)

    disputes: list[tuple[str, Mask]] = []
    merged: dict[str, Column] = {}
    for binding in bindings:
        column = take(values[binding.field.name], rows)
        if binding.field.holds is Holds.SEVERAL:
            lists = pa.ListArray.from_arrays(np.append(starts, len(rows)), column.fill_null("").combine_chunks())
            merged[binding.field.name] = map_distinct(
                pa.chunked_array([pc.binary_join(lists, ITEM_SEPARATOR)]), unique_items
            )
            continue
        filled = ~is_blank(column)
        chosen = _first_filled(filled, starts)
        merged[binding.field.name] = take(column, chosen)
        unlike = np.flatnonzero(filled & _unlike(column, take(column, chosen[group])))
        meant = [pc.utf8_lower(comparable(take(column, at), binding.field)) for at in (unlike, chosen[group[unlike]])]
        disagree = np.bincount(group[unlike[_unlike(*meant)]], minlength=len(starts)) > 0
        disputes.append((binding.heading, disagree & undecided))

    for whole in _wholes(bindings):
        columns = [take(values[binding.field.name], rows).fill_null("") for binding in whole]
        filled = ~is_blank(columns[0])
        chosen = _first_filled(filled, starts)
        differ = [_unlike(pc.utf8_lower(one), pc.utf8_lower(take(one, chosen[group]))) for one in columns]
        clash = np.bincount(group[filled & differ[0] & np.any(differ[1:], axis=0)], minlength=len(starts)) > 0
        if clash.any():
            disputes = [(name, flags & ~clash if name == whole[0].heading else flags) for name, flags in disputes]
            disputes.append((whole[0].heading, clash & undecided))
            for name in (binding.field.name for binding in whole):
                merged[name] = patch(merged[name], np.flatnonzero(clash), take(values[name], rows[chosen[clash]]))

    disputed = np.logical_or.reduce([flags for _, flags in disputes] or [np.zeros(len(starts), np.bool_)])
    settled = np.flatnonzero(~disputed)
    settled = settled[np.argsort(heads[settled])]
    table = pa.table({name: _updated(values[name], heads[settled], take(new, settled)) for name, new in merged.items()})
    if not disputed.any():
        return Merged(table, leads, ())
    return Merged(table, leads, (_disagreement(rows, starts, group, disputes, disputed, ranking.numbers),))


def _first_filled(filled: Mask, starts: Positions) -> Positions:
    first = np.minimum.reduceat(np.where(filled, np.arange(len(filled)), len(filled)), starts)
    return np.where(first < len(filled), first, starts)


def _wholes(bindings: Sequence[Binding]) -> list[list[Binding]]:
    """Each field that has parts, followed by them. One row's role must not land on another row's worksite."""
    wholes = (
        [main, *(one for one in bindings if one is not main and one.field.goes_with == main.field.name)]
        for main in bindings
    )
    return [whole for whole in wholes if len(whole) > 1]


def _unlike(one: Column, other: Column) -> Mask:
    return mask(pc.not_equal(one, other))


def _updated(column: Column, positions: Positions, new: Column) -> Column:
    """Most merges change nothing, and a chunk that is left alone needs no copy."""
    changed = np.flatnonzero(differs(take(column, positions), new))
    return patch(column, positions[changed], take(new, changed))


def _disagreement(
    rows: Positions,
    starts: Positions,
    group: Positions,
    disputes: list[tuple[str, Mask]],
    disputed: Mask,
    numbers: Positions,
) -> Problem:
    at = np.flatnonzero(disputed[group])
    at = at[np.argsort(rows[at])]
    records = group[at]
    subjects = joined(
        *(pc.if_else(pa.array(flags[records]), f", {name}", "") for name, flags in disputes if flags.any())
    )
    rival = np.where(at == starts[records], at + 1, starts[records])
    crowded = np.diff(starts, append=len(rows))[records] > 2
    details = joined(
        "This row and row ",
        numerals(numbers[rows[rival]]),
        pc.if_else(pa.array(crowded), ", among others, are", " are"),
        " the same record, but disagree about ",
        pc.utf8_slice_codeunits(subjects, 2),
        ".",
    )
    return Problem(
        cause=Trouble.DISAGREE,
        title="Rows for one record disagree",
        message="Make them agree, or choose which one wins.",
        rows=rows[at],
        details=details,
    )
