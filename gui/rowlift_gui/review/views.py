"""The list beside the grid: every row, each group of problems, and the rows that were merged, edited or left out."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rowlift_core.columns import Positions
from rowlift_core.wizard.fixes import Group
from rowlift_core.wizard.reviewing import Review, RowState
from rowlift_gui.review.marks import STATE_LOOKS
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.entries import Entry

ALL_ROWS = "All rows"
_ABOUT = {
    RowState.MERGED: "Repeats of another row's record",
    RowState.LEFT_OUT: "Not sent, unless you put them back",
}


@dataclass(frozen=True, eq=False)
class View:
    key: Hashable  # the same for the same view of the next review
    entry: Entry
    rows: Callable[[], Positions | None]  # None for all
    group: Group | None = None


def views_of(review: Review) -> list[View]:
    views = [View(ALL_ROWS, Entry(ALL_ROWS, icon="table", figure=f"{len(review.sheet):,}"), lambda: None)]

    def add(title: str, count: int, rows: Callable[[], Positions], icon: str, detail: str = "") -> None:
        if count:
            views.append(View(title, Entry(title, detail, icon, figure=f"{count:,}"), rows))

    add("Only problem rows", int(review.troubled.sum()), lambda: np.flatnonzero(review.troubled), "filter")
    most = max((len(group.rows) for group in review.groups), default=1)
    views += (_of_group(group, most) for group in review.groups)
    for state, about in _ABOUT.items():
        add(state.label, review.totals[state], partial(review.rows_in, state), STATE_LOOKS[state][0], about)
    add("Edited", len(review.edited), lambda: review.edited, "edit", "Your file itself is not changed")
    return views


def _of_group(group: Group, most: int) -> View:
    icon, tone = ("error", Tone.DANGER) if group.rejects else ("warning", Tone.WARNING)
    count = len(group.rows)
    entry = Entry(group.subject or "Whole row", group.title, icon, tone, f"{count:,}", count / most)
    return View(group.key, entry, lambda: group.rows, group)
