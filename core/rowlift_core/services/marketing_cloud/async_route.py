"""Sending rows through the async API. This is the part that does not depend on a primary key."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from rowlift_core.columns import Positions
from rowlift_core.services.batches import Batch, Done, Next, Outcome, Result, State, Work
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud import async_calls, bodies
from rowlift_core.services.marketing_cloud.async_calls import RequestRefused, RowError, Status, own_faults
from rowlift_core.services.marketing_cloud.sending import Sending, outcome, with_reasons

ASYNC = "async"
_SUSPECTS = "suspects "  # starts the keys of some notes
_MOST_REFUSALS = 40  # in a row; enough to find a few bad rows by halving
_MOST_FRUITLESS_JOBS = 3


@dataclass(frozen=True)
class AsyncState:
    """A batch is normally one request. When it must be several, they go in order, one at a time."""

    route: str = ASYNC
    start: int = 0  # the batch's rows before this one are dealt with
    count: int = 0  # how many rows, from `start`, were last sent
    request: str = ""
    since: float = 0
    in_doubt: bool = False  # an earlier request may have written these rows
    fruitless: int = 0
    refusals: int = 0
    most_rows: int = bodies.MOST_ROWS
    most_bytes: int = bodies.MOST_BYTES
    # Only without a primary key:
    before: int | None = None  # the rows held before the request
    witness: str | None = None  # the request sent after a lost one; "" if that was lost too
    spent: int = 0  # rows at the end of the batch that have served as witnesses


class AsyncRoute(ABC):
    def __init__(self, sending: Sending) -> None:
        self.sending = sending

    @abstractmethod
    def step(self, work: Work) -> Next | Done: ...

    @abstractmethod
    def recover(self, work: Work) -> Next | Done: ...

    def _submit(self, work: Work, state: AsyncState, method: str, part: bodies.Part) -> Next | Done:
        try:
            request = async_calls.submit(self.sending.api, self.sending.extension, method, part)
        except RequestRefused as refusal:
            return self._after_refusal(work, state, part, refusal)
        state = replace(state, count=part.rows, request=request, since=self.sending.now(), refusals=0)
        return self._waiting(work, state, Status.WAITING)

    def _after_refusal(self, work: Work, state: AsyncState, part: bodies.Part, refusal: RequestRefused) -> Next | Done:
        if state.refusals >= _MOST_REFUSALS:
            raise Refused(f"Marketing Cloud keeps refusing the rows: {refusal} Check the data extension.")
        state = replace(state, refusals=state.refusals + 1, count=1)
        if part.rows == 1:
            return self._advance(work, state, rejected(self._sent(work, state), {0: RowError(str(refusal))}))
        if refusal.too_large:
            return self._next(work, replace(state, most_bytes=len(part.array) // 2))
        return self._next(work, replace(state, most_rows=part.rows // 2))

    def _after_failure(
        self, work: Work, state: AsyncState, errors: dict[int, RowError], missing: int, saved: Sequence[Outcome] = ()
    ) -> Next | Done:
        """A job that fails as a whole drops good rows too, so no read can confirm whose its errors are."""
        positions, blamed = self._sent(work, state), own_faults(errors, missing)
        if len(blamed) == missing:
            if outcomes := [*saved, *rejected(positions, blamed)]:
                return self._advance(work, state, outcomes)
        elif blamed or saved:
            notes = {f"{_SUSPECTS}{positions[0]} {len(positions)}": positions[sorted(blamed)].tolist()}
            return replace(self._advance(work, state, saved), notes=notes)
        return self._after_nothing_landed(work, state, list(errors.values()))

    def _after_nothing_landed(self, work: Work, state: AsyncState, errors: Sequence[RowError]) -> Next | Done:
        """The job blames no row, and the failure may pass."""
        state = replace(state, request="", fruitless=state.fruitless + 1)
        if state.fruitless < _MOST_FRUITLESS_JOBS:
            return self._next(work, state, wait=state.fruitless)
        said = f": {errors[0].words.rstrip('.')}" if errors and errors[0].words else ""
        reason = f"Marketing Cloud failed to save this row, with others, several times{said}. Send it again later."
        return self._advance(work, state, outcome(self._sent(work, state), Result.NOT_SENT, reason))

    def _advance(self, work: Work, state: AsyncState, outcomes: Sequence[Outcome]) -> Next | Done:
        """The rows last sent are dealt with. Any that have no outcome are planned again."""
        start = state.start + state.count
        if start >= len(work.positions) - state.spent:
            return Done(tuple(outcomes))
        onward = AsyncState(
            start=start,
            in_doubt=state.in_doubt and self.sending.has_key,
            refusals=state.refusals,
            most_rows=min(state.most_rows * 2, bodies.MOST_ROWS),
            most_bytes=state.most_bytes,
            spent=state.spent,
        )
        return self._next(work, onward, outcomes=outcomes)

    def _waiting(self, work: Work, state: AsyncState, status: Status) -> Next:
        doing = (
            "Marketing Cloud has queued the rows"
            if status is Status.UNHEARD_OF
            else "Marketing Cloud is saving the rows"
        )
        return self._next(work, state, wait=self.sending.poll_wait(state.since), doing=doing)

    def _next(
        self,
        work: Work,
        state: AsyncState,
        *,
        wait: float = 0,
        doing: str = "Sending the rows",
        outcomes: Sequence[Outcome] = (),
    ) -> Next:
        done = state.start + (state.count / 2 if state.request else 0)
        return Next(
            asdict(state),
            wait,
            sent=bool(state.request) or state.in_doubt,
            doing=doing,
            progress=done / len(work.positions),
            outcomes=tuple(outcomes),
        )

    @staticmethod
    def _sent(work: Work, state: AsyncState) -> Positions:
        return work.positions[state.start : state.start + state.count]


def plan_async(sending: Sending, positions: Positions, notes: State) -> list[Batch]:
    """Rows that a failed job blamed go apart from the rest, so that each group's fate is its own."""
    suspects = [row for key, rows in notes.items() if key.startswith(_SUSPECTS) for row in rows]
    is_suspect = np.isin(positions, suspects)
    return [
        Batch(asdict(AsyncState()), run)
        for group in (positions[~is_suspect], positions[is_suspect])
        if len(group)
        for run in bodies.cut(group, sending.pieces(group), sending.fields)
    ]


def rejected(positions: Positions, errors: dict[int, RowError]) -> list[Outcome]:
    """Rows that only met a deadlock get no outcome, and so are sent again."""
    reasons = {index: error.reason for index, error in errors.items() if not error.is_passing}
    return with_reasons(positions, Result.REJECTED, reasons)
