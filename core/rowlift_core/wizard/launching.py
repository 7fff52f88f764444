"""Starting an upload, continuing one, and taking its failed rows back to Review."""

from dataclasses import replace

import numpy as np

from rowlift_core.accounts import Account
from rowlift_core.columns import take
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.services.batches import Result
from rowlift_core.services.connector import NEW_RECORD, Destination, Job
from rowlift_core.services.patience import Unrecorded
from rowlift_core.upload.frozen import Frozen
from rowlift_core.upload.ledger import verdicts_of
from rowlift_core.upload.run import Run
from rowlift_core.upload.stored import Upload
from rowlift_core.upload.summary import AccountLabel, Standing, Summary
from rowlift_core.watch import Watch
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.outlook import Outlook, earlier_uploads, outlook
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted

TRIAL_ROWS = 5


def start(
    wizard: Wizard, watch: Watch | None = None, *, rows_replaced: int | None = None, accept_missing: bool = False
) -> Run:
    """Freeze the rows. An overwrite needs the number of rows that the user agreed to replace."""
    context, watch = wizard.context, watch or Watch()
    shown = wizard.comparison
    settle_earlier(wizard, watch)
    wizard.forget_comparison(if_stale=True)
    comparison = wizard.compare(watch)
    if (
        shown
        and shown is not comparison
        and shown.complete
        and (not comparison.complete or shown.counts != comparison.counts)
    ):
        raise RowliftError("The records have changed since you reviewed them, so nothing was sent. Review them again.")
    destination, account, sheet = wizard.destination, wizard.account, wizard.sheet
    assert destination is not None
    assert account is not None
    assert sheet is not None
    ahead, copy = outlook(wizard, comparison), None
    if comparison.overwrites:
        _confirm_overwrite(ahead, rows_replaced, accept_missing=accept_missing)
        with wizard.watching(watch):
            copy = destination.copy_everything()
        if len(copy) != rows_replaced:
            raise RowliftError(
                f"There are now {counted(len(copy), 'row')} in {destination.title}, not {rows_replaced:,}, so nothing "
                "was sent. Choose it again, and confirm the new number."
            )
    for earlier in earlier_uploads(wizard):
        if earlier.summary.standing is Standing.UNFINISHED:
            _give_way(earlier, context, destination)

    watch.report("Keeping a safe copy of the rows")
    can_restore = comparison.complete and destination.can_look_up
    summary = Summary(
        name=wizard.recipe.name or sheet.name,
        file_name=sheet.name,
        file_path=wizard.path.absolute() if wizard.path else None,
        fingerprint=sheet.fingerprint,
        label=AccountLabel.model_validate(account, from_attributes=True),
        title=destination.title,
        recipe=wizard.recipe.changed(target=destination.pinned.changed(status=wizard.recipe.target.status)),
        rows=len(sheet),
        started=context.clock.now(),
        expected_seconds=ahead.cost.seconds,
        undo_from="copy" if comparison.overwrites else "values" if can_restore else None,
    )
    joining = comparison.joining & comparison.complete & (not comparison.overwrites)
    frozen = Frozen(comparison.rows, verdicts_of(comparison.checked, comparison.to_send, joining))
    upload = context.history.create(summary, frozen, wizard.answers.edits.applied_to(sheet), copy)
    wizard.remember()
    _forget_new_records(wizard)
    wizard.forget_comparison()  # it is about to be out of date
    return Run(upload, destination)


def settle_earlier(wizard: Wizard, watch: Watch) -> None:
    """Wait for what an unfinished upload of this file still has on its way: two that overlap can make duplicates."""
    if wizard.account is None or wizard.destination is None:
        return
    for earlier in earlier_uploads(wizard):
        if can_continue(wizard.context, earlier) and earlier.has_rows_out():
            watch.report("Waiting for the rows that an unfinished upload of this file had already sent")
            Run(earlier, reopen(wizard.context, wizard.account, earlier.summary.recipe, watch)).settle(watch)
            _give_way(earlier, wizard.context, wizard.destination)
            wizard.forget_comparison()


def can_reach(context: Context, upload: Upload) -> bool:
    """Whether the upload can still be continued, retried or undone."""
    account = upload.summary.account
    return upload.has_rows and (not account.practice or context.is_current_practice(account))


def can_continue(context: Context, upload: Upload) -> bool:
    return upload.summary.standing is Standing.UNFINISHED and can_reach(context, upload)


