"""Find and replace."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from rowlift_core.checking.edits import Edits
from rowlift_core.words import counted
from rowlift_gui.match.editing import Change
from rowlift_gui.tasks import Lane, Runner
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import add, labelled
from rowlift_gui.widgets.pause import Pause
from rowlift_gui.widgets.text import Label


class ReplaceDialog(Dialog):
    def __init__(self, parent: QWidget, runner: Runner, edits: Edits, text: str, column: str | None) -> None:
        super().__init__(parent, "Find and replace", "Replace all", runner=runner)
        self._edits = edits
        self._find, self._by, self._whole = QLineEdit(text), QLineEdit(), QCheckBox("Only where that is the whole cell")
        each = [(name, (name,)) for name in edits.cells.column_names]
        self._where = Select[tuple[str, ...]]("In", [("Every column", ()), *each])
        self._where.set_value(() if column is None else (column,))
        self._found = Label(role="muted")
        finding = labelled("Find", self._find, "Case is ignored. Leave it empty to fill the blank cells of one column.")
        add(
            self.body,
            finding,
            labelled("Replace with", self._by),
            labelled("In", self._where),
            self._whole,
            self._found,
        )
        self._pause = Pause(self, 150, lambda: self.activity.start(self._count()))
        self.finished.connect(self._pause.stop)
        for signal in (self._find.textChanged, self._where.currentIndexChanged, self._whole.toggled):
            signal.connect(self._changed)
        self._changed()
        self._find.setFocus()

    @property
    def change(self) -> Change:
        (text, columns, whole), by = self._search, self._by.text()
        return lambda now: now.with_edits(now.edits.replacing(text, by, columns, whole_cell=whole))

    @property
    def _search(self) -> tuple[str, tuple[str, ...], bool]:
        return self._find.text(), self._where.value or (), self._whole.isChecked()

    def _changed(self) -> None:
        text, columns, _ = self._search
        self.primary.setEnabled(bool(text or columns))
        self._found.setText("")
        self._pause.start()

    async def _count(self) -> None:
        text, columns, whole = search = self._search
        if text or columns:
            find = self._edits.find
            rows = await self.activity.work(
                lambda _: find(text, columns, whole_cell=whole), "Counting", key="count", lane=Lane.SIDE
            )
            if search == self._search:
                self._found.setText(f"{'Found' if text else 'Blank'} in {counted(len(rows), 'row')} of the whole file.")
                self.primary.setEnabled(bool(len(rows)))
