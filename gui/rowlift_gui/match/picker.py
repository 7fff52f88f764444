"""Choosing one of many things by typing part of its name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from rowlift_core.words import loose
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.entries import Entry, EntryTable
from rowlift_gui.widgets.inputs import SearchBox
from rowlift_gui.widgets.text import Label

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Option[T]:
    value: T
    entry: Entry
    also_known_as: str = ""


class Picker[T](Dialog):
    """`from_text` may make one more option out of what was typed."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        options: Sequence[Option[T]],
        current: T | None = None,
        from_text: Callable[[str], Option[T] | None] = lambda _: None,
    ) -> None:
        super().__init__(parent, title, "Choose", width=600)
        self._options, self._shown, self._from_text = options, list(options), from_text
        self._search, self._list = SearchBox("Search"), EntryTable("Choices")
        self._nothing = Label("Nothing has that name. Try a shorter word.", "muted")
        self._list.setMinimumHeight(360)
        self.body.addWidget(self._search)
        self.body.addWidget(self._list, 1)
        self.footer.addWidget(self._nothing)
        self._search.textChanged.connect(self._narrow)
        self._list.opened.connect(self.submit)
        self._list.doubleClicked.connect(self.submit)
        self._narrow("")
        self._start = next((at for at, one in enumerate(options) if one.value == current), 0)
        self._search.setFocus()

    async def choose(self) -> Option[T] | None:
        self.adjustSize()
        self._list.go_to(self._start)
        accepted = await self.ask()
        return self._shown[self._list.row] if accepted and self._list.row is not None else None

    def submit(self) -> None:
        if self._list.row is not None:
            self.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS and self.focusWidget() is self._search:
            self._list.keyPressEvent(event)
            event.accept()
        else:
            super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        words, whole = text.casefold().split(), loose(text)

        def rank(option: Option[T]) -> tuple[bool, bool]:
            title = loose(option.entry.title)
            return whole not in (title, loose(option.also_known_as)), not title.startswith(whole)

        def fits(option: Option[T]) -> bool:
            names = loose(f"{option.entry.title} {option.also_known_as}")
            return all(word in names for word in words)

        shown = sorted(filter(fits, self._options), key=rank) if words else list(self._options)
        if words and (not shown or rank(shown[0])[0]) and (typed := self._from_text(text.strip())):
            shown.append(typed)
        self._shown = shown
        self._list.fill(len(shown), lambda row, _: shown[row].entry, 0)
        self._list.scrollToTop()
        self._nothing.setVisible(not shown)
        self.primary.setEnabled(bool(shown))
