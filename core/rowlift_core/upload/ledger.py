"""Every row's result, and the reason for it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.duplicates import Leads
from rowlift_core.columns import Column, Mask, Positions, joined, mask, numerals, patch, repeated, take
from rowlift_core.services.batches import Outcome, Result

# The order of these is part of the stored format.
CODES: Mapping[Result, int] = {result: code for code, result in enumerate(Result)}
PENDING = len(CODES)

_STOPPED_FIRST = "The upload stopped before this row was sent. Continue the upload to send it."
_UNCONFIRMED = "It was sent, but the upload stopped before the service confirmed it. Continue the upload to find out."
_JOINED = "Its values were already there, so it only joined the list or program."


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What was settled before the first write."""

    numbers: Positions
    codes: NDArray[np.uint8]
    reasons: Column  # null where there is nothing to say
    leads: Leads  # for a merged row, the position of the row that it was folded into; otherwise -1
    joining: Mask  # pending rows that change nothing but a list or program

    @property
    def pending(self) -> Mask:
        return np.asarray(self.codes == PENDING)


def verdicts_of(checked: Checked, to_send: Mask, joining: Mask) -> Verdicts:
    codes = np.full(len(checked), CODES[Result.UNCHANGED], np.uint8)
    codes[to_send] = PENDING
    codes[checked.faulty] = CODES[Result.REJECTED]
    codes[checked.left_out] = CODES[Result.NOT_SENT]
    codes[checked.followers] = CODES[Result.MERGED]
    leads = np.full(len(checked), -1, np.int32)
    leads[checked.followers] = checked.leads[checked.followers]
    return Verdicts(checked.ranking.numbers, codes, checked.reasons(), leads, joining)


@dataclass(frozen=True, eq=False)
class Results:
    numbers: Positions
    codes: NDArray[np.uint8]
    reasons: Column
    warned: Mask  # succeeded, with a warning
    record_ids: Mapping[int, str]  # where the service gave them
    urls: Mapping[int, str]

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def totals(self) -> dict[Result, int]:
        return _totals(np.bincount(self.codes, minlength=PENDING))

    @property
    def failed(self) -> Mask:
        return self.having(*(result for result in Result if not result.is_success))

    @property
    def reported(self) -> Positions:
        """The rows that belong in the error report."""
        return np.flatnonzero(self.failed | self.warned)

    def having(self, *results: Result) -> Mask:
        return np.isin(self.codes, [CODES[result] for result in results])

    def result(self, position: int) -> Result:
        return list(Result)[int(self.codes[position])]


class Ledger:
    """The verdicts, with the outcomes that have come since. Not for use from two threads at once."""

    def __init__(self, verdicts: Verdicts) -> None:
        self.verdicts = verdicts
        self.record_ids: dict[int, str] = {}
        self._codes = verdicts.codes.copy()
        self._counts = np.bincount(self._codes, minlength=PENDING + 1)
        self._urls: dict[int, str] = {}
        self._texts: dict[str, int] = {"": 0}
        self._said = np.zeros(len(self._codes), np.int32)
        self._sentences = [""]

    def enter(self, outcome: Outcome) -> None:
        rows, code = outcome.positions, CODES[outcome.result]
        earlier = self._said[rows] if outcome.result.is_success else np.zeros(len(rows), np.int32)
        for index in np.unique(earlier).tolist():
            before = self._sentences[index]
            text = before if outcome.reason in before else f"{before} {outcome.reason}".strip()
            if text not in self._texts:
                self._texts[text] = len(self._sentences)
                self._sentences.append(text)
            self._said[rows[earlier == index]] = self._texts[text]
        self._counts -= np.bincount(self._codes[rows], minlength=PENDING + 1)
        joins = self.verdicts.joining[rows] & (outcome.result is Result.UPLOADED)
        self._codes[rows] = np.where(joins, CODES[Result.UNCHANGED], code)
        self._counts += np.bincount(self._codes[rows], minlength=PENDING + 1)
        for known, value in ((self.record_ids, outcome.record_id), (self._urls, outcome.url)):
            if value:
                known.update(dict.fromkeys(rows.tolist(), value))

    @property
    def pending(self) -> Positions:
        return np.flatnonzero(self._codes == PENDING)

    @property
    def pending_count(self) -> int:
        return int(self._counts[PENDING])

    @property
    def uploaded(self) -> Positions:
        return np.flatnonzero(self._codes == CODES[Result.UPLOADED])

    def counts(self) -> dict[Result, int]:
        """The rows settled so far."""
        return _totals(self._counts)

    def is_pending(self, positions: Positions) -> Mask:
        return np.asarray(self._codes[positions] == PENDING)

    def results(self, unconfirmed: Positions | None) -> Results:
        """Exactly one result per row, as things stand. Pending rows at `unconfirmed` may have reached the service.

        With None, nothing is being sent, and pending rows stay pending: the results of a check."""
        verdicts, codes = self.verdicts, self._codes.copy()
        successes = [PENDING, *(CODES[result] for result in Result if result.is_success)]
        told = np.flatnonzero(self._said)
        # A warning from the checks still holds for a row that arrived, and is beside the point for one that did not.
        kept = pc.if_else(pa.array(np.isin(codes[told], successes)), take(verdicts.reasons, told).fill_null(""), "")
        said = pa.array(self._sentences, pa.string()).take(self._said[told])
        reasons = patch(verdicts.reasons, told, pc.utf8_trim_whitespace(joined(kept, " ", said)))

        if unconfirmed is not None:
            doubtful = np.unique(unconfirmed[codes[unconfirmed] == PENDING])
            codes[doubtful] = CODES[Result.UNKNOWN]
            reasons = patch(reasons, doubtful, repeated(_UNCONFIRMED, len(doubtful)))
            pending = np.flatnonzero(codes == PENDING)
            codes[pending] = CODES[Result.NOT_SENT]
            reasons = patch(reasons, pending, repeated(_STOPPED_FIRST, len(pending)))
        warned = np.isin(codes, successes) & mask(reasons.is_valid())
        joiners = np.flatnonzero(verdicts.joining & (codes == CODES[Result.UNCHANGED]) & ~warned)
        reasons = patch(reasons, joiners, repeated(_JOINED, len(joiners)))

        followers = np.flatnonzero(verdicts.leads >= 0)
        leads = verdicts.leads[followers].astype(np.int64)
        arrived = np.isin(codes[leads], successes)
        codes[followers] = np.where(arrived, CODES[Result.MERGED], codes[leads])
        warned[followers] &= arrived
        own = pc.if_else(pa.array(arrived), take(reasons, followers), take(reasons, leads)).fill_null("")
        merged = joined("Merged into row ", numerals(verdicts.numbers[leads]), ", which is the same record. ", own)
        reasons = patch(reasons, followers, pc.utf8_rtrim_whitespace(merged))
        return Results(verdicts.numbers, codes, reasons, warned, dict(self.record_ids), dict(self._urls))


def results_of_check(checked: Checked) -> Results:
    """Each row's standing when nothing is being sent."""
    return Ledger(verdicts_of(checked, checked.ready, np.zeros(len(checked), np.bool_))).results(None)


def _totals(counts: NDArray[np.integer]) -> dict[Result, int]:
    return {result: int(counts[code]) for result, code in CODES.items()}
