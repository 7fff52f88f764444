"""Decides how much of a file to compare with the service, and compares it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.checker import missing_problem
from rowlift_core.checking.duplicates import merge
from rowlift_core.checking.filling import is_blank
from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.checking.repeats import digests_of, find_repeats
from rowlift_core.columns import Mask, flagged, mask, take, take_rows
from rowlift_core.comparing.comparison import Comparison
from rowlift_core.comparing.differences import difference, keeping_opt_outs
from rowlift_core.comparing.lookups import Lookups, nothing_found, overlay
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.services.batches import Rows
from rowlift_core.services.connector import Cost, Destination, Found, Sample

AFFORDABLE_SECONDS = 60
SAMPLE_CALLS = 10
_SAMPLE_POOL = 100_000  # the most rows, evenly spread, from which a sample is drawn


class Comparer:
    """Keeps its reads between comparisons of one file with one destination."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._asked: object = None
        self._lookups: Lookups | None = None
        self._sample: Sample | None = None
        self._finished: datetime | None = None

    def compare(self, checked: Checked, decisions: Mapping[int, str], recipe: Recipe) -> Comparison:
        destination = self._destination
        # A lookup depends on whether unknown values may be created, and on how parts of one whole are written.
        asked = [
            (one.field.name, [(rule.create, one.field.goes_with and rule.write) for rule in one.rules])
            for one in checked.bindings
        ]
        if self._lookups is None or asked != self._asked:
            self._asked, self._sample, self._finished = asked, None, None
            self._lookups = Lookups(destination, checked.values.column_names, len(checked))
        lookups = self._lookups
        if not destination.can_look_up:
            if recipe.only == "update":
                raise RowliftError(f"Rows cannot be updated in {destination.title}, as it has no key. Allow new rows.")
            return self._judge(checked, lookups.found, recipe)

        stale = lookups.stale(checked.values, checked.ready, decisions)
        if not self._needs_every_row(checked, recipe):
            cost = lookups.cost(stale)
            if cost.seconds >= AFFORDABLE_SECONDS:
                return self._estimate(checked, cost, recipe)
        lookups.refresh(stale, recipe)

        # Rows that name one record in different ways show themselves only now.
        if len(destination.record_keys(checked.values[:0])) > 1 or decisions or destination.must_look_up:
            checked = _merge_by_record(checked, lookups.found)
            lookups.refresh(lookups.stale(checked.values, checked.ready, decisions), recipe)
        return self._judge(checked, lookups.found, recipe)

    def _needs_every_row(self, checked: Checked, recipe: Recipe) -> bool:
        fills_blanks = any(rule.write == "fill-blanks" for one in checked.bindings for rule in one.rules)
        destination = self._destination
        return bool(
            destination.must_look_up or destination.only or recipe.only or fills_blanks or recipe.compare == "all"
        )

    def _judge(self, checked: Checked, found: Found, recipe: Recipe) -> Comparison:
        ready = checked.ready
        checked = _with(checked, [problem.only(ready[problem.rows]) for problem in found.problems])
        rows, warnings = self._differences(checked, found, checked.ready)
        comparison = self._comparison(checked, rows, rows, checked.ready, found)
        checked = _with(checked, [*warnings, *self._objections(comparison, recipe)])
        return replace(comparison, checked=checked, seen=checked.ready)

    def _estimate(self, checked: Checked, cost: Cost, recipe: Recipe) -> Comparison:
        names, length = checked.values.column_names, len(checked)
        if self._sample is None:
            ready = np.flatnonzero(checked.ready)
            pool = ready[:: -(-len(ready) // _SAMPLE_POOL)]
            sample = self._destination.sample(take_rows(checked.values, pool), SAMPLE_CALLS, recipe)
            self._sample = Sample(pool[sample.positions], sample.found, sample.scale * len(ready) / len(pool))
        blank = nothing_found(names, length)
        found = overlay(blank, self._sample.positions, self._sample.found)
        seen = flagged(self._sample.positions, length) & checked.ready
        shown, _ = self._differences(checked, found, seen)
        values = pa.table(
            {one.field.name: keeping_opt_outs(one, checked.values[one.field.name]) for one in checked.bindings}
        )
        rows = Rows(values, values, blank.stored, blank.record_ids, blank.memos, compared=False)
        return replace(self._comparison(checked, rows, shown, seen, blank), scale=self._sample.scale, full_cost=cost)

    def _comparison(self, checked: Checked, rows: Rows, shown: Rows, seen: Mask, found: Found) -> Comparison:
        overwrites = self._destination.overwrites
        self._finished = self._finished or self._destination.api.clock.now()
        return Comparison(checked, rows, shown, seen, 1, Cost(0, 0), found.candidates, overwrites, self._finished)

    def _differences(self, checked: Checked, found: Found, seen: Mask) -> tuple[Rows, list[Problem]]:
        exists = mask(found.record_ids.is_valid()) & seen
        overwrites = self._destination.overwrites
        results = {
            name: difference(binding, checked.values[name], found.stored[name], exists, overwrites=overwrites)
            for binding in checked.bindings
            for name in [binding.field.name]
        }
        values = pa.table({name: result.values for name, result in results.items()})
        changes = pa.table({name: result.changes for name, result in results.items()}) if exists.any() else values
        rows = Rows(values, changes, found.stored, found.record_ids, found.memos, compared=True)
        return rows, [warning for result in results.values() for warning in result.warnings]

    def _objections(self, comparison: Comparison, recipe: Recipe) -> Iterator[Problem]:
        destination, checked = self._destination, comparison.checked
        allowed = {destination.only, recipe.only}
        creating = comparison.seen if comparison.overwrites else comparison.new
        if "create" in allowed:
            yield Problem(
                cause=Trouble.EXISTS,
                title="Already there",
                message="This record already exists, and the upload only adds new ones. Allow updates to change it.",
                rows=np.flatnonzero(comparison.changed),
            )
        if "update" in allowed:
            yield Problem(
                cause=Trouble.NO_RECORD,
                title="No record to update",
                message="No record matches this row, and the upload only updates. Check its ID, or allow new records.",
                rows=np.flatnonzero(comparison.new),
            )
            return
        bindings = {binding.field.name: binding for binding in checked.bindings}
        for field in destination.fields:
            if field.required_if_new and field.name in bindings:
                empty = np.flatnonzero(creating & is_blank(comparison.rows.values[field.name]))
                yield missing_problem(bindings[field.name], empty, "a new record")
            elif field.required_if_new:
                yield Problem(
                    cause=Trouble.MISSING,
                    title="Required, but not matched",
                    message=f"A new record needs {field.label}. Match a column to it, or give it a fixed value.",
                    rows=np.flatnonzero(creating),
                )


def _with(checked: Checked, problems: list[Problem]) -> Checked:
    real = [problem for problem in problems if len(problem.rows)]
    return replace(checked, problems=(*checked.problems, *real)) if real else checked


def _merge_by_record(checked: Checked, found: Found) -> Checked:
    keys = [column for column in (found.record_ids, found.new_keys) if column is not None]
    repeats = find_repeats(list(map(digests_of, keys)), lambda rows: [take(key, rows) for key in keys], checked.ready)
    merged = merge(checked.values, checked.bindings, repeats, checked.ranking)
    if not (merged.leads >= 0).any():
        return checked
    # A row that followed one of these now follows that row's lead.
    own = np.where(checked.leads >= 0, checked.leads, np.arange(len(checked), dtype=np.int32))
    leads = np.where(merged.leads[own] >= 0, merged.leads[own], checked.leads)
    return _with(replace(checked, values=merged.values, leads=leads), list(merged.problems))
