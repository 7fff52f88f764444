"""Results: what became of every row, and what to do about those that failed."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import numpy as np
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QButtonGroup

from rowlift_core.accounts import Account, origin
from rowlift_core.columns import Positions
from rowlift_core.errors import RowliftError
from rowlift_core.services.batches import Result
from rowlift_core.upload.stored import Record, Upload
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.launching import retry
from rowlift_core.words import counted
from rowlift_gui.accounts.secrets import signed_in
from rowlift_gui.page import Page
from rowlift_gui.pages.entries import Entry, failed_in
from rowlift_gui.pages.log_dialog import LogDialog
from rowlift_gui.pages.result_rows import RESULT_LOOKS, ResultRows
from rowlift_gui.session import Continue, Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, Tone
from rowlift_gui.widgets.bars import Segment, StackedBar
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import confirm
from rowlift_gui.widgets.layout import Card, Flow, add, boxed, row
from rowlift_gui.widgets.notices import Banner, EmptyState
from rowlift_gui.widgets.text import Label, tooltip

_ALL, _ATTENTION = "all", "attention"
_LONGEST_REASON = 400


@dataclass(frozen=True, eq=False)
class _Loaded:
    entry: Entry
    record: Record | None
    totals: dict[Result, int]
    reported: int


class ResultsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Results", "Done")
        self._loaded: _Loaded | None = None
        self._bar, self._notes = StackedBar(22), Banner()
        self._chips = {key: Button("", kind="chip") for key in (_ALL, _ATTENTION, *Result)}
        self._bar.picked.connect(lambda key: self._chips[key].click())
        group = QButtonGroup(self)
        for key, chip in self._chips.items():
            chip.setCheckable(True)
            chip.clicked.connect(lambda _=False, key=key: self.start(self._filter(key)))
            group.addButton(chip)
        for result, look in RESULT_LOOKS.items():
            self._chips[result].set_icon(look.icon, look.color)
        self._totals = Card(self._bar, Flow(*self._chips.values()), gap=GAP + 4)
        self._rows, self._empty = ResultRows("Rows and their results"), EmptyState("table", "")
        self._rows.selectionModel().currentChanged.connect(self._draw_row)
        self._rows.activated.connect(self._show_log)
        self._reason = Label(wrap=True)
        self._link = Button("Open the record", self._open_record, "quiet", "link")
        self._detail = boxed(row((self._reason, 1), self._link, Button("What was sent…", self._show_log, "quiet")))
        add(self.body, self._notes, self._totals, (self._rows, 1), self._detail, (self._empty, 1))
        self._undo = Button("Undo…", partial(session.go, Step.UNDO), icon="undo")
        self._save = Button("Save error report…", lambda: self.start(self._save_report()), icon="save")
        self._retry = Button("Fix and retry", lambda: self.start(self._fix_and_retry()), icon="edit")
        add(self.footer, self._undo, self._save, self._retry)

    @property
    def is_practice(self) -> bool:
        return self.session.upload is not None and self.session.upload.summary.label.practice

    def enter(self) -> None:
        self._loaded = None
        for part in (self._totals, self._rows, self._detail, self._undo, self._save, self._retry):
            part.hide()
        self._notes.clear()
        self.title.setText("Results")
        self.primary.setText("Done")
        self._empty.say("Reading the results…")
        self._empty.show()
        self.start(self._load())

    def proceed(self) -> None:
        if self._loaded and self._can_continue:
            self.session.ask(Continue(self._loaded.entry.upload))
        else:
            self.session.go(Step.HOME)

    @property
    def _can_continue(self) -> bool:
        return self._loaded is not None and self._loaded.entry.can_continue and not self.session.running

    async def _load(self) -> None:
        context, upload = self.session.context, self.session.upload
        assert upload is not None
        summary = upload.summary
        self.subtitle.setText(f'{summary.name}, to {summary.title} in "{summary.label.name}"')
        try:
            loaded = await self.work(
                lambda _: _read(context, upload), "Reading the results", key="rows", lane=Lane.SIDE
            )
        finally:
            self._empty.say("The results are not loaded")
        self._loaded = loaded
        self._draw(loaded)
        first = _ATTENTION if loaded.reported else _ALL
        self._chips[first].setChecked(True)
        await self._filter(first)

    def _draw(self, loaded: _Loaded) -> None:
        entry, totals, record = loaded.entry, loaded.totals, loaded.record
        summary, failed = entry.upload.summary, failed_in(totals)
        self.title.setText(_headline(loaded))
        notes = [summary.message, *(record.remarks if record else ())]
        self._notes.say("\n".join(filter(None, notes)), Tone.INFO)
        self._chips[_ALL].setText(f"All {summary.rows:,}")
        self._chips[_ATTENTION].setText(f"Needs attention {loaded.reported:,}")
        self._chips[_ATTENTION].setVisible(loaded.reported > 0)
        for result, look in RESULT_LOOKS.items():
            self._chips[result].setText(f"{result.label} {totals.get(result, 0):,}")
            self._chips[result].setToolTip(tooltip(look.meaning))
            self._chips[result].setVisible(totals.get(result, 0) > 0)
        self._totals.setVisible(bool(totals))
        is_free = entry.reachable and not (entry.running or self.session.running)
        self._undo.setVisible(is_free and not summary.undoes)
        self._undo.setEnabled(entry.no_undo is None)
        self._undo.setToolTip(tooltip(entry.no_undo or ""))
        self._save.setVisible(loaded.reported > 0)
        self._retry.setVisible(is_free and failed > 0 and not summary.undoes)
        self.primary.setText("Continue the upload" if self._can_continue else "Done")
        if self.hasFocus():
            self.primary.setFocus()

    async def _filter(self, key: str) -> None:
        if (loaded := self._loaded) is None:
            return
        segments = [Segment(one, loaded.totals.get(one, 0), look.color) for one, look in RESULT_LOOKS.items()]
        self._bar.set_segments(segments, () if key in (_ALL, _ATTENTION) else (key,))
        if (record := loaded.record) is None:
            if loaded.entry.running:
                self._empty.say("This upload is still running", "Its rows can be seen here once it stops.")
            else:
                self._empty.say(
                    "The rows are no longer stored", "They have expired or been deleted. The totals remain."
                )
            return
        only = await self.work(lambda _: _positions(record, key), key="rows", lane=Lane.SIDE)
        self._rows.show_record(record, only)
        self._rows.selectRow(0)
        self._empty.hide()
        self._rows.show()
        self._detail.show()
        self._draw_row()

    def _draw_row(self) -> None:
        position, record = self._rows.current_position, self._loaded.record if self._loaded else None
        if position is not None and record:
            results = record.results
            reason = results.reasons[position].as_py() or RESULT_LOOKS[results.result(position)].meaning
            ending = "…" if len(reason) > _LONGEST_REASON else ""
            self._reason.setText(f"Row {results.numbers[position]}: {reason[:_LONGEST_REASON]}{ending}")
            self._link.setVisible(self._record_page() is not None)

    def _record_page(self) -> str | None:
        position, loaded = self._rows.current_position, self._loaded
        if position is None or loaded is None or loaded.record is None:
            return None
        url = loaded.record.results.urls.get(position)
        return url if url and is_own_page(url, loaded.entry.upload.summary.account) else None

    def _open_record(self) -> None:
        if url := self._record_page():
            QDesktopServices.openUrl(QUrl(url))

    def _show_log(self) -> None:
        position, loaded = self._rows.current_position, self._loaded
        if position is not None and loaded and loaded.record:
            number = int(loaded.record.results.numbers[position])
            self.start(LogDialog(self, self.session, loaded.entry.upload, position, number).ask())

    async def _save_report(self) -> None:
        if (loaded := self._loaded) is None or (record := loaded.record) is None:
            return
        name = f"{PurePath(loaded.entry.upload.summary.file_name).stem} errors"
        if path := await self.session.files.save(self, "Save the error report", name):
            rows = await self.work(partial(record.save_report, path), "Saving the report", lane=Lane.SIDE)
            text = f"Saved {counted(rows, 'row')} in {path.name}. You can correct them there and load that file again."
            self.banner.say(text, Tone.SUCCESS)

    async def _fix_and_retry(self) -> None:
        session, loaded = self.session, self._loaded
        if loaded is None or self.activity.busy or not await session.may_discard_work(self, "Fix and retry"):
            return
        upload = loaded.entry.upload
        text = "The rows that failed, and those that are still to go, are taken back to Review as a new upload."
        if loaded.entry.can_continue and not await confirm(self, "End this upload here?", text, "Fix and retry"):
            return
        session.wizard = await signed_in(self, upload, partial(retry, session.context, upload), "Fetching the rows")
        session.go(Step.REVIEW)


def is_own_page(url: str, account: Account) -> bool:
    """A link comes from the service's reply, so it is followed only to the account's own address."""
    try:
        return "://" in url and origin(url) == account.url
    except RowliftError:
        return False


def _read(context: Context, upload: Upload) -> _Loaded:
    entry = Entry.of(context, Upload.open(upload.folder) or upload)
    if not entry.has_rows or entry.running:
        return _Loaded(entry, None, entry.upload.summary.totals or {}, 0)
    record = entry.upload.record()
    return _Loaded(entry, record, record.results.totals, len(record.results.reported))


def _positions(record: Record, key: str) -> Positions | None:
    if key == _ALL:
        return None
    return record.results.reported if key == _ATTENTION else np.flatnonzero(record.results.having(Result(key)))


def _headline(loaded: _Loaded) -> str:
    summary, totals = loaded.entry.upload.summary, loaded.totals
    arrived, service = summary.rows - failed_in(totals), summary.label.service.label
    if not totals:
        return "This upload did not finish"
    if summary.undoes:
        return f"{counted(totals.get(Result.UPLOADED, 0), 'record')} put back"
    if arrived == summary.rows:
        if arrived == 1:
            return f"Your row is in {service}" + (", with a warning" if loaded.reported else "")
        warned = f", {loaded.reported:,} with a warning" if loaded.reported else ""
        return f"All {arrived:,} rows are in {service}{warned}"
    so_far = " so far" if summary.standing is Standing.UNFINISHED else ""
    return f"{arrived:,} of {counted(summary.rows, 'row')} {'is' if arrived == 1 else 'are'} in {service}{so_far}"
