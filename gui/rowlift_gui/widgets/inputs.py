"""Text boxes and drop-down lists."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionComboBox, QStylePainter

from rowlift_gui.icons import colored
from rowlift_gui.theme import LIGHT

_FRAME_AND_ARROW = 46


class Select[T](QComboBox):
    """A drop-down list of Python values. `on_choice` is called for the user's choices only."""

    def __init__(
        self, name: str, options: Iterable[tuple[str, T]] = (), on_choice: Callable[[T], object] | None = None
    ) -> None:
        super().__init__()
        self._values: list[T] = []
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setMaxVisibleItems(14)
        self.set_options(options)
        if on_choice:
            self.activated.connect(lambda index: on_choice(self._values[index]))

    @property
    def value(self) -> T | None:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: T | None) -> None:
        """Nothing is chosen if the value is not among the options."""
        self.setCurrentIndex(next((at for at, one in enumerate(self._values) if one == value), -1))

    def set_options(self, options: Iterable[tuple[str, T]]) -> None:
        pairs = list(options)
        self.clear()
        self._values = [value for _, value in pairs]
        self.addItems([text for text, _ in pairs])

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice off in mid-letter."""
        text = self.currentText()
        fitting = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - _FRAME_AND_ARROW)
        if fitting == text:
            super().paintEvent(event)
            return
        option: Any = QStyleOptionComboBox()  # PySide's stubs lack its attributes
        self.initStyleOption(option)
        option.currentText = fitting
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a page must not change an answer


class SearchBox(QLineEdit):
    """`searched` fires once typing pauses."""

    searched = Signal(str)

    def __init__(self, name: str, pause_ms: int = 150) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(name)
        grey = colored("search", LIGHT.outline)  # it reads on both themes
        self.addAction(grey, QLineEdit.ActionPosition.LeadingPosition)
        self.pause = QTimer(self)
        self.pause.setSingleShot(True)
        self.pause.setInterval(pause_ms)
        self.pause.setObjectName("debounce")
        self.pause.timeout.connect(lambda: self.searched.emit(self.text()))
        self.textChanged.connect(lambda: self.pause.start())
