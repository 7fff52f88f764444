"""Finding rows by primary key, with whichever takes fewer calls: paging through everything, or a filter for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column, Mask, flagged, mask, patch, repeated, take_rows, where
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Kind
from rowlift_core.mapping.values.stored import comparable, from_service
from rowlift_core.services.marketing_cloud.api import MarketingCloudApi
from rowlift_core.services.marketing_cloud.rowset import FilterRefused, Rowset, Sift, no_rows

# The kinds whose text in a filter is sure to be the text that the service compares.
_FILTERABLE = (Kind.TEXT, Kind.EMAIL, Kind.INTEGER, Kind.LOCALE)
# What comes before the first character that a filter cannot hold, or that `like` treats specially.
_PLAIN_START = re.compile(r"[^'\[\]%\\\n\r]*")


def as_key(columns: Sequence[Column]) -> Column:
    return pc.binary_join_element_wise(*columns, ITEM_SEPARATOR) if len(columns) > 1 else columns[0]


def in_our_form(text: Column, field: Field) -> Column:
    """Stored text is kept to the letter, so that undo puts back exactly what was there."""
    if field.kind in (Kind.TEXT, Kind.EMAIL):
        return pc.if_else(pc.equal(text, ""), None, text)
    return from_service(text, field)


@dataclass(frozen=True, eq=False)
class Held:
    """What the service holds for some rows, in their order."""

    values: pa.Table  # the rows that were asked about
    read: pa.Table
    fields: Sequence[Field]

    @cached_property
    def present(self) -> Mask:
        return mask(pc.is_valid(self._index))

    def stored(self, field: Field) -> Column:
        if not len(self.read):
            return repeated(None, len(self.values))
        return in_our_form(self.read[field.name].take(self._index), field)

    def record_ids(self) -> Column:
        if not len(self.read):
            return repeated(None, len(self.values))
        return as_key([self.stored(one) for one in self.fields if one.key])

    @cached_property
    def differences(self) -> dict[str, Mask]:
        """For each field, the rows whose value is not the stored one."""
        return {one.name: self._differs(one) for one in self.fields if not one.key}

    @cached_property
    def agrees(self) -> Mask:
        """The rows that the service holds with all their values, whether or not it has cleared what they clear."""
        agrees = self.present.copy()
        for name, differs in self.differences.items():
            agrees &= ~(differs & mask(pc.not_equal(self.values[name], "")))
        return agrees

    @cached_property
    def exact(self) -> Mask:
        return self.present & ~np.logical_or.reduce([np.zeros_like(self.present), *self.differences.values()])

    def _differs(self, field: Field) -> Mask:
        wanted = self.values[field.name]
        filled = pc.if_else(pc.equal(wanted, ""), None, wanted)
        ours, theirs = (pc.fill_null(comparable(side, field), "") for side in (filled, self.stored(field)))
        return mask(pc.and_(pc.is_valid(wanted), pc.not_equal(ours, theirs)))

    @cached_property
    def _index(self) -> Column:
        keys = [one for one in self.fields if one.key]
        ours, theirs = self.values, _keys_of(self.read, keys)
        index = pc.index_in(as_key(ours.select(theirs.column_names).columns), value_set=as_key(theirs.columns))
        unmatched = where(index.is_null())
        spare = np.flatnonzero(~flagged(index.drop_null().to_numpy(), len(theirs)))
        if not len(unmatched) or not len(spare):
            return index
        loose = pc.index_in(
            _loose_keys(take_rows(ours.select(theirs.column_names), unmatched), keys),
            value_set=_loose_keys(take_rows(theirs, spare), keys),
        )
        return patch(index, unmatched, pc.take(pa.array(spare, pa.int32()), loose))


def _keys_of(read: pa.Table, keys: Sequence[Field]) -> pa.Table:
    return pa.table({one.name: pc.fill_null(in_our_form(read[one.name], one), "") for one in keys})


def _loose_keys(rows: pa.Table, keys: Sequence[Field]) -> Column:
    """The service ignores case and trailing spaces."""
    return as_key([comparable(pc.utf8_rtrim(rows[one.name], " "), one) for one in keys])


class Finder:
    """Remembers what it reads, so make a new one for a fresh look.

    Given a `scope`, it can find only those rows, and spends no memory on the others."""

    def __init__(
        self,
        api: MarketingCloudApi,
        rowset: Rowset,
        fields: Sequence[Field],
        total: int | None = None,
        scope: pa.Table | None = None,
    ) -> None:
        self._api = api
        self._rowset = rowset
        self._fields = fields
        self._keys = [one for one in fields if one.key]
        self._total = total
        self._everything = no_rows(fields) if total == 0 else None
        self._scope = scope
        self._all_keys: Column | None = None
        self._filtered: dict[str, pa.Table] = {}
        self._can_filter = all(one.kind in _FILTERABLE and _PLAIN_START.fullmatch(one.name) for one in self._keys)

    def total(self) -> int:
        if self._total is not None:
            return self._total
        if self._rowset.pages_for(self._rowset.likely_rows or 0) > 1:
            self._total = self._rowset.count()
        else:  # the same call can bring every row
            first = self._rowset.page(1, self._fields)
            self._total, self._everything = first.total, first.rows if len(first.rows) >= first.total else None
        return self._total

    def calls(self, values: pa.Table) -> int:
        filters = self._filters(values)
        return self._pages() if filters is None else len(set(filters) - self._filtered.keys())

    def find(self, values: pa.Table) -> Held:
        if (filters := self._filters(values)) is not None:
            try:
                unread = [one for one in filters if one not in self._filtered]
                tables = self._api.in_parallel(self._filter, unread, "Looking up rows")
                self._filtered.update(zip(unread, tables, strict=True))
                return self.among(values, [self._filtered[one] for one in filters])
            except FilterRefused:
                self._can_filter = False
        rows = self.everything()
        if len(rows) > 2 * len(values):  # matching is quicker, and smaller, among only the rows that can match
            if self._all_keys is None:
                self._all_keys = self._stored_keys(rows)
            rows = take_rows(rows, where(pc.is_in(self._all_keys, value_set=_loose_keys(values, self._keys))))
        return self.among(values, [rows])

    def among(self, values: pa.Table, tables: Sequence[pa.Table]) -> Held:
        fields = [one for one in self._fields if one.name in values.schema.names]
        return Held(values, pa.concat_tables([no_rows(self._fields), *tables]), fields)

    def everything(self) -> pa.Table:
        self.total()
        if self._everything is None:
            self._everything = (
                self._rowset.all(self._fields, sift=self._sift()) if self._total else no_rows(self._fields)
            )
        return self._everything

    def spread_of_pages(self, most: int) -> list[pa.Table]:
        first = self._rowset.page(1, self._fields).rows  # also shows how long a page is
        last = self._rowset.pages_for(self.total())
        numbers = np.unique(np.linspace(1, last, max(most, 1)).round().astype(int))[1:].tolist()
        return [first, *self._api.in_parallel(lambda number: self._rowset.page(number, self._fields).rows, numbers)]

    def _sift(self) -> Sift | None:
        if self._scope is None or 4 * len(self._scope) > self.total():
            return None
        wanted = _loose_keys(self._scope, self._keys)
        return lambda rows: rows.filter(pc.is_in(self._stored_keys(rows), value_set=wanted))

    def _stored_keys(self, rows: pa.Table) -> Column:
        return _loose_keys(_keys_of(rows, self._keys), self._keys)

    def _pages(self) -> int:
        total = self.total()
        return self._rowset.pages_for(total) if self._everything is None else 0

    def _filters(self, values: pa.Table) -> list[str] | None:
        """One for each row, or None if paging is the better way."""
        if not self._can_filter or len(values) - len(self._filtered) >= self._pages():
            return None
        rows = zip(*(values[one.name].to_pylist() for one in self._keys), strict=True)
        filters = [self._filter_for(row) for row in rows if None not in row]
        return list(dict.fromkeys(filters)) if all(filters) else None

    def _filter_for(self, row: Sequence[str]) -> str:
        tests = []
        for field, value in zip(self._keys, row, strict=True):
            if not any(mark in value for mark in "'\n\r"):
                tests.append(f"[{field.name}] eq '{value}'")
            elif (start := _PLAIN_START.match(value)) and start[0]:
                tests.append(f"[{field.name}] like '{start[0]}%'")
        return " and ".join(tests)

    def _filter(self, test: str) -> pa.Table:
        first = self._rowset.page(1, self._fields, test)
        if first.total >= self.total() > 1:
            raise FilterRefused("The filter was ignored.")
        return self._rowset.all(self._fields, first, test)
