"""Waits out an import whose batch ID was lost.

No call lists imports, and two that overlap can each create the same person. So nothing is sent again until the
lost one must be over. The queue is first in, first out: once a harmless import placed behind it has ended, it has
at least begun, and a sample of its rows shows when it has stopped writing.
"""

from dataclasses import replace

import numpy as np

from rowlift_core.columns import take, take_rows
from rowlift_core.services.batches import Done, Next
from rowlift_core.services.failures import Lost
from rowlift_core.services.marketo.api import PER_CALL, Declined
from rowlift_core.services.marketo.finding import Finder
from rowlift_core.services.marketo.importing import Import, read_status, submit
from rowlift_core.services.marketo.polling import poll_wait
from rowlift_core.services.marketo.stages import Outwait
from rowlift_core.services.marketo.stores import People

# An import by ID only updates, and nobody has this ID.
_MARKER_FILE = b"id\n0\n"
# The batch IDs just below the marker's are likely to include the lost one.
_NEIGHBOURS = 4
_MOST_RESENDS = 2  # after that, something about the file itself is in the way
_GRACE = 2.0
_GRACE_UNMARKED = 15.0
_SLOW_PACE = 1000  # rows a second


def outwait(job: Import, stage: Outwait) -> Next | Done:
    if stage.marker is not None and stage.until is None:
        return _follow_marker(job, stage, stage.marker)
    sampled, held, holds_last = _look(job)
    if held == job.length:
        return job.read_back(np.arange(job.length))
    is_still = held == stage.held
    stage = replace(stage, held=held, has_grown=stage.has_grown or 0 <= stage.held < held)
    if stage.until is None:
        return _place_marker(job, stage)
    has_finished = holds_last and (stage.has_grown or job.outgoing.rows.compared)
    if not is_still or not (has_finished or job.now >= stage.until):
        # Long enough for a slow import to reach the next row of the sample.
        return _waiting(stage, max(_GRACE, min(job.length / max(sampled, 1) / 50, 10)))
    if held or (stage.earlier >= _MOST_RESENDS and job.outgoing.store.answers_queries):
        return job.settle_doubt(stage.earlier, "Marketo's answer to the import was lost.")
    return job.again(stage.earlier)


def _look(job: Import) -> tuple[int, int, bool]:
    """Of rows spread through the file: how many were asked about, how many are held, and whether the last is."""
    outgoing = job.outgoing
    if not outgoing.store.answers_queries:
        return 0, 0, False
    places = np.unique(np.linspace(0, job.length - 1, PER_CALL).astype(np.int64))
    written = take_rows(outgoing.table, places)
    matches = Finder(outgoing.store).find(written, take(outgoing.rows.record_ids, places))
    is_held = matches.holding(written).counts > 0
    return len(places), int(is_held.sum()), bool(is_held[-1])


def _place_marker(job: Import, stage: Outwait) -> Next:
    store = job.outgoing.store
    if isinstance(store, People):
        route = store.route()
        try:
            marker = submit(job.api, replace(route, params={**route.params, "lookupField": "id"}), _MARKER_FILE, "csv")
        except Declined:
            pass
        else:
            return _waiting(replace(stage, marker=marker, since=job.now), poll_wait(1, 0, None))
    return _waiting(replace(stage, until=_deadline(job, _GRACE_UNMARKED)), _GRACE)


def _follow_marker(job: Import, stage: Outwait, marker: int) -> Next:
    grace = _GRACE
    for ahead in range(stage.ahead, min(_NEIGHBOURS + 1, marker)):
        route = job.route if ahead else job.outgoing.store.route()
        try:
            status = read_status(job.api, route, marker - ahead, is_guess=ahead > 0)
        except Declined, Lost:
            if not ahead:
                raise
            # Any error may be Marketo's answer to a batch ID that never existed, or that is someone else's.
            grace = _GRACE_UNMARKED
            continue
        if status and not status.is_over:
            return _waiting(replace(stage, ahead=ahead), poll_wait(0, job.now - stage.since, None))
    return _waiting(replace(stage, until=_deadline(job, grace)), 0)


def _deadline(job: Import, grace: float) -> float:
    return job.now + grace + job.length / (job.pace / 2 if job.pace else _SLOW_PACE)


def _waiting(stage: Outwait, seconds: float) -> Next:
    return Next(stage.state, seconds, sent=True, doing="Marketo's answer was lost. Finding out whether it has the rows")
