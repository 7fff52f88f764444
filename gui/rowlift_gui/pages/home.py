"""Home: start on a file, continue an upload, or try a sample."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLayout

from rowlift_core.practice.samples import SAMPLES
from rowlift_gui.commands import Commands
from rowlift_gui.page import Page
from rowlift_gui.services import LOOKS
from rowlift_gui.session import Continue, OpenFile, Session, Step, TrySample
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, WIDE, Tone
from rowlift_gui.widgets.buttons import Button, Tile
from rowlift_gui.widgets.layout import Card, add, clear, column, row, scrolled
from rowlift_gui.widgets.notices import Banner, EmptyState
from rowlift_gui.widgets.text import Elided, Label, restyle

if TYPE_CHECKING:
    from rowlift_gui.pages.entries import Entry

_MOST_LISTED, _MOST_UNFINISHED = 4, 2


class HomePage(Page):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__(session, "What would you like to upload?")
        self._commands = commands
        self.subtitle.setText("Nothing is sent until you have seen what will change and pressed Upload.")
        self.footer_bar.hide()
        self.activity.shown.connect(self.footer_bar.setVisible)
        self._choose = Button("Choose a file…", commands.choose_file, "primary", "folder")
        paste = Button("Paste cells", commands.paste_cells, icon="paste")
        kinds = "Excel, CSV, OpenDocument, or an export from a data warehouse. Your file is never changed."
        self._drop = QFrame()
        self._drop.setProperty("role", "drop")
        self._drop.setLayout(
            column(EmptyState("upload", "Drop a spreadsheet here", kinds, self._choose, paste, tone=Tone.INFO))
        )
        samples = [
            Tile(f"Try {look.name}", SAMPLES[service].title, look.icon, partial(commands.start_on, TrySample(service)))
            for service, look in LOOKS.items()
        ]
        practice = Elided("A practice account on this computer. No sign-up, and nothing leaves it.", "muted")
        self._unfinished, self._files, self._uploads = column(), column(gap=0), column(gap=0)
        lists = [
            (Card(Label(title, "strong"), lines, None, margin=WIDE - 2), share)
            for title, lines, share in (("Recent files", self._files, 1), ("Past uploads", self._uploads, 2))
        ]
        trying = column(row(Label("Try it with sample data", "strong"), (practice, 1)), row(*samples, gap=GAP + 4))
        self.body.addWidget(
            scrolled(column(self._unfinished, (self._drop, 1), trying, row(*lists, gap=GAP + 4), gap=WIDE))
        )
        for lines in (self._files, self._uploads):
            lines.addWidget(Label("Loading…", "muted"))
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(commands.paste_cells)

    @property
    def is_practice(self) -> bool:
        return False

    def light_up(self, dragging: bool) -> None:
        restyle(self._drop, active=dragging)

    def enter(self) -> None:
        self._choose.setFocus()
        if self.session.loaded.is_set():
            self.start(self._refresh())

    async def _refresh(self) -> None:
        from rowlift_gui.pages.entries import entries

        context = self.session.context
        self._draw_uploads(await self.work(lambda _: entries(context), key="uploads", lane=Lane.SIDE))
        self._draw_files(await self.work(lambda _: context.memory.recent_files(), key="files", lane=Lane.SIDE))
        self.session.changed.emit()

    def _draw_files(self, paths: list[Path]) -> None:
        clear(self._files)
        dialogs = self.session.files
        dialogs.last_file = dialogs.last_file or next(iter(paths), None)
        for path in paths[:_MOST_LISTED]:
            opening = partial(self._commands.start_on, OpenFile(path))
            self._files.addWidget(Button(path.name, opening, "quiet", "file", widest=220))
        _say_if_empty(self._files, "Files that you open will be listed here.")

    def _draw_uploads(self, entries: list[Entry]) -> None:
        session = self.session
        clear(self._uploads)
        clear(self._unfinished)
        for entry in entries[:_MOST_LISTED]:
            reopen = partial(session.open_upload, entry.upload)
            name = Button(entry.upload.summary.name, reopen, "quiet", entry.icon, widest=220)
            self._uploads.addLayout(row(name, (Elided(entry.outcome, "muted"), 1), Label(entry.when, "small")))
        _say_if_empty(self._uploads, "Each upload will be listed here, with its results.")
        if session.running:
            show = Button("Show progress", partial(session.go, Step.UPLOAD))
            add(self._unfinished, Banner(f'"{session.running.upload.summary.name}" is uploading.', Tone.INFO, show))
            return
        for entry in [one for one in entries if one.can_continue][:_MOST_UNFINISHED]:
            summary = entry.upload.summary
            text = f'"{summary.name}" has not finished going to {summary.title}. It began {entry.when_in_words}.'
            go_on = Button("Continue", partial(session.ask, Continue(entry.upload)), icon="play")
            give_up = Button("Give up", partial(self._give_up, entry), "quiet")
            add(self._unfinished, Banner(text, Tone.WARNING, go_on, give_up))

    def _give_up(self, entry: Entry) -> None:
        from rowlift_gui.pages.entries import give_up

        async def then_refresh() -> None:
            await give_up(self, entry.upload)
            await self._refresh()

        self.start(then_refresh())


def _say_if_empty(lines: QLayout, text: str) -> None:
    if not lines.count():
        lines.addWidget(Label(text, "muted", wrap=True))
