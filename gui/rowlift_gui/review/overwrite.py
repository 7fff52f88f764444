"""The typed confirmation before every row of a data extension is replaced."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from rowlift_core.wizard.outlook import Outlook
from rowlift_core.words import counted
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import add, labelled
from rowlift_gui.widgets.notices import Banner
from rowlift_gui.widgets.text import Label


class OverwriteDialog(Dialog):
    def __init__(self, parent: QWidget, ahead: Outlook) -> None:
        assert ahead.rows_replaced is not None
        self._held, self._missing = ahead.rows_replaced, ahead.rows_missing
        super().__init__(parent, f"Replace all {counted(self._held, 'row')}?", "Overwrite", width=560)
        self._number = QLineEdit()
        self._accept = QCheckBox(f"Overwrite without {'that row' if self._missing == 1 else 'those rows'}")
        add(self.body, Label(ahead.sentence, wrap=True), Label(ahead.undo, "muted", wrap=True))
        if self._missing:
            lack = f"The data extension will lack {counted(self._missing, 'row')} of your file, rejected or left out."
            add(
                self.body,
                Banner(f"{lack} What it has now is not kept either.", Tone.WARNING),
                self._accept,
            )
        add(
            self.body,
            labelled(f"To confirm, type the number of rows that will be replaced: {self._held:,}", self._number),
        )
        self.primary.set_kind("danger")
        self._number.textChanged.connect(self._judge)
        self._accept.toggled.connect(self._judge)
        self._judge()
        self._number.setFocus()

    @property
    def accepts_missing(self) -> bool:
        return self._accept.isChecked()

    def _judge(self) -> None:
        typed = self._number.text().translate(str.maketrans("", "", ",. "))
        self.primary.setEnabled(typed == str(self._held) and (self.accepts_missing or not self._missing))
