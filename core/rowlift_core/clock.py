"""Time, as an object that tests replace."""

import threading
import time
from datetime import UTC, datetime


class Clock:
    def monotonic(self) -> float:
        return time.monotonic()

    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float, wake: threading.Event) -> None:
        """Wait for `seconds`, or until `wake` is set."""
        wake.wait(seconds)
