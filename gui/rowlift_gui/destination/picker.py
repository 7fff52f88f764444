"""A searchable list of the things that a service offers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QWidget

from rowlift_core.services.connector import Choice
from rowlift_core.wizard.targets import meant, reference
from rowlift_core.words import loose
from rowlift_gui.icons import icon
from rowlift_gui.theme import Tone, colors
from rowlift_gui.widgets.inputs import SearchBox
from rowlift_gui.widgets.layout import column
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.table import FOREGROUND, ICON, TableModel, TableView


class _Choices(TableModel):
    chosen: int | None = None

    def decorate(self, position: int, column: int, role: int) -> object:
        if role == ICON and column == 0:
            return icon("success", Tone.INFO) if position == self.chosen else icon("circle")
        return QColor(colors().muted) if role == FOREGROUND and column else None


class Picker(QWidget):
    """Nothing is chosen until the user, or the recipe, chooses. With `remote`, its owner answers `search`."""

    changed = Signal()

    def __init__(self, things: str, *, remote: bool = False) -> None:
        super().__init__()
        self.choice: Choice | None = None
        self.choices: Sequence[Choice] | None = None  # None until they have been read
        self._things, self._model = things, _Choices()
        self._is_remote = remote
        self._spellings: list[str] = []
        self.search = SearchBox(f"Search {things}", 400 if remote else 100)
        self._list = TableView(things.capitalize(), self._model, rows=True)
        self._list.horizontalHeader().hide()
        self._list.selectionModel().selectionChanged.connect(self._follow_selection)
        self._list.activated.connect(lambda index: self._list.selectRow(index.row()))
        self._empty = EmptyState("search", f"Looking for {things}…")
        self.setLayout(column(self.search, (self._list, 1), (self._empty, 1)))
        self._list.hide()
        if not remote:
            self.search.searched.connect(self._filter)

    @property
    def reference(self) -> str | None:
        return reference(self.choice, self.choices or ()) if self.choice else None

    def offer(self, choices: Sequence[Choice], wanted: str | None = None) -> None:
        self.choices, self.choice = choices, meant(wanted, choices) or self.choice
        self._spellings = [loose(f"{one.name} {one.detail}") for one in choices]
        self._model.chosen = next(
            (at for at, one in enumerate(choices) if self.choice and one.id == self.choice.id), None
        )
        names, details = [one.name for one in choices], [one.detail for one in choices]
        self._model.set_table(pa.table({"Name": names, "Details": details}))
        self._list.fit_columns(340)
        self._list.setColumnWidth(0, self._list.columnWidth(0) + 24)  # for the tick
        self._draw()

    def say_unavailable(self) -> None:
        self._empty.say(f"The {self._things} could not be listed")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_searching = self.focusWidget() is self.search
        if is_searching and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.search.pause.isActive():  # the list is not yet the one that was asked for
                self.search.pause.stop()
                self.search.searched.emit(self.search.text())
                if self._is_remote:
                    return
            self._list.setFocus()
            self._list.selectRow(0)
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        if self.choices is not None:
            wanted = loose(text)
            self._model.set_filter(np.flatnonzero([wanted in spelling for spelling in self._spellings]))
            self._draw()

    def _follow_selection(self) -> None:
        rows = self._list.selectionModel().selectedRows()
        if rows and self.choices and (position := self._model.position(rows[0].row())) != self._model.chosen:
            self._model.chosen, self.choice = position, self.choices[position]
            self._list.viewport().update()
            self.changed.emit()

    def _draw(self) -> None:
        model, has_rows = self._model, self._model.rowCount() > 0
        self._list.setVisible(has_rows)
        self._empty.setVisible(not has_rows)
        self._empty.say(f"No {self._things} " + ("match that search" if self.search.text() else "in this account"))
        shown = None if model.chosen is None else model.row_of(model.chosen)
        self._list.setCurrentIndex(QModelIndex() if shown is None else model.index(shown, 0))
