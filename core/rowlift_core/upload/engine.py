"""Runs an upload's batches on a thread pool. Starting and resuming are the same thing."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np

from rowlift_core.columns import NO_POSITIONS, Positions, where
from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.services.batches import Done, Next, Outcome, Result, Round, Rows, Work
from rowlift_core.services.connector import Destination
from rowlift_core.services.failures import KeyRefused, Lost, QuotaSpent
from rowlift_core.services.patience import Unrecorded
from rowlift_core.upload.journal import Journal, JournalError, OpenBatch
from rowlift_core.upload.ledger import Ledger
from rowlift_core.upload.progress import Ending, Halt, Meter, Progress
from rowlift_core.upload.shift import Controls, Shift
from rowlift_core.watch import Watch
from rowlift_core.words import counted, duration

# A connector may plan again after a round that settled nothing, to halve a batch say, but not for ever.
_IDLE_ROUNDS = 12
# How long a halted run goes on reading, to give a result to rows that have gone. After other halts, reads may fail.
_SETTLING_SECONDS = {Ending.STOPPED: 0.75, Ending.REFUSALS: 10.0}
_LOST_JOB_SECONDS, _SLOW_ROWS_PER_SECOND = 15, 2000


class Engine:
    """One run. `run` blocks; the other methods are for other threads."""

    def __init__(self, destination: Destination, recipe: Recipe, rows: Rows, ledger: Ledger, journal: Journal) -> None:
        self._destination = destination
        self._recipe = recipe
        self._rows = rows
        self._ledger = ledger
        self._journal = journal
        self._api = destination.api
        self._controls = Controls()
        self._meter = Meter(ledger, self._api.clock)
        self._lock = threading.Lock()
        self._notes = dict(journal.notes())
        self._refusals: list[str] = []
        self._halt: Halt | None = None
        self._crash: Exception | None = None

    def pause(self) -> None:
        self._controls.pause()
        self._meter.set_paused(True)

    def carry_on(self) -> None:
        self._meter.set_paused(False)
        self._controls.carry_on()

    def stop(self) -> None:
        self._end(Halt(Ending.STOPPED, "You stopped the upload. Continue it whenever you like: nothing is sent twice."))

    def progress(self) -> Progress:
        return self._meter.snapshot(self._api.limiter.calls, stopping=self._halt is not None)

    def run(self, first: int | None = None, *, look_again: bool = False) -> Halt:
        """Send the pending rows, or the `first` few. With `look_again`, rows that were new are looked up once more."""
        try:
            if look_again:
                self._hold_back_rows_created_since()
            self._run_rounds(self._ledger.pending[:first])
        except Exception as error:
            self._fail(error)
        if self._crash:
            raise self._crash
        halt = self._halt
        if halt and halt.ending is Ending.STOPPED:
            self._withdraw_jobs()
        if halt:
            return halt
        if left := self._ledger.pending_count:
            return Halt(Ending.TRIAL, f"The first rows have gone. Look at them, then send the other {left:,}.")
        return Halt(Ending.FINISHED)

    def settle(self, watch: Watch) -> None:
        """In place of `run`: write nothing, and wait until the service is through with the rows that have gone."""
        self._controls.watch = watch
        self._controls.stop(settle_until=float("inf"))
        self._work_on_open_batches()
        if self._crash:
            raise self._crash
        # Reads alone cannot follow a job whose ID was lost, so it is given time instead.
        if rows := sum(len(batch.positions) for batch in self._journal.open_batches() if batch.is_out):
            self._api.clock.sleep(_LOST_JOB_SECONDS + rows / _SLOW_ROWS_PER_SECOND, watch.cancelled)
        watch.check()

    def _run_rounds(self, allowed: Positions) -> None:
        ledger, idle = self._ledger, 0
        while True:
            before = ledger.pending_count, dict(self._notes)
            self._work_on_open_batches()
            if self._halt:
                return
            idle = idle + 1 if (ledger.pending_count, self._notes) == before else 0
            pending = allowed[ledger.is_pending(allowed)]
            so_far = Round(self._rows, pending, ledger.uploaded, ledger.record_ids, dict(self._notes))
            batches = self._destination.plan(so_far, self._recipe)
            if not batches and not len(pending):
                return
            if not batches or idle > _IDLE_ROUNDS:
                raise RowliftError(
                    f"{counted(len(pending), 'row')} could not be sent after several tries. Continue the upload later."
                )
            self._journal.add(batches)

    def _work_on_open_batches(self) -> None:
        with ThreadPoolExecutor(self._destination.batches_at_once, thread_name_prefix="upload") as pool:
            for batch in self._journal.open_batches():
                pool.submit(self._work_on, batch)

    def _work_on(self, batch: OpenBatch) -> None:
        if self._halt:
            return
        shift = self._shift(batch.id)
        try:
            with self._api.using(shift):
                self._see_through(batch, shift)
        except Exception as error:
            self._fail(error)

    def _see_through(self, batch: OpenBatch, shift: Shift) -> None:
        destination, recipe, clock = self._destination, self._recipe, self._api.clock
        work = self._work(batch)
        in_doubt: datetime | None = batch.in_flight_since
        setbacks, waiting_since = 0, clock.monotonic()
        shift.rows_are_out = batch.is_out
        while True:
            shift.checkpoint()
            shift.begin_step(may_write=in_doubt is None)
            work = replace(work, notes=dict(self._notes), sent_at=in_doubt)
            try:
                step = destination.recover(work, recipe) if in_doubt else destination.step(work, recipe)
            except Lost as loss:
                # Reads have been retried already. A lost write is settled by reading before anything else.
                setbacks += 1
                if not shift.wrote_at or setbacks > recipe.advanced.retries + 1:
                    raise
                in_doubt, shift.rows_are_out = shift.wrote_at, True
                work = replace(work, losses=work.losses + 1, loss=str(loss), loss_status=loss.status)
                shift.wait(shift.backoff(setbacks), f"{loss} Checking what arrived.")
                continue
            self._record(batch, step)
            if isinstance(step, Done):
                return
            if setbacks > recipe.advanced.retries and not step.sent:
                raise RowliftError(work.loss)
            if shift.wrote_at:
                setbacks = 0
            if shift.wrote_at or not step.sent:
                waiting_since = clock.monotonic()
            self._check_time_limit(clock.monotonic() - waiting_since)
            in_doubt, work, shift.rows_are_out = None, replace(work, state=step.state), step.sent
            if step.wait:
                shift.wait(step.wait)

    def _record(self, batch: OpenBatch, step: Next | Done) -> None:
        with self._lock:
            self._journal.advance(batch.id, step)
            self._notes.update(step.notes)
            self._meter.stepped(batch.id, len(batch.positions), step)
            if self._destination.refuses_singly:
                self._watch_refusals(step.outcomes)

    def _watch_refusals(self, outcomes: tuple[Outcome, ...]) -> None:
        for outcome in outcomes:
            if outcome.result is Result.REJECTED:
                self._refusals.append(outcome.reason)
            elif outcome.result is Result.UPLOADED:
                self._refusals.clear()
        if 0 < self._recipe.advanced.pause_after_refusals <= len(self._refusals) and self._ledger.pending_count:
            ((cause, _),) = Counter(self._refusals).most_common(1)
            message = (
                f"{self._recipe.service.label} refused {counted(len(self._refusals), 'row')} in a row, so the upload "
                f"has paused. The most common reason: {cause} Continue to try the rest, or stop here and fix them."
            )
            self._end(Halt(Ending.REFUSALS, message))

    def _check_time_limit(self, waited: float) -> None:
        limit = self._recipe.advanced.time_limit_minutes * 60
        if 0 < limit < waited and not self._controls.stopped.is_set():
            raise RowliftError(
                f"{self._recipe.service.label} is still importing after your time limit of {duration(limit)}."
            )

    def _hold_back_rows_created_since(self) -> None:
        """A later upload may have created records that this one still means to, and would duplicate."""
        batches = self._journal.open_batches()
        idle = [
            batch
            for batch in batches
            if not (batch.started or batch.in_flight_since) and self._ledger.is_pending(batch.positions).any()
        ]
        busy = np.concatenate([NO_POSITIONS, *(batch.positions for batch in set(batches) - set(idle))])
        new = np.setdiff1d(np.intersect1d(self._ledger.pending, where(self._rows.record_ids.is_null())), busy)
        if not len(new):
            return
        self._destination.forget_reads()
        with self._api.using(self._shift(0)):
            found = self._destination.look_up(self._rows.take(new).values, {}, self._recipe)
        taken = np.union1d(where(found.record_ids.is_valid()), np.array(list(found.candidates), np.int64))
        reason = "A record like this appeared after the upload began. Use Fix and retry to compare the row again."
        step = Done((Outcome(new[taken], Result.NOT_SENT, reason),))
        self._journal.withdraw(idle)
        self._journal.advance(None, step)
        self._meter.stepped(0, 0, step)

    def _withdraw_jobs(self) -> None:
        with suppress(RowliftError, Cancelled, OSError), self._api.using(Unrecorded(self._api.clock)):
            for batch in self._journal.open_batches():
                if (
                    batch.started
                    and not batch.in_flight_since
                    and (step := self._destination.abandon(self._work(batch)))
                ):
                    self._record(batch, step)

    def _work(self, batch: OpenBatch) -> Work:
        return Work(self._rows, batch.positions, batch.state, dict(self._notes), self._ledger.record_ids)

    def _shift(self, batch: int) -> Shift:
        return Shift(batch, self._api.clock, self._controls, self._journal, self._meter, self._recipe.advanced)

    def _fail(self, error: Exception) -> None:
        match error:
            case Cancelled():
                return
            case KeyRefused():
                self._end(Halt(Ending.NEEDS_KEY, str(error)))
            case QuotaSpent():
                self._end(Halt(Ending.QUOTA, str(error), error.resets))
            case RowliftError():
                self._end(Halt(Ending.TROUBLE, str(error)))
            case OSError():
                self._end(Halt(Ending.TROUBLE, str(JournalError(error.strerror))))
            case _:
                self._crash = self._crash or error
                self._end(Halt(Ending.TROUBLE))

    def _end(self, halt: Halt) -> None:
        self._halt = self._halt or halt
        self._controls.stop(self._api.clock.monotonic() + _SETTLING_SECONDS.get(halt.ending, 0))
