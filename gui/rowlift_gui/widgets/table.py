"""A virtual table over Arrow: only the cells on screen are ever turned into Python text."""

from typing import Any

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from rowlift_core.columns import Positions
from rowlift_gui.widgets.text import tooltip

type Index = QModelIndex | QPersistentModelIndex

TOP = QModelIndex()
# Qt passes roles as plain numbers, and looking up an enum member costs more than reading a cell.
DISPLAY, EDIT, TIP, ICON, BACKGROUND, FOREGROUND, SPOKEN = (
    int(role)
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.EditRole,
        Qt.ItemDataRole.ToolTipRole,
        Qt.ItemDataRole.DecorationRole,
        Qt.ItemDataRole.BackgroundRole,
        Qt.ItemDataRole.ForegroundRole,
        Qt.ItemDataRole.AccessibleTextRole,
    )
)
_LONGEST_SHOWN = 300
_MEASURED_ROWS, _MEASURED_COLUMNS = 20, 40


class TableModel(QAbstractTableModel):
    """A *row* is a line on screen, and a *position* is an index in the table; they differ under a filter.

    Subclasses add colours, icons and tooltips by overriding `decorate`.
    """

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table: pa.Table = pa.table({})
        self.numbers: Positions | None = None
        self.only: Positions | None = None
        self.names: list[str] = []
        self._columns: list[pa.ChunkedArray] = []
        self._length = 0

    def set_table(self, table: pa.Table, numbers: Positions | None = None, only: Positions | None = None) -> None:
        """`numbers` go down the side, one for each position. `only` is the ascending positions to show.

        Where the shape and names stay the same, so do the selection and the scroll position.
        """
        length, names = len(table) if only is None else len(only), table.column_names
        same = length == self._length and names == self.names
        if not same:
            self.beginResetModel()
        self.table, self.numbers, self.only = table, numbers, only
        self.names, self._columns, self._length = names, table.columns, length
        if not same:
            self.endResetModel()
        elif length and names:
            self.dataChanged.emit(self.index(0, 0), self.index(length - 1, len(names) - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, 0)

    def set_filter(self, only: Positions | None) -> None:
        self.set_table(self.table, self.numbers, only)

    def position(self, row: int) -> int:
        return row if self.only is None else int(self.only[row])

    def row_of(self, position: int) -> int | None:
        """None if the filter hides it."""
        if self.only is None:
            return position
        row = int(np.searchsorted(self.only, position))
        return row if row < len(self.only) and self.only[row] == position else None

    def text(self, position: int, column: int) -> str:
        value = self._columns[column][position].as_py()
        return "" if value is None else str(value)

    def decorate(self, position: int, column: int, role: int) -> object:
        """The answer for any role but the text itself. None leaves the default."""
        return None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._length

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        position, column = self.position(index.row()), index.column()
        if role == DISPLAY:
            return self.text(position, column)[:_LONGEST_SHOWN].replace("\n", " ↵ ")
        if role == EDIT:
            return self.text(position, column)
        decoration = self.decorate(position, column, role)
        return tooltip(self.text(position, column)) if role == TIP and decoration is None else decoration

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role != DISPLAY and role != TIP:
            return None
        if orientation is Qt.Orientation.Horizontal:
            name = self.names[section] if section < len(self.names) else ""
            return name if role == DISPLAY else tooltip(name)
        if role == TIP or section >= self._length:
            return None
        position = self.position(section)
        return str(position + 1 if self.numbers is None else self.numbers[position])


class TableView(QTableView):
    """Uniform rows, columns sized from the first few, Tab to leave, and copying of the current cell.

    With `rows`, whole rows are selected and the numbers down the side are left out, as in a list; its cells
    take no background from the model.
    """

    def __init__(self, name: str, model: TableModel, *, rows: bool = False) -> None:
        super().__init__()
        self.source = model
        self._fitted: list[str] = []
        model.setParent(self)
        self.setAccessibleName(name)
        self.setModel(model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.dress_header(self.horizontalHeader())
        side = self.verticalHeader()
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(self.fontMetrics().height() + 14)
        side.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        side.setHighlightSections(False)
        if rows:
            self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
            self.setShowGrid(False)
            self.setProperty("roomy", True)
            side.hide()
        model.modelReset.connect(self._fit_new_columns)

    @staticmethod
    def dress_header(header: QHeaderView) -> None:
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setDefaultSectionSize(140)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        # To paint a header that can be clicked, Qt asks about every row of a selected column.
        header.setSectionsClickable(False)

    @property
    def current_position(self) -> int | None:
        index = self.currentIndex()
        return self.source.position(index.row()) if index.isValid() else None

    def fit_columns(self, widest: int = 280) -> None:
        model, metrics = self.source, self.fontMetrics()
        positions = [model.position(row) for row in range(min(model.rowCount(), _MEASURED_ROWS))]
        for column, name in enumerate(model.names[:_MEASURED_COLUMNS]):
            longest = max((model.text(position, column)[:80] for position in positions), key=len, default="")
            width = max(metrics.horizontalAdvance(longest) + 16, round(metrics.horizontalAdvance(name) * 1.15))
            self.setColumnWidth(column, max(min(width + 24, widest), 72))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.currentIndex().isValid():
            QGuiApplication.clipboard().setText(self.currentIndex().data(EDIT))
        else:
            super().keyPressEvent(event)

    def _fit_new_columns(self) -> None:
        if self.source.names != self._fitted:
            self._fitted = self.source.names if self.source.rowCount() else []
            self.fit_columns()
