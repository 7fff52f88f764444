"""What every page is given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from rowlift_gui.file_dialogs import FileDialogs
from rowlift_gui.tasks import Runner
from rowlift_gui.widgets.dialog import confirm

if TYPE_CHECKING:
    from rowlift_core.upload.run import Run
    from rowlift_core.upload.stored import Upload
    from rowlift_core.wizard.context import Context
    from rowlift_core.wizard.wizard import Wizard


class Step(Enum):
    HOME = "Home"
    FILE = "File"
    DESTINATION = "Destination"
    MATCH = "Match"
    REVIEW = "Review"
    UPLOAD = "Upload"
    RESULTS = "Results"
    UNDO = "Undo"
    HISTORY = "History"


@dataclass(frozen=True)
class OpenFile:
    path: Path


@dataclass(frozen=True)
class PasteCells:
    text: str


@dataclass(frozen=True)
class TrySample:
    service: str


@dataclass(frozen=True)
class OpenRecipe:
    path: Path


@dataclass(frozen=True)
class Launch:
    run: Run
    first: int | None


@dataclass(frozen=True)
class Continue:
    upload: Upload


type Source = OpenFile | PasteCells | TrySample
type Request = Source | OpenRecipe | Launch | Continue


class Session(QObject):
    """`context` and `wizard` exist once `loaded` is set, which is before any page but Home is made.

    `wizard` is replaced by a new job and by Fix and retry, so read it afresh in `Page.enter`, and never keep it.
    """

    navigated = Signal(Step)
    changed = Signal()  # emit when the rail or the menus may be out of date; finished work does so by itself
    accounts_changed = Signal()
    run_ended = Signal()  # while another page than Upload is showing

    context: Context
    wizard: Wizard

    def __init__(self, on_unexpected: Callable[[BaseException], None], files: FileDialogs) -> None:
        super().__init__()
        self.runner = Runner(on_unexpected)
        self.files = files
        self.loaded = asyncio.Event()
        self.running: Run | None = None
        self.upload: Upload | None = None  # the one that Results and Undo are about
        self.job_upload: Upload | None = None  # the one made from the wizard's answers as they now stand
        self.account_hint = ""  # the name of the account that an offered recipe went to
        self._request: Request | None = None

    def go(self, step: Step) -> None:
        self.navigated.emit(step)

    def ask(self, request: Request) -> None:
        """Show the page that carries out a request. It calls `take_request` as it is entered."""
        self._request = request
        self.go(Step.UPLOAD if isinstance(request, Launch | Continue) else Step.FILE)

    def take_request(self) -> Request | None:
        request, self._request = self._request, None
        return request

    def launch(self, run: Run, first: int | None = None) -> None:
        """Hand a run to the Upload page, which starts it at once: all its rows, or only the `first` few."""
        if not run.upload.summary.undoes:
            self.job_upload = run.upload
        self.ask(Launch(run, first))

    def open_upload(self, upload: Upload, step: Step = Step.RESULTS) -> None:
        self.upload = upload
        self.go(Step.UPLOAD if self.running and self.running.upload.id == upload.id else step)

    @property
    def has_unsent_work(self) -> bool:
        if not self.loaded.is_set() or self.job_upload:
            return False
        return self.wizard.can_undo and self.wizard.destination is not None

    async def may_discard_work(self, parent: QWidget, yes: str) -> bool:
        text = "You have made matches or corrections that are not uploaded yet. They will be lost."
        return not self.has_unsent_work or await confirm(
            parent, "Leave this file?", text, yes, "Keep working", danger=True
        )
