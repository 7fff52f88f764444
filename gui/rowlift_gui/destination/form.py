"""What the three services' target forms share."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.services.connector import Choice
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.destination.picker import Picker
from rowlift_gui.page import Page
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import Flow


class TargetForm(QWidget):
    """Made afresh for each account. `scout` is a spare wizard, so browsing never disturbs the user's matches."""

    edited = Signal()  # by the user
    loaded = Signal()

    def __init__(self, page: Page, scout: Wizard, start: Target) -> None:
        super().__init__()
        self.page, self.start = page, start
        self.retired = False
        self._scout = scout

    async def load(self) -> None:
        raise NotImplementedError

    def target(self) -> Target:
        """Raises a RowliftError that says what is still to choose."""
        raise NotImplementedError

    def matcher(self) -> Callable[[Answers], Answers]:
        """What this choice of target does to the matches."""
        return lambda answers: answers

    async def choices(self, key: str, so_far: Target | None = None, search: str = "") -> list[Choice]:
        ask = partial(self._scout.choices, key, so_far or Target(), search)
        try:
            found = await self.page.work(ask, "Asking the service", key=key, lane=Lane.SIDE)
        except RowliftError:
            if not self.retired:
                raise
        if self.retired:
            raise Cancelled
        return found

    async def fill(self, picker: Picker, key: str, wanted: str | None, search: str = "") -> None:
        try:
            picker.offer(await self.choices(key, search=search), wanted)
        except RowliftError, Cancelled:
            if not self.retired:
                picker.say_unavailable()
            raise
        if wanted and not picker.choice and not search:
            self.say_not_found(wanted)
        self.loaded.emit()

    def say_not_found(self, wanted: str) -> None:
        self.page.banner.say(f'"{wanted}" is not in this account, or several have that name. Choose one.', Tone.WARNING)

    def chips(self, labels: Iterable[str], chosen: str, on_choice: Callable[[str], None]) -> Flow:
        group, flow = QButtonGroup(self), Flow()
        for label in labels:
            chip = Button(label, kind="chip")
            chip.setCheckable(True)
            chip.setChecked(label == chosen)
            chip.toggled.connect(lambda on, label=label: on_choice(label) if on else None)
            group.addButton(chip)
            flow.addWidget(chip)
        return flow


def needed[T](value: T | None, message: str) -> T:
    if not value:
        raise RowliftError(message)
    return value
