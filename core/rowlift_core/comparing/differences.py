"""What one field's values would change in the service."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from rowlift_core.checking.filling import Binding, quoted
from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import Column, Mask, differs, joined, map_distinct, mask, patch, take, without
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Holds
from rowlift_core.mapping.values.stored import comparable

_PAIR_SEPARATOR = ITEM_SEPARATOR * 2


@dataclass(frozen=True, eq=False)
class Difference:
    values: Column  # what may be written
    changes: Column  # what of that is new
    warnings: tuple[Problem, ...] = ()


def keeping_opt_outs(binding: Binding, values: Column) -> Column:
    """A "no" is never sent, even where nobody has opted out: someone may do so before it arrives."""
    if binding.field.opt_out and not binding.rules[0].lift_opt_out:
        return without(values, pc.not_equal(values, "true"))
    return values


def same(one: Column, other: Column, field: Field) -> Mask:
    """Where two columns mean the same to the service. Null and "" are both empty."""
    alike = ~differs(one.fill_null(""), other.fill_null(""))
    doubtful = np.flatnonzero(~alike & mask(one.is_valid()) & mask(other.is_valid()))
    if len(doubtful):
        meant = [comparable(take(column, doubtful), field) for column in (one, other)]
        if field.holds is Holds.FIRST:
            meant = [pc.utf8_lower(column) for column in meant]
        alike[doubtful] = ~differs(*meant)
    return alike


def items_among(items: Column, others: Column, keep: Callable[[bool], bool]) -> Column:
    """Each row's items, kept by whether `others` has them too."""

    def sift(pair: str) -> str | None:
        mine, _, theirs = pair.partition(_PAIR_SEPARATOR)
        held = set(theirs.casefold().split(ITEM_SEPARATOR))
        kept = [item for item in mine.split(ITEM_SEPARATOR) if item and keep(item.casefold() in held)]
        return ITEM_SEPARATOR.join(kept) or None

    return map_distinct(joined(items, _PAIR_SEPARATOR, others.fill_null("")), sift)


def difference(binding: Binding, wanted: Column, stored: Column, exists: Mask, *, overwrites: bool) -> Difference:
    field, write = binding.field, binding.rules[0].write
    values = keeping_opt_outs(binding, wanted)
    if write == "clear":
        values = without(values, mask(pc.equal(values, "")) & ~exists)
    rows = np.flatnonzero(exists)
    if not len(rows):
        return Difference(values, values)

    new, old = take(values, rows), take(stored, rows)
    if write == "fill-blanks" and not field.key:
        new = pc.coalesce(old, new) if overwrites else without(new, old.is_valid())
        values = patch(values, rows, new)
    if overwrites:
        new = new.fill_null("")
    if field.holds is Holds.SEVERAL:
        return Difference(values, patch(values, rows, items_among(new, old, lambda held: not held)))
    changes = without(new, same(new, old, field))

    warnings = []
    if field.holds is Holds.FIRST:
        refused = mask(changes.is_valid())
        message = "The service does not let Rowlift change it, so it stays. Change it there by hand if it is wrong."
        held = joined(f"{binding.heading}: the record has ", quoted(old.fill_null("")), ".")
        warnings.append(_warning(binding, "Cannot be changed", message, rows, held).only(refused))
        changes = without(changes, refused)
    if field.opt_out and not binding.rules[0].lift_opt_out:
        asked = mask(pc.not_equal(take(wanted, rows), "true")) & mask(pc.equal(old, "true"))
        message = f"{binding.heading}: this person has opted out, and stays opted out."
        warnings.append(_warning(binding, "Stays opted out", message, rows, None).only(asked))
    return Difference(values, patch(values, rows, changes), tuple(warnings))


def _warning(binding: Binding, title: str, message: str, rows: np.ndarray, details: Column | None) -> Problem:
    return Problem(
        cause=Trouble.NOT_APPLIED,
        title=title,
        message=message,
        rows=rows,
        field=binding.field.name,
        rejects=False,
        details=details,
    )
