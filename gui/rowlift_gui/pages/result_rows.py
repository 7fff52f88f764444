"""Rows with their results, as Upload and Results show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from PySide6.QtGui import QColor

from rowlift_core.columns import Mask, Positions
from rowlift_core.services.batches import Result
from rowlift_core.upload.progress import Failure
from rowlift_core.upload.stored import Record
from rowlift_gui.icons import colored
from rowlift_gui.theme import colors
from rowlift_gui.widgets.table import FOREGROUND, ICON, TableModel, TableView


@dataclass(frozen=True)
class ResultLook:
    icon: str
    color: str  # the name of a theme token
    meaning: str


RESULT_LOOKS: Mapping[Result, ResultLook] = {
    Result.UPLOADED: ResultLook("success", "success", "The service confirmed it."),
    Result.UNCHANGED: ResultLook("equal", "info", "The service already held these values."),
    Result.MERGED: ResultLook("merge", "violet", "It was folded into another row for the same record."),
    Result.REJECTED: ResultLook("error", "danger", "It was refused. The reason says what to change."),
    Result.NOT_SENT: ResultLook("skip", "muted", "It was left out, or the upload stopped first. It is safe to send."),
    Result.UNKNOWN: ResultLook("question", "warning", "It was sent, but the service cannot show whether it arrived."),
}
_WARNED = ResultLook("warning", "warning", "It arrived, but some of it did not stick.")
_BY_LABEL = {result.label: look for result, look in RESULT_LOOKS.items()}


class _Model(TableModel):
    warned: Mask | None = None

    def decorate(self, position: int, column: int, role: int) -> object:
        if column or role not in (ICON, FOREGROUND):
            return None
        is_warned = self.warned is not None and self.warned[position]
        look = _WARNED if is_warned else _BY_LABEL[self.text(position, 0)]
        color = getattr(colors(), look.color)
        return colored(look.icon, color) if role == ICON else QColor(color)


class ResultRows(TableView):
    """The first two columns are the result's label and the reason."""

    def __init__(self, name: str) -> None:
        self._model = _Model()
        super().__init__(name, self._model)
        self.setProperty("roomy", True)
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)

    def show_record(self, record: Record, only: Positions | None) -> None:
        results, cells = record.results, record.sheet.cells
        labels = pa.DictionaryArray.from_arrays(results.codes, [result.label for result in Result], safe=False)
        table = pa.table([labels, results.reasons, *cells.columns], ["Result", "Reason", *cells.column_names])
        self._model.warned = results.warned
        self.source.set_table(table, results.numbers, only)
        self.fit_columns()

    def show_failures(self, failures: Sequence[Failure]) -> None:
        table = pa.table({"Result": [one.result.label for one in failures], "Reason": [one.reason for one in failures]})
        self._model.warned = None
        self.source.set_table(table, np.array([one.row for one in failures], np.int64))

    def fit_columns(self, widest: int = 280) -> None:
        super().fit_columns(widest)
        model = self.source
        reasons = (model.text(model.position(row), 1) for row in range(min(model.rowCount(), 50)))
        self.setColumnWidth(0, self.fontMetrics().horizontalAdvance(Result.UNCHANGED.label) + 58)
        self.setColumnWidth(1, 420 if any(reasons) else 90)
