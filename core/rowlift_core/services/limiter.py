"""Keeps all calls to one account, from every thread and every copy of Rowlift, within its limits."""

import json
import statistics
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from rowlift_core.clock import Clock
from rowlift_core.services.patience import Patience

# The service counts a call when it arrives, which we cannot see, so windows are stretched a little.
_WINDOW_MARGIN = 1.025
_SPACING_MARGIN = 1.052
_MOST_LATENESS = 0.5
# A write is journaled this long before its turn, so that a slow disk does not bunch calls together.
_LEAD = 0.04
_POLL = 0.005


@dataclass(frozen=True)
class Limits:
    calls: int
    seconds: float
    at_once: int
    evenly: bool = False  # space calls out rather than spend the allowance in bursts

    @property
    def per_second(self) -> float:
        return self.calls / self.seconds


@dataclass
class _Record:
    """What the copies of Rowlift share. The monotonic clock is the same for all processes."""

    stamps: list[float] = field(default_factory=list)
    last_sent: float = float("-inf")
    held_until: float = float("-inf")
    held_for: str = ""


class Limiter:
    def __init__(self, limits: Limits, folder: Path, clock: Clock) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.limits = limits
        self.calls = 0
        self._clock = clock
        self._path = folder / "calls-1.json"
        self._record_lock = FileLock(folder / "calls.lock")
        self._slots = [folder / f"slot-{number}.lock" for number in range(limits.at_once)]
        self._head_of_line = threading.Lock()
        self._round_trips: deque[float] = deque(maxlen=9)

    @contextmanager
    def call(self, patience: Patience, before: Callable[[], None] | None = None) -> Iterator[None]:
        """Wait for a turn, and hold it while the call is made. `before` runs just ahead of the turn."""
        slot, sent = self._wait_for_turn(patience, before)
        try:
            yield
        finally:
            try:
                self._note_reply(sent)
            finally:
                slot.release()

    def hold(self, seconds: float, why: str) -> None:
        with self._record() as record:
            record.held_until, record.held_for = (
                max(record.held_until, self._clock.monotonic() + seconds),
                why,
            )

    def seconds_for(self, calls: int, at_once: int | None = None) -> float:
        """How long so many calls would take, at the pace that this account has been answering."""
        limits = self.limits
        answering = calls * self._round_trip() / (at_once or limits.at_once)
        if limits.evenly:
            return max(answering, calls / limits.per_second * _SPACING_MARGIN)
        return max(answering, max(calls - 1, 0) // limits.calls * limits.seconds * _WINDOW_MARGIN)

    def _wait_for_turn(self, patience: Patience, before: Callable[[], None] | None) -> tuple[BaseFileLock, float]:
        while True:
            patience.checkpoint()
            with self._head_of_line:
                with self._record() as record:
                    due = self._due(record)
                    why = record.held_for if due == record.held_until else "Keeping within the service's limit."
                if due - self._clock.monotonic() <= _LEAD and (slot := self._free_slot()):
                    sent = None
                    try:
                        if before:
                            before()
                        if (sent := self._take_turn(due)) is not None:
                            return slot, sent
                    finally:
                        if sent is None:
                            slot.release()
            delay = due - self._clock.monotonic() - _LEAD
            patience.wait(max(delay, _POLL), why if delay > 2 else "")

    def _take_turn(self, due: float) -> float | None:
        if (delay := due - self._clock.monotonic()) > 0:
            self._clock.sleep(delay + 0.0002, threading.Event())
        with self._record() as record:
            now = self._clock.monotonic()
            if self._due(record) > now:  # another copy of Rowlift got there first
                return None
            record.stamps = sorted([*record.stamps, now])[-self.limits.calls :]
            record.last_sent = now
            self.calls += 1
            return now

    def _due(self, record: _Record) -> float:
        limits = self.limits
        times = [record.held_until]
        if len(record.stamps) >= limits.calls:
            times.append(record.stamps[-limits.calls] + limits.seconds * _WINDOW_MARGIN)
        if limits.evenly:
            times.append(record.last_sent + _SPACING_MARGIN / limits.per_second)
        return max(times)

    def _note_reply(self, sent: float) -> None:
        """A call that took longer than usual may have arrived late, so it is counted from later."""
        took = self._clock.monotonic() - sent
        lateness = min(took - self._round_trip(), _MOST_LATENESS)
        self._round_trips.append(took)
        if lateness > 0.01:
            # The call's own outcome must not be lost to a full disk here.
            with suppress(OSError), self._record() as record:
                record.stamps = sorted(stamp + lateness if stamp == sent else stamp for stamp in record.stamps)

    def _round_trip(self) -> float:
        return statistics.median_low(list(self._round_trips) or [0.0])

    def _free_slot(self) -> BaseFileLock | None:
        for path in self._slots:
            slot = FileLock(path, blocking=False)
            with suppress(Timeout):
                slot.acquire()
                return slot
        return None

    @contextmanager
    def _record(self) -> Iterator[_Record]:
        with self._record_lock.acquire(poll_interval=0.001):
            try:
                record = _Record(**json.loads(self._path.read_bytes()))
            except FileNotFoundError, ValueError:
                record = _Record()
            if record.last_sent > self._clock.monotonic():  # from before the computer restarted
                record = _Record()
            before = asdict(record)
            yield record
            if (after := asdict(record)) != before:
                # Rewritten in place: truncating a file makes some file systems flush it, which takes milliseconds.
                self._path.touch()
                with self._path.open("r+", encoding="ascii") as shared:
                    shared.write(json.dumps(after).ljust(self._path.stat().st_size))
