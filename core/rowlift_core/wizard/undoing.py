"""Previews the undoing of an upload, and runs it as an upload of its own."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rowlift_core.accounts import Account
from rowlift_core.checking.checked import Checked
from rowlift_core.checking.duplicates import Ranking
from rowlift_core.checking.filling import readable
from rowlift_core.columns import (
    NO_POSITIONS,
    Mask,
    mask,
    numerals,
    patch,
    repeated,
    take,
    take_rows,
    text_column,
    where,
)
from rowlift_core.comparing.comparison import record_names
from rowlift_core.comparing.reversal import Reversed, reload, reverse, whole_row_keys
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.reading.sheet import Sheet
from rowlift_core.services.batches import Result, Rows
from rowlift_core.services.connector import Destination
from rowlift_core.upload.frozen import Frozen, load_copy, thaw
from rowlift_core.upload.ledger import verdicts_of
from rowlift_core.upload.run import Run
from rowlift_core.upload.stored import Record, Upload
from rowlift_core.upload.summary import Standing
from rowlift_core.watch import Watch
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.launching import account_for, reopen
from rowlift_core.words import counted, duration


@dataclass(frozen=True, eq=False)
class UndoPreview:
    upload: Upload
    sentence: str
    notes: tuple[str, ...]  # what is left alone, and what cannot be reversed
    changes: pa.Table  # for people: Row, Field, Now, Will be
    kept: pa.Table  # for people: Row, Record, Why; the created records and the later edits
    rows_to_send: int
    expected_seconds: float
    destination: Destination
    recipe: Recipe
    frozen: Frozen
    sheet: Sheet


def why_no_undo(upload: Upload) -> str | None:
    summary = upload.summary
    if summary.undoes:
        return "This was itself an undo. To reverse it, upload the file again."
    if summary.undo_from is None:
        return f'"{summary.name}" cannot be undone: not every row was compared, so no earlier values were kept.'
    if not upload.has_rows:
        return f'"{summary.name}" can no longer be undone: its stored rows have expired or been deleted.'
    return None


def preview_undo(
    context: Context, upload: Upload, account: Account | None = None, watch: Watch | None = None
) -> UndoPreview:
    """Reads the service, and writes nothing."""
    if reason := why_no_undo(upload):
        raise RowliftError(reason)
    with upload.claimed():
        record, rows = upload.record(), thaw(upload.folder).rows
    summary, whole = upload.summary, upload.summary.undo_from == "copy"
    if summary.standing is Standing.UNFINISHED and record.results.having(Result.UNKNOWN).any():
        raise RowliftError(f'Some rows of "{summary.name}" are still on their way. Continue that upload, then undo it.')
    recipe = summary.recipe.changed(only=None)
    recipe = recipe if whole else recipe.with_target(mode="add-and-update")
    destination = reopen(context, account or account_for(context, upload), recipe, watch)
    with destination.api.watched(watch):
        if whole:
            reversal, sheet = _reload(upload, record, rows, destination)
        else:
            reversal, sheet = _reverse(record, rows, destination, recipe)

    nobody = np.zeros(len(sheet), np.bool_)
    leads, ranking = np.full(len(sheet), -1, np.int32), Ranking(None, nobody, sheet.row_numbers)
    checked = Checked((), reversal.rows.values, reversal.warnings, (), leads, nobody, ranking)
    frozen = Frozen(reversal.rows, verdicts_of(checked, reversal.to_send, nobody))
    sending = np.flatnonzero(reversal.to_send)
    seconds = destination.upload_cost(reversal.rows.take(sending)).seconds if len(sending) else 0
    fields = [destination.field(name) for name in reversal.rows.values.column_names]
    changes = _changes(reversal.rows, [] if whole else fields, sheet)
    if not len(sending):
        sentence = f"There is nothing that undo can put back in {summary.title}."
    elif whole:
        sentence = f"Undo will overwrite {summary.title} with the saved copy, {counted(len(sending), 'row')}."
    else:
        sentence = (
            f"Undo will put back {counted(len(changes), 'value')} on {counted(len(sending), 'record')} in "
            f"{summary.title}, in about {duration(seconds)}."
        )
    notes = (*_notes(reversal), *destination.irreversible)
    kept = _kept(frozen, fields, sheet)
    return UndoPreview(
        upload, sentence, notes, changes, kept, len(sending), seconds, destination, recipe, frozen, sheet
    )


def start_undo(context: Context, preview: UndoPreview) -> Run:
    original, now = preview.upload, context.clock.now()
    original.give_up(now, "It was undone.")
    summary = original.summary.model_copy(
        update={
            "name": f"Undo of {original.summary.name}",
            "fingerprint": "",
            "recipe": preview.recipe,
            "rows": len(preview.sheet),
            "started": now,
            "expected_seconds": preview.expected_seconds,
            "undo_from": None,
            "undoes": original.id,
            "standing": Standing.UNFINISHED,
            "ended": None,
            "message": "",
            "totals": None,
        }
    )
    return Run(context.history.create(summary, preview.frozen, preview.sheet), preview.destination)


def _reverse(record: Record, rows: Rows, destination: Destination, recipe: Recipe) -> tuple[Reversed, Sheet]:
    results = record.results
    wrote = np.logical_or.reduce([mask(column.is_valid()) for column in rows.changes.columns])
    positions = np.flatnonzero(wrote & results.having(Result.UPLOADED, Result.UNKNOWN, Result.UNCHANGED))
    if not len(positions):
        raise RowliftError("That upload changed nothing, so there is nothing to undo.")
    written = rows.take(positions)
    created = mask(written.record_ids.is_null())
    made = np.flatnonzero(np.isin(positions, np.fromiter(results.record_ids, np.int64)))
    ids = patch(written.record_ids, made, text_column([results.record_ids[row] for row in positions[made].tolist()]))
    known = dict(zip(where(ids.is_valid()).tolist(), ids.drop_null().to_pylist(), strict=True))
    now = destination.look_up(written.values, known, recipe)
    fields = [destination.field(name) for name in written.values.column_names]
    return reverse(written, created, now, fields), record.sheet.only(positions)


def _reload(upload: Upload, record: Record, rows: Rows, destination: Destination) -> tuple[Reversed, Sheet]:
    copy, arrived = load_copy(upload.folder), record.results.having(Result.UPLOADED, Result.UNKNOWN)
    if not arrived.any():
        raise RowliftError("That overwrite never took place, so there is nothing to undo.")
    if not len(copy):
        raise RowliftError(f"Nothing was in {destination.title} before, and undo deletes no record. Empty it there.")
    written, now = take_rows(rows.values, np.flatnonzero(arrived)), destination.copy_everything()
    fields = [destination.field(name) for name in copy.column_names if name in now.column_names]
    keys = [destination.record_keys(table) for table in (copy, written, now)]
    told_by = [field for field in fields if field.name in written.column_names and not field.has_default]
    columns = [
        key[0] if key else whole_row_keys(table, told_by) for key, table in zip(keys, (copy, written, now), strict=True)
    ]
    reversal = reload(copy, written, now, columns, fields)
    values = reversal.rows.values
    cells = pa.table({name: values[name].fill_null("") for name in values.column_names})
    sheet = replace(record.sheet, cells=cells, row_numbers=np.arange(len(cells)) + 2, damage=(), hidden=NO_POSITIONS)
    return reversal, sheet


def _changes(rows: Rows, fields: list[Field], sheet: Sheet) -> pa.Table:
    parts = [pa.table({"at": NO_POSITIONS, **dict.fromkeys(("Field", "Now", "Will be"), repeated(None, 0))})]
    for field in fields:
        at = where(rows.changes[field.name].is_valid())
        now, restored = take(rows.stored[field.name], at), take(rows.changes[field.name], at)
        if field.holds is Holds.SEVERAL:
            now, restored = restored, repeated("(removed)", len(at))
        parts.append(
            pa.table({"at": at, "Field": repeated(field.label, len(at)), "Now": readable(now), "Will be": restored})
        )
    table = pa.concat_tables(parts).sort_by("at")
    return table.set_column(0, "Row", numerals(sheet.row_numbers[table["at"].to_numpy()]))


def _kept(frozen: Frozen, fields: list[Field], sheet: Sheet) -> pa.Table:
    reasons = frozen.verdicts.reasons
    at = where(reasons.is_valid())
    names = record_names(take_rows(frozen.rows.values, at), fields)
    return pa.table({"Row": numerals(sheet.row_numbers[at]), "Record": names, "Why": take(reasons, at)})


def _notes(reversal: Reversed) -> list[str]:
    rows: dict[str, Mask] = {}
    for warning in reversal.warnings:
        rows.setdefault(warning.title, np.zeros_like(reversal.to_send))[warning.rows] = True
    return [f"{title}: {counted(int(its.sum()), 'record')}." for title, its in rows.items()]
