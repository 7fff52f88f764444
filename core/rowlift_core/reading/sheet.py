"""A file as read."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import orjson
import pyarrow as pa

from rowlift_core.columns import Positions, take_rows
from rowlift_core.reading.options import ReadOptions

_FINGERPRINT_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Damage:
    """Rows that could not be read faithfully, for one cause."""

    title: str  # a few words: "Too many cells"
    message: str  # what is wrong and what to do, true of each row alone
    rows: Positions
    column: str | None = None  # None when the whole row is affected; otherwise it matters only if matched


@dataclass(frozen=True, eq=False)
class Sheet:
    """Everywhere in Rowlift, a row's *position* is its index in `cells`, and its *number* is what a
    spreadsheet shows beside it."""

    name: str  # the file's name, or "Pasted cells"
    cells: pa.Table  # trimmed strings, never null, under distinct names, in chunks of at most CHUNK_ROWS
    row_numbers: Positions
    damage: tuple[Damage, ...]
    hidden: Positions  # rows hidden in the workbook; they are in `cells` whatever the options say
    format: str  # for people: "CSV", "Excel workbook"
    found: ReadOptions  # the choices in force; those that do not apply to the format are None
    sheet_names: tuple[str, ...] = ()
    # Columns whose numbers were stored as numbers, so a point in them is a decimal point.
    numeric_columns: frozenset[str] = frozenset()
    # True for one of Rowlift's own error reports, whose three added columns are not in `cells`.
    is_report: bool = False

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.column_names)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same table however it was saved. A long one is known by its size and an even sample."""
        sample = take_rows(self.cells, np.arange(0, len(self), -(-len(self) // _FINGERPRINT_ROWS) or 1))
        return hashlib.sha256(orjson.dumps([len(self), sample.to_pydict()])).hexdigest()

    def only(self, positions: Positions) -> Sheet:
        """Some of the rows, at ascending positions, under their own numbers."""

        def among(rows: Positions) -> Positions:
            return np.flatnonzero(np.isin(positions, rows))

        return replace(
            self,
            cells=take_rows(self.cells, positions),
            row_numbers=self.row_numbers[positions],
            damage=tuple(replace(one, rows=among(one.rows)) for one in self.damage),
            hidden=among(self.hidden),
        )
