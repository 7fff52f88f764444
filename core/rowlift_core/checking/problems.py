"""Rows that share one problem."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from rowlift_core.columns import Column, Mask, Positions, take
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
