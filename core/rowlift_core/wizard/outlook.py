"""What pressing Upload would do, in words."""

from dataclasses import dataclass

import numpy as np

from rowlift_core.accounts import Account
from rowlift_core.comparing.comparison import Comparison
from rowlift_core.comparing.lookups import BLOCK_ROWS
from rowlift_core.services.connector import Cost, Destination
from rowlift_core.upload.stored import Upload
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted, duration, listed


@dataclass(frozen=True)
class Outlook:
    sentence: str  # what will happen, to which account, with the calls and time
    undo: str  # whether it can be undone, and what the full comparison would take
    cautions: tuple[str, ...]  # things that look like a mistake
    notices: tuple[str, ...]
    rows_to_send: int
    cost: Cost
    rows_replaced: int | None  # set for an overwrite, which needs confirming
    rows_missing: int  # rejected or left out


def outlook(wizard: Wizard, comparison: Comparison) -> Outlook:
    destination, account = wizard.destination, wizard.account
    assert destination is not None
    assert account is not None
    sending = np.flatnonzero(comparison.to_send)
    # For so many rows, any rows of the right number cost the same, and the first ones need no copying.
    rows = comparison.rows.take(sending if len(sending) <= BLOCK_ROWS else np.arange(len(sending)))
    cost = destination.upload_cost(rows) if len(sending) else Cost(0, 0)
    creates = destination.creates(rows, wizard.recipe) if len(sending) else []
    sweeping = [changes.field.label for changes in comparison.by_field if changes.looks_wrong]
    cautions = [_about_sweeping(sweeping)] if sweeping else []
    if comparison.overwrites and destination.can_look_up:
        counts = comparison.counts
        if (removed := (destination.rows_replaced or 0) - counts.changed - counts.unchanged) > 0:
            cautions.append(f"The overwrite removes {counted(removed, 'stored row')} that the file does not send.")
    cautions += map(went_before, earlier_uploads(wizard)[:1])
    notices = [f"The upload also creates {listed(creates)}."] if creates else []
    return Outlook(
        sentence=_sentence(comparison, destination, account, len(sending), cost),
        undo=_undo_sentence(comparison, destination),
        cautions=tuple(cautions),
        notices=(*notices, *destination.notices),
        rows_to_send=len(sending),
        cost=cost,
        rows_replaced=destination.rows_replaced,
        rows_missing=int((comparison.checked.rejected | comparison.checked.left_out).sum()),
    )


def earlier_uploads(wizard: Wizard) -> list[Upload]:
    """Uploads of this same file to this same target, newest first."""
    account, destination, sheet = wizard.account, wizard.destination, wizard.sheet
    if account is None or destination is None or sheet is None:
        return []
    same = sheet.fingerprint, destination.title
    return [one for one in wizard.context.history.of(account) if (one.summary.fingerprint, one.summary.title) == same]


def went_before(upload: Upload) -> str:
    summary = upload.summary
    when = f"{summary.started.astimezone():%d %B %Y at %H:%M}".lstrip("0")
    if summary.standing is Standing.UNFINISHED:
        return (
            f"An upload of this file to {summary.title} began on {when} and is unfinished. A new one takes its place."
        )
    return f"This file already went to {summary.title} on {when}."


def _about_sweeping(labels: list[str]) -> str:
    return (
        f"Worth a look: {listed(labels, most=3)} would change on nearly every record that is already there. "
        "That is fine if the file is newer, but a column matched to the wrong field looks the same."
    )


def _sentence(comparison: Comparison, destination: Destination, account: Account, sending: int, cost: Cost) -> str:
    counts = comparison.counts
    place = f'{destination.title}, in the {account.service.label} account "{account.name}"'
    effort = f"It takes about {duration(cost.seconds)} and {counted(cost.calls, 'call')}"
    if not sending:
        why = "Every row that passed is already in" if counts.unchanged else "No row is ready for"
        return f"{why} {place}, so there is nothing to send."
    if destination.rows_replaced is not None:
        held = counted(destination.rows_replaced, "row")
        return f"Upload will replace all {held} in {place}, with the file's {counted(sending, 'row')}. {effort}."
    if not comparison.complete:
        return f"Upload will send {counted(sending, 'row')} to {place}. {effort}."
    actions = {
        f"add {counted(counts.new, 'new record')}": counts.new,
        f"change {counted(counts.changed, 'record')}": counts.changed,
        f"enrol {counted(counts.joining, 'unchanged record')}": counts.joining,
    }
    return f"Upload will {listed(action for action, count in actions.items() if count)} in {place}. {effort}."


def _undo_sentence(comparison: Comparison, destination: Destination) -> str:
    if comparison.overwrites:
        return "You can undo this: Rowlift first saves a complete copy of what is there now."
    if not destination.can_look_up:
        return "This cannot be undone: Rowlift has no way to look these records up, and undo deletes nothing."
    if comparison.complete:
        counts = comparison.counts
        if counts.new and not counts.changed:
            return "New records are there to stay: undo never deletes one."
        stay = " New records stay, as undo never deletes one." if counts.new else ""
        return f"You can undo this: Rowlift keeps the values that it replaces.{stay}"
    cost = comparison.full_cost
    return (
        "This cannot be undone, and the counts are estimates, because only a sample was compared. Comparing every "
        f"row takes about {counted(cost.calls, 'call')} and {duration(cost.seconds)}."
    )
