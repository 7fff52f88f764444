"""How a worker waits, pauses and records its writes while it has one batch."""

import threading
from contextlib import suppress
from datetime import datetime
from typing import override

from rowlift_core.clock import Clock
from rowlift_core.mapping.recipe import Advanced
from rowlift_core.services.patience import Exchange, Patience
from rowlift_core.upload.journal import Journal, JournalError
from rowlift_core.upload.progress import Meter
from rowlift_core.watch import Watch


class Controls:
    def __init__(self) -> None:
        self.watch = Watch()
        self._going = threading.Event()
        self._going.set()

    def pause(self) -> None:
        self._going.clear()
        if self.watch.cancelled.is_set():
            self._going.set()

    def carry_on(self) -> None:
        self._going.set()

    def stop(self) -> None:
        self.watch.cancel()
        self._going.set()

    def checkpoint(self) -> None:
        self._going.wait()
        self.watch.check()


class Shift(Patience):
    always_waits_for_network = True

    def __init__(
        self, batch: int, clock: Clock, controls: Controls, journal: Journal, meter: Meter, advanced: Advanced
    ) -> None:
        super().__init__(clock, controls.watch)
        self.retries = advanced.retries
        self.least_wait = advanced.retry_wait_seconds
        self.wrote_at: datetime | None = None  # set while this step's write may have taken effect
        self._batch = batch
        self._controls = controls
        self._journal = journal
        self._meter = meter
        self._may_write = False

    def begin_step(self, *, may_write: bool) -> None:
        self.wrote_at, self._may_write = None, may_write

    @override
    def checkpoint(self) -> None:
        self._controls.checkpoint()

    @override
    def wait(self, seconds: float, why: str = "") -> None:
        self._meter.waits(self._batch, why)
        self.clock.sleep(seconds, self.watch.cancelled)
        self._meter.waits(self._batch, "")
        self.checkpoint()

    @override
    def write_begins(self) -> None:
        if not self._may_write:
            raise RuntimeError("A step makes at most one write, and a recovery none")
        now = self.clock.now()
        self._journal.mark_in_flight(self._batch, now)
        self.wrote_at = now

    @override
    def write_had_no_effect(self) -> None:
        if self.wrote_at and self._may_write:
            self._journal.mark_in_flight(self._batch, None)
            self.wrote_at = None

    @override
    def wrote(self, exchange: Exchange) -> None:
        self._may_write = False
        with suppress(JournalError):  # the step's result matters more, and meets the same disk next
            self._journal.add_to_log(self._batch, self.clock.now(), exchange)
