"""Everything that the Review page draws, as one unchangeable value.

It comes in two stages: `after_check` is quick and makes no call, and `after_comparing` reads the service.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.problems import Problem
from rowlift_core.columns import Column, Mask, Positions, flagged, union
from rowlift_core.comparing.comparison import Comparison
from rowlift_core.reading.sheet import Sheet
from rowlift_core.services.connector import Choice
from rowlift_core.upload.ledger import results_of_check
from rowlift_core.upload.report import save_report
from rowlift_core.watch import Watch
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.fixes import Group, problem_groups, slip_groups
from rowlift_core.wizard.outlook import Outlook, outlook
from rowlift_core.wizard.previews import sent_values
from rowlift_core.wizard.wizard import Wizard


class RowState(IntEnum):
    READY = 0  # and not compared
    NEW = 1
    CHANGED = 2
    UNCHANGED = 3
    MERGED = 4
    REJECTED = 5
    LEFT_OUT = 6

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


@dataclass(frozen=True, eq=False)
class Review:
    sheet: Sheet  # as it was read
    answers: Answers
    checked: Checked
    sent: pa.Table  # each visible field's column as it would be sent
    states: NDArray[np.uint8]  # a `RowState` for each row
    totals: tuple[int, ...]  # by `RowState`
    problems: tuple[Group, ...]
    slips: tuple[Group, ...]
    troubled: Mask  # rows that are rejected, or in any group
    edited: Positions
    looked_up: tuple[Problem, ...]  # those of the problems that only the service could tell
    obstacle: str | None  # why it cannot be compared yet
    earlier_reasons: Column | None  # in a retry, why each row failed before
    can_limit: bool  # to only creating or only updating
    can_undo: bool
    can_redo: bool
    candidates: Mapping[int, tuple[Choice, ...]] = field(default_factory=dict)  # for ambiguous rows
    comparison: Comparison | None = None
    outlook: Outlook | None = None

    @property
    def groups(self) -> tuple[Group, ...]:
        return self.problems + self.slips

    @property
    def ready(self) -> int:
        return sum(self.totals[: RowState.MERGED])

    def rows_in(self, state: RowState) -> Positions:
        return np.flatnonzero(self.states == state)


def after_check(wizard: Wizard, watch: Watch, earlier: Review | None = None) -> Review:
    """Until the next comparison, what `earlier` learnt still stands for the rows that were not touched since."""
    checked, answers = wizard.check(watch), wizard.answers
    compared = np.zeros(len(checked), np.uint8)
    looked_up: list[Problem] = []
    slips: list[Group] = []
    if earlier and earlier.answers.recipe == answers.recipe:
        before, now = earlier.answers.edits, answers.edits
        touched = flagged(now.rows_unlike(before), len(checked))
        touched[[row for row, _ in before.decisions.items() ^ now.decisions.items()]] = True
        compared = np.where(touched | (earlier.states >= RowState.MERGED), compared, earlier.states)
        looked_up = [one.only(keep) for one in earlier.looked_up if (keep := ~touched[one.rows]).any()]
        slips = [one for one in earlier.slips if not touched[one.rows].any()]
    if looked_up:
        checked = replace(checked, problems=(*checked.problems, *looked_up))
    review = _review(wizard, checked, compared, tuple(looked_up), tuple(slips))
    return replace(review, candidates=earlier.candidates) if earlier else review


def after_comparing(wizard: Wizard, watch: Watch) -> Review:
    comparison = wizard.compare(watch)
    checked = comparison.checked
    watch.report("Working out what will change")
    compared = np.zeros(len(checked), np.uint8)
    compared[comparison.new] = RowState.NEW
    compared[comparison.changed] = RowState.CHANGED
    compared[comparison.unchanged] = RowState.UNCHANGED
    ahead = outlook(wizard, comparison)
    watch.check()
    looked_up = checked.problems[len(wizard.check().problems) :]
    review = _review(wizard, checked, compared, looked_up, tuple(slip_groups(checked)))
    return replace(review, candidates=comparison.candidates, comparison=comparison, outlook=ahead)


def putting_back(answers: Answers, rows: Positions, sheet: Sheet) -> Answers:
    """Rows that are left out for being hidden can come back singly too, and the other hidden ones stay out."""
    edits = answers.edits
    if answers.recipe.file.hidden_rows == "skip" and np.isin(rows, sheet.hidden).any():
        answers = answers.with_recipe(file=answers.recipe.file.model_copy(update={"hidden_rows": "include"}))
        edits = edits.leaving_out(sheet.hidden)
    return answers.with_edits(edits.putting_back(rows))


def save_problems(path: Path, review: Review, source: Path | None, watch: Watch) -> int:
    """The error report as it stands before any upload. Returns its number of rows."""
    return save_report(path, review.answers.edits.cells, results_of_check(review.checked), source, watch)


def _review(
    wizard: Wizard,
    checked: Checked,
    compared: NDArray[np.uint8],
    looked_up: tuple[Problem, ...],
    slips: tuple[Group, ...],
) -> Review:
    sheet, destination = wizard.sheet, wizard.destination
    assert sheet is not None
    assert destination is not None
    answers, states = wizard.answers, compared.copy()
    states[checked.merged] = RowState.MERGED
    states[checked.rejected] = RowState.REJECTED
    states[checked.left_out] = RowState.LEFT_OUT
    problems = tuple(problem_groups(checked, answers, destination))
    troubled = checked.rejected.copy()
    for group in problems + slips:
        troubled[group.rows] = True
    return Review(
        sheet=sheet,
        answers=answers,
        checked=checked,
        sent=sent_values(checked),
        states=states,
        totals=tuple(np.bincount(states, minlength=len(RowState)).tolist()),
        problems=problems,
        slips=slips,
        troubled=troubled,
        edited=union(*answers.edits.edited.values()),
        looked_up=looked_up,
        obstacle=wizard.unmatched() or next((query.text for query in checked.queries), None),
        earlier_reasons=wizard.earlier_reasons,
        can_limit=destination.can_look_up and destination.only is None and not destination.overwrites,
        can_undo=wizard.can_undo,
        can_redo=wizard.can_redo,
    )
