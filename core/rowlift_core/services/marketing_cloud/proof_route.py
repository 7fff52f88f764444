"""Finds the staging shape that this account takes, with a job of one of the user's own rows that is read back."""

from dataclasses import asdict, replace

import numpy as np

from rowlift_core.columns import Positions, mask, take
from rowlift_core.mapping.recipe import Mode
from rowlift_core.services.batches import Batch, Done, Next, Round, Work
from rowlift_core.services.marketing_cloud.api import quoted
from rowlift_core.services.marketing_cloud.bulk_calls import SHAPES, BulkRefused, Phase
from rowlift_core.services.marketing_cloud.bulk_route import PROOF_ROW, SHAPE, BulkRoute, BulkState, Stage, anew
from rowlift_core.services.marketing_cloud.extension import LONGEST_KEY
from rowlift_core.services.marketing_cloud.sending import Sending, spread, uploaded

PROOF, CHOICE = "proof", "choice"
# Notes.
_TRIAL = "proof_trial"  # the row to send, and how a read of it stood beforehand
_REFUSED_ROWS = "proof_refused_rows"
_CANDIDATES = 6
_MOST_REFUSED_ROWS = 3


def plan_proof(so_far: Round, sending: Sending, positions: Positions) -> Batch:
    if trial := so_far.notes.get(_TRIAL):
        return Batch(asdict(BulkState(PROOF, SHAPES[0])), np.array([trial["row"]], np.int64))
    rows = so_far.rows
    if len(others := np.setdiff1d(positions, so_far.notes.get(_REFUSED_ROWS, ()), assume_unique=True)):
        positions = others
    if rows.compared and sending.has_key:
        shows = mask(take(rows.record_ids, positions).is_null())
        for field in sending.fields:
            if not field.key:
                shows |= mask(take(rows.changes[field.name], positions).is_valid())
        positions = positions[shows] if shows.any() else positions
    return Batch({"route": CHOICE}, spread(positions, _CANDIDATES))


class ChoiceRoute:
    """Picks a row that is absent or differs, so that reading it back will show a change."""

    def __init__(self, sending: Sending) -> None:
        self._sending = sending

    def step(self, work: Work) -> Done:
        sending, index, was = self._sending, 0, "absent"
        if sending.has_key:
            held = sending.read_back(work.positions)
            match sending.mode:
                case "add-only":
                    shows = ~held.present
                case "update-only":
                    shows = held.present & ~held.agrees
                case _:
                    shows = ~held.agrees
            index = int(np.argmax(shows))
            was = "same" if held.agrees[index] else "different" if held.present[index] else "absent"
        return Done(notes={_TRIAL: {"row": int(work.positions[index]), "was": was}})

    recover = step


class ProofRoute(BulkRoute):
    @property
    def mode(self) -> Mode:
        if self.sending.mode != "overwrite":
            return self.sending.mode
        return "add-and-update" if self.sending.has_key else "add-only"

    def step(self, work: Work) -> Next | Done:
        if len(self.sending.extension.key) > LONGEST_KEY:
            why = f"It takes only data extensions whose external key has at most {LONGEST_KEY} characters."
            return self._give_up(BulkState(PROOF, refusal=why))
        step = super().step(work)
        return replace(step, doing="Trying Bulk Data Ingest with one row") if isinstance(step, Next) else step

    def recover(self, work: Work) -> Next | Done:
        state = BulkState(**work.state)
        if state.stage == Stage.STAGE and work.loss_status == 500:
            # A shape that the service cannot read may be met with a fault of its own. Each gets a second chance.
            state = _with_next_shape(state, work.loss) if work.losses % 2 == 0 else state
            return self._next(work, replace(state, stage=Stage.DISCARD))
        return super().recover(work)

    def _after_refusal(self, work: Work, state: BulkState, refusal: BulkRefused) -> Next | Done:
        why = quoted(str(refusal))
        if not state.setbacks and self._job(state).phase() is not Phase.OPEN:
            return self._try_again(work, state, why)  # it may have expired, which says nothing about the shape
        return self._next(work, replace(_with_next_shape(state, why), stage=Stage.DISCARD))

    def _finish(self, work: Work, state: BulkState, phase: Phase) -> Next | Done:
        sending, was = self.sending, work.notes[_TRIAL]["was"]
        summary = self._job(state).summary()
        proved = {SHAPE: state.shape, PROOF_ROW: [int(work.positions[0]), was == "absent"], _TRIAL: None}
        if not sending.has_key:
            if sending.rowset.count() > state.before and summary.saved != 0:
                return Done(tuple(sending.confirm(work.positions)), proved)
        else:
            held = sending.read_back(work.positions)
            if was == "same":  # no row could show a change, so the service's own count must serve
                shown = phase is Phase.COMPLETE and summary.saved == 1 and held.agrees[0]
            else:
                shown = held.agrees[0] or (was == "absent" and held.present[0])
            if shown:
                return Done(tuple(uploaded(work.positions, held, held.present)), proved)
        state = replace(state, sent=False)
        refused = list(work.notes.get(_REFUSED_ROWS, ()))
        if summary.errors and len(refused) < _MOST_REFUSED_ROWS:  # the fault may be this row's
            return Done(notes={_TRIAL: None, _REFUSED_ROWS: [*refused, int(work.positions[0])]})
        if phase is not Phase.COMPLETE and not state.setbacks:
            return self._next(work, anew(replace(state, setbacks=1)))
        return self._next(work, anew(_with_next_shape(state, "A trial with one row did not arrive.")))


def _with_next_shape(state: BulkState, why: str) -> BulkState:
    later = SHAPES[SHAPES.index(state.shape) + 1 :]
    return replace(state, shape=later[0]) if later else replace(state, refusal=why)
