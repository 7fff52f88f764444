"""Slow work as the user meets it: a progress strip with Cancel, and a banner for what went wrong."""

import asyncio
from dataclasses import dataclass, field

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.watch import Watch
from rowlift_gui.tasks import Job, Lane, Runner, Work
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import row
from rowlift_gui.widgets.notices import Banner
from rowlift_gui.widgets.text import Elided, named

_TICK_MS = 150  # work that ends sooner shows nothing, so quick edits do not flicker


@dataclass(eq=False)
class _Task:
    doing: str
    key: str
    cancellable: bool
    watch: Watch = field(default_factory=Watch)
    superseded: bool = False


class Activity(QWidget):
    """Every page and dialog has one. The widget itself is the progress strip; its owner places `banner`."""

    busy_changed = Signal(bool)
    shown = Signal(bool)

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.banner = Banner()
        self._runner = runner
        self._tasks: list[_Task] = []
        self._text, self._bar = Elided(role="muted"), named(QProgressBar(), "Progress")
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(120)
        self._cancel = Button("Cancel", self.cancel, "quiet")
        self.setLayout(row(self._bar, self._text, self._cancel, None))
        self._timer = QTimer(self)
        self._timer.setInterval(_TICK_MS)
        self._timer.timeout.connect(self._draw)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(self, job: Job) -> asyncio.Task[object]:
        """Run a coroutine from a slot. A cancel ends it quietly, and a RowliftError goes to the banner."""
        task = self._runner.spawn(self._guarded(job))
        task.add_done_callback(lambda _: job.close())  # it never began if the window closed first
        return task

    async def work[T](
        self,
        work: Work[T],
        doing: str = "Working",
        *,
        key: str = "",
        lane: Lane = Lane.WIZARD,
        cancellable: bool = True,
    ) -> T:
        """Call `work(watch)` on a worker, showing `doing` until it reports something better.

        A later call with the same `key` cancels this one, which then raises Cancelled whatever it came to, so a
        stale result is never drawn. `work` is called all the same: a change made before its first look at the
        watch is never lost.
        """
        for earlier in self._tasks:
            if key and earlier.key == key:
                earlier.superseded = True
                earlier.watch.cancel()
        task = _Task(doing, key, cancellable)
        self._tasks.append(task)
        if len(self._tasks) == 1:
            self._timer.start()
            self.busy_changed.emit(True)
        try:
            result = await self._runner.run(work, task.watch, lane)
        except RowliftError:
            if task.superseded:
                raise Cancelled from None
            raise
        finally:
            self._tasks.remove(task)
            if not self._tasks:
                self._timer.stop()
                self.hide()
                self.shown.emit(False)
                self.busy_changed.emit(False)
        if task.superseded:
            raise Cancelled
        return result

    def cancel(self) -> None:
        for task in self._tasks:
            if task.cancellable:
                task.watch.cancel()

    async def _guarded(self, job: Job) -> None:
        try:
            await job
        except Cancelled:
            pass
        except RowliftError as error:
            self.banner.say(str(error), Tone.DANGER)

    def _draw(self) -> None:
        task = next((one for one in self._tasks if not one.superseded), self._tasks[0])
        status, stopping = task.watch.status, task.watch.cancelled.is_set()
        self._text.setText("Stopping…" if stopping else f"{(status.text or task.doing).rstrip('.')}…")
        self._bar.setRange(0, 0 if status.fraction is None else 1000)
        self._bar.setValue(round((status.fraction or 0) * 1000))
        self._cancel.setVisible(task.cancellable)
        self.show()
        self.shown.emit(True)
