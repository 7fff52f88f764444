"""What Marketo holds for the rows under review, and the rows for which that has no single answer."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import Column, Positions, flagged, patch, repeated, take, text_column
from rowlift_core.services.connector import NEW_RECORD, Choice, Found
from rowlift_core.services.marketo.api import Item
from rowlift_core.services.marketo.finding import Finder, Matches
from rowlift_core.services.marketo.groups import Group
from rowlift_core.words import listed

# A row with a memo must not go in an import, which would choose a record for itself.
PICKED = "picked"
NONE_OF = "none of:"  # the IDs of the records that the row is not, between spaces


def look_up(finder: Finder, group: Group | None, values: pa.Table, decisions: Mapping[int, str]) -> Found:
    length = len(values)
    picked = {row: record for row, record in decisions.items() if record != NEW_RECORD}
    matches = finder.find(values, _sparse(picked, length), "Looking the rows up in Marketo")
    declared_new = np.array(sorted(decisions.keys() - picked.keys()), np.int64)
    undecided = ~flagged(declared_new, length)
    memos = dict.fromkeys(picked, PICKED) | {
        row: NONE_OF + " ".join(one.id for one in choices)
        for row, choices in _candidates(matches, declared_new).items()
    }

    records = matches.only(undecided[matches.rows]).single()
    ids = records[matches.store.id_field.name]
    stored = {
        name: records[name] if name in records.schema.names else repeated(None, length) for name in values.schema.names
    }
    if group and group.field.name in stored:
        stored[group.field.name] = group.standing(ids, values[group.field.name])

    several = np.flatnonzero((matches.counts > 1) & undecided)
    unsearchable = np.flatnonzero(matches.unsearchable & undecided)
    return Found(
        ids,
        pa.table(stored),
        tuple(problem for problem in _problems(matches, values, several, unsearchable) if len(problem.rows)),
        _candidates(matches, np.union1d(several, unsearchable)),
        _sparse(memos, length),
    )


def _problems(matches: Matches, values: pa.Table, several: Positions, unsearchable: Positions) -> list[Problem]:
    key, noun = matches.store.keys[0], matches.store.noun
    label = listed(one.label for one in matches.store.keys)
    return [
        Problem(
            cause=Trouble.AMBIGUOUS,
            title=f"More than one {noun} matches",
            message=f"More than one {noun} in Marketo has this {label}. Choose the right one, or merge them there.",
            rows=several,
            field=key.name,
            values=take(values[key.name], several),
        ),
        Problem(
            cause=Trouble.AMBIGUOUS,
            title=f"A comma in {label}",
            message=f"Marketo cannot search for a value with a comma in it, so Rowlift cannot tell whether this "
            f"{noun} exists. Say that the row is new, or match it by another field.",
            rows=unsearchable,
            field=key.name,
            values=take(values[key.name], unsearchable),
        ),
    ]


def _candidates(matches: Matches, rows: Positions) -> dict[int, tuple[Choice, ...]]:
    wanted = matches.only(flagged(rows, matches.length)[matches.rows])
    found: dict[int, list[Choice]] = {row: [] for row in rows.tolist()}
    for row, record in zip(wanted.rows.tolist(), wanted.records.to_pylist(), strict=True):
        found[row].append(_choice(record, record[matches.store.id_field.name]))
    return {row: tuple(choices) for row, choices in found.items()}


def _choice(record: Item, record_id: str) -> Choice:
    name = " ".join(filter(None, (record.get("firstName"), record.get("lastName"))))
    updated = (record.get("updatedAt") or "")[:10]
    details = (f"ID {record_id}", record.get("company"), updated and f"updated {updated}")
    return Choice(record_id, name or "No name", ", ".join(filter(None, details)))


def _sparse(texts: Mapping[int, str], length: int) -> Column:
    rows = sorted(texts)
    return patch(repeated(None, length), np.array(rows, np.int64), text_column([texts[row] for row in rows]))


def others_of(memos: Column) -> Column:
    """The IDs that a row declared new must not be taken for; null for any other row."""
    return pc.if_else(pc.starts_with(memos, NONE_OF), pc.utf8_slice_codeunits(memos, len(NONE_OF)), None)
