"""Every row's standing before an upload."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.duplicates import Leads, Ranking
from rowlift_core.checking.filling import Binding, Query
from rowlift_core.checking.problems import Problem, rejected_by
from rowlift_core.columns import Column, Mask, Positions, flagged, joined, patch, repeated, take

LEFT_OUT = "You left this row out."


@dataclass(frozen=True, eq=False)
class Checked:
    """Each row is exactly one of ready, merged, rejected and left out."""

    bindings: tuple[Binding, ...]
    values: pa.Table  # a column per binding; a lead row holds its record's merged values
    problems: tuple[Problem, ...]
    queries: tuple[Query, ...]  # while there are any, nothing may be sent
    leads: Leads
    left_out: Mask
    ranking: Ranking

    def __len__(self) -> int:
        return len(self.left_out)

    @cached_property
    def faulty(self) -> Mask:
        """Rows rejected for a problem of their own."""
        return rejected_by(self.problems, len(self)) & ~self.left_out

    @cached_property
    def followers(self) -> Positions:
        """Rows folded into another, whose fate they share."""
        grouped = np.flatnonzero(self.leads >= 0)
        return grouped[(self.leads[grouped] != grouped) & ~self.faulty[grouped]]

    @cached_property
    def rejected(self) -> Mask:
        flags = self.faulty.copy()
        flags[self.followers] = self.faulty[self.leads[self.followers]]
        return flags

    @cached_property
    def merged(self) -> Mask:
        return flagged(self.followers, len(self)) & ~self.rejected

    @cached_property
    def ready(self) -> Mask:
        return ~(self.rejected | self.merged | self.left_out)

    def reasons(self) -> Column:
        """Why each row is rejected or left out, or else its warnings; null where there is nothing to say."""
        told = [
            problem.only(~self.left_out[problem.rows] & (problem.rejects | ~self.faulty[problem.rows]))
            for problem in self.problems
        ]
        left_out = np.flatnonzero(self.left_out)
        rows = np.unique(np.concatenate([left_out, *(problem.rows for problem in told)]))
        texts = patch(repeated("", len(rows)), np.searchsorted(rows, left_out), repeated(LEFT_OUT, len(left_out)))
        for problem in told:
            at = np.searchsorted(rows, problem.rows)
            texts = patch(texts, at, joined(take(texts, at), " ", problem.reasons()))
        return patch(repeated(None, len(self)), rows, pc.utf8_ltrim_whitespace(texts))

    def problems_at(self, position: int) -> list[tuple[Problem, str]]:
        """One row's problems, each with its whole sentence. Quick enough for painting a grid."""
        found = []
        for problem in self.problems:
            index = int(problem.rows.searchsorted(position))
            if index < len(problem.rows) and problem.rows[index] == position:
                details = None if problem.details is None else problem.details[index].as_py()
                found.append((problem, f"{details} {problem.message}" if details else problem.message))
        return found

    def binding(self, field: str) -> Binding:
        return next(binding for binding in self.bindings if binding.field.name == field)
