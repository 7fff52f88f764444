"""Checks every row against the live fields, and after an edit only the rows that it can affect."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pyarrow as pa

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.duplicates import Merged, Ranking, merge
from rowlift_core.checking.edits import Edits
from rowlift_core.checking.filling import Binding, Filled, Query, fill, is_blank
from rowlift_core.checking.problems import Problem, Trouble, rejected_by, splice
from rowlift_core.checking.repeats import Digests, digests_of, find_repeats, holding
from rowlift_core.columns import (
    NO_POSITIONS,
    Column,
    Mask,
    Positions,
    flagged,
    patch,
    patch_rows,
    take_rows,
    without,
)
from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.mapping.values.outcome import Hints, Question
from rowlift_core.mapping.values.shaping import shape
from rowlift_core.reading.sheet import Sheet
from rowlift_core.watch import Watch
from rowlift_core.words import counted

# Past this many changed rows it is as quick to check whole columns again.
_FEW_ROWS = 20_000
_THREADS = 2
_KEY_BLOCK_ROWS = 250_000


class RowRules(Protocol):
    """The part of a destination that judges rows without calling the service."""

    def record_keys(self, values: pa.Table) -> list[Column]: ...
    def screen(self, values: pa.Table) -> tuple[pa.Table, Sequence[Problem]]: ...


@dataclass(frozen=True, eq=False)
class _Pass:
    """One check's inputs and intermediate results, for the next to build on."""

    edits: Edits
    settings: object
    filled: dict[Binding, Filled]
    keys: list[Digests]
    records: Merged


