"""The bulk job that carries the upload, and the accounting for its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np

from rowlift_core.columns import Mask, Positions, flagged, mask, take
from rowlift_core.services.batches import REMARK, ROWS_AGREED, Batch, Done, Next, Outcome, Result, Work
from rowlift_core.services.marketing_cloud.api import quoted
from rowlift_core.services.marketing_cloud.async_calls import RowError
from rowlift_core.services.marketing_cloud.bulk_calls import BulkRefused, Complaint, Phase, Summary
from rowlift_core.services.marketing_cloud.bulk_route import NO_BULK, PROOF_ROW, BulkRoute, BulkState, Stage, anew
from rowlift_core.services.marketing_cloud.finder import Finder
from rowlift_core.services.marketing_cloud.keyless_route import rows_present
from rowlift_core.services.marketing_cloud.sending import FEW_CALLS, outcome, uploaded, with_reasons
from rowlift_core.words import counted

INGEST = "ingest"
OVERWRITTEN = "overwritten"  # a note: the overwrite has had its one job
_MOST_FAILED_OVERWRITES = 2


def plan_ingest(shape: str, positions: Positions) -> Batch:
    return Batch(asdict(BulkState(INGEST, shape)), positions)


class IngestRoute(BulkRoute):
    def step(self, work: Work) -> Next | Done:
        state = BulkState(**work.state)
        if state.outgrown and state.stage == Stage.CREATE:
            return self._call_off(work)
        if state.stage == Stage.COMPLETE and state.before >= 0 and self._is_outgrown(work, state):
            return self._next(work, replace(state, stage=Stage.DISCARD, outgrown=True, sent=False))
        return super().step(work)

    def _is_outgrown(self, work: Work, state: BulkState) -> bool:
        """Rows added since the overwrite was confirmed, while it was stopped say, are in no saved copy."""
        if self.mode != "overwrite" or (state.sent and state.setbacks):  # an earlier job may have changed the count
            return False
        _, proof_added = work.notes[PROOF_ROW]
        has_grown = self.sending.rowset.count() > work.notes[ROWS_AGREED] + proof_added
        return bool(has_grown) and (not state.sent or self._job(state).phase() is Phase.OPEN)

    def _call_off(self, work: Work) -> Done:
        remark = (
            "Rows were added to the data extension after you confirmed the overwrite, so it was not carried out. "
            "Upload the file again, and confirm the new number of rows."
        )
        proof_row, _ = work.notes[PROOF_ROW]
        unsent = np.setdiff1d(work.positions, [proof_row])
        # If the proving row is the whole file, the upload must still not look like a success.
        outcomes = outcome(unsent if len(unsent) else work.positions, Result.NOT_SENT, remark)
        return Done(tuple(outcomes), {OVERWRITTEN: True, f"{REMARK}overwrite": remark})

    def _after_refusal(self, work: Work, state: BulkState, refusal: BulkRefused) -> Next:
        return self._try_again(work, state, quoted(str(refusal)))

    def _finish(self, work: Work, state: BulkState, phase: Phase) -> Next | Done:
        sending, positions, job = self.sending, work.positions, self._job(state)
        summary = job.summary()
        finder = sending.finder()
        dropped = None if summary.saved is None else len(positions) - summary.saved
        complaints = job.complaints(dropped or summary.errors) if dropped or summary.errors else []
        must_read = sending.has_key and sending.rowset.pages_for(finder.total()) <= FEW_CALLS
        if phase is Phase.COMPLETE and not must_read and self._counts_agree(work, state, summary, finder.total()):
            reasons = self._confirmed(work, complaints, dropped, finder.total()) if dropped else {}
            if reasons is not None:
                refused = flagged(np.array(list(reasons), np.int64), len(positions))
                outcomes = sending.confirm(positions[~refused], finder)
                return self._done([*outcomes, *with_reasons(positions, Result.REJECTED, reasons)], len(reasons))
        if self.mode == "overwrite":
            return self._read_overwrite(work, state, phase, complaints, finder)
        return self._read_changes(work, state, phase, dropped, complaints, finder)

    def _counts_agree(self, work: Work, state: BulkState, summary: Summary, held: int) -> bool:
        """Whether the summary adds up, and fits the number of rows that the data extension has gained."""
        rows, saved = self.sending.rows, summary.saved
        if saved is None or summary.total != len(work.positions) or saved + summary.errors != summary.total:
            return False
        if self.mode == "overwrite":
            return held == saved
        if self.mode == "add-only":
            return held - state.before == saved
        if self.mode == "update-only":
            return held == state.before
        if not rows.compared:
            return saved <= held <= state.before + saved
        new = int(mask(take(rows.record_ids, work.positions).is_null()).sum())
        return new - summary.errors <= held - state.before <= new

    def _confirmed(
        self, work: Work, complaints: Sequence[Complaint], dropped: int, total: int
    ) -> dict[int, str] | None:
        """The dropped rows, if the validation results name as many rows and reading shows each to be missing."""
        if not self.sending.has_key:
            return None
        readings = list(_readings(complaints, len(work.positions)))
        named = work.positions[sorted({index for reasons in readings for index in reasons})]
        # If a row that was saved reads back differently too, a difference proves nothing.
        control = np.setdiff1d(work.positions[: len(named) + 1], named)[:1]
        finder = self.sending.finder(np.union1d(named, control), total)
        if not len(named) or not len(control) or not self.sending.read_back(control, finder).agrees.all():
            return None
        for reasons in readings:
            suspects = work.positions[sorted(reasons)]
            if len(reasons) == dropped and not any(
                self.sending.read_back(some, finder).agrees.any() for some in (suspects[:1], suspects)
            ):
                return reasons
        return None

    def _read_changes(
        self,
        work: Work,
        state: BulkState,
        phase: Phase,
        dropped: int | None,
        complaints: Sequence[Complaint],
        finder: Finder,
    ) -> Done:
        positions = work.positions
        held = self.sending.read_back(positions, finder)
        landed = held.agrees if phase is Phase.COMPLETE and dropped == int((~held.agrees).sum()) else held.exact
        all_are_ours = self.mode != "add-only" or finder.total() - state.before == held.present.sum()
        if phase is Phase.COMPLETE and dropped == int((~held.present).sum()) and all_are_ours:
            landed = held.present  # what differs is how the service stored it
        reasons = _reasons_for(~landed, complaints, state)
        outcomes = [*uploaded(positions, held, landed), *with_reasons(positions, Result.REJECTED, reasons)]
        if not (left := int((~landed).sum()) - len(reasons)):
            return Done(tuple(outcomes))
        # The async API gives each of the rest a second chance, and a reason of its own if it fails.
        remark = f"The bulk job left out {counted(left, 'row')}, which then went through the async API."
        return Done(tuple(outcomes), {NO_BULK: True, f"{REMARK}bulk": remark})

    def _read_overwrite(
        self, work: Work, state: BulkState, phase: Phase, complaints: Sequence[Complaint], finder: Finder
    ) -> Next | Done:
        sending, positions = self.sending, work.positions
        held = sending.read_back(positions, finder) if sending.has_key else None
        present = held.present if held else rows_present(sending, positions, finder)
        is_replaced = finder.total() == present.sum() > 0
        if phase is not Phase.COMPLETE:
            is_replaced = is_replaced and bool(held.exact.all() if held else present.all())
        elif not is_replaced:  # others may have added rows since, but a job that saved nothing replaced nothing
            is_replaced = bool(self._job(state).summary().saved) or finder.total() == 0
        if is_replaced:
            reasons = _reasons_for(~present, complaints, state)
            unexplained = ~present & ~flagged(np.array(list(reasons), np.int64), len(positions))
            kinds = (_in_brief(complaints) or self._job(state).kinds_of_error()) if unexplained.any() else ""
            vague = f"Marketing Cloud left this row out of the overwrite, perhaps with others.{quoted(kinds)} Check it."
            outcomes = [
                *(uploaded(positions, held, present) if held else outcome(positions[present], Result.UPLOADED)),
                *with_reasons(positions, Result.REJECTED, reasons),
                *outcome(positions[unexplained], Result.REJECTED, vague),
            ]
            return self._done(outcomes, int((~present).sum()))
        if not complaints and state.setbacks < _MOST_FAILED_OVERWRITES:
            return self._next(work, anew(replace(state, setbacks=state.setbacks + 1)))
        return self._failed_overwrite(work, state, complaints, held.exact if held else present, finder.total())

    def _failed_overwrite(
        self, work: Work, state: BulkState, complaints: Sequence[Complaint], there: Mask, total: int
    ) -> Done:
        positions = work.positions
        words = quoted(_in_brief(complaints))
        if total == state.before:
            remark = f"Marketing Cloud did not carry out the overwrite, so the earlier rows are still there.{words}"
        else:
            remark = f"Marketing Cloud failed part of the way through the overwrite.{words} Undo puts back the copy."
        if there.all():  # or the upload would look like a success
            there = ~there
        # Nothing arrived that could confirm which rows these numbers mean.
        hints = {
            index: f"{remark} Its report points to this row, or one beside it."
            for index in next(_readings(complaints, len(positions)), {})
            if not there[index]
        }
        others = ~there & ~flagged(np.array(list(hints), np.int64), len(positions))
        outcomes = [
            *outcome(positions[there], Result.UPLOADED),
            *with_reasons(positions, Result.NOT_SENT, hints),
            *outcome(positions[others], Result.NOT_SENT, remark),
        ]
        return Done(tuple(outcomes), {OVERWRITTEN: True, f"{REMARK}overwrite": remark})

    def _done(self, outcomes: Sequence[Outcome], dropped: int) -> Done:
        if self.mode != "overwrite":
            return Done(tuple(outcomes))
        remark = (
            f"Marketing Cloud left {counted(dropped, 'row')} out of the overwrite. Use Fix and retry to add them, "
            "or Undo to put back the earlier rows."
        )
        return Done(tuple(outcomes), {OVERWRITTEN: True} | ({f"{REMARK}overwrite": remark} if dropped else {}))


def _in_brief(complaints: Sequence[Complaint]) -> str:
    return " ".join(list(dict.fromkeys(one.words for one in complaints))[:3])


def _readings(complaints: Sequence[Complaint], rows: int) -> Iterator[dict[int, str]]:
    """The reasons by row, for each number that the service may give the first row."""
    words: dict[int, list[str]] = {}
    for one in complaints:
        words.setdefault(one.number, []).append(one.words)
    for first in (1, 0, 2):
        if words and first <= min(words) and max(words) - first < rows:
            yield {number - first: RowError(" ".join(said)).reason for number, said in words.items()}


def _reasons_for(missing: Mask, complaints: Sequence[Complaint], state: BulkState) -> dict[int, str]:
    """Reasons for rows that a read found missing, if the validation results name exactly those rows."""
    indices = np.flatnonzero(missing)
    if len(indices) > len(complaints):
        return {}
    for reasons in _readings(complaints, len(missing)):
        if sorted(reasons) == indices.tolist():
            return reasons
    starts = np.array(state.part_starts)
    within_parts = indices - starts[np.searchsorted(starts, indices, side="right") - 1]
    for first in (1, 0):
        if (within_parts + first).tolist() == [one.number for one in complaints]:
            return {index: RowError(one.words).reason for index, one in zip(indices.tolist(), complaints, strict=True)}
    return {}
