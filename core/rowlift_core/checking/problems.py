"""Rows that share one problem."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np
import pyarrow as pa

from rowlift_core.columns import Column, Mask, Positions, flagged, joined, repeated, take
from rowlift_core.mapping.values.outcome import Cause


class Trouble(StrEnum):
    """Causes beyond a single value's, which are `Cause`."""

    DAMAGED = auto()
    MISSING = auto()
    DISAGREE = auto()
    AMBIGUOUS = auto()
    NO_RECORD = auto()
    EXISTS = auto()
    NOT_APPLIED = auto()  # a value that will not reach the record
    OTHER = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    cause: Cause | Trouble
    title: str  # a few words that head the group
    message: str  # what is wrong and what to do, true of each row alone
    rows: Positions  # ascending
    field: str | None = None
    rejects: bool = True  # otherwise the row goes, with this as a warning
    details: Column | None = None  # for each row, words of its own that go before the message
    values: Column | None = None  # for each row, the offending value

    def only(self, keep: Mask) -> Problem:
        """The problem for some of its rows; `keep` has one flag for each of `rows`."""
        return self.reordered(np.flatnonzero(keep))

    def reordered(self, order: Positions) -> Problem:
        return replace(
            self,
            rows=self.rows[order],
            details=None if self.details is None else take(self.details, order),
            values=None if self.values is None else take(self.values, order),
        )

    def within(self, positions: Positions) -> Problem:
        """Move a problem found among the rows at `positions` to the whole table."""
        return replace(self, rows=positions[self.rows])

    def reasons(self) -> Column:
        """The whole sentence for each row."""
        if self.details is None:
            return repeated(self.message, len(self.rows))
        return joined(self.details.fill_null(""), " ", self.message)


def splice(
    problems: Iterable[Problem], redone: Positions, fresh: Iterable[Problem], length: int
) -> tuple[Problem, ...]:
    """Replace what `problems` say about the rows at `redone` with `fresh`, which were found among those rows."""
    stale = flagged(redone, length)
    kept = [problem.only(~gone) if (gone := stale[problem.rows]).any() else problem for problem in problems]
    return coalesce([*kept, *(problem.within(redone) for problem in fresh)])


def coalesce(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """Join problems that say the same thing, and drop those with no rows."""
    alike: dict[object, list[Problem]] = {}
    for one in problems:
        if len(one.rows):
            kind = one.cause, one.title, one.message, one.field, one.rejects, one.details is None, one.values is None
            alike.setdefault(kind, []).append(one)
    return tuple(parts[0] if len(parts) == 1 else _joined(parts) for parts in alike.values())


def rejected_by(problems: Iterable[Problem], length: int) -> Mask:
    flags = np.zeros(length, np.bool_)
    for problem in problems:
        if problem.rejects:
            flags[problem.rows] = True
    return flags


def _joined(parts: list[Problem]) -> Problem:
    def chained(columns: list[Column | None]) -> Column | None:
        chunks = [chunk for column in columns if column is not None for chunk in column.chunks]
        return None if columns[0] is None else pa.chunked_array(chunks, pa.string())

    rows = np.concatenate([part.rows for part in parts])
    whole = replace(
        parts[0],
        rows=rows,
        details=chained([part.details for part in parts]),
        values=chained([part.values for part in parts]),
    )
    return whole.reordered(np.unique(rows, return_index=True)[1])
