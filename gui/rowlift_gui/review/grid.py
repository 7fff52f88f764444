"""The grid of rows: each one's standing down the side, marked cells, and editing in place."""

from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QStyle, QStyledItemDelegate, QWidget

from rowlift_core.columns import NO_POSITIONS, Positions, flagged
from rowlift_core.wizard.reviewing import RowState
from rowlift_gui.icons import icon
from rowlift_gui.review.marks import STATE_LOOKS, Marks, readable_text
from rowlift_gui.theme import GAP, colors
from rowlift_gui.widgets.table import DISPLAY, EDIT, SPOKEN, TIP, Index, TableModel, TableView
from rowlift_gui.widgets.text import named, tooltip

_ICON = 14
_MANY_CELLS = 2000
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable


class GridModel(TableModel):
    edited = Signal(int, str, str)  # the position, the file's column, the new text

    def __init__(self) -> None:
        super().__init__()
        self.marks: Marks | None = None
        self._typed: dict[tuple[int, int], str] = {}  # shown until the check comes back

    def show(self, marks: Marks, only: Positions | None) -> None:
        self.marks, self._typed = marks, {}
        self.set_table(marks.table, marks.review.sheet.row_numbers, only)

    def text(self, position: int, column: int) -> str:
        typed = self._typed.get((position, column))
        return readable_text(super().text(position, column)) if typed is None else typed

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = self.marks and index.isValid() and self.marks.columns[index.column()].source is not None
        return _EDITABLE if editable else _FIXED

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        assert self.marks is not None
        position, column, text = self.position(index.row()), index.column(), str(value).strip()
        source = self.marks.columns[column].source
        if source is not None and text != self._typed.get((position, column), self.marks.typed(position, column)):
            self._typed[position, column] = text
            self.dataChanged.emit(index, index)
            self.edited.emit(position, source, text)
        return True

    def decorate(self, position: int, column: int, role: int) -> object:
        if role in (TIP, SPOKEN) and self.marks and (mark := self.marks.at(position, column)):
            return tooltip(mark.text) if role == TIP else f"{self.text(position, column)}. {mark.text}"
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if (
            orientation is Qt.Orientation.Vertical
            and role in (TIP, SPOKEN)
            and self.marks
            and section < self.rowCount()
        ):
            text = self.marks.about_row(self.position(section))
            return tooltip(text) if role == TIP else text
        return super().headerData(section, orientation, role)


