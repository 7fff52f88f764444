"""Window-modal dialogs that are awaited, never run in a nested loop."""

import asyncio

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QWidget

from rowlift_gui.tasks import Runner
from rowlift_gui.theme import MARGIN, WIDE
from rowlift_gui.widgets.activity import Activity
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.layout import column, row
from rowlift_gui.widgets.text import Label


async def answered(dialog: QDialog) -> bool:
    """Open any dialog, and say whether it was accepted."""
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def finish(code: int) -> None:
        if not answer.done():
            answer.set_result(code == QDialog.DialogCode.Accepted)

    dialog.finished.connect(finish)
    dialog.open()
    return await answer


class Dialog(QDialog):
    """A title, `body`, then `footer` (for extra buttons, on the left), `cancel` and `primary`.

    An empty `primary` or `cancel` text leaves that button out. Override `submit` to check before closing. Given a
    runner, the dialog can do slow work through `activity`, as a page does. After `await dialog.ask()` its widgets
    can be read until the caller next awaits; then it is deleted.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        primary: str = "OK",
        cancel: str = "Cancel",
        *,
        runner: Runner | None = None,
        width: int = 520,
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(width)
        self.title = Label(title, "heading", wrap=True)
        self.body, self.footer = column(gap=WIDE - 4), row()
        self.primary, self.cancel = Button(primary, self.submit, "primary"), Button(cancel, self.reject)
        self._buttons = row(self.footer, None, self.cancel, self.primary)
        whole = column(self.title, (self.body, 1), self._buttons, gap=WIDE, margin=MARGIN)
        self.setLayout(whole)
        self.primary.setDefault(True)
        for button in (self.primary, self.cancel):
            button.setVisible(bool(button.accessibleName()))
        if runner:
            self.activity = Activity(runner)
            self.banner = self.activity.banner
            whole.insertWidget(2, self.banner)
            self._buttons.insertWidget(1, self.activity, 100)

    def submit(self) -> None:
        self.accept()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        # Qt does not make a window taller for text that wraps, such as a banner that has just appeared.
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self.resize(self.width(), max(self.height(), self.layout().minimumHeightForWidth(self.width())))
        return handled

    async def ask(self) -> bool:
        order_tabs(self)
        try:
            return await answered(self)
        finally:
            self._delete_when_idle()

    def _delete_when_idle(self) -> None:
        if hasattr(self, "activity") and self.activity.busy:
            self.activity.cancel()
            self.activity.busy_changed.connect(self.deleteLater)
        else:
            self.deleteLater()


async def confirm(
    parent: QWidget, title: str, text: str, yes: str, no: str = "Cancel", *, danger: bool = False
) -> bool:
    """A question. With `danger`, Enter gives the safe answer."""
    dialog = Dialog(parent, title, yes, no, width=460)
    dialog.body.addWidget(Label(text, wrap=True))
    if danger:
        dialog.primary.set_kind("danger")
        dialog.cancel.setDefault(True)
    (dialog.cancel if danger else dialog.primary).setFocus()
    return await dialog.ask()