class Checker:
    def __init__(self, sheet: Sheet, rules: RowRules) -> None:
        self._sheet = sheet
        self._rules = rules
        self._last: _Pass | None = None

    def check(self, bindings: tuple[Binding, ...], edits: Edits, recipe: Recipe, watch: Watch) -> Checked:
        sheet, last = self._sheet, self._last
        country = next((binding for binding in bindings if binding.field.kind is Kind.COUNTRY), None)
        settings = recipe.phone_country, recipe.duplicates, recipe.file.hidden_rows, country
        last = last if last and last.settings == settings else None
        changed = edits.rows_unlike(last.edits) if last else NO_POSITIONS

        def fill_one(binding: Binding) -> Filled:
            watch.check()
            before = last.filled.get(binding) if last else None
            return self._fill(binding, before, changed, edits, last, recipe, country)

        filled: dict[Binding, Filled] = {}
        with ThreadPoolExecutor(_THREADS, thread_name_prefix="check") as pool:
            for binding, result in zip(bindings, pool.map(fill_one, bindings), strict=True):
                filled[binding] = result
                watch.report("Checking every row", len(filled) / (len(bindings) + 1))

        damage = list(self._damage(bindings, edits))
        values = pa.table(
            {binding.field.name: _undamaged(result.values, binding, damage) for binding, result in filled.items()}
        )
        problems = [*damage, *(problem for result in filled.values() for problem in result.problems)]
        left_out = flagged(edits.left_out, len(sheet))
        if recipe.file.hidden_rows == "skip":
            left_out[sheet.hidden] = True
        eligible = ~left_out & ~rejected_by(problems, len(sheet))
        ranking = Ranking(recipe.duplicates, flagged(edits.preferred, len(sheet)), sheet.row_numbers)
        queries = (*self._file_queries(recipe), *(query for result in filled.values() for query in result.queries))

        if last and len(changed) <= _FEW_ROWS and _same_reading(last.filled, filled):
            keys, records = self._redo_records(last, changed, values, bindings, eligible, ranking)
        else:
            keys = self._digests(values)
            records = self._records(values, bindings, keys, eligible, ranking)
        self._last = _Pass(edits, settings, filled, keys, records)
        # A cell that waits for an answer is not yet missing.
        asked = {query.field for query in queries}
        problems += (one for one in records.problems if one.cause is not Trouble.MISSING or one.field not in asked)
        shown = tuple(problem for problem in problems if len(problem.rows))
        return Checked(bindings, records.values, shown, queries, records.leads, left_out, ranking)

    def _fill(
        self,
        binding: Binding,
        before: Filled | None,
        changed: Positions,
        edits: Edits,
        last: _Pass | None,
        recipe: Recipe,
        country: Binding | None,
    ) -> Filled:
        country = country if binding.field.kind in (Kind.PHONE, Kind.STATE) else None
        sources = [*binding.sources, *(country.sources if country else ())]

        def fill_from(cells: pa.Table, how: Binding) -> Filled:
            hints = Hints(recipe.phone_country.upper(), shape(cells, country.rules[0]) if country else None)
            return fill(cells, how, hints, self._sheet.numeric_columns)

        if before and last:
            if all(edits.edited.get(column) is last.edits.edited.get(column) for column in sources):
                return before
            if len(changed) <= _FEW_ROWS and not before.queries:
                fresh = fill_from(take_rows(edits.cells.select(list(dict.fromkeys(sources))), changed), before.settled)
                if not fresh.queries and fresh.settled == before.settled:
                    problems = splice(before.problems, changed, fresh.problems, len(self._sheet))
                    return replace(before, values=patch(before.values, changed, fresh.values), problems=problems)
        return fill_from(edits.cells, binding)

    def _digests(self, values: pa.Table) -> list[Digests]:
        def of_block(start: int) -> list[Digests]:
            return list(map(digests_of, self._rules.record_keys(values[start : start + _KEY_BLOCK_ROWS])))

        with ThreadPoolExecutor(_THREADS, thread_name_prefix="check") as pool:
            blocks = list(pool.map(of_block, range(0, len(values), _KEY_BLOCK_ROWS)))
        return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]

    def _records(
        self, values: pa.Table, bindings: Sequence[Binding], keys: list[Digests], eligible: Mask, ranking: Ranking
    ) -> Merged:
        """Merge each record's rows, then apply the rules that need the whole record."""
        repeats = find_repeats(keys, lambda rows: self._rules.record_keys(take_rows(values, rows)), eligible)
        merged = merge(values, bindings, repeats, ranking)
        speaks = eligible & ~rejected_by(merged.problems, len(eligible))
        grouped = np.flatnonzero(merged.leads >= 0)
        speaks[grouped] &= merged.leads[grouped] == grouped
        missing = [
            missing_problem(binding, np.flatnonzero(is_blank(merged.values[binding.field.name]) & speaks))
            for binding in bindings
            if binding.field.required
        ]
        screened, objections = self._rules.screen(merged.values)
        objections = [problem.only(speaks[problem.rows]) for problem in objections]
        return Merged(screened, merged.leads, (*merged.problems, *missing, *objections))

    def _redo_records(
        self,
        last: _Pass,
        changed: Positions,
        values: pa.Table,
        bindings: Sequence[Binding],
        eligible: Mask,
        ranking: Ranking,
    ) -> tuple[list[Digests], Merged]:
        if not len(changed):
            return last.keys, last.records
        keys = [key.copy() for key in last.keys]
        for key, fresh_key in zip(keys, self._digests(take_rows(values, changed)), strict=True):
            key[changed] = fresh_key
        rows = _related(changed, keys, last.records)
        fresh = self._records(
            take_rows(values, rows),
            bindings,
            [key[rows] for key in keys],
            eligible[rows],
            Ranking(ranking.policy, ranking.preferred[rows], ranking.numbers[rows]),
        )
        leads = last.records.leads.copy()
        leads[rows] = np.where(fresh.leads < 0, -1, rows[fresh.leads])
        problems = splice(last.records.problems, rows, fresh.problems, len(leads))
        return keys, Merged(patch_rows(last.records.values, rows, fresh.values), leads, problems)

    def _damage(self, bindings: Sequence[Binding], edits: Edits) -> Iterator[Problem]:
        for damage in edits.applied_to(self._sheet).damage:
            whole = Problem(cause=Trouble.DAMAGED, title=damage.title, message=damage.message, rows=damage.rows)
            if damage.column is None:
                yield whole
            for binding in bindings:
                if damage.column in binding.sources:
                    message = f"{damage.column}: {damage.message}"
                    skipped = all(rule.skip_invalid for rule in binding.rules)
                    yield replace(whole, message=message, field=binding.field.name, rejects=not skipped)

    def _file_queries(self, recipe: Recipe) -> Iterator[Query]:
        hidden = len(self._sheet.hidden)
        if hidden and recipe.file.hidden_rows is None:
            first = self._sheet.row_numbers[self._sheet.hidden[0]]
            text = (
                f"The sheet has {counted(hidden, 'hidden row')}, starting at row {first}. Should hidden rows be sent?"
            )
            yield Query(Question("hidden_rows", text, (("Leave them out", "skip"), ("Send them too", "include"))))


def missing_problem(binding: Binding, rows: Positions, needed_by: str = "every row") -> Problem:
    return Problem(
        cause=Trouble.MISSING,
        title="Required, but empty",
        message=f"{binding.heading} is empty, and {needed_by} needs it. Fill it in.",
        rows=rows,
        field=binding.field.name,
    )


def _undamaged(values: Column, binding: Binding, damage: list[Problem]) -> Column:
    for problem in damage:
        if problem.field == binding.field.name:
            values = without(values, flagged(problem.rows, len(values)))
    return values


def _same_reading(before: dict[Binding, Filled], now: dict[Binding, Filled]) -> bool:
    """True if unedited rows have the same values in both."""
    return list(before) == list(now) and all(
        (before[binding].settled, before[binding].queries) == (result.settled, result.queries)
        for binding, result in now.items()
    )


def _related(changed: Positions, keys: list[Digests], before: Merged) -> Positions:
    """The changed rows, and every row that shared a record with one of them or may do so now."""
    grouped = np.flatnonzero(before.leads >= 0)
    rows = frontier = changed
    while len(frontier):
        found = [grouped[np.isin(before.leads[grouped], before.leads[frontier])]]
        found += (holding(key, key[frontier]) for key in keys)
        frontier = np.setdiff1d(np.concatenate(found), rows)
        rows = np.union1d(rows, frontier)
        if len(keys) == 1:  # one key makes no chains
            break
    return rows
