"""Past uploads as Home and History list them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from rowlift_core.services.batches import Result
from rowlift_core.upload.stored import Upload
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.launching import can_reach
from rowlift_core.wizard.undoing import why_no_undo
from rowlift_core.words import counted
from rowlift_gui.page import Page
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.dialog import confirm

_PRACTICE_GONE = "The practice services start afresh each time Rowlift opens, so this upload is no longer there."


@dataclass(frozen=True)
class Entry:
    """All that needs the disk is found once, on a worker."""

    upload: Upload
    has_rows: bool
    running: bool
    reachable: bool
    no_undo: str | None  # why not

    @classmethod
    def of(cls, context: Context, upload: Upload) -> Entry:
        running = upload.summary.standing is Standing.UNFINISHED and upload.is_running()
        reachable = can_reach(context, upload)
        no_undo = why_no_undo(upload) or (None if reachable else _PRACTICE_GONE)
        return cls(upload, upload.has_rows, running, reachable, no_undo)

    @property
    def can_continue(self) -> bool:
        return self.reachable and not self.running and self.upload.summary.standing is Standing.UNFINISHED

    @property
    def failed(self) -> int:
        return failed_in(self.upload.summary.totals or {})

    @property
    def status(self) -> str:
        names = {Standing.FINISHED: "Finished", Standing.UNFINISHED: "Unfinished", Standing.GIVEN_UP: "Ended early"}
        return "Running" if self.running else names[self.upload.summary.standing]

    @property
    def icon(self) -> str:
        if self.upload.summary.standing is Standing.FINISHED:
            return "warning" if self.failed else "success"
        return "upload" if self.running else "pause" if self.can_continue else "skip"

    @property
    def tone(self) -> Tone:
        return {"warning": Tone.WARNING, "success": Tone.SUCCESS, "skip": Tone.NEUTRAL}.get(self.icon, Tone.INFO)

    @property
    def totals(self) -> str:
        summary = self.upload.summary
        parts = [f"{count:,} {result.label.lower()}" for result, count in (summary.totals or {}).items() if count]
        return ", ".join(parts) if parts and not self.running else counted(summary.rows, "row")

    @property
    def outcome(self) -> str:
        return self.totals if self.upload.summary.standing is Standing.FINISHED else f"{self.status}: {self.totals}"

    @property
    def when(self) -> str:
        return f"{self.upload.summary.started.astimezone():%d %b %Y, %H:%M}".lstrip("0")

    @property
    def when_in_words(self) -> str:
        return local_time(self.upload.summary.started)


def entries(context: Context) -> list[Entry]:
    return [Entry.of(context, upload) for upload in context.history.all()]


def failed_in(totals: Mapping[Result, int]) -> int:
    return sum(count for result, count in totals.items() if not result.is_success)


def local_time(moment: datetime) -> str:
    local = moment.astimezone()
    return f"on {local.day} {local:%B} at {local:%H:%M}"


async def give_up(page: Page, upload: Upload) -> None:
    text = "The rows that have gone stay where they are. The rest will not be sent, and are listed in its results."
    if await confirm(page, f'Give up "{upload.summary.name}"?', text, "Give up", danger=True):
        now = page.session.context.clock.now()
        await page.work(lambda _: upload.give_up(now, "You gave this upload up."), lane=Lane.SIDE)
