"""The rows of controls above and below the lines."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSpinBox

from rowlift_core.columns import NO_POSITIONS, Positions
from rowlift_core.mapping.fields import Field
from rowlift_core.wizard import matching
from rowlift_core.wizard.matching import Line, Matching
from rowlift_gui.match.editing import Change, Editing, is_connection, is_tag, is_tag_of
from rowlift_gui.match.source import Source
from rowlift_gui.page import Page
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import row


class RowChooser(QSpinBox):
    """Its value is a row's position, and its text that row's number in the file."""

    def __init__(self) -> None:
        super().__init__()
        self._numbers = NO_POSITIONS
        self.setAccessibleName("Preview row")
        self.setKeyboardTracking(False)

    @property
    def position(self) -> int:
        return min(int(self._numbers.searchsorted(self.value())), len(self._numbers) - 1)

    def set_numbers(self, numbers: Positions) -> None:
        if numbers is not self._numbers and len(numbers):
            self._numbers = numbers
            self.setRange(int(numbers[0]), int(numbers[-1]))
            self.setValue(int(numbers[0]))

    def stepBy(self, steps: int) -> None:
        self.setValue(int(self._numbers[min(max(self.position + steps, 0), len(self._numbers) - 1)]))


class Actions:
    """The buttons that add a match, and those that act on the current line."""

    def __init__(self, page: Page, change: Callable[[Change], None]) -> None:
        self._page, self._change = page, change
        self._editing: Editing | None = None
        self._line: Line | None = None
        self._add_tag = self._adder("Tag", "Which tag?", Source.COLUMN, is_tag)
        self._add_connection = self._adder("Connection", "Connect to what?", Source.COLUMN, is_connection)
        fixed = self._adder("Fixed value", "Which field gets the same value in every row?", Source.FIXED)
        joined = self._adder("Join columns", "Which field should the joined columns fill?", Source.JOINED)
        self.adding = row(fixed, joined, self._add_tag, self._add_connection, gap=0)

        self._accept = Button("Accept", self.accept, "quiet", "check")
        self._field = Button("Field…", self.choose_field, "quiet", "search")
        self._options = Button("Options…", self.options, "quiet", "settings")
        self._values = Button("Values…", self.match_values, "quiet", "equal")
        self._also = Button("Also send to…", self._also_send, "quiet", "plus")
        self._its_tag = Button("Tag this connection…", self._add_its_tag, "quiet", "plus")
        self._remove = Button("Do not send", self._take_away, "quiet", "skip")
        buttons = self._accept, self._field, self._options, self._values, self._also, self._its_tag, self._remove
        self.for_line = row(*buttons, gap=0)

    def draw(self, state: Matching, line: Line | None) -> None:
        self._editing, self._line = Editing(self._page, state, self._change), line
        self._add_tag.setVisible(state.takes_slots and any(map(is_tag, state.fields)))
        self._add_connection.setVisible(state.takes_slots and any(map(is_connection, state.fields)))
        field = line.field if line else None
        connects = state.takes_slots and field is not None and is_connection(field)
        self._accept.setVisible(bool(line and line.offers))
        self._field.setEnabled(line is not None)
        self._its_tag.setVisible(connects)
        self._also.setVisible(not connects)
        self._values.setEnabled(bool(field and line and line.column is not None))
        for button in (self._options, self._also, self._remove):
            button.setEnabled(field is not None)

    def accept(self) -> None:
        if (line := self._line) and line.offers:
            best = line.offers[0][0]
            # A full name is offered as its parts, which make sense only together.
            offers = [one for one, _ in line.offers if one is best or (best.match.rule.part and one.match.rule.part)]
            self._change(lambda now: matching.accepting(now, offers))

    def choose_field(self) -> None:
        if self._editing and self._line:
            self._page.start(self._editing.choose_field(self._line))

    def fill(self, field: Field) -> None:
        if self._editing:
            self._page.start(self._editing.options(field, None))

    def options(self) -> None:
        if self._editing and self._line and self._line.field:
            self._page.start(self._editing.options(self._line.field, self._line.match))

    def match_values(self) -> None:
        if self._line:
            self.match_values_of(self._line)

    def match_values_of(self, line: Line) -> None:
        if self._editing:
            self._page.start(self._editing.match_values(line))

    def _also_send(self) -> None:
        if self._editing and self._line:
            self._page.start(self._editing.also_send(self._line))

    def _add_its_tag(self) -> None:
        if self._line and (field := self._line.field):
            self._add(f"Which tag does the connection to {field.label} get?", Source.COLUMN, partial(is_tag_of, field))

    def _take_away(self) -> None:
        if self._line and (match := self._line.match):
            self._change(lambda now: matching.removing(now, match))

    def _adder(self, text: str, title: str, source: Source, wanted: Callable[[Field], bool] = lambda _: True) -> Button:
        return Button(text, partial(self._add, title, source, wanted), "quiet", "plus")

    def _add(self, title: str, source: Source, wanted: Callable[[Field], bool]) -> None:
        if self._editing:
            self._page.start(self._editing.add(title, source, wanted))
