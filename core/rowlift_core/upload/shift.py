"""How a worker waits, pauses and records its writes while it has one batch."""

import threading
from contextlib import suppress
from datetime import datetime
from typing import override

from rowlift_core.clock import Clock
from rowlift_core.errors import Cancelled
from rowlift_core.mapping.recipe import Advanced
from rowlift_core.services.patience import Exchange, Patience
from rowlift_core.upload.journal import Journal, JournalError
from rowlift_core.upload.progress import Meter
from rowlift_core.watch import Watch

_NAP_SECONDS = 0.2


class Controls:
    def __init__(self) -> None:
        self.stopped = threading.Event()
        self.watch = Watch()  # cancelling it ends even the settling
        self._settle_until = float("inf")
        self._going = threading.Event()
        self._going.set()

    def pause(self) -> None:
        self._going.clear()
        if self.stopped.is_set():
            self._going.set()

    def carry_on(self) -> None:
        self._going.set()

    def stop(self, settle_until: float) -> None:
        """Nothing more is written. Until that time, rows that have gone may still be asked about."""
        self._settle_until = min(self._settle_until, settle_until)
        self.stopped.set()
        self._going.set()

    def checkpoint(self, settling_at: float | None) -> None:
        """`settling_at` is the time of the next call, if that is to learn what became of rows that have gone."""
        self._going.wait()
        self.watch.check()
        if self.stopped.is_set() and (settling_at is None or settling_at >= self._settle_until):
            raise Cancelled


class Shift(Patience):
    always_waits_for_network = True

    def __init__(
        self, batch: int, clock: Clock, controls: Controls, journal: Journal, meter: Meter, advanced: Advanced
    ) -> None:
        super().__init__(clock)
        self.retries = advanced.retries
        self.least_wait = advanced.retry_wait_seconds
        self.wrote_at: datetime | None = None  # set while this step's write may have taken effect
        self.rows_are_out = False  # they would be unknown if the work ended here
        self._batch = batch
        self._controls = controls
        self._journal = journal
        self._meter = meter
        self._may_write = False

    def begin_step(self, *, may_write: bool) -> None:
        self.wrote_at, self._may_write = None, may_write

    @override
    def checkpoint(self) -> None:
        self._check(self.clock.monotonic())

    @override
    def wait(self, seconds: float, why: str = "") -> None:
        until = self.clock.monotonic() + seconds
        self._meter.waits(self._batch, why)
        self.clock.sleep(seconds, self._controls.stopped)
        self._meter.waits(self._batch, "")
        # A wait is never cut short and then gone on from: it may be what lets a late write show.
        while self._controls.stopped.is_set() and (left := until - self.clock.monotonic()) > 0:
            self._check(until)
            self.clock.sleep(min(left, _NAP_SECONDS), threading.Event())
        self.checkpoint()

    @override
    def write_begins(self) -> None:
        if not self._may_write:
            raise RuntimeError("A step makes at most one write, and a recovery none")
        if self._controls.stopped.is_set():
            raise Cancelled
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

    def _check(self, at: float) -> None:
        self._controls.checkpoint(at if self.rows_are_out or self.wrote_at else None)
