"""The file as a table, with its damaged and hidden rows marked and each column's fullness in its header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView

from rowlift_core.columns import Mask, Positions, flagged
from rowlift_core.reading.sheet import Damage, Sheet
from rowlift_core.wizard.previews import profile
from rowlift_gui.icons import icon
from rowlift_gui.theme import GAP, TIGHT, Tone, colors
from rowlift_gui.widgets.bars import paint_bar
from rowlift_gui.widgets.table import BACKGROUND, DISPLAY, FOREGROUND, ICON, SPOKEN, TIP, TableModel, TableView
from rowlift_gui.widgets.text import tooltip


@dataclass(frozen=True, eq=False)
class Survey:
    """What takes a pass over the whole file to know."""

    sheet: Sheet
    filled: Sequence[float]
    causes: Mapping[str | None, NDArray[np.int16]]  # by column: each row's index in `sheet.damage`, or -1
    damaged: Positions
    hidden: Mask

    @classmethod
    def of(cls, sheet: Sheet) -> Survey:
        causes: dict[str | None, NDArray[np.int16]] = {}
        damaged = np.zeros(len(sheet), np.bool_)
        for index, damage in enumerate(sheet.damage):
            causes.setdefault(damage.column, np.full(len(sheet), -1, np.int16))[damage.rows] = index
            damaged[damage.rows] = True
        filled = [column.filled for column in profile(sheet.cells)]
        return cls(sheet, filled, causes, np.flatnonzero(damaged), flagged(sheet.hidden, len(sheet)))

    def damage_at(self, position: int, column: str) -> Damage | None:
        for scope in (None, column):
            if scope in self.causes and (index := self.causes[scope][position]) >= 0:
                return self.sheet.damage[int(index)]
        return None


class _SheetModel(TableModel):
    survey: Survey | None = None

    def decorate(self, position: int, column: int, role: int) -> object:
        survey = self.survey
        if survey is None or role not in (BACKGROUND, FOREGROUND, ICON, TIP):
            return None
        if damage := survey.damage_at(position, self.names[column]):
            if role == BACKGROUND:
                return QColor(colors().danger_soft)
            if role == ICON and (damage.column is not None or column == 0):
                return icon("error", Tone.DANGER)
            return tooltip(f"{damage.title}. {damage.message}") if role == TIP else None
        if survey.hidden[position]:
            if role == FOREGROUND:
                return QColor(colors().muted)
            if role == ICON and column == 0:
                return icon("skip")
            return tooltip("This row is hidden in the workbook.") if role == TIP else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role in (TIP, SPOKEN) and orientation is Qt.Orientation.Horizontal and self.survey:
            text = f"{self.names[section]}: {_percent(self.survey.filled[section])} filled"
            return tooltip(text) if role == TIP else text
        return super().headerData(section, orientation, role)


class _FullnessHeader(QHeaderView):
    def __init__(self, model: _SheetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), 2 * self.fontMetrics().height() + 16)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        tokens, line = colors(), self.fontMetrics().height()
        painter.save()
        painter.fillRect(area, QColor(tokens.border))
        painter.fillRect(area.adjusted(0, 0, -1, -1), QColor(tokens.sunken))
        top = QRect(area.x() + TIGHT, area.y() + 6, area.width() - TIGHT - GAP, line)
        font = self.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(tokens.text))
        name = " ".join(self._model.names[section].split())
        painter.drawText(top, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, top.width()))
        if survey := self._model.survey:
            font.setBold(False)
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            painter.setPen(QColor(tokens.muted))
            below, share = top.translated(0, line + 3), survey.filled[section]
            bar = min(below.width() - painter.fontMetrics().horizontalAdvance(" 100%"), 64)
            paint_bar(painter, QRect(below.x(), below.center().y() - 1, max(bar, 0), 4), share)
            painter.drawText(below.adjusted(bar + 5, 0, GAP, 0), Qt.AlignmentFlag.AlignVCenter, _percent(share))
        painter.restore()


class SheetView(TableView):
    def __init__(self) -> None:
        self._model = _SheetModel()
        super().__init__("The file's rows", self._model)
        self.setHorizontalHeader(header := _FullnessHeader(self._model))
        self.dress_header(header)

    def show_sheet(self, sheet: Sheet, survey: Survey | None) -> None:
        self._model.survey = survey
        if sheet.cells is not self._model.table:
            self._model.set_table(sheet.cells, sheet.row_numbers)
            self.fit_columns()
        self._model.set_filter(None)
        self.horizontalHeader().viewport().update()


def _percent(share: float) -> str:
    """Never rounded to all or nothing."""
    return f"{min(max(round(share * 100), 1), 99) if 0 < share < 1 else round(share * 100)}%"
