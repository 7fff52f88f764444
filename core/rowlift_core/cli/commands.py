"""What each command does."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from rowlift_core.cli.invocation import Invocation, checked_rows
from rowlift_core.cli.lines import as_sent, changes_of, print_objects, rows_of
from rowlift_core.cli.status import Exit
from rowlift_core.cli.terminal import say, see_through, watched
from rowlift_core.columns import take, take_rows
from rowlift_core.comparing.comparison import Comparison
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe_file import load_recipe, recipe_text
from rowlift_core.reading.reader import read_file
from rowlift_core.services.batches import Result
from rowlift_core.upload.ledger import Ledger, Results, results_of_check
from rowlift_core.upload.progress import Ending
from rowlift_core.upload.report import save_report
from rowlift_core.upload.run import Run
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard import launching, undoing
from rowlift_core.wizard.outlook import Outlook, outlook
from rowlift_core.wizard.previews import sent_values
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted

_ROWS_TOLD = 10


def read(call: Invocation) -> Exit:
    recipe = load_recipe(call.arguments.recipe) if call.arguments.recipe else None
    with watched() as watch:
        sheet = read_file(call.arguments.file, call.read_options(recipe), watch)
    whole = np.ones(len(sheet), np.bool_)
    for damage in sheet.damage:
        place = f", {damage.column}" if damage.column else ""
        say(*(f"Row {number}{place}: {damage.message}" for number in sheet.row_numbers[damage.rows[:_ROWS_TOLD]]))
        whole[damage.rows] &= damage.column is not None
    if len(sheet.hidden):
        say(f"The sheet has {counted(len(sheet.hidden), 'hidden row')}, printed here with the rest.")
    print_objects(rows_of(take_rows(sheet.cells, np.flatnonzero(whole))))
    return Exit.ALL_WELL if whole.all() else Exit.SOME_FAILED


def suggest(call: Invocation) -> Exit:
    wizard = call.wizard()
    for one in wizard.suggest():
        if not one.sure:
            say(f"Not applied: {one.match.field} from {', '.join(one.match.rule.sources)}. {one.reason}")
    print(recipe_text(wizard.recipe, call.arguments.recipe.read_text(encoding="utf-8-sig")), end="")
    return Exit.ALL_WELL


def preview(call: Invocation) -> Exit:
    checked = checked_rows(call.wizard())
    print_objects(as_sent(take_rows(sent_values(checked), np.flatnonzero(checked.ready))))
    return _tell_failures(results_of_check(checked))


def check(call: Invocation) -> Exit:
    report = call.report_path(call.arguments.file, call.arguments.recipe)
    wizard = call.wizard()
    checked = _review(wizard)[0].checked
    results = results_of_check(checked)
    status = _tell_failures(results)
    kinds = {"ready": checked.ready, "merged": checked.merged, "rejected": checked.rejected}
    counts = {"rows": len(checked)} | {name: int(flags.sum()) for name, flags in kinds.items()}
    if report:
        with watched() as watch:
            save_report(report, wizard.answers.edits.cells, results, wizard.path, watch)
    _tell_totals(call, counts | ({"not_sent": int(checked.left_out.sum())} if checked.left_out.any() else {}))
    return status


def changes(call: Invocation) -> Exit:
    comparison, _ = _review(call.wizard())
    if not comparison.complete:
        say(f"These changes are from a sample of {int(comparison.seen.sum()):,} rows. Add --compare-all for all.")
    print_objects(changes_of(comparison))
    return _tell_failures(results_of_check(comparison.checked))


def upload(call: Invocation) -> Exit:
    arguments = call.arguments
    report = call.report_path(arguments.file, arguments.recipe)
    return _finish(call, _start(call, report), report, arguments.first, is_new=True)


def resume(call: Invocation) -> Exit:
    for stored, account in call.uploads():
        if stored.summary.standing is Standing.UNFINISHED:
            report = call.report_path(stored.summary.file_path)
            say(f'Continuing "{stored.summary.name}", to {stored.summary.title}.')
            with watched() as watch:
                run = launching.resume(call.context, stored, account, watch)
            return _finish(call, run, report)
    raise RowliftError("This account has no unfinished upload to continue.")


def undo(call: Invocation) -> Exit:
    stored, account = next((pair for pair in call.uploads() if not pair[0].summary.undoes), (None, None))
    if stored is None:
        raise RowliftError("This account has no upload to undo.")
    report = call.report_path(stored.summary.file_path)
    with watched() as watch:
        ahead = undoing.preview_undo(call.context, stored, account, watch)
    say(ahead.sentence, *ahead.notes)
    if call.arguments.yes:
        return _finish(call, undoing.start_undo(call.context, ahead), report)
    changed = rows_of(ahead.changes[:_ROWS_TOLD])
    say(*(f'Row {one["Row"]}, {one["Field"]}: "{one["Now"] or ""}" goes back to "{one["Will be"]}"' for one in changed))
    say(*(f"Row {one['Row']}, {one['Record']}: {one['Why']}" for one in rows_of(ahead.kept[:_ROWS_TOLD])))
    if len(ahead.changes) > _ROWS_TOLD or len(ahead.kept) > _ROWS_TOLD:
        say("...and more. --report lists every record that was created, or is left alone.")
    say("Nothing has been changed. Add --yes to do it.")
    if report:
        save_report(report, ahead.sheet.cells, Ledger(ahead.frozen.verdicts).results(None), stored.summary.file_path)
    if call.arguments.json:
        print_objects([{"rows": len(ahead.sheet), "ready": ahead.rows_to_send}])
    return Exit.ALL_WELL


def demo(call: Invocation) -> Exit:
    """The samples hold a few mistakes on purpose, so rejected rows are no failure here."""
    from rowlift_core.practice.samples import SAMPLES

    statuses = []
    for sample in SAMPLES.values():
        say("", f"{sample.title}: {sample.file.name}")
        fixed = dict.fromkeys(("report", "sheet", "replace_rows", "accept_missing", "first", "account"))
        call.arguments = Namespace(
            **vars(call.arguments) | fixed | {"file": sample.file, "recipe": sample.recipe, "practice": True}
        )
        statuses.append(upload(call))
    return max(statuses) if max(statuses) > Exit.SOME_FAILED else Exit.ALL_WELL


COMMANDS: Mapping[str, Callable[[Invocation], Exit]] = {
    command.__name__: command for command in (read, suggest, preview, check, changes, upload, resume, undo, demo)
}


def _review(wizard: Wizard) -> tuple[Comparison, Outlook]:
    checked_rows(wizard)
    with watched() as watch:
        comparison = wizard.compare(watch)
    ahead, counts = outlook(wizard, comparison), comparison.counts
    about = "" if comparison.complete else "Estimated from a sample: "
    say(
        f"{about}{counts.new:,} new, {counts.changed:,} changed, {counts.unchanged:,} unchanged, "
        f"{counts.ambiguous:,} ambiguous."
    )
    say(*map(str, comparison.by_field), *ahead.cautions, *ahead.notices, ahead.sentence, ahead.undo)
    return comparison, ahead


def _start(call: Invocation, report: Path | None) -> Run:
    """Apart from `upload`, so that the wizard's copy of the rows is freed before they are sent."""
    arguments, wizard = call.arguments, call.wizard()
    with watched() as watch:
        launching.settle_earlier(wizard, watch)
    comparison, ahead = _review(wizard)
    if ahead.rows_replaced is not None:
        if arguments.first:
            raise RowliftError("An overwrite sends every row in one job, so it has no --first. Leave that out.")
        if arguments.replace_rows != ahead.rows_replaced:
            held = counted(ahead.rows_replaced, "row")
            raise RowliftError(
                f"This overwrites the {held} held now. To go ahead, add --replace-rows {ahead.rows_replaced}."
            )
        if ahead.rows_missing and not arguments.accept_missing:
            _tell_failures(results := results_of_check(comparison.checked))
            if report:
                save_report(report, wizard.answers.edits.cells, results, wizard.path)
            missing = counted(ahead.rows_missing, "rejected or left-out row")
            raise RowliftError(f"The overwrite would lack {missing}. Fix them, or add --accept-missing.")
    with watched() as watch:
        return launching.start(
            wizard, watch, rows_replaced=arguments.replace_rows, accept_missing=arguments.accept_missing
        )


