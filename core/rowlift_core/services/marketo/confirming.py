"""Finds changes that Marketo accepted and did not make, as it does for a field set to Block Field Updates."""

from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from rowlift_core.columns import Mask, Positions, mask
from rowlift_core.errors import RowliftError
from rowlift_core.services.batches import Done, Next, Outcome, Result, Work
from rowlift_core.services.marketo.api import PER_CALL
from rowlift_core.services.marketo.finding import Finder
from rowlift_core.services.marketo.outgoing import Outgoing
from rowlift_core.services.marketo.stages import Confirm, packed, unpacked
from rowlift_core.services.marketo.stores import Store


def then_confirm(work: Work, written: Positions, done: Done) -> Next | Done:
    """End a batch, by way of a look at the rows at `written` that changed a record that we had read."""
    changed = written[mask(pc.is_valid(work.rows.record_ids))[written]]
    if not len(changed):
        return done
    stage = Confirm(packed(changed, len(work.positions)))
    return Next(stage.state, doing="Checking the changes", progress=1, outcomes=done.outcomes, notes=done.notes)


def confirm(work: Work, stage: Confirm, store: Store) -> Done:
    """One call samples every field. Only a field that fails there is read for all of its rows."""
    positions = work.positions[unpacked(stage.changed)]
    outgoing = Outgoing(work.all_rows.take(positions), store, None)
    changing = {name: np.flatnonzero(mask(pc.is_valid(column))) for name, column in outgoing.changes.items()}
    outcomes = []
    if changing:
        finder, share = Finder(store), max(PER_CALL // len(changing), 1)
        # A block spares empty fields, so the rows that replace a value are the telling ones.
        telling = (
            rows[np.argsort(mask(pc.is_null(outgoing.rows.stored[name]))[rows], kind="stable")[:share]]
            for name, rows in changing.items()
        )
        with suppress(RowliftError):  # the rows have their results already
            sampled = _kept(finder, outgoing, np.unique(np.concatenate(list(telling))))
            for name in (name for name in changing if sampled[name].any()):
                rows = changing[name]
                warning = (
                    f"Marketo accepted the row but left {store.fields[name].label} as it was. "
                    "Ask an administrator whether updates to that field are blocked."
                )
                outcomes.append(Outcome(positions[rows[_kept(finder, outgoing, rows)[name]]], Result.UPLOADED, warning))
    return Done(tuple(outcomes))


def _kept(finder: Finder, outgoing: Outgoing, places: Positions) -> dict[str, Mask]:
    """For each field, the rows that changed it and whose record still has the old value."""
    rows = outgoing.rows.take(places)
    matches = finder.find(rows.values.select(outgoing.table.column_names), rows.record_ids)
    now = matches.single()
    return {
        name: (matches.counts == 1)
        & mask(pc.is_valid(rows.changes[name]))
        & mask(pc.equal(now[name].fill_null(""), rows.stored[name].fill_null("")))
        for name in outgoing.changes
    }
