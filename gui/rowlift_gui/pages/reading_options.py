"""The choices made in reading a file, each changeable."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from rowlift_core.reading.limits import MAX_ROWS
from rowlift_core.reading.reader import ENCODINGS, SEPARATORS
from rowlift_core.reading.sheet import Sheet
from rowlift_gui.theme import WIDE
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import boxed, row
from rowlift_gui.widgets.text import Label, named


class ReadingOptions(QWidget):
    """`changed` carries the `ReadOptions` keys to replace."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        # Another sheet has its own header and its own hidden rows.
        self._sheet = Select[str](
            "Sheet", (), lambda name: self.changed.emit({"sheet": name, "header_row": None, "hidden_rows": None})
        )
        self._separator = Select[str]("Separator", (), lambda mark: self.changed.emit({"separator": mark}))
        self._encoding = Select[str]("Encoding", (), lambda name: self.changed.emit({"encoding": name}))
        self._header = named(QSpinBox(), "Header row")
        self._header.setRange(0, MAX_ROWS)
        self._header.setSpecialValueText("None")
        self._header.setKeyboardTracking(False)
        self._header.valueChanged.connect(lambda number: self.changed.emit({"header_row": number}))
        self._sheet.setMinimumContentsLength(16)
        self._separator.setMinimumContentsLength(8)
        self._encoding.setMinimumContentsLength(18)
        self._boxes: dict[QWidget, QWidget] = {
            control: boxed(row(Label(control.accessibleName(), "muted"), control))
            for control in (self._sheet, self._header, self._separator, self._encoding)
        }
        self.setLayout(row(*self._boxes.values(), None, gap=WIDE))

    def show_found(self, sheet: Sheet) -> None:
        found = sheet.found
        self._offer(self._sheet, {name: name for name in sheet.sheet_names}, found.sheet)
        self._offer(self._separator, SEPARATORS, found.separator)
        self._offer(self._encoding, ENCODINGS, found.encoding)
        self._boxes[self._header].setVisible(found.header_row is not None)
        with QSignalBlocker(self._header):
            self._header.setValue(found.header_row or 0)

    def _offer(self, select: Select[str], known: Mapping[str, str], found: str | None) -> None:
        self._boxes[select].setVisible(found is not None)
        if found is not None:
            select.set_options((label, value) for value, label in {**known, found: known.get(found, found)}.items())
            select.set_value(found)