class Grid(TableView):
    def __init__(self) -> None:
        self.rows = GridModel()
        super().__init__("Rows", self.rows)
        height = self.verticalHeader().defaultSectionSize()
        self._side = _Standings(self, height)
        self.setVerticalHeader(self._side)
        # To paint itself, a header that shares the selection asks about every cell of each selected column.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.rows, self))
        self._side.setSelectionModel(QItemSelectionModel(self.rows, self))
        self.setItemDelegate(_Cells(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed)

    @property
    def is_editing(self) -> bool:
        return self.state() is QAbstractItemView.State.EditingState

    def draw(self, marks: Marks, only: Positions | None) -> None:
        """The current cell and the scroll position stay, so far as their rows and columns are still shown."""
        model, position, column = self.rows, self.current_position, self.currentIndex().column()
        down, across = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        if only is not model.only:
            self.selectionModel().clear()
        model.show(marks, only)
        self._side.fit(marks)
        if position is not None and not self.currentIndex().isValid() and (row := model.row_of(position)) is not None:
            self._make_current(row, column)
            self.updateGeometries()
            self.verticalScrollBar().setValue(down)
            self.horizontalScrollBar().setValue(across)

    def go_to_top(self, field: str | None) -> None:
        """To the first row, at the column that fills a field."""
        columns = self.rows.marks.columns if self.rows.marks else []
        self.scrollToTop()
        column = next((at for at, one in enumerate(columns) if field in one.fields), 0)
        self._make_current(0, column)
        self.updateGeometries()
        left = self.horizontalHeader().sectionPosition(column)
        fits = left + self.columnWidth(column) <= self.viewport().width()
        self.horizontalScrollBar().setValue(0 if fits else self.horizontalHeader().sectionPosition(max(column - 1, 0)))

    def selected_positions(self) -> Positions:
        spans = [np.arange(one.top(), one.bottom() + 1) for one in _ranges(self.selectionModel().selection())]
        rows = np.flatnonzero(flagged(np.concatenate([NO_POSITIONS, *spans]), self.rows.rowCount()))
        return rows if self.rows.only is None else self.rows.only[rows]

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # While a screen reader is on, Qt would list every cell of both.
        if sum(span.width() * span.height() for span in _ranges(selected) + _ranges(deselected)) > _MANY_CELLS:
            self.viewport().update()
        else:
            super().selectionChanged(selected, deselected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if self.is_editing or not (index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable):
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edit(index)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.rows.setData(index, "")
        else:
            super().keyPressEvent(event)

    def _make_current(self, row: int, column: int) -> None:
        index = self.rows.index(row, min(column, self.rows.columnCount() - 1))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)


class _Cells(QStyledItemDelegate):
    """Paints each cell in one call, where Qt would ask the model seven questions about it."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._rows = grid.rows

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        rows, tokens, cell, state = self._rows, colors(), option.rect, option.state
        if (marks := rows.marks) is None:
            return
        position, column = rows.position(index.row()), index.column()
        mark, area = marks.at(position, column), cell.adjusted(GAP, 0, -4, 0)
        if state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(tokens.selection))
        elif mark:
            painter.fillRect(cell, QColor(tokens.soft(mark.tone)))
        if mark:
            icon(mark.icon, mark.tone).paint(painter, _icon_at(area.left() - 2, cell))
            area.adjust(_ICON + 3, 0, 0, 0)
        is_sent = marks.columns[column].fields and marks.review.states[position] != RowState.LEFT_OUT
        painter.setPen(QColor(tokens.text if is_sent else tokens.muted))
        text = option.fontMetrics.elidedText(rows.data(index), Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, _LEFT, text)
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(tokens.info))
            painter.drawRects([cell.adjusted(0, 0, -1, -1), cell.adjusted(1, 1, -2, -2)])

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        assert self._rows.marks is not None
        editor = named(QLineEdit(parent), "Cell")
        editor.setMaxLength(2**31 - 1)  # Qt would cut a long note without a word
        editor.setText(self._rows.marks.typed(self._rows.position(index.row()), index.column()))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this again whenever a check comes back, which would wipe out what is being typed."""


class _Standings(QHeaderView):
    def __init__(self, grid: Grid, height: int) -> None:
        super().__init__(Qt.Orientation.Vertical, grid)
        self._rows, self._digits = grid.rows, 0
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(height)
        self.setSectionsClickable(True)

    def fit(self, marks: Marks) -> None:
        numbers = marks.review.sheet.row_numbers
        digits = self.fontMetrics().horizontalAdvance("0" * len(str(numbers[-1] if len(numbers) else 0)))
        if digits != self._digits:
            self._digits = digits
            self.geometriesChanged.emit()
        self.viewport().update()

    def sizeHint(self) -> QSize:
        widest = self.fontMetrics().horizontalAdvance(RowState.UNCHANGED.label)
        return QSize(self._digits + _ICON + widest + 4 * GAP, 0)

    def paintSection(self, painter: QPainter, cell: QRect, row: int) -> None:
        rows, tokens = self._rows, colors()
        if (marks := rows.marks) is None or row >= rows.rowCount():
            return
        position = rows.position(row)
        state = marks.state(position)
        name, tone = STATE_LOOKS[state]
        painter.fillRect(cell, QColor(tokens.border))
        painter.fillRect(cell.adjusted(0, 0, -1, -1), QColor(tokens.sunken))
        painter.setPen(QColor(tokens.muted))
        number = QRect(cell.left(), cell.top(), self._digits + GAP, cell.height())
        painter.drawText(number, _RIGHT, str(marks.review.sheet.row_numbers[position]))
        icon(name, tone).paint(painter, _icon_at(number.right() + GAP, cell))
        painter.setPen(QColor(tokens.strong(tone)))
        painter.drawText(cell.adjusted(number.width() + _ICON + GAP + 5, 0, 0, 0), _LEFT, state.label)


def _ranges(selection: QItemSelection) -> list[QItemSelectionRange]:
    return [selection.at(at) for at in range(selection.count())]


def _icon_at(left: int, cell: QRect) -> QRect:
    return QRect(left, cell.center().y() - _ICON // 2 + 1, _ICON, _ICON)
