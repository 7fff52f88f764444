"""How an upload is going, as unchangeable snapshots that a view reads on a timer."""

import threading
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from rowlift_core.clock import Clock
from rowlift_core.services.batches import Done, Next, Result
from rowlift_core.upload.ledger import Ledger

_RECENT_FAILURES = 200


class Ending(StrEnum):
    """Why a run ended. After any but FINISHED the upload can be continued."""

    FINISHED = auto()
    STOPPED = auto()
    TRIAL = auto()  # the first few rows went, as asked
    NEEDS_KEY = auto()
    QUOTA = auto()
    REFUSALS = auto()
    TROUBLE = auto()


@dataclass(frozen=True)
class Halt:
    ending: Ending
    message: str = ""  # what happened and what to do next
    resets: datetime | None = None  # when a spent quota returns


@dataclass(frozen=True)
class Failure:
    row: int
    result: Result
    reason: str


@dataclass(frozen=True)
class Progress:
    rows: int
    counts: Mapping[Result, int]  # the rows settled so far
    fraction: float  # of the sending, with unfinished batches counted in part
    rate: float  # rows a second
    seconds_left: float | None
    seconds: float  # since this run began
    calls: int  # made to this account so far
    doing: str  # what is going on, or why nothing is
    paused: bool
    stopping: bool
    failures: tuple[Failure, ...]  # the latest
    failure_count: int  # in this run

    @property
    def done(self) -> int:
        return sum(self.counts.values())


class Meter:
    """Gathers what the workers report."""

    def __init__(self, ledger: Ledger, clock: Clock) -> None:
        self._ledger = ledger
        self._clock = clock
        self._lock = threading.Lock()
        self._began = clock.monotonic()
        self._to_send = max(int(ledger.verdicts.pending.sum()), 1)
        self._pending_at_start = ledger.pending_count
        self._partly_done: dict[int, float] = {}
        self._doing: dict[int, str] = {}
        self._waiting: dict[int, str] = {}
        self._failures: deque[Failure] = deque(maxlen=_RECENT_FAILURES)
        self._failure_count = 0
        self._idle = 0.0
        self._paused_at: float | None = None

    def stepped(self, batch: int, rows: int, step: Next | Done) -> None:
        with self._lock:
            for outcome in step.outcomes:
                self._ledger.enter(outcome)
                if not outcome.result.is_success:
                    self._failure_count += len(outcome.positions)
                    numbers = self._ledger.verdicts.numbers[outcome.positions[-_RECENT_FAILURES:]]
                    self._failures.extend(Failure(row, outcome.result, outcome.reason) for row in numbers.tolist())
            if isinstance(step, Next):
                self._partly_done[batch], self._doing[batch] = rows * step.progress, step.doing
            else:
                self._partly_done.pop(batch, None)
                self._doing.pop(batch, None)

    def waits(self, batch: int, why: str) -> None:
        with self._lock:
            if why:
                self._waiting[batch] = why
            else:
                self._waiting.pop(batch, None)

    def set_paused(self, paused: bool) -> None:
        with self._lock:
            now = self._clock.monotonic()
            self._idle += 0 if self._paused_at is None else now - self._paused_at
            self._paused_at = now if paused else None

    def snapshot(self, calls: int, stopping: bool) -> Progress:
        with self._lock:
            now = self._clock.monotonic()
            working = (now if self._paused_at is None else self._paused_at) - self._began - self._idle
            left = max(self._ledger.pending_count - sum(self._partly_done.values()), 0)
            rate = (self._pending_at_start - left) / working if working > 0 else 0
            said = [*self._waiting.values(), *self._doing.values()]
            return Progress(
                rows=len(self._ledger.verdicts.numbers),
                counts=self._ledger.counts(),
                fraction=1 - left / self._to_send,
                rate=rate,
                seconds_left=left / rate if rate > 0 else None,
                seconds=now - self._began,
                calls=calls,
                doing=next(filter(None, said), "Sending rows" if left else "Checking what arrived"),
                paused=self._paused_at is not None,
                stopping=stopping,
                failures=tuple(self._failures),
                failure_count=self._failure_count,
            )
