"""What was sent for one row, and what came back."""

from collections.abc import Sequence
from contextlib import suppress

import orjson
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from rowlift_core.upload.journal import LogEntry
from rowlift_core.upload.stored import Upload
from rowlift_core.words import counted
from rowlift_gui.session import Session
from rowlift_gui.tasks import Lane
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import add
from rowlift_gui.widgets.text import Label, named

_MOST_ENTRIES = 20


class LogDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, upload: Upload, position: int, number: int) -> None:
        super().__init__(parent, f"What was sent for row {number}", "Close", "", runner=session.runner, width=780)
        self._log = named(QPlainTextEdit(), "Log")
        self._log.setReadOnly(True)
        self._log.setTabChangesFocus(True)
        self._log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._log.setMinimumHeight(380)
        about = "This is the technical record, for the service's support staff. It holds no key or secret."
        add(self.body, Label(about, "muted", wrap=True), (self._log, 1))
        self.activity.start(self._load(upload, position))

    async def _load(self, upload: Upload, position: int) -> None:
        self._log.setPlainText(await self.activity.work(lambda _: _written(upload.log(position)), lane=Lane.SIDE))


def _written(entries: Sequence[LogEntry]) -> str:
    return "\n\n".join(map(_entry, entries[-_MOST_ENTRIES:])) or "Nothing was sent for this row."


def _entry(entry: LogEntry) -> str:
    exchange, others = entry.exchange, len(entry.positions) - 1
    company = f", with {counted(others, 'other row')}" if others else ""
    answer = "No answer came" if exchange.status is None else f"Came back (HTTP {exchange.status})"
    return (
        f"Sent {entry.at.astimezone():%Y-%m-%d %H:%M:%S}{company}\n{exchange.request}\n{_indented(exchange.sent)}\n\n"
        f"{answer}\n{_indented(exchange.received)}"
    )


def _indented(text: str) -> str:
    with suppress(orjson.JSONDecodeError):
        return orjson.dumps(orjson.loads(text), option=orjson.OPT_INDENT_2).decode()
    return text
