"""What the reader of each format produces: a header, and the rows below it in blocks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from rowlift_core.columns import NO_POSITIONS, Mask, Positions
from rowlift_core.reading.flaws import Flaw
from rowlift_core.reading.options import ReadOptions

type Row = Mapping[int, str]  # the cells that are not empty, by column


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows, in order. A column that is empty in all of them may be left out."""

    columns: Mapping[int, pa.Array]  # cleaned strings
    numbers: Positions
    flaws: Sequence[Flaw] = ()
    hidden: Positions = field(default_factory=lambda: NO_POSITIONS)  # row numbers
    stored_numbers: frozenset[int] = frozenset()  # columns with numbers that were stored as numbers
    typed_numbers: frozenset[int] = frozenset()  # columns with text such as 1.250, which may mean 1250

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, keep: Mask) -> Block:
        if keep.all():
            return self
        flags = pa.array(keep)
        columns = {index: texts.filter(flags) for index, texts in self.columns.items()}
        return replace(self, columns=columns, numbers=self.numbers[keep])

    def rows(self, span: slice) -> dict[int, Row]:
        """A few rows, by number."""
        columns = {index: self.columns[index][span].to_pylist() for index in sorted(self.columns)}
        return {
            number: {index: texts[position] for index, texts in columns.items() if texts[position]}
            for position, number in enumerate(self.numbers[span].tolist())
        }

    def renumbered(self, by: int) -> Block:
        flaws = [replace(flaw, numbers=flaw.numbers + by) for flaw in self.flaws]
        return replace(self, numbers=self.numbers + by, flaws=flaws, hidden=self.hidden + by)


@dataclass(frozen=True, eq=False)
class Grid:
    format: str
    header: Row  # for a format whose records name their own fields, it grows as the blocks are read
    blocks: Iterable[Block]
    found: ReadOptions
    sheet_names: tuple[str, ...] = ()
    # False for a format that only programs write, which has no footers and no repeated headers.
    laid_out: bool = True


def positions(values: Iterable[int]) -> Positions:
    return np.fromiter(values, np.int64)


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
