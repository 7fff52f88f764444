"""How a piece of work waits, and hears of its own writes."""

from dataclasses import dataclass

from rowlift_core.clock import Clock
from rowlift_core.errors import RowliftError
from rowlift_core.watch import Watch


@dataclass(frozen=True)
class Exchange:
    """One write and its answer, for the log. It holds no headers, so no secret."""

    request: str
    sent: str
    status: int | None
    received: str


class Patience:
    """The behaviour for someone waiting at the screen. The upload engine overrides it to pause and journal."""

    retries = 4
    least_wait = 0.5
    always_waits_for_network = False

    def __init__(self, clock: Clock, watch: Watch | None = None) -> None:
        self.clock = clock
        self.watch = watch or Watch()

    def checkpoint(self) -> None:
        """Raise `Cancelled` if the work should end."""
        self.watch.check()

    def wait(self, seconds: float, why: str = "") -> None:
        before = self.watch.status
        if why:
            self.watch.report(why, before.fraction)
        self.clock.sleep(seconds, self.watch.cancelled)
        if why:
            self.watch.status = before
        self.checkpoint()

    def backoff(self, attempt: int) -> float:
        return max(self.least_wait, min(30.0, max(self.least_wait, 0.25) * 2.0 ** min(attempt - 1, 10)))

    def write_begins(self) -> None:
        """Called just before a write leaves, perhaps more than once."""
        raise RuntimeError("Only the upload engine may write")

    def write_had_no_effect(self) -> None:
        """The write that began is known not to have been carried out."""

    def wrote(self, exchange: Exchange) -> None:
        """A write was answered, or its answer was lost."""


class Unrecorded(Patience):
    """For a write that is harmless to lose or repeat, and not worth a wait: deleting a job that never started."""

    retries = 1
    _waited = False

    def write_begins(self) -> None:
        pass

    def wait(self, seconds: float, why: str = "") -> None:
        if why and self._waited:
            raise RowliftError(f"{why} Try again later.")
        self._waited = self._waited or bool(why)
        super().wait(min(seconds, 0.5), why)
