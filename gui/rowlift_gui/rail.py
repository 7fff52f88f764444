"""The steps down the left of the window."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from rowlift_gui.session import Step
from rowlift_gui.theme import GAP, WIDE
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import add, column, row
from rowlift_gui.widgets.text import Elided, Glyph, Label

JOB_STEPS = {
    Step.FILE: "file",
    Step.DESTINATION: "cloud",
    Step.MATCH: "merge",
    Step.REVIEW: "table",
    Step.UPLOAD: "upload",
    Step.RESULTS: "flag",
}


class Rail(QFrame):
    def __init__(self, go: Callable[[Step], None], manage_accounts: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Destination") + 110)
        icons = {Step.HOME: "home", **JOB_STEPS, Step.HISTORY: "history"}
        self._buttons = {step: _button(step.value, partial(go, step), icon) for step, icon in icons.items()}
        self._notes = {step: Elided(role="small") for step in JOB_STEPS}
        self._accounts = _button("Accounts", manage_accounts, "account")
        brand = row(Glyph("rowlift", size=28), Label("Rowlift", "heading"), None, margin=GAP)
        inside = column(brand, self._buttons[Step.HOME], gap=2, margin=GAP + 2)
        inside.insertSpacing(1, GAP)
        inside.addSpacing(WIDE)
        for step, note in self._notes.items():
            note.setContentsMargins(36, 0, 0, 2)
            note.hide()
            add(inside, self._buttons[step], note)
        add(inside, None, self._buttons[Step.HISTORY], self._accounts)
        self.setLayout(inside)
        for button in self._buttons.values():
            button.setCheckable(True)

    def draw(self, current: Step, reachable: Collection[Step], notes: Mapping[Step, str]) -> None:
        order, current = list(JOB_STEPS), Step.RESULTS if current is Step.UNDO else current
        passed = order[: order.index(current)] if current in order else []
        for step, button in self._buttons.items():
            button.setChecked(step is current)
            button.setEnabled(step in reachable or step is current)
            if step in JOB_STEPS:
                done = step in passed and Step.FILE in notes
                button.set_icon("success" if done else JOB_STEPS[step], "success" if done else "")
                button.setAccessibleDescription("Done" if done else "")
                self._notes[step].say(notes.get(step, ""))


def _button(text: str, on_click: Callable[[], object], icon: str) -> Button:
    button = Button(text, on_click, "step", icon)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button
