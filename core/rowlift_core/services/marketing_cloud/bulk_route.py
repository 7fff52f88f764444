"""The life of a Bulk Data Ingest job: create, stage, complete, wait. Subclasses say what its end means."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum, auto

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Mode
from rowlift_core.services.batches import JOB, REMARK, Done, Next, State, Work
from rowlift_core.services.marketing_cloud import bodies, bulk_calls
from rowlift_core.services.marketing_cloud.api import quoted
from rowlift_core.services.marketing_cloud.bulk_calls import BulkJob, BulkRefused, Phase
from rowlift_core.services.marketing_cloud.sending import Sending

# Notes.
SHAPE = "bulk_shape"  # the staging shape, once proved
PROOF_ROW = "proof_row"  # the position of the row that proved it, and whether that added a row
NO_BULK = "no_bulk"  # the rest goes through the async API

_STAGING_SHARE = 0.8  # of the progress bar
_MOST_SETBACKS = 2
_MOST_LOST_PARTS = 3
_SMALLEST_PART = 250_000
_SECONDS_TO_TAKE_EFFECT = 3


class Stage(StrEnum):
    CREATE = auto()
    STAGE = auto()
    COMPLETE = auto()
    WAIT = auto()
    DISCARD = auto()  # delete the job, then create another


@dataclass(frozen=True)
class BulkState:
    route: str
    shape: str = ""
    stage: str = Stage.CREATE
    job: str = ""
    staged: int = 0
    part_starts: tuple[int, ...] = ()
    most_bytes: int = bodies.MOST_BYTES
    since: float = 0  # when the job was created, and later when it was completed
    before: int = 0  # the rows held when it was completed
    sent: bool = False  # this job or an earlier one may have written rows
    setbacks: int = 0
    refusal: str | None = None  # why bulk is being given up
    outgrown: bool = False  # the data extension has gained rows that this overwrite must not replace
    run: str = ""  # the run of the upload that created the job


class BulkRoute(ABC):
    def __init__(self, sending: Sending) -> None:
        self.sending = sending

    @property
    def mode(self) -> Mode:
        return self.sending.mode

    @abstractmethod
    def _after_refusal(self, work: Work, state: BulkState, refusal: BulkRefused) -> Next | Done:
        """The service turned down a part, or the request to begin the import."""

    @abstractmethod
    def _finish(self, work: Work, state: BulkState, phase: Phase) -> Next | Done:
        """The job is over, one way or another."""

    def step(self, work: Work) -> Next | Done:
        state = BulkState(**work.state)
        match state.stage:
            case Stage.CREATE:
                return self._create(work, state)
            case Stage.STAGE:
                return self._stage(work, state)
            case Stage.COMPLETE:
                return self._complete(work, state)
            case Stage.WAIT:
                return self._wait(work, state)
            case _:
                return self._discard(work, state)

    def recover(self, work: Work) -> Next | Done:
        state = BulkState(**work.state)
        match state.stage:
            case Stage.STAGE:
                # Whether the part arrived cannot be read, and staging it twice could double its rows.
                if work.losses > _MOST_LOST_PARTS and self.sending.mode != "overwrite":
                    state = replace(state, refusal="Its parts kept being lost on the way.")
                elif work.losses > self.sending.api.patience.retries:
                    raise RowliftError(f"{work.loss} Nothing has been replaced. Continue the upload later.")
                return self._next(work, replace(state, stage=Stage.DISCARD))
            case Stage.COMPLETE:
                return self._next(work, replace(state, stage=Stage.WAIT, sent=True, since=self.sending.now()))
            case Stage.CREATE if work.loss_status and work.losses > _MOST_LOST_PARTS and not state.refusal:
                return self._next(work, replace(state, refusal=work.loss, run=self.sending.run))
            case _:  # a job whose ID was lost holds no rows, and expires
                return self._next(work, state)

    def abandon(self, work: Work) -> Next | None:
        state = BulkState(**work.state)
        if state.stage == Stage.CREATE or (state.stage == Stage.WAIT and self._job(state).phase() is not Phase.OPEN):
            return None
        return self._discard(work, state)

    def _create(self, work: Work, state: BulkState) -> Next | Done:
        # An overwrite gives up by ending the run, and is tried afresh when the user continues it.
        if state.refusal is not None:
            if self.sending.mode != "overwrite" or state.run == self.sending.run:
                return self._give_up(state)
            state = replace(state, refusal=None, setbacks=0, shape=work.notes.get(SHAPE, bulk_calls.SHAPES[0]))
        try:
            job = bulk_calls.create(self.sending.api, self.sending.extension.key, self.mode)
        except BulkRefused as refusal:
            return self._give_up(replace(state, refusal=quoted(str(refusal))))
        state = replace(state, stage=Stage.STAGE, job=job.id, since=self.sending.now(), run=self.sending.run)
        return self._next(work, state, notes={f"{JOB}{state.route} {work.positions[0]}": job.id})

    def _stage(self, work: Work, state: BulkState) -> Next | Done:
        if self._has_expired(state):
            return self._next(work, replace(state, stage=Stage.DISCARD))
        part = self.sending.first_part(work.positions[state.staged :], state.most_bytes)
        try:
            self._job(state).stage(part, state.shape, len(state.part_starts) + 1)
        except BulkRefused as refusal:
            if refusal.status == 413 and part.rows > 1:
                return self._next(work, replace(state, most_bytes=len(part.array) // 2))
            if not state.part_starts:  # the refusal of a large part may not say that size is the cause
                state = replace(state, most_bytes=max(len(part.array) // 4, _SMALLEST_PART))
            return self._after_refusal(work, state, refusal)
        state = replace(state, staged=state.staged + part.rows, part_starts=(*state.part_starts, state.staged))
        if state.staged == len(work.positions):
            # Counted in a step of its own, as no read may fail between a write and its record.
            state = replace(state, stage=Stage.COMPLETE, before=-1)
        return self._next(work, state)

    def _complete(self, work: Work, state: BulkState) -> Next | Done:
        if self._has_expired(state):
            return self._next(work, replace(state, stage=Stage.DISCARD))
        if state.before < 0:
            return self._next(work, replace(state, before=self.sending.rowset.count()))
        try:
            self._job(state).complete()
        except BulkRefused as refusal:
            # It may be refusing a repeat of a request that was lost, and has since taken effect.
            if not state.sent or self._job(state).phase() is Phase.OPEN:
                return self._after_refusal(work, state, refusal)
        return self._next(work, replace(state, stage=Stage.WAIT, sent=True, since=self.sending.now()), wait=0.3)

    def _wait(self, work: Work, state: BulkState) -> Next | Done:
        match phase := self._job(state).phase():
            case Phase.OPEN if self.sending.now() - state.since >= _SECONDS_TO_TAKE_EFFECT:
                return self._next(work, replace(state, stage=Stage.COMPLETE, since=self.sending.now()))
            case Phase.OPEN | Phase.QUEUED:
                doing = "Marketing Cloud has queued the import"
                return replace(self._next(work, state, wait=self.sending.poll_wait(state.since)), doing=doing)
            case Phase.RUNNING:
                return self._next(work, state, wait=self.sending.poll_wait(state.since))
            case _:
                return self._finish(work, state, phase)

    def _discard(self, work: Work, state: BulkState) -> Next:
        with suppress(BulkRefused):  # it is gone already, or will expire
            self._job(state).delete()
        return self._next(work, anew(state))

    def _try_again(self, work: Work, state: BulkState, why: str) -> Next:
        """Stage into a new job, as the old one may just have expired. Not for ever."""
        refusal = why if state.setbacks >= _MOST_SETBACKS else None
        return self._next(work, replace(state, stage=Stage.DISCARD, setbacks=state.setbacks + 1, refusal=refusal))

    def _give_up(self, state: BulkState) -> Done:
        why = (state.refusal or "").strip()
        if self.sending.mode == "overwrite":
            advice = "Ask your Marketing Cloud administrator about it, or choose add and update."
            if not self.sending.has_key:
                advice = "It may need a primary key. Clear the data in Marketing Cloud, then choose add and update."
            what = "An overwrite needs Bulk Data Ingest, which did not work here, so nothing has been replaced."
            raise RowliftError(" ".join(filter(None, (what, why, advice))))
        remark = f"Bulk Data Ingest could not be used, so the rows went through the async API instead. {why}"
        return Done(notes={NO_BULK: True, f"{REMARK}bulk": remark.strip()})

    def _has_expired(self, state: BulkState) -> bool:
        return self.sending.now() - state.since > bulk_calls.EXPIRY_HOURS * 3600 - 60

    def _job(self, state: BulkState) -> BulkJob:
        return BulkJob(self.sending.api, state.job)

    def _next(self, work: Work, state: BulkState, *, wait: float = 0, notes: State | None = None) -> Next:
        total = len(work.positions)
        progress = _STAGING_SHARE * state.staged / total
        match state.stage:
            case Stage.WAIT:
                doing = "Marketing Cloud is importing the rows"
                # The service reports no progress, so the bar only creeps towards its end.
                waited = max(self.sending.now() - state.since, 0)
                progress += (1 - _STAGING_SHARE) * waited / (waited + 5 + total / 50_000)
            case Stage.STAGE | Stage.COMPLETE:
                doing = f"Handing the rows to Marketing Cloud: {state.staged:,} of {total:,}"
            case _:
                doing = "Starting a bulk job"
        return Next(asdict(state), wait, sent=state.sent, doing=doing, progress=progress, notes=notes or {})


def anew(state: BulkState) -> BulkState:
    return replace(state, stage=Stage.CREATE, job="", staged=0, part_starts=())
