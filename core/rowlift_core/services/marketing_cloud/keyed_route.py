"""Async rows for a data extension with a primary key, where sending a row twice cannot duplicate it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Positions, flagged
from rowlift_core.mapping.fields import Field
from rowlift_core.services.batches import Done, Next, Outcome, Result, Work
from rowlift_core.services.marketing_cloud import bodies
from rowlift_core.services.marketing_cloud.async_calls import (
    ALREADY_THERE,
    Results,
    RowError,
    Status,
    counts_agree,
    status_of,
)
from rowlift_core.services.marketing_cloud.async_route import AsyncRoute, AsyncState, rejected
from rowlift_core.services.marketing_cloud.finder import Finder
from rowlift_core.services.marketing_cloud.sending import outcome, spread, uploaded

NO_SUCH_ROW = "The data extension no longer has a row with this key, and this upload only updates rows."
_SECONDS_BEFORE_LOOKING = 10
_SECONDS_BEFORE_RESENDING = 60
_SMALLEST_REQUEST = 500_000
_MOST_CALLS_TO_LOOK = 50
_ROWS_TO_CONFIRM_ORDER = 20


class KeyedRoute(AsyncRoute):
    def step(self, work: Work) -> Next | Done:
        state = AsyncState(**work.state)
        if not state.request:
            return self._send(work, state)
        match status := status_of(self.sending.api, state.request):
            case Status.WAITING:
                return self._waiting(work, state, status)
            case Status.UNHEARD_OF:
                return self._while_unheard_of(work, state)
            case _:
                return self._settle(work, state, status)

    def recover(self, work: Work) -> Next | Done:
        state = AsyncState(**work.state)
        part = self.sending.first_part(self._unsent(work, state), state.most_bytes)
        state = replace(state, count=part.rows, in_doubt=True)
        if outcomes := self._if_all_held(self._sent(work, state)):
            return self._advance(work, state, outcomes)
        if work.losses > 1:  # a smaller request may get through a slow link
            state = replace(state, most_bytes=min(max(len(part.array) // 2, _SMALLEST_REQUEST), state.most_bytes))
        return self._next(work, state)

    def _send(self, work: Work, state: AsyncState) -> Next | Done:
        sending, positions = self.sending, self._unsent(work, state)
        if sending.mode != "update-only":
            method = "POST" if sending.mode == "add-only" else "PUT"
            return self._submit(work, state, method, sending.first_part(positions, state.most_bytes))
        # The async API adds any row that is missing, so look once more just before the write.
        needed = [one for one in sending.all_fields if one in sending.fields or _is_needed(one)]
        values = sending.values(positions)
        finder = Finder(sending.api, sending.rowset, needed, scope=values)
        if finder.calls(values) > _MOST_CALLS_TO_LOOK and finder.total() == sending.known.total():
            # Too large to read for every request, and the count shows no row gone since it was read.
            finder, needed = sending.known, sending.fields
        held = finder.find(values)
        if not held.present.all():
            return Done(tuple(outcome(positions[~held.present], Result.REJECTED, NO_SUCH_ROW)))
        columns = {name: held.values[name] for name in held.values.schema.names}
        for field in needed:
            if _is_needed(field) and finder is not sending.known:  # the service may insist on these even in an update
                stored = held.stored(field)
                columns[field.name] = pc.coalesce(columns.get(field.name, stored), stored)
        table = pa.table(columns)
        pieces = (table[at : at + bodies.ROWS_AT_A_TIME] for at in range(0, len(table), bodies.ROWS_AT_A_TIME))
        return self._submit(work, state, "PUT", bodies.first_part(pieces, needed, state.most_bytes))

    def _while_unheard_of(self, work: Work, state: AsyncState) -> Next | Done:
        age = self.sending.now() - state.since
        if age >= _SECONDS_BEFORE_LOOKING and (outcomes := self._if_all_held(self._sent(work, state))):
            return self._advance(work, state, outcomes)
        if age < _SECONDS_BEFORE_RESENDING * 4**state.fruitless:
            return self._waiting(work, state, Status.UNHEARD_OF)
        if state.in_doubt and state.fruitless > 1:
            return self._settle(work, state, Status.FAILED)
        return self._next(work, replace(state, request="", in_doubt=True, fruitless=state.fruitless + 1))

    def _if_all_held(self, positions: Positions) -> list[Outcome]:
        finder = self.sending.finder(positions)
        if finder.calls(self.sending.values(positions)) > _MOST_CALLS_TO_LOOK:
            return []
        return outcome(positions, Result.UPLOADED) if self.sending.read_back(positions, finder).exact.all() else []

    def _settle(self, work: Work, state: AsyncState, status: Status) -> Next | Done:
        sending, positions = self.sending, self._sent(work, state)
        finder = sending.finder(positions)
        if status is Status.CLEAN and counts_agree(sending.api, state.request, state.count):
            if sending.rowset.pages_for((sending.rowset.likely_rows or 0) + state.count) > 1:
                return self._advance(work, state, sending.confirm(positions, finder))
            held = sending.read_back(positions, finder)  # it costs one call to be sure
            if held.present.all():
                return self._advance(work, state, uploaded(positions, held, held.present))
        results = Results(sending.api, state.request, state.count)
        # Results may come 50 to a page, and then reading the rows themselves can be the shorter way.
        if status is Status.HAS_ERRORS and results.pages <= finder.calls(sending.values(positions)):
            errors = results.errors() or {}
            refused = flagged(np.array(list(errors), np.int64), state.count)
            # Only their order ties errors to rows, so they are believed once those rows prove to be missing.
            suspects = positions[refused]
            if errors and not state.in_doubt and sending.mode != "add-only":
                suspects = spread(suspects, _ROWS_TO_CONFIRM_ORDER)
            if errors and not sending.read_back(suspects, finder).exact.any():
                outcomes = sending.confirm(positions[~refused], finder) + rejected(positions, errors)
                return self._advance(work, state, outcomes)
        return self._settle_by_reading(work, state, status, results, finder)

    def _settle_by_reading(
        self, work: Work, state: AsyncState, status: Status, results: Results, finder: Finder
    ) -> Next | Done:
        positions = self._sent(work, state)
        held = self.sending.read_back(positions, finder)
        errors = results.errors(np.flatnonzero(~held.exact).tolist()) or {}
        errors = {index: error for index, error in errors.items() if not held.exact[index]}
        if status is Status.FAILED and not held.exact.all():
            saved = outcome(positions[held.exact], Result.UPLOADED)
            return self._after_failure(work, state, errors, int((~held.exact).sum()), saved)
        # A row whose only change is to clear a field reads the same whether it was refused or ignored.
        landed = held.agrees & ~flagged(np.array(list(errors), np.int64), state.count)
        outcomes = uploaded(positions, held, landed) + rejected(positions, errors)
        if outcomes:
            return self._advance(work, state, outcomes)
        shown = list(errors.values()) or results.first_errors
        if any(error.is_passing for error in shown):
            return self._after_nothing_landed(work, state, shown)
        # Every row was refused or dropped, and nothing says which error is whose.
        reason = RowError(" ".join(list(dict.fromkeys(error.words for error in shown))[:3])).reason
        if not shown:
            reason = "Marketing Cloud did not save this row, and gave no reason. Check its values and send it again."
        exists = held.present & (self.sending.mode == "add-only")
        outcomes = outcome(positions[exists], Result.REJECTED, ALREADY_THERE)
        return self._advance(work, state, outcomes + outcome(positions[~exists], Result.REJECTED, reason))

    @staticmethod
    def _unsent(work: Work, state: AsyncState) -> Positions:
        return work.positions[state.start : state.start + state.most_rows]


def _is_needed(field: Field) -> bool:
    return not field.can_clear and not field.has_default
