"""The main window: the rail, the current page, and moving between pages."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from rowlift_core.errors import RowliftError
from rowlift_core.files import load_document, save_document
from rowlift_core.home import data_folder
from rowlift_gui.commands import Commands
from rowlift_gui.file_dialogs import FileDialogs
from rowlift_gui.menus import Menus
from rowlift_gui.notices import UnexpectedDialog
from rowlift_gui.page import Page
from rowlift_gui.pages.home import HomePage
from rowlift_gui.rail import Rail
from rowlift_gui.session import Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.dialog import confirm
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.layout import boxed, row

if TYPE_CHECKING:
    from rowlift_core.wizard.context import Context
    from rowlift_core.wizard.wizard import Wizard

_SIZE_FILE, _SIZE_VERSION = "window.json", 1
_NEXT = dict(pairwise((Step.FILE, Step.DESTINATION, Step.MATCH, Step.REVIEW, Step.UPLOAD, Step.RESULTS)))
_BUILD_NEXT_MS = 600


class MainWindow(QMainWindow):
    failed = Signal(object)  # an unexpected error, from any thread

    def __init__(self, files: FileDialogs | None = None) -> None:
        super().__init__()
        self.session = Session(self.failed.emit, files or FileDialogs())
        self.commands = Commands(self.session, lambda: self.page)
        self.painted, self.closed = asyncio.Event(), asyncio.Event()
        self.step = Step.HOME
        self._may_close = self._closing = self._reporting = False
        self._home = HomePage(self.session, self.commands)
        self._pages: dict[Step, Page] = {Step.HOME: self._home}
        self._stack = QStackedWidget()
        self._stack.addWidget(self._home)
        self._rail = Rail(self.session.go, self.commands.manage_accounts)
        self._menus = Menus(self.menuBar(), self.session, self.commands)
        self.setCentralWidget(boxed(row(self._rail, (self._stack, 1), gap=0)))
        self.setWindowTitle("Rowlift")
        self.setAcceptDrops(True)
        self.setMinimumSize(980, 600)
        self.resize(QSize(1280, 780).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        self.session.navigated.connect(self._show)
        self.session.changed.connect(self._draw)
        self.session.run_ended.connect(lambda: self.page.enter())
        self.failed.connect(self._report)
        self._show(Step.HOME)

    @property
    def page(self) -> Page:
        return self._pages[self.step]

    async def load(self, make_context: Callable[[], Context]) -> None:
        session = self.session
        try:
            session.wizard = await session.runner.run(lambda _: _load_core(make_context))
        except RowliftError as error:
            self._home.banner.say(str(error), Tone.DANGER)
            return
        session.context = session.wizard.context
        session.loaded.set()
        session.runner.spawn(session.runner.run(lambda _: session.context.history.expire(), lane=Lane.SIDE))
        self._build(Step.FILE)  # now, rather than while a long file is taking every core
        self._home.enter()
        self._draw()

    def restore_size(self) -> None:
        with suppress(RowliftError, ValueError):
            saved = load_document(data_folder() / _SIZE_FILE, _SIZE_VERSION)
            self.restoreGeometry(QByteArray(bytes.fromhex(str(saved.get("geometry", "")))))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.set()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.session.running or self.session.has_unsent_work):
            event.ignore()
            if not self._closing:
                self.session.runner.spawn(self._ask_to_close())
            return
        with suppress(RowliftError):
            load_document(path := data_folder() / _SIZE_FILE, _SIZE_VERSION)  # a newer one is left alone
            save_document(path, _SIZE_VERSION, {"geometry": self.saveGeometry().data().hex()})
        self.closed.set()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event.mimeData()) and not self.session.running:
            event.acceptProposedAction()
            self._home.light_up(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._home.light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._home.light_up(False)
        if paths := _dropped(event.mimeData()):
            self.commands.drop(paths)

    async def _ask_to_close(self) -> None:
        self._closing = True
        try:
            if self.session.running:
                text = (
                    "Rowlift will let the calls that are under way finish, then close. Next time you can continue "
                    "from where it stopped, and nothing is sent twice."
                )
                if not await confirm(self, "Stop the upload?", text, "Stop and close", "Keep uploading", danger=True):
                    return
                while run := self.session.running:
                    run.engine.stop()
                    await asyncio.sleep(0.02)
            elif not await self.session.may_discard_work(self, "Close anyway"):
                return
        finally:
            self._closing = False
        self._may_close = True
        self.close()

    def _report(self, error: BaseException) -> None:
        async def tell() -> None:
            try:
                await UnexpectedDialog(self, self.session, error).ask()
            finally:
                self._reporting = False

        if not self._reporting:  # one fault in painting would otherwise open a dialog for every cell
            self._reporting = True
            self.session.runner.spawn(tell())

    def _build(self, step: Step) -> None:
        if step not in self._pages:
            from rowlift_gui.pages.catalogue import PAGES

            self._pages[step] = PAGES[step](self.session)
            self._stack.addWidget(self._pages[step])
            self._pages[step].ensurePolished()

    def _show(self, step: Step) -> None:
        self._build(step)
        if step in (Step.MATCH, Step.REVIEW):
            self.session.job_upload = None
        if step is not self.step:
            self.page.leave()
        self.step = step
        page = self.page
        self._stack.setCurrentWidget(page)
        page.banner.clear()
        page.setFocus()
        page.enter()
        self._draw()
        if step in _NEXT:  # built while the user reads this page, so that Next has less to do
            QTimer.singleShot(_BUILD_NEXT_MS, self, lambda: self._build(_NEXT[step]))

    def _draw(self) -> None:
        loaded = self.session.loaded.is_set()
        self._rail.draw(self.step, self._reachable() if loaded else (), self._notes() if loaded else {})
        self._menus.draw(self.page)
        self.page.practice_mark.setVisible(loaded and self.page.is_practice)
        order_tabs(self._rail, self.page)

    def _reachable(self) -> list[Step]:
        session, wizard = self.session, self.session.wizard
        steps = [Step.HOME, Step.HISTORY]
        if session.running:
            return [*steps, Step.UPLOAD]
        needs = {
            Step.FILE: wizard.sheet is not None,
            Step.DESTINATION: wizard.sheet is not None,
            Step.MATCH: wizard.destination is not None,
            Step.REVIEW: _is_matched(wizard),
        }
        for step, is_met in needs.items():
            if not is_met:
                break
            steps.append(step)
            if step in self._pages and self._pages[step].holds_back:
                break
        return [*steps, Step.RESULTS] if session.upload else steps

    def _notes(self) -> dict[Step, str]:
        """What was chosen at each step, unless the page is about some other upload."""
        session, wizard = self.session, self.session.wizard
        shown = session.upload if self.step in (Step.UPLOAD, Step.RESULTS, Step.UNDO) else None
        if shown and not (session.job_upload and session.job_upload.id == shown.id):
            return {}
        notes = {Step.FILE: wizard.sheet.name} if wizard.sheet is not None else {}
        if wizard.destination and wizard.account:
            notes[Step.DESTINATION] = wizard.account.name
        return notes


def _load_core(make_context: Callable[[], Context]) -> Wizard:
    import pyarrow as pa

    import rowlift_gui.pages.catalogue  # noqa: F401 - so that no page waits for an import
    from rowlift_core.wizard.wizard import Wizard

    pa.array([""])  # the first array imports pandas, which must not happen on the main thread
    return Wizard(make_context())


def _is_matched(wizard: Wizard) -> bool:
    try:
        return not wizard.unmatched()
    except RowliftError:  # there is no destination, or a worker is changing it
        return False


def _dropped(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
