"""The order in which Tab visits controls."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QTabWidget, QWidget


def order_tabs(*parts: QWidget) -> None:
    """Make Tab follow the layouts, whatever order the widgets were made in."""
    for first, second in pairwise(one for part in parts for one in controls(part)):
        QWidget.setTabOrder(first, second)


def controls(widget: QWidget) -> Iterator[QWidget]:
    """Everything in a widget that Tab can reach, in reading order."""
    if isinstance(widget, QScrollArea):
        yield from controls(widget.widget())
    elif isinstance(widget, QSplitter | QTabWidget):
        if isinstance(widget, QTabWidget):
            yield widget.tabBar()
        for index in range(widget.count()):
            yield from controls(widget.widget(index))
    elif widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
    elif layout := widget.layout():
        yield from _laid_out(layout)


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for index in range(layout.count()):
        item = layout.itemAt(index)
        if widget := item.widget():
            yield from controls(widget)
        elif inner := item.layout():
            yield from _laid_out(inner)