def account_for(context: Context, upload: Upload) -> Account:
    """The account that an upload went to. If it is not saved, connecting raises `KeyRefused`: ask for its secret."""
    account = upload.summary.account
    if account.practice and not context.is_current_practice(account):
        raise RowliftError("The practice services start afresh each time Rowlift opens. Make a new practice upload.")
    saved = [one for one in context.accounts.all() if one.identity == account.identity]
    return next((one for one in saved if one.name == account.name), saved[0] if saved else account)


def reopen(context: Context, account: Account, recipe: Recipe, watch: Watch | None) -> Destination:
    connector = context.connect(account)
    with connector.api.watched(watch):
        return connector.open(recipe.target)


def resume(context: Context, upload: Upload, account: Account | None = None, watch: Watch | None = None) -> Run:
    """Continue from the frozen rows. Give `account` to use a new secret."""
    summary = upload.summary
    destination = reopen(context, account or account_for(context, upload), summary.recipe, watch)
    overtaken = any(
        other.id > upload.id and other.summary.title == summary.title for other in context.history.of(summary.account)
    )
    # Elsewhere a second write of one record updates it, and does no harm.
    could_duplicate = destination.must_look_up and not destination.overwrites
    return Run(upload, destination, look_again=overtaken and could_duplicate)


def retry(context: Context, upload: Upload, account: Account | None = None, watch: Watch | None = None) -> Wizard:
    """A wizard, ready for Review, on the rows that failed. Unknown ones start as left out: they may have landed."""
    record = upload.record()
    failed = np.flatnonzero(record.results.failed)
    if upload.summary.undoes or not len(failed):
        raise RowliftError("This upload has no failed rows to fix.")
    wizard = Wizard(context)
    wizard.take_up(record.sheet.only(failed), upload.summary.recipe, upload.summary.file_path)
    wizard.earlier_reasons = take(record.results.reasons, failed)
    wizard.use_account(account or account_for(context, upload))
    if complaints := wizard.set_target(wizard.recipe.target, watch):
        raise RowliftError(" ".join(complaints))
    unknown = np.flatnonzero(record.results.having(Result.UNKNOWN)[failed])
    if len(unknown):
        wizard.change(wizard.answers.with_edits(wizard.answers.edits.leaving_out(unknown)), undoable=False)
    upload.give_up(context.clock.now(), "Its remaining rows were taken back to Review.")
    return wizard


def job_details(context: Context, upload: Upload, job_id: str, watch: Watch | None = None) -> Job:
    connector = context.connect(account_for(context, upload))
    with connector.api.watched(watch):
        return connector.job(job_id)


def delete_job(context: Context, upload: Upload, job_id: str) -> None:
    connector = context.connect(account_for(context, upload))
    with upload.claimed(), connector.api.using(Unrecorded(context.clock)):
        connector.delete_job(job_id)


def _forget_new_records(wizard: Wizard) -> None:
    """A row that the user called new is about to have a record, and a second upload must not make another."""
    answers = wizard.answers
    kept = {row: record for row, record in answers.edits.decisions.items() if record != NEW_RECORD}
    if kept != answers.edits.decisions:
        wizard.change(answers.with_edits(replace(answers.edits, decisions=kept)), undoable=False)


def _give_way(earlier: Upload, context: Context, destination: Destination) -> None:
    would_repeat = not destination.can_look_up and not destination.overwrites and earlier.has_rows
    if would_repeat and earlier.record().results.having(Result.UPLOADED, Result.UNKNOWN).any():
        raise RowliftError(
            f"An unfinished upload has already sent part of this file to {destination.title}, and starting "
            "again could add those rows twice. Continue that upload, or give it up in History."
        )
    earlier.give_up(context.clock.now(), "The same file was uploaded again.")


def _confirm_overwrite(ahead: Outlook, rows_replaced: int | None, *, accept_missing: bool) -> None:
    if not ahead.rows_to_send:
        raise RowliftError("No row is ready, and Rowlift will not overwrite with nothing. Fix the rows first.")
    if rows_replaced != ahead.rows_replaced:
        raise RowliftError(f"An overwrite replaces all {ahead.rows_replaced} rows held now. Confirm that number first.")
    if ahead.rows_missing and not accept_missing:
        raise RowliftError(
            f"The overwrite would lack {counted(ahead.rows_missing, 'row')} of the file. Fix them, or accept that."
        )