def _finish(call: Invocation, run: Run, report: Path | None, first: int | None = None, *, is_new: bool = False) -> Exit:
    call.failure = Exit.STOPPED
    halt = see_through(run, first)
    record = run.upload.record()
    status = _tell_failures(record.results)
    say(*record.remarks)
    if halt.ending is not Ending.FINISHED:
        never_began = halt.ending in (Ending.TROUBLE, Ending.NEEDS_KEY) and not run.has_written
        status = Exit.DID_NOT_START if never_began else Exit.STOPPED
        if never_began and is_new and run.destination.overwrites:
            say(halt.message)
            run.upload.delete()  # or a later `resume` would overwrite, and `undo` would not reach the upload before
        else:
            say(halt.message, "To continue, run: rowlift-cli resume")
    call.failure = max(status, Exit.SOME_FAILED)
    try:
        if report:
            with watched() as watch:
                say(f"The report, {report}, lists {counted(record.save_report(report, watch), 'row')}.")
    finally:
        _tell_totals(
            call, {"rows": len(record.results)} | {result.value: n for result, n in record.results.totals.items()}
        )
    return status


def _tell_failures(results: Results) -> Exit:
    rows = np.flatnonzero(results.having(Result.REJECTED) | results.warned)
    shown = rows[:_ROWS_TOLD]
    reasons = take(results.reasons, shown).to_pylist()
    say(*(f"Row {number}: {reason}" for number, reason in zip(results.numbers[shown], reasons, strict=True)))
    if len(rows) > len(shown):
        say(f"...and {counted(len(rows) - len(shown), 'more row')}. --report lists them all.")
    return Exit.SOME_FAILED if results.failed.any() else Exit.ALL_WELL


def _tell_totals(call: Invocation, totals: dict[str, int]) -> None:
    if call.arguments.json:
        print_objects([totals])
    else:
        parts = (f"{count:,} {name.replace('_', ' ')}" for name, count in totals.items() if count and name != "rows")
        print(f"{counted(totals['rows'], 'row')}: {', '.join(parts)}.", flush=True)
