"""Progress and cancellation for slow work."""

import threading
from dataclasses import dataclass

from rowlift_core.errors import Cancelled


@dataclass(frozen=True)
class Status:
    text: str = ""
    fraction: float | None = None


class Watch:
    """Slow work reports to it from any thread; a view reads `status` on a timer and may cancel."""

    def __init__(self) -> None:
        self.status = Status()
        self.cancelled = threading.Event()

    def report(self, text: str, fraction: float | None = None) -> None:
        self.check()
        self.status = Status(text, fraction)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def cancel(self) -> None:
        self.cancelled.set()
