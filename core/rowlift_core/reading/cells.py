"""A workbook's scattered cells, gathered into blocks of rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rowlift_core.buffers import filled, matching, replaced
from rowlift_core.columns import Positions
from rowlift_core.reading import limits
from rowlift_core.reading.cleaning import cleaned
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.grid import Block, positions
from rowlift_core.reading.numbers import Floats, has_lost_digits, is_date_format, shown_numbers

# The binary formats store an error as a number.
ERROR_TEXTS = MappingProxyType(
    {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
)

_BATCH_CELLS = 20_000
_LAST_COLUMN = 100_000
_TYPED_NUMBER = r"^\PL{0,4}\d(?:,\d|\.\d{3}\b)"


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    ERROR = 2
    NO_RESULT = 3


@dataclass(frozen=True, eq=False)
class Cells:
    """Parallel arrays with an entry for each cell of some whole rows."""

    rows: Positions  # row numbers
    columns: Positions
    kinds: Positions
    texts: pa.Array
    values: Floats
    formats: Positions  # indices into `codes`
    codes: Sequence[str]
    hidden: Positions
    from_1904: bool = False

    def block(self) -> Block:
        texts, is_amount = self._shown()
        kept = np.flatnonzero(filled(texts))
        numbers, row_at = np.unique(self.rows[kept], return_inverse=True)
        if self.columns.max() >= _LAST_COLUMN:
            raise ValueError("no spreadsheet has such a column")
        indices = np.flatnonzero(np.bincount(self.columns[kept]))
        limits.check_columns(len(indices), len(numbers))
        # For each column and row, which cell is there. Gaps point at an empty string after the last.
        places = np.full((len(indices), len(numbers)), len(texts), np.int32)
        places[np.searchsorted(indices, self.columns[kept]), row_at] = kept
        padded = pa.concat_arrays([texts, pa.array([""])])
        stored = np.flatnonzero(np.bincount(self.columns[is_amount]))
        typed = self.columns[(self.kinds == Kind.TEXT) & matching(texts, _TYPED_NUMBER)]
        return Block(
            columns={index: padded.take(at) for index, at in zip(indices.tolist(), places, strict=True)},
            numbers=numbers,
            flaws=list(self._flaws(is_amount)),
            hidden=self.hidden,
            stored_numbers=frozenset(stored.tolist()),
            typed_numbers=frozenset(np.unique(typed).tolist()),
        )

    def _shown(self) -> tuple[pa.Array, np.ndarray]:
        """Every cell as text, and which cells are numbers other than dates."""
        texts = self.texts
        is_amount = self.kinds == Kind.NUMBER
        numeric = np.flatnonzero(is_amount)
        if len(numeric):
            order = np.argsort(self.formats[numeric], kind="stable")
            used, starts = np.unique(self.formats[numeric][order], return_index=True)
            shown = []
            for code, group in zip(used.tolist(), np.split(numeric[order], starts[1:]), strict=True):
                shown.append(shown_numbers(self.values[group], self.codes[code], self.from_1904))
                is_amount[group] = not is_date_format(self.codes[code])
            in_order = pa.concat_arrays(shown).take(np.argsort(order))
            texts = replaced(texts, self.kinds == Kind.NUMBER, in_order)
        return cleaned(texts), is_amount

    def _flaws(self, is_amount: np.ndarray) -> Iterator[Flaw]:
        for cause, flawed in (
            (Cause.ERROR_CELL, self.kinds == Kind.ERROR),
            (Cause.NO_RESULT, self.kinds == Kind.NO_RESULT),
            (Cause.LOST_DIGITS, is_amount & has_lost_digits(self.values)),
        ):
            rows, columns = self.rows[flawed], self.columns[flawed]
            for column in np.unique(columns).tolist():
                yield Flaw(cause, rows[columns == column], column)


class Cell(NamedTuple):
    """For the formats that can only be read a cell at a time."""

    column: int
    kind: Kind
    text: str = ""
    value: float = 0.0
    code: str = ""


class CellRow(NamedTuple):
    number: int
    cells: Sequence[Cell]
    hidden: bool = False


def gathered(rows: Iterable[CellRow], from_1904: bool = False) -> Iterator[Block]:
    batch: list[CellRow] = []
    size = last = 0
    for row in rows:
        if row.cells:
            if row.number <= last:
                raise ValueError("rows are out of order")
            last = row.number
            batch.append(row)
            size += len(row.cells)
        if size >= _BATCH_CELLS:
            yield _block(batch, from_1904)
            batch, size = [], 0
    if batch:
        yield _block(batch, from_1904)


def _block(rows: Sequence[CellRow], from_1904: bool) -> Block:
    columns, kinds, texts, values, codes = zip(*(cell for row in rows for cell in row.cells), strict=True)
    formats = pa.array(codes, pa.string()).dictionary_encode()
    return Cells(
        rows=np.repeat(positions(row.number for row in rows), [len(row.cells) for row in rows]),
        columns=positions(columns),
        kinds=positions(kinds),
        texts=pa.array(texts, pa.string()),
        values=np.nan_to_num(np.array(values, np.float64)),
        formats=formats.indices.to_numpy(),
        codes=formats.dictionary.to_pylist(),
        hidden=positions(row.number for row in rows if row.hidden),
        from_1904=from_1904,
    ).block()
