"""What is sent for some rows, whichever way they travel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column, Mask, mask, repeated
from rowlift_core.mapping.fields import Kind
from rowlift_core.services.batches import Rows
from rowlift_core.services.marketo.groups import Group
from rowlift_core.services.marketo.stores import Store

NULL_WORD = r"(?i)^\s*null\s*$"


@dataclass(frozen=True, eq=False)
class Outgoing:
    rows: Rows
    store: Store
    group: Group | None

    @cached_property
    def keys(self) -> pa.Table:
        """Spelt as Marketo has them, so that sending a key changes nothing."""
        rows, names = self.rows, [key.name for key in self.store.keys]
        if not rows.compared:
            return rows.values.select(names)
        return pa.table({name: pc.coalesce(rows.stored[name], rows.values[name]) for name in names})

    @cached_property
    def changes(self) -> dict[str, Column]:
        """The record's own fields, other than its keys, that any row writes."""
        changes, fields = self.rows.changes, self.store.fields
        return {
            name: changes[name]
            for name in changes.column_names
            if name in fields and not fields[name].key and changes[name].null_count < len(changes)
        }

    @cached_property
    def table(self) -> pa.Table:
        # Keys go first: Marketo's failure files are least trustworthy towards their last columns.
        return pa.table({name: self.keys[name] for name in self.keys.column_names} | self.changes)

    @cached_property
    def membership(self) -> Column:
        """What each row is to have in the list or program; null where that is so already."""
        if self.group and self.group.field.name in self.rows.changes.column_names:
            return self.rows.changes[self.group.field.name]
        return repeated(None, len(self.rows))

    @cached_property
    def writes(self) -> Mask:
        """Rows that change or may create a record. The others only join or leave."""
        flags = mask(pc.is_null(self.rows.record_ids))
        for column in self.changes.values():
            flags = flags | mask(pc.is_valid(column))
        return flags

    @cached_property
    def unfit_for_import(self) -> Mask:
        """In an import a blank keeps the stored value, "null" erases it, and Marketo picks among duplicates."""
        flags = mask(pc.is_valid(self.rows.memos))
        for name in self.table.column_names:
            column = self.table[name]
            flags = flags | mask(pc.equal(column, ""))
            if self.store.fields[name].kind is Kind.TEXT:
                flags |= reads_null(column)
        return np.asarray(flags)


def reads_null(column: Column) -> Mask:
    """Values are trimmed, so only those of four bytes need a closer look."""
    found = mask(pc.equal(pc.binary_length(column), 4))
    found[found] = mask(pc.match_substring_regex(column.filter(found), NULL_WORD))
    return found
