"""What is wrong with one group of rows, and the buttons that fix it."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from rowlift_core.checking.problems import Trouble
from rowlift_core.wizard.fixes import Group, unknown_lines
from rowlift_core.wizard.reviewing import Review
from rowlift_core.words import counted, listed
from rowlift_gui.match.editing import Change
from rowlift_gui.match.values import ValuesDialog
from rowlift_gui.page import Page
from rowlift_gui.review.deciding import CandidatesDialog, RivalsDialog
from rowlift_gui.tasks import Job, Lane
from rowlift_gui.theme import GAP, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import Flow, clear, column, labelled
from rowlift_gui.widgets.text import Elided, Label, restyle

_LONGEST_EXAMPLE = 40


class FixBar(QFrame):
    def __init__(self, page: Page, fix: Callable[[Change], None]) -> None:
        super().__init__()
        self._page, self._fix = page, fix
        self._labels: list[str] = []
        self._actions: list[Callable[[], object]] = []
        self._heading, self._advice, self._buttons = Elided(role="strong"), Label(wrap=True), Flow(gap=GAP - 2)
        self.setProperty("role", "banner")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        inside = column(column(self._heading, self._advice, gap=2), self._buttons, gap=GAP)
        inside.setContentsMargins(12, GAP, 12, GAP + 2)
        self.setLayout(inside)

    def draw(self, review: Review, group: Group) -> None:
        heading = f"{group.heading} ({counted(len(group.rows), 'row')}{' rejected' if group.rejects else ''})"
        advice = group.advice
        if group.examples and group.examples_are_values:
            advice += f" Found: {listed(f'“{_short(one)}”' for one in group.examples)}."
        elif group.examples:
            advice += f" In row {review.sheet.row_numbers[group.rows[0]]}: {group.examples[0][: _LONGEST_EXAMPLE * 5]}"
        if group.rejects and group.field and len(group.fixes) == 1 and group.column is None and group.unknown is None:
            advice += " Double-click a cell to edit it."  # no button does it for these
        tone = Tone.DANGER if group.rejects else Tone.WARNING
        self._say(heading, advice, tone, list(self._choices(review, group)))

    def draw_done(self, go_on: Callable[[], None], *, more: bool) -> None:
        advice = "They stay here until you move on."
        self._say(
            "These rows no longer have that problem",
            advice,
            Tone.SUCCESS,
            [("Next problem" if more else "Show all rows", go_on)],
        )

    def _say(self, heading: str, advice: str, tone: Tone, choices: list[tuple[str, Callable[[], object]]]) -> None:
        self._heading.setText(heading)
        self._advice.setText(advice)
        restyle(self, tone=str(tone))
        labels, self._actions = [label for label, _ in choices], [action for _, action in choices]
        if labels != self._labels:  # otherwise the buttons stay, and keep the focus
            self._labels = labels
            clear(self._buttons)
            for at, label in enumerate(labels):
                self._buttons.addWidget(button := Button(label, partial(self._act, at)))
                button.show()
        self.show()

    def _act(self, at: int) -> None:
        self._actions[at]()

    def _choices(self, review: Review, group: Group) -> Iterator[tuple[str, Callable[[], object]]]:
        def asking(ask: Callable[[Review, Group], Job]) -> Callable[[], object]:
            return lambda: self._page.start(ask(review, group))

        if group.cause is Trouble.DISAGREE:
            yield "Compare them…", asking(self._choose_winners)
        if group.cause is Trouble.AMBIGUOUS and review.candidates:
            yield "Choose each record…", asking(self._choose_records)
        fixes = [(fix.label, partial(self._fix, fix.apply)) for fix in group.fixes]
        last = len(fixes) - group.rejects  # leaving the rows out is the last resort
        if group.unknown is not None:  # ahead of creating values, which nothing takes back
            yield "Match values…", asking(self._match_values)
        yield from fixes[:last]
        if group.unknown is None and group.column is not None:
            yield "Type a value…", asking(self._type_value)
        yield from fixes[last:]

    async def _choose_winners(self, review: Review, group: Group) -> None:
        dialog = RivalsDialog(self._page, review, group)
        if await dialog.ask():
            self._fix(dialog.change)

    async def _choose_records(self, review: Review, group: Group) -> None:
        dialog = CandidatesDialog(self._page, review, group)
        if await dialog.ask():
            self._fix(dialog.change)

    async def _match_values(self, review: Review, group: Group) -> None:
        assert group.field is not None
        page, binding, name = self._page, review.checked.binding(group.field), group.field
        lines = await page.work(lambda _: unknown_lines(group.unknown, group.known), "Counting", lane=Lane.SIDE)
        create = all(rule.create for rule in binding.rules)
        dialog = ValuesDialog(page, page.session.runner, binding.field, lines, group.known, create=create)
        if await dialog.ask():
            chosen = {typed: sent for typed, sent in dialog.chosen.items() if sent is not None}
            consent = {} if dialog.creates == create else {"create": dialog.creates}
            self._fix(lambda now: now.with_value_map(name, chosen).with_rule(name, **consent))

    async def _type_value(self, review: Review, group: Group) -> None:
        name, rows = group.column, group.rows
        assert name is not None
        dialog = Dialog(self._page, f"One value for {counted(len(rows), 'row')}", "Apply")
        box = QLineEdit()
        dialog.body.addWidget(
            labelled(name, box, "It takes the place of what these rows have. Type nothing to empty them.")
        )
        box.setFocus()
        if await dialog.ask():
            text = box.text()
            self._fix(lambda now: now.with_edits(now.edits.with_cells(name, rows, text)))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE] + "…"
