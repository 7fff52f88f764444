"""Rows, columns, cards and the other containers."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from rowlift_gui.theme import GAP, TIGHT, WIDE
from rowlift_gui.widgets.text import Label

# None is a stretch, and a pair gives its item a stretch factor.
type Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def add(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, so that it can be hidden."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def labelled(caption: str, control: QWidget, hint: str = "") -> QWidget:
    """A control under its caption, which also becomes its accessible name."""
    control.setAccessibleName(caption)
    control.setAccessibleDescription(hint)
    hints = [Label(hint, "small", wrap=True)] if hint else []
    stack = column(Label(caption, "strong"), control, *hints, gap=TIGHT)
    stack.setAlignment(Qt.AlignmentFlag.AlignTop)
    return boxed(stack)


def scrolled(layout: QLayout) -> QScrollArea:
    """Content that scrolls up and down where the window is too short for it."""
    area, content = QScrollArea(), boxed(layout)
    content.setObjectName("scrolled")
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def clear(layout: QLayout) -> None:
    """Delete everything in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def _filled[L: QBoxLayout](layout: L, items: tuple[Item, ...], gap: int, margin: int) -> L:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    add(layout, *items)
    return layout


class Card(QFrame):
    """A raised surface. Add more to `body`."""

    def __init__(self, *items: Item, gap: int = GAP, margin: int = WIDE) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.body = column(*items, gap=gap, margin=margin)
        self.setLayout(self.body)


class Flow(QLayout):
    """Left to right, then on to a new line."""

    def __init__(self, *widgets: QWidget, gap: int = GAP) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:  # type: ignore[override]
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:  # type: ignore[override]
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        size = QSize(0, 0)
        for item in self._items:
            size = size.expandedTo(item.minimumSize())
        return size

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area.width()):
            item.setGeometry(place.translated(area.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        places, x, y, line = [], 0, 0, 0
        for item in self._items:
            if not item.isEmpty():
                size = item.sizeHint()
                if x and x + size.width() > width:
                    x, y, line = 0, y + line + self._gap, 0
                places.append((item, QRect(QPoint(x, y), size)))
                x, line = x + size.width() + self._gap, max(line, size.height())
        return places
