"""Decides how each row travels, and cuts the rows into batches."""

import numpy as np
import pyarrow.compute as pc

from rowlift_core.columns import Mask, Positions, distinct, mask
from rowlift_core.services.batches import Batch
from rowlift_core.services.marketo import files
from rowlift_core.services.marketo.api import PER_CALL
from rowlift_core.services.marketo.groups import Program, StaticList
from rowlift_core.services.marketo.outgoing import Outgoing
from rowlift_core.services.marketo.stages import Direct, Upload

LANES = 2  # imports that Marketo runs at once
_CALLS_PER_IMPORT = 6


def lanes_for(outgoing: Outgoing) -> int:
    return 1 if isinstance(outgoing.group, StaticList) else LANES


def plan(outgoing: Outgoing, positions: Positions, file_bytes: int) -> list[Batch]:
    """`outgoing` holds the rows at `positions`. Each has its own key and goes one way, so batches cannot clash."""
    is_direct = _goes_direct(outgoing)
    # A call or a file carries one program status.
    statuses = distinct(outgoing.membership)[1]
    if not isinstance(outgoing.group, Program):
        statuses = np.zeros_like(statuses)
    batches = []
    if not is_direct.all():
        sizes = files.row_bytes(outgoing.table)
        header = sum(len(name.encode()) + 1 for name in outgoing.table.column_names)
        for places in _split(~is_direct, statuses):
            pieces = files.cut(sizes[places], max(file_bytes - header, 1), lanes_for(outgoing))
            batches += [Batch(Upload().state, positions[places[piece]]) for piece in pieces]
    has_record = mask(pc.is_valid(outgoing.rows.record_ids))
    for places in _split(is_direct, statuses * 4 + has_record * 2 + outgoing.writes):
        starts = range(0, len(places), PER_CALL)
        batches += [Batch(Direct().state, positions[places[start : start + PER_CALL]]) for start in starts]
    return batches


def count_calls(outgoing: Outgoing) -> tuple[int, int]:
    """Roughly how many calls these rows take, and how many of the rows go in files."""
    is_direct, joins = _goes_direct(outgoing), mask(pc.is_valid(outgoing.membership))
    imported = int((~is_direct).sum())
    calls = sum(-(-int((is_direct & flags).sum()) // PER_CALL) for flags in (outgoing.writes, joins))
    file_bytes = outgoing.table.nbytes * imported // max(len(is_direct), 1)
    return calls + -(-file_bytes // files.FILE_BYTES) * _CALLS_PER_IMPORT, imported


def _goes_direct(outgoing: Outgoing) -> Mask:
    if outgoing.rows.undoing:
        return np.ones(len(outgoing.rows), np.bool_)
    is_direct = outgoing.unfit_for_import
    if isinstance(outgoing.group, Program):
        # A program's import sets a status, which could move back someone who is further on.
        is_direct = is_direct | mask(pc.is_null(outgoing.membership))
    # Rows that only join go by ID, unless they are so many that a file of their keys takes fewer calls.
    if np.sum(~outgoing.writes & ~is_direct) <= _CALLS_PER_IMPORT * PER_CALL:
        is_direct = is_direct | ~outgoing.writes
    return is_direct


def _split(chosen: Mask, kinds: np.ndarray) -> list[Positions]:
    return [np.flatnonzero(chosen & (kinds == kind)) for kind in np.unique(kinds[chosen])]
