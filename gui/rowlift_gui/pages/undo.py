"""Undo: what would be put back and what would stay, shown before anything is written."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from rowlift_core.exporting import save_table
from rowlift_core.upload.report import check_export_path
from rowlift_core.wizard.undoing import UndoPreview, preview_undo, start_undo
from rowlift_core.words import counted
from rowlift_gui.accounts.secrets import signed_in
from rowlift_gui.page import Page
from rowlift_gui.session import Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.changes import ChangesModel
from rowlift_gui.widgets.layout import Card, add
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.table import TableView
from rowlift_gui.widgets.text import Label, named

_TABS = ("Values to put back", "Records that stay")


class UndoPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Undo this upload?", "Undo the upload", Step.RESULTS)
        self._preview: UndoPreview | None = None
        self._sentence, self._notes = Label(role="strong", wrap=True), Label(role="muted", wrap=True)
        self._summary, self._tabs = Card(self._sentence, self._notes), QTabWidget()
        named(self._tabs.tabBar(), "Lists")
        self._tables = [TableView(name, ChangesModel(), rows=True) for name in _TABS]
        for name, table in zip(_TABS, self._tables, strict=True):
            self._tabs.addTab(table, name)
        self._again = Button("Try again", self.enter, icon="refresh")
        self._empty = EmptyState("undo", "", "", self._again)
        self._export = Button("Export this list…", lambda: self.start(self._save()), icon="save")
        add(self.body, self._summary, (self._tabs, 1), (self._empty, 1))
        self.footer.addWidget(self._export)

    @property
    def is_practice(self) -> bool:
        return self.session.upload is not None and self.session.upload.summary.label.practice

    def enter(self) -> None:
        self.banner.clear()
        self._draw(None)
        self.start(self._load())

    def proceed(self) -> None:
        self.start(self._launch())

    async def _load(self) -> None:
        upload = self.session.upload
        assert upload is not None
        summary = upload.summary
        self.subtitle.setText(f'{summary.name}, to {summary.title} in "{summary.label.name}"')
        self._empty.say(f"Comparing with what {summary.label.service.label} holds now…", "Nothing is changed yet.")
        self._again.hide()
        try:
            self._draw(await signed_in(self, upload, partial(preview_undo, self.session.context, upload), "Comparing"))
        finally:
            self._empty.say("Nothing has been changed")
            self._again.show()

    def _draw(self, preview: UndoPreview | None) -> None:
        self._preview = preview
        for part in (self._summary, self._tabs, self._export):
            part.setVisible(preview is not None)
        self._empty.setVisible(preview is None)
        self.primary.setEnabled(preview is not None and preview.rows_to_send > 0)
        if preview:
            self._sentence.setText(preview.sentence)
            notes = [f"•  {note}" for note in preview.notes]
            self._notes.say("\n".join(["Good to know:", *notes]) if notes else "")
            for index, table in enumerate((preview.changes, preview.kept)):
                self._tables[index].source.set_table(table)
                self._tabs.setTabText(index, f"{_TABS[index]} ({len(table):,})")
            self._tabs.setCurrentIndex(0 if len(preview.changes) else 1)

    async def _launch(self) -> None:
        if preview := self._preview:
            self.primary.setEnabled(False)
            try:
                run = await self.work(
                    lambda _: start_undo(self.session.context, preview), "Starting", cancellable=False
                )
            finally:
                self.primary.setEnabled(True)
            self.session.launch(run)

    async def _save(self) -> None:
        index, preview = self._tabs.currentIndex(), self._preview
        table = self._tables[index].source.table
        if preview and (path := await self.session.files.save(self, "Export the list", _TABS[index])):
            check_export_path(path, [preview.upload.summary.file_path])
            await self.work(partial(save_table, path, table), "Saving the list", lane=Lane.SIDE)
            self.banner.say(f"Saved {counted(len(table), 'row')} in {path.name}.", Tone.SUCCESS)
