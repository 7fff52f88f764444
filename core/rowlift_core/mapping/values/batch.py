"""Some texts on their way to becoming values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import picked, replaced, sizes_of
from rowlift_core.columns import Mask
from rowlift_core.mapping.values.outcome import Cause

# A text's state. Each state from FIRST_PROBLEM up stands for one entry of `Batch.problems`.
GOOD, BLANK, UNDECIDED, FIRST_PROBLEM = range(4)


@dataclass(frozen=True)
class Problem:
    cause: Cause
    message: str


def is_not(what: str) -> Problem:
    return Problem(Cause.INVALID, f"is not {what}. Correct it or empty the cell.")


class Batch:
    """Each step works on the texts that are still `good`, so a text keeps the first problem found in it."""

    def __init__(self, texts: pa.Array, countries: pa.Array | None = None) -> None:
        self.values = texts  # never null; they mean nothing once a text is no longer good
        self.countries = countries  # two letters for each text
        self.state = (sizes_of(texts) == 0) * np.uint8(BLANK)
        self.problems: list[Problem] = []

    @property
    def good(self) -> Mask:
        return np.equal(self.state, GOOD)

    def reject(self, rows: Mask, problem: Problem) -> None:
        if rows.any():
            if problem not in self.problems:
                self.problems.append(problem)
            self.state[rows & self.good] = FIRST_PROBLEM + self.problems.index(problem)

    def withhold(self, rows: Mask) -> None:
        """Give these texts no value until a question about the column is answered."""
        self.state[rows & self.good] = UNDECIDED

    def drop_emptied(self) -> None:
        self.state[(sizes_of(self.values) == 0) & self.good] = BLANK

    def change(self, rows: Mask, change: Callable[[pa.Array], pa.Array]) -> None:
        """Rewrite some values in bulk."""
        rows = rows & self.good
        if rows.any():
            self.values = replaced(self.values, rows, change(picked(self.values, rows)))

    def revise(self, rows: Mask, revise: Callable[[str], str | Problem]) -> None:
        """Rewrite or reject some values, with one call for each different one."""
        rows = rows & self.good
        if not rows.any():
            return
        encoded = pc.dictionary_encode(picked(self.values, rows))
        answers = [revise(text) for text in encoded.dictionary.to_pylist()]
        texts = pa.array([answer if isinstance(answer, str) else "" for answer in answers], pa.string())
        self.values = replaced(self.values, rows, texts.take(encoded.indices))
        for problem in dict.fromkeys(answer for answer in answers if isinstance(answer, Problem)):
            refused = np.zeros_like(rows)
            refused[rows] = np.array([answer == problem for answer in answers])[encoded.indices.to_numpy()]
            self.reject(refused, problem)
