"""Remembers what the service holds for each row, so that an edit costs only that row's lookup."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from rowlift_core.checking.problems import splice
from rowlift_core.columns import Mask, Positions, blank_table, differs, patch, patch_rows, repeated, take_rows
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.services.connector import Cost, Destination, Found

# Rows are handed to a connector in blocks, so that a huge file is never copied whole.
BLOCK_ROWS = 500_000


class Lookups:
    """`found` has a line for every row of the file, blank until the row is looked up."""

    def __init__(self, destination: Destination, names: list[str], length: int) -> None:
        self._destination = destination
        self._done = np.zeros(length, np.bool_)
        self._values = blank_table(names, length)
        self._decisions: Mapping[int, str] = {}
        self.found = nothing_found(names, length)

    def stale(self, values: pa.Table, wanted: Mask, decisions: Mapping[int, str]) -> Positions:
        fresh = self._done.copy()
        if fresh.any():
            for name in values.column_names:
                if not values[name].equals(self._values[name]):
                    fresh &= ~differs(values[name], self._values[name])
            fresh[[row for row, _ in decisions.items() ^ self._decisions.items()]] = False
        self._done, self._values, self._decisions = fresh, values, decisions
        return np.flatnonzero(wanted & ~fresh)

    def cost(self, stale: Positions) -> Cost:
        if not len(stale):
            return Cost(0, 0)
        # For so many rows, any rows of the right number cost the same.
        rows = take_rows(self._values, stale) if len(stale) <= BLOCK_ROWS else self._values[: len(stale)]
        return self._destination.lookup_cost(rows)

    def refresh(self, stale: Positions, recipe: Recipe) -> None:
        decided = np.array(sorted(self._decisions), np.int64)
        for start in range(0, len(stale), BLOCK_ROWS):
            rows = stale[start : start + BLOCK_ROWS]
            shared, local, _ = np.intersect1d(rows, decided, assume_unique=True, return_indices=True)
            decisions = {at: self._decisions[row] for row, at in zip(shared.tolist(), local.tolist(), strict=True)}
            self.found = overlay(
                self.found, rows, self._destination.look_up(take_rows(self._values, rows), decisions, recipe)
            )
            self._done[rows] = True


def nothing_found(names: list[str], length: int) -> Found:
    return Found(repeated(None, length), blank_table(names, length), memos=repeated(None, length))


def overlay(whole: Found, rows: Positions, fresh: Found) -> Found:
    """`whole` with what was just found for the rows at `rows`."""
    redone = set(np.intersect1d(rows, list(whole.candidates)).tolist()) if whole.candidates else set()
    candidates = {row: choices for row, choices in whole.candidates.items() if row not in redone}
    memos = repeated(None, len(rows)) if fresh.memos is None else fresh.memos
    new_keys = whole.new_keys
    if fresh.new_keys is not None:
        new_keys = patch(repeated(None, len(whole.record_ids)) if new_keys is None else new_keys, rows, fresh.new_keys)
    return replace(
        whole,
        record_ids=patch(whole.record_ids, rows, fresh.record_ids),
        stored=patch_rows(whole.stored, rows, fresh.stored),
        problems=splice(whole.problems, rows, fresh.problems, len(whole.record_ids)),
        candidates=candidates | {int(rows[row]): choices for row, choices in fresh.candidates.items()},
        memos=patch(whole.memos, rows, memos),
        new_keys=new_keys,
    )
