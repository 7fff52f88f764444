"""Time that passes only when someone waits."""

import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from rowlift_core.clock import Clock
from rowlift_core.services.limiter import Limiter

EPOCH = datetime(2027, 1, 5, 15, 0, tzinfo=UTC)


class FakeClock(Clock):
    def __init__(self):
        self.seconds = 1000.0
        # Held for the length of a call, so that no other thread's wait makes it arrive late.
        self.world = threading.RLock()
        self.on_sleep = None

    def monotonic(self):
        return self.seconds

    def now(self):
        return EPOCH + timedelta(seconds=self.seconds)

    def sleep(self, seconds, wake):
        until = self.seconds + seconds
        if self.on_sleep:
            self.on_sleep(seconds)
        with self.world:
            if not wake.is_set():
                self.seconds = max(self.seconds, until)

    def advance(self, seconds):
        self.seconds += seconds


class FakeTimeLimiter(Limiter):
    """The real limiter, with the fake clock standing still between a call's turn and its reply."""

    @contextmanager
    def call(self, patience, before=None):
        patience.checkpoint()
        with self._clock.world, super().call(patience, before):
            yield
