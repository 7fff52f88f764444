"""Decisions made one record at a time: which of its rows wins, and which stored record a row means."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from rowlift_core.columns import Positions
from rowlift_core.services.connector import NEW_RECORD, Choice
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.fixes import Group, rivals
from rowlift_core.wizard.previews import sent_row
from rowlift_core.wizard.reviewing import Review
from rowlift_gui.match.editing import Change
from rowlift_gui.theme import WIDE, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.entries import Entry, EntryTable
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.layout import add, clear, row
from rowlift_gui.widgets.text import Label

_SIDE_BY_SIDE = 4


class _OneByOne[T](Dialog):
    """Steps through some cases. Each decision moves on to the next, and all are applied together."""

    def __init__(self, parent: QWidget, title: str, about: str, cases: Positions) -> None:
        super().__init__(parent, title, "Apply", width=860)
        self._cases, self._at = cases, 0
        self._decided: dict[int, T] = {}
        self._place = Label(role="muted")
        self._previous = Button("Previous", lambda: self._step(-1), "quiet", "chevron-left", icon_only=True)
        self._next = Button("Next", lambda: self._step(1), "quiet", "chevron-right", icon_only=True)
        self.body.addWidget(Label(about, "muted", wrap=True))
        add(self.footer, self._previous, self._next, self._place)

    @property
    def _case(self) -> int:
        return int(self._cases[self._at])

    def _decide(self, decision: T) -> None:
        self._decided[self._case] = decision
        is_last = self._at == len(self._cases) - 1
        self._step(0 if is_last else 1)
        if is_last:
            self.primary.setFocus()

    def _step(self, by: int) -> None:
        self._at += by
        self._place.setText(f"{self._at + 1:,} of {len(self._cases):,}, with {len(self._decided):,} decided")
        self._previous.setEnabled(self._at > 0)
        self._next.setEnabled(self._at < len(self._cases) - 1)
        self.primary.setEnabled(bool(self._decided))
        self._draw()

    def _draw(self) -> None:
        raise NotImplementedError


class RivalsDialog(_OneByOne[int]):
    def __init__(self, parent: QWidget, review: Review, group: Group) -> None:
        about = "These rows are the same record. The one that you choose wins, and the others only fill its blanks."
        super().__init__(parent, "Which row is right?", about, np.unique(review.checked.leads[group.rows]))
        self._checked, self._first = review.checked, 0
        self._table = EntryTable("Rows for one record", ["Field"])
        self._table.setMinimumHeight(320)
        self._buttons = row(gap=0)
        self._more = Button("Other rows", self._show_others, "quiet", "more")
        add(self.body, (self._table, 1), self._buttons)
        self.footer.addWidget(self._more)
        self._step(0)

    @property
    def change(self) -> Change:
        checked, decided = self._checked, dict(self._decided)

        def prefer(answers: Answers) -> Answers:
            edits = answers.edits
            for lead, winner in decided.items():
                edits = edits.preferring(winner, rivals(checked, lead))
            return answers.with_edits(edits)

        return prefer

    def _step(self, by: int) -> None:
        self._first = 0 if by else self._first
        super()._step(by)

    def _show_others(self) -> None:
        self._first += _SIDE_BY_SIDE
        self._draw()

    def _draw(self) -> None:
        checked, everyone = self._checked, rivals(self._checked, self._case)
        self._first *= self._first < len(everyone)
        shown = everyone[self._first : self._first + _SIDE_BY_SIDE].tolist()
        numbers = checked.ranking.numbers[shown].tolist()
        lines = list(zip(*(sent_row(checked, position) for position in shown), strict=True))
        differs = [len({one.text.casefold() for one in line if one.text}) > 1 for line in lines]
        order = sorted(range(len(lines)), key=lambda at: (not lines[at][0].binding.field.key, not differs[at]))

        def entry(at: int, side: int) -> Entry:
            line, is_disputed = lines[order[at]], differs[order[at]]
            if side:
                return Entry(line[side - 1].text or "Blank", faint=not (is_disputed and line[side - 1].text))
            label = line[0].binding.field.label
            return Entry(label, "They disagree", "warning", Tone.WARNING) if is_disputed else Entry(label, faint=True)

        self._table.fill(len(lines), entry, headers=["Field", *(f"Row {number}" for number in numbers)])
        self._more.setVisible(len(everyone) > _SIDE_BY_SIDE)
        clear(self._buttons)
        self._buttons.addStretch(1)
        for position, number in zip(shown, numbers, strict=True):
            is_chosen = self._decided.get(self._case) == position
            button = Button(f"Use row {number}", partial(self._decide, position), icon="check" if is_chosen else "")
            add(self._buttons, (row(button, None), 1))
            if position == shown[0]:
                button.setFocus()
        order_tabs(self)


class CandidatesDialog(_OneByOne[str]):
    def __init__(self, parent: QWidget, review: Review, group: Group) -> None:
        super().__init__(parent, "Which record does this row mean?", group.advice, group.rows)
        self._review = review
        self._choices: Sequence[Choice] = ()
        self._values = EntryTable("The row", ["Your row"])
        self._records = EntryTable("Records", ["It could be"])
        self._values.setMinimumHeight(340)
        self._records.opened.connect(self._choose)
        self._records.pushed.connect(self._choose)
        self.body.addLayout(row((self._values, 2), (self._records, 3), gap=WIDE), 1)
        self._step(0)
        self._records.setFocus()

    @property
    def change(self) -> Change:
        decided = dict(self._decided)
        return lambda now: now.with_edits(now.edits.deciding(decided))

    def _choose(self, at: int) -> None:
        self._decide(self._choices[at].id)

    def _draw(self) -> None:
        checked, position = self._review.checked, self._case
        values = [one for one in sent_row(checked, position) if one.text]
        headers = [f"Row {checked.ranking.numbers[position]} of your file"]
        self._values.fill(
            len(values), lambda at, _: Entry(values[at].text or "", values[at].binding.field.label), headers=headers
        )
        new = Choice(NEW_RECORD, "A new record", "It is none of these")
        self._choices = choices = (*self._review.candidates.get(position, ()), new)

        def entry(at: int, _: int) -> Entry:
            choice = choices[at]
            if self._decided.get(position) == choice.id:
                return Entry(choice.name, choice.detail, "check", Tone.SUCCESS, "Chosen")
            return Entry(choice.name, choice.detail, "plus" if choice is new else "account", button="Choose")

        self._records.fill(len(choices), entry, 0)
