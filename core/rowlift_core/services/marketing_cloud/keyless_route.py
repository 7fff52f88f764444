"""Async rows for a data extension with no primary key, where sending a row twice duplicates it.

A lost request is settled by counting and reading. If nothing has arrived it may yet be in the queue, so each batch
keeps its last row back as a witness. Once that row, sent later, has been dealt with, the lost request is not coming.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Mask, Positions, distinct, flagged
from rowlift_core.mapping.values.stored import comparable
from rowlift_core.services.batches import Done, Next, Outcome, Result, Work
from rowlift_core.services.marketing_cloud.async_calls import (
    RequestRefused,
    Results,
    Status,
    counts_agree,
    status_of,
    submit,
)
from rowlift_core.services.marketing_cloud.async_route import AsyncRoute, AsyncState, rejected
from rowlift_core.services.marketing_cloud.finder import Finder, as_key, in_our_form
from rowlift_core.services.marketing_cloud.sending import Sending, outcome

_SECONDS_BEFORE_WITNESS = 4
_SECONDS_TO_WATCH = 15  # with a witness
_SECONDS_TO_WATCH_ALONE = 30
_LONGEST_QUEUE = 15 * 60  # the vendor's own example waited over 7 minutes
_MOST_PAGES_TO_CONFIRM_ORDER = 100
_UNKNOWN = (
    "Marketing Cloud did not confirm this row, and without a primary key Rowlift cannot tell whether it arrived. "
    "Look for it in the data extension in a quarter of an hour, and send it again only if it is missing."
)


class KeylessRoute(AsyncRoute):
    def step(self, work: Work) -> Next | Done:
        state = AsyncState(**work.state)
        if state.in_doubt:
            return self._watch(work, state)
        if not state.request:
            return self._send(work, state)
        match status := status_of(self.sending.api, state.request):
            case Status.UNHEARD_OF if self.sending.now() - state.since >= _SECONDS_TO_WATCH:
                return self._watching(work, replace(state, in_doubt=True))
            case Status.WAITING | Status.UNHEARD_OF:
                return self._waiting(work, state, status)
            case _:
                return self._settle(work, state, status)

    def recover(self, work: Work) -> Next | Done:
        state = AsyncState(**work.state)
        if state.in_doubt:
            return self._watching(work, replace(state, witness=""))
        count = self.sending.first_part(self._unsent(work, state), state.most_bytes).rows
        since = work.sent_at.timestamp() if work.sent_at else self.sending.now()
        return self._watching(work, replace(state, count=count, since=since, in_doubt=True))

    def _send(self, work: Work, state: AsyncState) -> Next | Done:
        # The count must be in the journal before the write, and still be true when it leaves.
        if state.before is None or self.sending.now() - state.since > 2:
            held = self.sending.rowset.count()
            if held != state.before:
                return self._next(work, replace(state, before=held, since=self.sending.now()))
        return self._submit(work, state, "POST", self.sending.first_part(self._unsent(work, state), state.most_bytes))

    def _settle(self, work: Work, state: AsyncState, status: Status) -> Next | Done:
        sending, positions = self.sending, self._sent(work, state)
        if status is Status.CLEAN and counts_agree(sending.api, state.request, state.count):
            return self._advance(work, state, outcome(positions, Result.UPLOADED))
        results = Results(sending.api, state.request, state.count)
        errors = results.errors() or {}
        refused = flagged(np.array(list(errors), np.int64), state.count)
        added = sending.rowset.count() - (state.before or 0)
        if added == 0 and (status is Status.FAILED or (errors and all(one.is_passing for one in errors.values()))):
            return self._after_failure(work, state, errors, state.count)
        is_large = sending.rowset.pages_for((state.before or 0) + added) > _MOST_PAGES_TO_CONFIRM_ORDER
        adds_up = status is Status.HAS_ERRORS and errors and added == state.count - len(errors)
        present = ~refused if adds_up and is_large else rows_present(sending, positions, sending.finder())
        is_out_of_order = present[refused].any() and not present[~refused].all()
        if errors and status is Status.HAS_ERRORS and not is_out_of_order:
            return self._advance(
                work, state, outcome(positions[~refused], Result.UPLOADED) + rejected(positions, errors)
            )
        if added == 0:
            reason = "Marketing Cloud did not save this row. Check its values and send it again."
            return self._advance(work, state, outcome(positions, Result.REJECTED, reason))
        return self._advance(work, state, _judged(positions, present, added))

    def _watch(self, work: Work, state: AsyncState) -> Next | Done:
        sending = self.sending
        age = sending.now() - state.since
        status = status_of(sending.api, state.request) if state.request else None
        if status and status is not Status.UNHEARD_OF:
            return self._waiting(work, replace(state, in_doubt=False), status)
        witnessed = status_of(sending.api, state.witness) if state.witness else None
        if witnessed is Status.WAITING:
            return self._watching(work, state)
        added = sending.rowset.count() - (state.before or 0)
        in_doubt = self._in_doubt(work, state)
        has_passed = age >= _LONGEST_QUEUE or witnessed not in (None, Status.UNHEARD_OF)
        if added < len(in_doubt):
            has_witness = state.start + state.count < len(work.positions) - state.spent
            is_lost = not state.request and state.witness is None  # a request with an ID will speak for itself
            if is_lost and has_witness and not has_passed and age >= _SECONDS_BEFORE_WITNESS:
                return self._send_witness(work, state)
            is_queued = bool(state.request or state.witness) and added == 0
            patience = _SECONDS_TO_WATCH if has_passed else _LONGEST_QUEUE if is_queued else _SECONDS_TO_WATCH_ALONE
            if age < patience:
                return self._watching(work, state)
        return self._conclude(work, state, added, witnessed, has_passed=has_passed)

    def _send_witness(self, work: Work, state: AsyncState) -> Next:
        sending = self.sending
        part = sending.first_part(self._witness(work, state), state.most_bytes)
        try:
            return self._watching(work, replace(state, witness=submit(sending.api, sending.extension, "POST", part)))
        except RequestRefused:
            return self._watching(work, replace(state, spent=state.spent + 1))

    def _conclude(
        self, work: Work, state: AsyncState, added: int, witnessed: Status | None, *, has_passed: bool
    ) -> Next | Done:
        positions, outcomes = self._in_doubt(work, state), []
        if state.request and not added:
            reason = "Marketing Cloud queued this row, then neither saved it nor said why. Send it again."
            return self._advance(work, state, outcome(positions, Result.NOT_SENT, reason))
        if witnessed in (Status.CLEAN, Status.HAS_ERRORS):
            positions = positions[:-1]
            if witnessed is Status.CLEAN:
                outcomes, added = outcome(self._witness(work, state), Result.UPLOADED), added - 1
        present = (
            rows_present(self.sending, positions, self.sending.finder())
            if added
            else np.zeros(len(positions), np.bool_)
        )
        if not has_passed and not present.all():
            # Rows arrive together, so the rest of a request that has begun to arrive was refused. Others may be queued.
            unsure = ~present & ((np.arange(len(positions)) >= state.count) | (not present[: state.count].any()))
            outcomes += outcome(positions[unsure], Result.UNKNOWN, _UNKNOWN)
            positions, present = positions[~unsure], present[~unsure]
        outcomes += _judged(positions, present, added)
        return self._advance(work, replace(state, spent=state.spent + (state.witness is not None)), outcomes)

    def _watching(self, work: Work, state: AsyncState) -> Next:
        doing = "Checking whether Marketing Cloud received the rows"
        return self._next(work, state, wait=self.sending.poll_wait(state.since), doing=doing)

    def _in_doubt(self, work: Work, state: AsyncState) -> Positions:
        sent = self._sent(work, state)
        return sent if state.witness is None else np.concatenate([sent, self._witness(work, state)])

    @staticmethod
    def _witness(work: Work, state: AsyncState) -> Positions:
        end = len(work.positions) - state.spent
        return work.positions[end - 1 : end]

    @staticmethod
    def _unsent(work: Work, state: AsyncState) -> Positions:
        all_but_the_witness = max(len(work.positions) - state.spent - 1, state.start + 1)
        return work.positions[state.start : min(all_but_the_witness, state.start + state.most_rows)]


def rows_present(sending: Sending, positions: Positions, finder: Finder) -> Mask:
    """Which rows have a stored row of their own with the same values."""
    ours, theirs = sending.values(positions), finder.everything()
    # What a default put in a blank cell cannot be foreseen.
    fields = [one for one in sending.fields if not (one.has_default and ours[one.name].null_count)]
    if not fields or not len(theirs):
        return np.full(len(positions), bool(len(theirs)))
    theirs = pa.table({one.name: in_our_form(theirs[one.name], one) for one in fields})
    sent, stored = (
        as_key([pc.fill_null(comparable(side[one.name], one), "") for one in fields]) for side in (ours, theirs)
    )
    contents, kinds = distinct(sent)
    copies = np.bincount(pc.drop_null(pc.index_in(stored, value_set=contents)).to_numpy(), minlength=len(contents))
    order = np.argsort(kinds, kind="stable")
    earlier_copies = np.empty(len(kinds), np.int64)
    earlier_copies[order] = np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order])
    present: Mask = earlier_copies < copies[kinds]
    return present


def _judged(positions: Positions, present: Mask, added: int) -> list[Outcome]:
    """Rows are sent again, by getting no outcome, only when the count and the contents tell the same story."""
    found = int(present.sum())
    if found == added or (present.all() and added >= found):
        return outcome(positions[present], Result.UPLOADED)
    if found > added:  # some were there already, and which ones cannot be told
        return outcome(positions[present], Result.UNKNOWN, _UNKNOWN)
    return outcome(positions[present], Result.UPLOADED) + outcome(positions[~present], Result.UNKNOWN, _UNKNOWN)
