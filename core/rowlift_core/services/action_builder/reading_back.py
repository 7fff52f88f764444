"""Reads tags and connections back, because Action Builder drops them without a word."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.finding_again import LAG_SECONDS
from rowlift_core.services.action_builder.holdings import Holdings
from rowlift_core.services.action_builder.newcomers import Newcomers
from rowlift_core.services.action_builder.pages import Unlisted
from rowlift_core.services.action_builder.parts import Link, Mark, absent, attachments, entries_of, parts_of
from rowlift_core.services.api import Api
from rowlift_core.services.batches import Batch, Done, Outcome, Result, Round, Work
from rowlift_core.services.failures import Lost
from rowlift_core.words import listed

READ_BACK = "read_back"


def plan_read_back(so_far: Round, catalogue: Catalogue) -> list[Batch]:
    if not any(map(catalogue.meaning, so_far.rows.values.column_names)):
        return []
    checked = [one for note, rows in so_far.notes.items() if note.startswith(READ_BACK) for one in rows]
    unchecked = np.setdiff1d(so_far.uploaded, checked).tolist()
    return [Batch({READ_BACK: unchecked})] if unchecked else []


def read_back(api: Api, catalogue: Catalogue, newcomers: Newcomers, lengths: dict[str, int], work: Work) -> Done:
    positions: list[int] = work.state[READ_BACK]
    rows: dict[str, int] = {}
    wanted: list[tuple[str, Link | Mark]] = []
    for position, entry in zip(positions, entries_of(work.all_rows.take(np.array(positions))), strict=True):
        if record := work.record_ids.get(position, entry.record_id):
            rows[record] = position
            parts = parts_of(entry, catalogue, lambda one: newcomers.resolve(one, work.notes, work.record_ids))
            wanted += ((record, part) for part in attachments(parts))
    describe = _not_kept
    try:
        if wanted := absent(Holdings(api, catalogue.campaign, lengths), wanted):
            api.patience.wait(LAG_SECONDS, "Checking tags and connections once more.")
            wanted = absent(Holdings(api, catalogue.campaign, lengths), wanted)
    except Lost, Unlisted:
        describe = _not_confirmed
    by_record: defaultdict[str, list[Link | Mark]] = defaultdict(list)
    for record, part in wanted:
        by_record[record].append(part)
    outcomes = tuple(
        Outcome(np.array([rows[record]]), Result.UPLOADED, describe(parts), record)
        for record, parts in by_record.items()
    )
    return Done(outcomes, {f"{READ_BACK}:{positions[0]}": positions})


def _not_kept(parts: Sequence[Link | Mark]) -> str:
    lost_ends = {part.end.record_id for part in parts if isinstance(part, Link)}
    named = [one for one in parts if isinstance(one, Link) or not (one.end and one.end.record_id in lost_ends)]
    if any(isinstance(part, Mark) and part.removes for part in named):
        advice = "A tag in a universal section can be removed only by hand."
        return f"Action Builder did not carry out {listed(map(str, named))}. {advice}"
    advice = "Check there that it is switched on in this campaign, for this type of record."
    return f"Action Builder did not keep {listed(map(str, named))}. {advice}"


def _not_confirmed(parts: Sequence[Link | Mark]) -> str:
    return f"Rowlift could not read back {listed(map(str, parts))}. Check the record in Action Builder."
