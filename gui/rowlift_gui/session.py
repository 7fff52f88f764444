"""What every page is given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from rowlift_gui.file_dialogs import FileDialogs
from rowlift_gui.tasks import Runner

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
class Launch:
    run: Run
    first: int | None


class Session(QObject):
    """`context` and `wizard` exist once `loaded` is set, which is before any page but Home is made.

    `wizard` is replaced by a new job and by Fix and retry, so read it afresh in `Page.enter`, and never keep it.
    """

    navigated = Signal(Step)
    launched = Signal(Launch)
    changed = Signal()  # emit when the rail or the menus may be out of date; finished work does so by itself

    context: Context
    wizard: Wizard

    def __init__(self, on_unexpected: Callable[[BaseException], None], files: FileDialogs) -> None:
        super().__init__()
        self.runner = Runner(on_unexpected)
        self.files = files
        self.loaded = asyncio.Event()
        self.running: Run | None = None
        self.upload: Upload | None = None  # the one that Upload, Results and Undo are about

    def go(self, step: Step) -> None:
        self.navigated.emit(step)

    def launch(self, run: Run, first: int | None = None) -> None:
        """Hand a run to the Upload page, which starts it at once: all its rows, or only the `first` few."""
        self.launched.emit(Launch(run, first))

    def open_upload(self, upload: Upload, step: Step = Step.RESULTS) -> None:
        self.upload = upload
        self.go(step)
