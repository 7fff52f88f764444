"""The main window: the rail, the current page, and moving between pages."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow, QStackedWidget

from rowlift_gui.file_dialogs import FileDialogs
from rowlift_gui.page import Page
from rowlift_gui.rail import Rail
from rowlift_gui.session import Launch, Session, Step
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.layout import boxed, row

if TYPE_CHECKING:
    from rowlift_core.wizard.context import Context

_PAGES = {Step.MATCH: ("match.page", "MatchPage"), Step.REVIEW: ("review.page", "ReviewPage")}


class MainWindow(QMainWindow):
    def __init__(self, files: FileDialogs | None = None) -> None:
        super().__init__()
        self.session = Session(self.report_unexpected, files or FileDialogs())
        self.step = Step.HOME
        self.unexpected: list[BaseException] = []
        self._pages: dict[Step, Page] = {}
        self._stack = QStackedWidget()
        self._rail = Rail(self.session.go, lambda: None)
        self.setCentralWidget(boxed(row(self._rail, (self._stack, 1), gap=0)))
        self.setWindowTitle("Rowlift")
        self.resize(1280, 720)
        self.session.navigated.connect(self._show)
        self.session.launched.connect(self._launch)
        self.session.changed.connect(self._draw)

    @property
    def page(self) -> Page:
        return self._pages[self.step]

    async def load(self, make_context: Callable[[], Context]) -> None:
        from rowlift_core.wizard.wizard import Wizard

        self.session.context = make_context()
        self.session.wizard = Wizard(self.session.context)
        self.session.loaded.set()

    def report_unexpected(self, error: BaseException) -> None:
        self.unexpected.append(error)

    def _launch(self, launch: Launch) -> None:
        self.session.upload = launch.run.upload
        self.session.runner.spawn(self.session.runner.run(lambda _: launch.run.go(launch.first)))

    def _show(self, step: Step) -> None:
        if step not in self._pages:
            module, name = _PAGES[step]
            self._pages[step] = getattr(import_module(f"rowlift_gui.{module}"), name)(self.session)
            self._stack.addWidget(self._pages[step])
        if self.step in self._pages:
            self.page.leave()
        self.step = step
        self._stack.setCurrentWidget(self.page)
        self.page.banner.clear()
        self.page.enter()
        order_tabs(self.page)
        self._draw()

    def _draw(self) -> None:
        self._rail.draw(self.step, list(_PAGES), {})
        self.page.practice_mark.setVisible(self.page.is_practice)
