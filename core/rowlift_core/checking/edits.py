"""What the user has changed on the Review page. The file itself is never touched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import NO_POSITIONS, Column, Positions, differs, mask, patch, repeated, take, union
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.reading.sheet import Sheet


def _none() -> Positions:
    return NO_POSITIONS


@dataclass(frozen=True, eq=False)
class Edits:
    """Unchangeable, and sharing its memory with the version before, so that undo is a list of these."""

    cells: pa.Table
    edited: Mapping[str, Positions] = field(default_factory=dict)  # by column
    left_out: Positions = field(default_factory=_none)
    repaired: Positions = field(default_factory=_none)  # damaged rows that the user vouches for
    preferred: Positions = field(default_factory=_none)  # rows that win over others for their record
    decisions: Mapping[int, str] = field(default_factory=dict)  # the record chosen for an ambiguous row

    def with_cells(self, column: str, positions: Positions, texts: Column | str) -> Edits:
        """Set some cells of one column, at ascending positions, to one text or one each."""
        new = repeated(texts, len(positions)) if isinstance(texts, str) else texts
        new = pc.utf8_trim_whitespace(pc.replace_substring(new, ITEM_SEPARATOR, ""))
        index = self.cells.column_names.index(column)
        return replace(
            self,
            cells=self.cells.set_column(index, column, patch(self.cells[column], positions, new)),
            edited={**self.edited, column: union(self.edited.get(column, NO_POSITIONS), positions)},
        )

    def find(self, text: str, columns: Sequence[str] = (), *, whole_cell: bool = False) -> Positions:
        """The rows that hold `text`, ignoring case, in these columns or in any."""
        found = np.zeros(self.cells.num_rows, np.bool_)
        for column in columns or self.cells.column_names:
            found |= mask(pc.match_substring_regex(self.cells[column], _pattern(text, whole_cell)))
        return np.flatnonzero(found)

    def replacing(self, text: str, by: str, columns: Sequence[str] = (), *, whole_cell: bool = False) -> Edits:
        edits = self
        for column in columns or self.cells.column_names:
            if len(rows := self.find(text, [column], whole_cell=whole_cell)):
                old = take(self.cells[column], rows)
                new = pc.replace_substring_regex(old, _pattern(text, whole_cell), by.replace("\\", "\\\\"))
                edits = edits.with_cells(column, rows, new)
        return edits

    def leaving_out(self, positions: Positions) -> Edits:
        return replace(self, left_out=union(self.left_out, positions))

    def putting_back(self, positions: Positions) -> Edits:
        return replace(self, left_out=self.left_out[~np.isin(self.left_out, positions, kind="table")])

    def vouching_for(self, positions: Positions) -> Edits:
        return replace(self, repaired=union(self.repaired, positions))

    def preferring(self, position: int, rivals: Positions) -> Edits:
        return replace(self, preferred=union(np.setdiff1d(self.preferred, rivals), np.array([position])))

    def deciding(self, decisions: Mapping[int, str]) -> Edits:
        return replace(self, decisions={**self.decisions, **decisions})

    def applied_to(self, sheet: Sheet) -> Sheet:
        """The sheet with these cells, and without the damage that the user has put right."""

        def mended(column: str | None) -> Positions:
            return self.repaired if column is None else self.edited.get(column, NO_POSITIONS)

        damage = (replace(one, rows=np.setdiff1d(one.rows, mended(one.column))) for one in sheet.damage)
        return replace(sheet, cells=self.cells, damage=tuple(damage))

    def rows_unlike(self, other: Edits) -> Positions:
        """The rows that checking might judge differently under `other`, an edit of the same sheet."""
        unlike = [
            np.setxor1d(mine, theirs, assume_unique=True)
            for mine, theirs in (
                (self.left_out, other.left_out),
                (self.repaired, other.repaired),
                (self.preferred, other.preferred),
            )
            if mine is not theirs
        ]
        for column in self.edited.keys() | other.edited.keys():
            mine, theirs = self.edited.get(column, NO_POSITIONS), other.edited.get(column, NO_POSITIONS)
            if mine is not theirs:
                both = np.intersect1d(mine, theirs, assume_unique=True)
                changed = differs(take(self.cells[column], both), take(other.cells[column], both))
                unlike += [np.setxor1d(mine, theirs, assume_unique=True), both[changed]]
        return union(*unlike)


def _pattern(text: str, whole_cell: bool) -> str:
    literal = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    return f"(?i)^{literal}$" if whole_cell or not text else f"(?i){literal}"
