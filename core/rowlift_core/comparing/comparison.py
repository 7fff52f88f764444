"""What an upload would change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.filling import readable
from rowlift_core.checking.problems import Trouble
from rowlift_core.columns import Column, Mask, Positions, mask, numerals, repeated, take
from rowlift_core.mapping.fields import Field, Holds
from rowlift_core.services.batches import Rows
from rowlift_core.services.connector import Choice, Cost
from rowlift_core.words import counted

# A field is called out when it replaces this share of the stored values that it meets.
_SUSPICIOUS_SHARE = 0.8
_SUSPICIOUS_LEAST = 5


@dataclass(frozen=True)
class Counts:
    new: int
    changed: int
    unchanged: int
    ambiguous: int
    joining: int  # unchanged rows that still join the list or program


@dataclass(frozen=True)
class FieldChanges:
    field: Field
    replaced: int
    filled: int  # for a field that holds several, rows that add to it
    cleared: int
    looks_wrong: bool

    def __str__(self) -> str:
        filled = "added" if self.field.holds is Holds.SEVERAL else "filled in"
        parts = {"replaced": self.replaced, filled: self.filled, "cleared": self.cleared}
        return f"{self.field.label}: " + ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)

    @property
    def caution(self) -> str:
        return (
            f"{self.field.label} would change on nearly every record that has one "
            f"({counted(self.replaced + self.cleared, 'record')}). Check that it is matched to the right column."
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    checked: Checked  # with the problems that the lookups found
    rows: Rows  # ready to freeze
    shown: Rows  # the same, except after a sample: then it holds what the sample found
    seen: Mask  # the ready rows that were looked up
    scale: float  # how many rows each record in a sample stands for
    full_cost: Cost  # of looking up the rest
    candidates: Mapping[int, tuple[Choice, ...]]
    overwrites: bool
    finished: datetime  # when the service was first read to the end; later edits add only a few reads

    @property
    def complete(self) -> bool:
        return self.rows.compared

    @cached_property
    def fields(self) -> list[Field]:
        """The fields that are part of a record."""
        return [one.field for one in self.checked.bindings if one.field.holds is not Holds.MEMBERSHIP]

    @cached_property
    def new(self) -> Mask:
        return self.seen & mask(self.shown.record_ids.is_null())

    @cached_property
    def changed(self) -> Mask:
        return self.seen & ~self.new & self._any_change([field.name for field in self.fields])

    @cached_property
    def unchanged(self) -> Mask:
        return self.seen & ~self.new & ~self.changed

    @cached_property
    def joining(self) -> Mask:
        return self.unchanged & self._any_change(self.shown.changes.column_names)

    @cached_property
    def to_send(self) -> Mask:
        if self.overwrites or not self.complete:
            return self.checked.ready
        return self.checked.ready & ~self.unchanged | self.joining

    @cached_property
    def counts(self) -> Counts:
        """Estimates, unless `complete`."""
        ready = int(self.checked.ready.sum())
        changed = min(self._scaled(self.changed), ready)
        unchanged = min(self._scaled(self.unchanged), ready - changed)
        ambiguous = sum(len(one.rows) for one in self.checked.problems if one.cause is Trouble.AMBIGUOUS)
        return Counts(ready - changed - unchanged, changed, unchanged, ambiguous, self._scaled(self.joining))

    @cached_property
    def by_field(self) -> list[FieldChanges]:
        """What changes on existing records, for each field where anything does."""
        if not self.changed.any():
            return []
        summaries = (self._summary(field) for field in self.fields)
        return [summary for summary in summaries if summary.replaced or summary.filled or summary.cleared]

    def cells(self, *, with_new: bool) -> pa.Table:
        """One line per changed cell, in the file's order: position, field (its name), old and new."""
        rows = self.changed | self.new if with_new else self.changed
        parts = []
        for field in self.fields:
            at: Positions = np.flatnonzero(rows & mask(self.shown.changes[field.name].is_valid()))
            old, new = take(self.shown.stored[field.name], at), take(self.shown.changes[field.name], at)
            parts.append(pa.table({"position": at, "field": repeated(field.name, len(at)), "old": old, "new": new}))
        return pa.concat_tables(parts).sort_by("position")

    def listing(self, *, with_new: bool) -> pa.Table:
        """`cells` for people, to show or export."""
        cells = self.cells(with_new=with_new)
        positions = cells["position"].to_numpy()
        labels = pa.array([field.label for field in self.fields])
        return pa.table(
            {
                "Row": numerals(self.checked.ranking.numbers[positions]),
                "Record": take(record_names(self.shown.values, self.fields), positions),
                "Action": pc.if_else(pa.array(self.new[positions]), "New", "Change"),
                "Field": labels.take(pc.index_in(cells["field"], pa.array([field.name for field in self.fields]))),
                "Now": readable(cells["old"]),
                "Will be": readable(cells["new"]),
            }
        )

    def _any_change(self, names: list[str]) -> Mask:
        flags = np.zeros(len(self.seen), np.bool_)
        for name in names:
            flags |= mask(self.shown.changes[name].is_valid())
        return flags

    def _scaled(self, flags: Mask) -> int:
        return round(int(flags.sum()) * self.scale)

    def _summary(self, field: Field) -> FieldChanges:
        changes = self.shown.changes[field.name]
        changing = self.changed & mask(changes.is_valid())
        held = mask(self.shown.stored[field.name].is_valid()) & (field.holds is not Holds.SEVERAL)
        cleared = changing & mask(pc.equal(changes, ""))
        met = int((self.seen & held & (changing | mask(self.shown.values[field.name].is_valid()))).sum())
        looks_wrong = met >= _SUSPICIOUS_LEAST and (changing & held).sum() >= _SUSPICIOUS_SHARE * met
        replaced, filled = changing & held & ~cleared, changing & ~held
        return FieldChanges(
            field, self._scaled(replaced), self._scaled(filled), self._scaled(cleared), bool(looks_wrong)
        )


def record_names(values: pa.Table, fields: Sequence[Field]) -> Column:
    """What people would call each row's record: its name, or else its key."""
    naming = [field for field in fields if field.holds is Holds.FIRST]
    naming = naming or [field for field in fields if field.key] or list(fields[:1])
    parts = (values[field.name].fill_null("") for field in naming)
    return readable(pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, " ")))
