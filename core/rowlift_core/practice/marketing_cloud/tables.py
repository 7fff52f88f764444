"""Data extensions, and the writing of checked rows into them."""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from rowlift_core.practice.marketing_cloud.batches import Batch, Cell, Problem, keys_of, null_problem
from rowlift_core.practice.marketing_cloud.columns import SERVER_ZONE, Column, shown_moment
from rowlift_core.practice.marketing_cloud.switches import Switches

type Row = Sequence[str | None]

_REPEATED = Problem("", "DuplicateKey", 2627, "Violation of PRIMARY KEY constraint. Cannot insert duplicate key.")


class Mode(StrEnum):
    UPSERT = "AddAndUpdate"
    ADD = "AddAndDoNotUpdate"
    UPDATE = "UpdateButDoNotAdd"
    OVERWRITE = "Overwrite"
    INSERT = "Insert"
    """Like ADD, but a key that exists is an error."""


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    name: str
    parent: int
    unit: int


@dataclass(slots=True, eq=False)
class DataExtension:
    id: str
    key: str
    name: str
    folder: Folder
    columns: tuple[Column, ...]
    created: datetime
    searchable_from: float = float("-inf")
    description: str = ""
    sendable_field: str | None = None
    synchronized: bool = False
    """It is filled from a CRM, and refuses writes."""
    packed: list[bytes] = field(default_factory=list)
    index: dict[str, int] = field(default_factory=dict)
    busy_until: float = float("-inf")

    @property
    def key_places(self) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.key]

    def row(self, position: int) -> Row:
        row: Row = marshal.loads(self.packed[position])
        return row

    def position_of(self, key: Sequence[str], switches: Switches) -> int | None:
        return self.index.get(keys_of([[part] for part in key], switches)[0])

    def clear(self) -> None:
        self.packed, self.index = [], {}

    def delete(self, position: int) -> None:
        del self.packed[position]
        self.index = {key: at - (at > position) for key, at in self.index.items() if at != position}


class Write:
    """One job's writing, batch by batch, with its running counts."""

    def __init__(self, table: DataExtension, mode: Mode, switches: Switches, now: datetime) -> None:
        if mode is Mode.OVERWRITE:
            table.clear()
        self.table, self.mode, self.switches = table, mode, switches
        self.written = self.repeats = 0
        self._touched = bytearray(len(table.packed))
        self._defaults = [self._default(column, now) for column in table.columns]

    def _default(self, column: Column, now: datetime) -> str | None:
        if column.defaults_to_now:
            return shown_moment(now.astimezone(SERVER_ZONE))
        return column.read(column.default, self.switches) if column.default else None

    def add(self, batch: Batch, *, rows: int | None = None, stop_at_problem: bool = False) -> None:
        """Write the batch, or so many of its rows. What goes wrong is added to its problems."""
        for place, packed in enumerate(batch.packed[:rows]):
            key = batch.keys[place] if batch.keys else None
            if place not in batch.problems and (problem := self._add_row(packed, key, batch.gaps)):
                batch.problems[place] = problem
            if stop_at_problem and place in batch.problems:
                return

    def _add_row(self, packed: bytes, key: str | None, gaps: list[int]) -> Problem | None:
        table = self.table
        position = None if key is None else table.index.get(key)
        if position is not None:
            return self._update(position, packed, gaps)
        if self.mode is Mode.UPDATE:
            return None
        filled = self._filled(packed, gaps, self._defaults)
        if isinstance(filled, Problem):
            return filled
        if key is not None:
            table.index[key] = len(table.packed)
        table.packed.append(filled)
        self._touched.append(1)
        self.written += 1
        return None

    def _update(self, position: int, packed: bytes, gaps: list[int]) -> Problem | None:
        repeated, rule = self._touched[position], self.switches.repeated_key
        if self.mode is Mode.INSERT or (repeated and rule == "fail"):
            return _REPEATED
        self.repeats += repeated
        if self.mode is Mode.ADD or (repeated and rule == "first"):
            return None
        filled = self._filled(packed, gaps, self.table.row(position) if gaps else ())
        if isinstance(filled, Problem):
            return filled
        self.table.packed[position] = filled
        self._touched[position] = 1
        self.written += not repeated
        return None

    def _filled(self, packed: bytes, gaps: list[int], base: Row) -> bytes | Problem:
        if not gaps:
            return packed
        cells: list[Cell] = list(marshal.loads(packed))
        for place in gaps:
            if cells[place] is ...:
                cells[place] = base[place]
                if base[place] is None and not self.table.columns[place].nullable:
                    return null_problem(self.table.columns[place])
        return marshal.dumps(cells)
