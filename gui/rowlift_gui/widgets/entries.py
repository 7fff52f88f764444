"""A virtual list or table whose cells each have a title over a line of detail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStyle, QStyledItemDelegate, QTableView

from rowlift_gui.icons import icon
from rowlift_gui.theme import GAP, Tone, colors
from rowlift_gui.widgets.bars import paint_bar
from rowlift_gui.widgets.table import DISPLAY, SPOKEN, TIP, TOP, Index, TableView
from rowlift_gui.widgets.text import tooltip

_ICON, _BAR, _LONGEST = 16, 44, 300
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Entry:
    title: str
    detail: str = ""
    icon: str = ""
    tone: Tone = Tone.NEUTRAL  # of the icon and the bar
    figure: str = ""  # on the right, over the bar
    fraction: float | None = None
    faint: bool = False
    opens: bool = False  # drawn like a drop-down list, and a click emits `opened`
    button: str = ""  # a click on it emits `pushed`

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.title, self.figure, self.detail)))


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView, headers: Sequence[str]) -> None:
        super().__init__(parent)
        self.headers, self.length = list(headers), 0
        self.entry: Callable[[int, int], Entry] = lambda _row, _column: Entry("")

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.length

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.headers)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, SPOKEN, TIP):
            return None
        entry = self.entry(index.row(), index.column())
        return entry.title if role == DISPLAY else str(entry) if role == SPOKEN else tooltip(str(entry))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        return self.headers[section] if role == DISPLAY and orientation is Qt.Orientation.Horizontal else None


class EntryTable(QTableView):
    """Without `headers` it is a list. Enter and Space emit `opened` for the current row."""

    opened = Signal(int)
    pushed = Signal(int, int)
    moved = Signal()  # the user went to another row

    def __init__(self, name: str, headers: Sequence[str] = ()) -> None:
        super().__init__()
        self._model, self._filling = _Model(self, headers or [name]), False
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        TableView.dress_header(top := self.horizontalHeader())
        top.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        top.setVisible(bool(headers))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 18)
        self.selectionModel().currentRowChanged.connect(self._tell_move)

    @property
    def row(self) -> int | None:
        index = self.currentIndex()
        return index.row() if index.isValid() else None

    def entry(self, row: int, column: int = 0) -> Entry:
        return self._model.entry(row, column)

    def fill(
        self, length: int, entry: Callable[[int, int], Entry], current: int | None = None, headers: Sequence[str] = ()
    ) -> None:
        """`entry` is asked only about the cells on screen. The scroll position stays."""
        model, scrolled = self._model, self.verticalScrollBar().value()
        self._filling = True
        model.beginResetModel()
        model.length, model.entry, model.headers = length, cache(entry), list(headers or model.headers)
        model.endResetModel()
        if current is not None and length:
            self.setCurrentIndex(model.index(min(current, length - 1), 0))
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self._filling = False

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(index := self._model.index(row, 0))
        self.scrollTo(index)

    def set_header(self, column: int, text: str) -> None:
        self._model.headers[column] = text
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, column, column)

    def button_area(self, cell: QRect, entry: Entry) -> QRect:
        width, height = self.fontMetrics().horizontalAdvance(entry.button) + 20, self.fontMetrics().height() + 10
        return QRect(
            cell.right() - width - (36 if entry.opens else GAP), cell.center().y() - height // 2 + 1, width, height
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.isValid() and event.button() is Qt.MouseButton.LeftButton:
            entry = self.entry(index.row(), index.column())
            if entry.button and self.button_area(self.visualRect(index), entry).contains(point):
                self.pushed.emit(index.row(), index.column())
            elif entry.opens:
                self.opened.emit(index.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opens = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if opens and self.row is not None:
            self.opened.emit(self.row)
        else:
            super().keyPressEvent(event)

    def _tell_move(self) -> None:
        if not self._filling:
            self.moved.emit()


class _Painter(QStyledItemDelegate):
    def __init__(self, table: EntryTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        table, tokens, cell = self._table, colors(), option.rect
        entry = table.entry(index.row(), index.column())
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(tokens.selection))
            if not index.column():
                painter.fillRect(QRect(cell.left(), cell.top(), 3, cell.height()), QColor(tokens.info))
        painter.fillRect(QRect(cell.left(), cell.bottom(), cell.width(), 1), QColor(tokens.border))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        area = cell.adjusted(GAP + 2, GAP, -GAP - 2, -GAP - 1)
        if entry.opens:
            _box(painter, cell.adjusted(4, 4, -4, -5), tokens.border, tokens.surface)
            _icon(painter, "chevron-down", Tone.NEUTRAL, area.right() - _ICON - 2, area)
            area.adjust(4, 0, -_ICON - GAP, 0)
        if entry.button:
            button = table.button_area(cell, entry)
            _box(painter, button, tokens.info, tokens.info_soft)
            painter.setPen(QColor(tokens.info))
            painter.drawText(button, Qt.AlignmentFlag.AlignCenter, entry.button)
            area.setRight(button.left() - GAP)
        if entry.icon:
            _icon(painter, entry.icon, entry.tone, area.left(), area)
            area.adjust(_ICON + GAP, 0, 0, 0)
        self._words(painter, entry, area)
        painter.restore()

    def _words(self, painter: QPainter, entry: Entry, area: QRect) -> None:
        tokens, font = colors(), self._table.font()
        small = QFont(font)
        small.setPointSizeF(font.pointSizeF() * 0.9)
        half = area.height() // 2
        upper, lower = area.adjusted(0, 0, 0, -half), area.adjusted(0, half + 1, 0, 0)
        if entry.figure:
            _text(painter, area if entry.fraction is None else upper, entry.figure, small, tokens.muted, _RIGHT)
            width = max(QFontMetrics(small).horizontalAdvance(entry.figure), 0 if entry.fraction is None else _BAR)
            if entry.fraction is not None:
                paint_bar(
                    painter, QRect(area.right() - _BAR + 1, lower.center().y() - 2, _BAR, 5), entry.fraction, entry.tone
                )
            for part in (area, upper, lower):
                part.adjust(0, 0, -width - GAP, 0)
        _text(painter, upper if entry.detail else area, entry.title, font, tokens.muted if entry.faint else tokens.text)
        _text(painter, lower, entry.detail, small, tokens.muted)


def _text(painter: QPainter, area: QRect, text: str, font: QFont, color: str, align: Qt.AlignmentFlag = _LEFT) -> None:
    line = " ".join(text[:_LONGEST].splitlines())
    painter.setFont(font)
    painter.setPen(QColor(color))
    painter.drawText(area, align, QFontMetrics(font).elidedText(line, Qt.TextElideMode.ElideRight, area.width()))


def _box(painter: QPainter, area: QRect, edge: str, fill: str) -> None:
    painter.setPen(QPen(QColor(edge), 1))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


def _icon(painter: QPainter, name: str, tone: Tone, left: int, area: QRect) -> None:
    icon(name, tone).paint(painter, QRect(left, area.center().y() - _ICON // 2 + 1, _ICON, _ICON))
