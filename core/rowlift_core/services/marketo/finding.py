"""Finds the records that rows stand for, by key or by ID."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column, Mask, Positions, mask, take, take_rows, text_column
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field
from rowlift_core.mapping.values.stored import comparable, from_service
from rowlift_core.services.marketo.api import PER_CALL, Item, understood
from rowlift_core.services.marketo.stores import Store

# A column beside the fields, whose names never hold a space: the question that each record answers.
_ASKED = "asked for"


def key_text(values: pa.Table, keys: Sequence[Field]) -> Column:
    """One text for each row, equal for rows that Marketo takes for the same record."""
    return pc.binary_join_element_wise(*(comparable(values[key.name], key) for key in keys), ITEM_SEPARATOR)


@dataclass(frozen=True, eq=False)
class Matches:
    """Each pair of a row and a record that it fits, ordered by row."""

    store: Store
    length: int  # the number of rows
    rows: Positions
    records: pa.Table
    unsearchable: Mask  # for each row: Marketo could not be asked, so having no match proves nothing

    @cached_property
    def counts(self) -> Positions:
        return np.bincount(self.rows, minlength=self.length)

    @property
    def ids(self) -> Column:
        return self.records[self.store.id_field.name]

    def only(self, keep: Mask) -> Matches:
        return Matches(self.store, self.length, self.rows[keep], self.records.filter(keep), self.unsearchable)

    def single(self) -> pa.Table:
        """For each row its record, or nulls where it has none or several."""
        places = np.searchsorted(self.rows, np.arange(self.length))
        return self.records.take(pa.array(places, mask=self.counts != 1))

    def holding(self, written: pa.Table) -> Matches:
        """The pairs whose record holds everything that its row writes."""
        checks = [np.ones(len(self.rows), np.bool_)]
        for name in written.column_names:
            field, wanted = self.store.fields[name], take(written[name], self.rows)
            same = pc.equal(comparable(wanted, field), comparable(self.records[name], field))
            cleared = pc.and_(pc.equal(wanted, ""), pc.is_null(self.records[name]))
            checks.append(mask(pc.is_null(wanted)) | mask(same) | mask(cleared))
        return self.only(reduce(np.logical_and, checks))


@dataclass(frozen=True, eq=False)
class _Memory:
    asked: pa.Array
    records: pa.Table


class Finder:
    """Remembers its answers, so that an edit or a dropped column costs no second reading."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._memory: _Memory | None = None
        self._lock = threading.Lock()

    def forget(self) -> None:
        self._memory = None

    def calls(self, values: pa.Table) -> int:
        """How many calls finding these rows by key would take."""
        memory = self._recall(self._names(values))
        unasked = len(values)
        if len(memory.asked):
            unasked -= int(mask(pc.is_in(self._questions(values, None), memory.asked)).sum())
        return -(-unasked // PER_CALL)

    def find(self, values: pa.Table, ids: Column | None = None, doing: str = "") -> Matches:
        """A row with an entry in `ids` is found by that, and any other by its key."""
        questions = self._questions(values, ids)
        by_id = np.zeros(len(values), np.bool_) if ids is None else mask(pc.is_valid(ids))
        unsearchable = mask(self._store.unsearchable(values)) & ~by_id
        with self._lock:
            memory = self._recall(self._names(values))
            fresh = mask(pc.is_valid(questions)) & ~unsearchable & ~mask(pc.is_in(questions, memory.asked))
            if fresh.any():
                self._memory = memory = self._extend(memory, values, ids, questions, fresh, by_id, doing)
        rows = pa.table({_ASKED: questions, "row": np.arange(len(values))})
        answers = pa.table({_ASKED: memory.records[_ASKED], "record": np.arange(len(memory.records))})
        pairs = rows.join(answers, _ASKED, join_type="inner").sort_by([("row", "ascending"), ("record", "ascending")])
        records = memory.records.take(pairs["record"])
        return Matches(self._store, len(values), pairs["row"].to_numpy(), records, unsearchable)

    def _extend(
        self,
        memory: _Memory,
        values: pa.Table,
        ids: Column | None,
        questions: Column,
        fresh: Mask,
        by_id: Mask,
        doing: str,
    ) -> _Memory:
        store, names = self._store, memory.records.column_names[:-1]
        keys = values.select([key.name for key in store.keys])

        def read(rows: Positions) -> pa.Table:
            if ids is not None and by_id[rows[0]]:
                records = self._table(store.by_id(take(ids, rows).to_pylist(), names), names)
                answered = self._questions(records, records[store.id_field.name])
            else:
                records = self._table(store.by_key(take_rows(keys, rows), names), names)
                answered = self._questions(records, None)
            return records.append_column(_ASKED, answered).filter(pc.is_in(answered, take(questions, rows)))

        # Each question is put once, however many rows share it.
        firsts = np.zeros(len(values), np.bool_)
        firsts[pc.index_in(pc.unique(questions), questions).to_numpy()] = True
        chunks = [
            rows[start : start + PER_CALL]
            for rows in (np.flatnonzero(fresh & firsts & by_id), np.flatnonzero(fresh & firsts & ~by_id))
            for start in range(0, len(rows), PER_CALL)
        ]
        records = pa.concat_tables([memory.records, *store.api.in_parallel(read, chunks, doing)]).combine_chunks()
        return _Memory(pa.concat_arrays([memory.asked, *questions.filter(fresh).chunks]), records)

    def _names(self, values: pa.Table) -> list[str]:
        store = self._store
        matched = (name for name in values.column_names if name in store.fields)
        return list(dict.fromkeys([store.id_field.name, *matched, *store.naming]))

    def _recall(self, names: Sequence[str]) -> _Memory:
        if (memory := self._memory) and set(names) <= set(memory.records.column_names):
            return memory
        return _Memory(pa.array([], pa.string()), pa.table({name: text_column([]) for name in (*names, _ASKED)}))

    def _questions(self, values: pa.Table, ids: Column | None) -> Column:
        keys = key_text(values, self._store.keys)
        # No key starts with the separator, so an ID cannot be mistaken for one.
        return keys if ids is None else pc.coalesce(pc.binary_join_element_wise("", ids, ITEM_SEPARATOR), keys)

    def _table(self, items: Sequence[Item], names: Sequence[str]) -> pa.Table:
        id_name = self._store.id_field.name
        with understood():
            records = list({str(one[id_name]): one for one in items}.values())
        return pa.table({name: self._column(records, name) for name in names})

    def _column(self, records: Sequence[Mapping[str, Any]], name: str) -> Column:
        column = text_column([_text(one.get(name)) for one in records])
        field = self._store.fields.get(name)
        return from_service(column, field) if field else column


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None or value == "" else str(value)
