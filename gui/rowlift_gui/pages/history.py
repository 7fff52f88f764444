"""History: every upload made from this computer."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from rowlift_core.mapping.recipe import Service
from rowlift_core.upload.history import KEEP_ROWS
from rowlift_core.upload.stored import Upload
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard.context import Context
from rowlift_core.words import counted, loose
from rowlift_gui.icons import icon
from rowlift_gui.page import Page
from rowlift_gui.pages.entries import Entry, entries, give_up
from rowlift_gui.pages.jobs_dialog import JobsDialog
from rowlift_gui.session import Continue, Session, Step
from rowlift_gui.tasks import Job, Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import confirm
from rowlift_gui.widgets.inputs import SearchBox
from rowlift_gui.widgets.layout import add
from rowlift_gui.widgets.notices import Banner, EmptyState
from rowlift_gui.widgets.table import ICON, TableModel, TableView
from rowlift_gui.widgets.text import Label, tooltip


class _Model(TableModel):
    entries: Sequence[Entry] = ()

    def decorate(self, position: int, column: int, role: int) -> object:
        return icon(self.entries[position].icon, self.entries[position].tone) if role == ICON and not column else None


class HistoryPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "History", "Open results")
        self.subtitle.setText(
            f"The rows of a finished upload are deleted after {KEEP_ROWS.days} days. Its totals stay."
        )
        self._model, self._unreadable = _Model(), Banner()
        self._spellings: list[str] = []
        self._search = SearchBox("Search uploads")
        self._search.setFixedWidth(240)
        self._search.searched.connect(self._filter)
        self._list = TableView("Uploads", self._model, rows=True)
        self._list.selectionModel().currentChanged.connect(self._draw_entry)
        self._list.activated.connect(self.proceed)
        self._empty, self._about = EmptyState("history", "Looking for past uploads…"), Label(role="muted", wrap=True)
        self._delete = Button("Delete stored rows…", self._acting(self._delete_rows), "quiet")
        self._jobs = Button("Job details…", self._acting(self._show_jobs), "quiet")
        self._give_up = Button("Give up…", self._acting(lambda upload: give_up(self, upload)))
        self._continue = Button("Continue", self._going(lambda upload: session.ask(Continue(upload))), icon="play")
        self._undo = Button("Undo…", self._going(lambda upload: session.open_upload(upload, Step.UNDO)), icon="undo")
        self.tools.addWidget(self._search)
        add(self.body, self._unreadable, (self._list, 1), self._about, (self._empty, 1))
        add(self.footer, self._delete, self._jobs, self._give_up, self._continue, self._undo)
        self._list.hide()
        self._draw_entry()

    @property
    def is_practice(self) -> bool:
        return self._entry is not None and self._entry.upload.summary.label.practice

    def enter(self) -> None:
        self.start(self._refresh())

    def proceed(self) -> None:
        if entry := self._entry:
            self.session.open_upload(entry.upload)

    @property
    def _entry(self) -> Entry | None:
        position = self._list.current_position
        return None if position is None else self._model.entries[position]

    def _going(self, go: Callable[[Upload], None]) -> Callable[[], None]:
        return lambda: go(self._entry.upload) if self._entry else None

    def _acting(self, act: Callable[[Upload], Job]) -> Callable[[], object]:
        async def then_refresh() -> None:
            if entry := self._entry:
                await act(entry.upload)
                await self._refresh()

        return lambda: self.start(then_refresh())

    async def _refresh(self) -> None:
        context = self.session.context
        found, table, unreadable = await self.work(lambda _: _read(context), "Reading", key="list", lane=Lane.SIDE)
        more = f" {counted(len(unreadable) - 1, 'other')} cannot be read either." if len(unreadable) > 1 else ""
        self._unreadable.say(unreadable[0] + more if unreadable else "", Tone.WARNING)
        self._model.entries = found
        self._spellings = [loose(" ".join(line.values())) for line in table.to_pylist()]
        self._model.set_table(table)
        self._list.fit_columns(230)
        self._list.setColumnWidth(0, self._list.columnWidth(0) + 22)
        self._filter(self._search.text())
        if self.hasFocus():
            self._list.setFocus()

    def _filter(self, text: str) -> None:
        wanted = loose(text)
        self._model.set_filter(np.flatnonzero([wanted in spelling for spelling in self._spellings]))
        has_rows = self._model.rowCount() > 0
        self._list.setVisible(has_rows)
        self._empty.setVisible(not has_rows)
        if self._spellings:
            self._empty.say("No upload matches that search")
        else:
            self._empty.say("No uploads yet", "Each one will be listed here, to reopen, continue or undo.")
        self._list.selectRow(max(self._list.currentIndex().row(), 0))
        self._draw_entry()

    def _draw_entry(self) -> None:
        entry = self._entry
        self.primary.setEnabled(entry is not None)
        for button in (self._delete, self._jobs, self._give_up, self._continue, self._undo):
            button.setVisible(entry is not None)
        self._about.say(_about(entry) if entry else "")
        if entry:
            summary, is_free = entry.upload.summary, not (entry.running or self.session.running)
            self._delete.setEnabled(entry.has_rows and not entry.running)
            self._jobs.setVisible(summary.label.service is Service.MARKETING_CLOUD and entry.reachable)
            self._give_up.setVisible(summary.standing is Standing.UNFINISHED and not entry.running)
            self._continue.setVisible(entry.can_continue and is_free)
            self._undo.setEnabled(entry.no_undo is None and is_free)
            self._undo.setToolTip(tooltip(entry.no_undo or ""))
        self.session.changed.emit()

    async def _delete_rows(self, upload: Upload) -> None:
        text = (
            "Rowlift's copy of the rows is deleted from this computer. The upload can then no longer be continued or "
            "undone, and has no error report. Nothing changes in the service, and its totals stay in History."
        )
        if await confirm(self, f'Delete the stored rows of "{upload.summary.name}"?', text, "Delete", danger=True):
            now = self.session.context.clock.now()
            await self.work(lambda _: upload.delete_rows(now), "Deleting", lane=Lane.SIDE)

    async def _show_jobs(self, upload: Upload) -> None:
        jobs = await self.work(lambda _: upload.record().jobs, "Reading", lane=Lane.SIDE)
        if jobs:
            await JobsDialog(self, self.session, upload, jobs).ask()
        else:
            self.banner.say("This upload made no bulk job, so there are no details. Its results list every row.")


def _read(context: Context) -> tuple[list[Entry], pa.Table, list[str]]:
    found = entries(context)
    summaries = [entry.upload.summary for entry in found]
    columns = {
        "Name": [one.name for one in summaries],
        "Started": [entry.when for entry in found],
        "Result": [entry.outcome for entry in found],
        "Sent to": [one.title.removeprefix("the ") for one in summaries],
        "Account": [one.label.name for one in summaries],
        "File": [one.file_name for one in summaries],
    }
    return found, pa.table(columns), context.history.unreadable()


def _about(entry: Entry) -> str:
    summary = entry.upload.summary
    stored = "" if entry.has_rows else "Its rows are no longer stored."
    where = f'{summary.file_name}, to {summary.title} in "{summary.label.name}".'
    return " ".join(filter(None, (where, f"{entry.status}: {entry.totals}.", summary.message, stored)))
