"""One file's way through Marketo's import queue, and the accounting for its rows afterwards."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rowlift_core.columns import Positions
from rowlift_core.services.api import Call
from rowlift_core.services.batches import REMARK, Done, Next, Outcome, Result, State, Work
from rowlift_core.services.failures import Lost
from rowlift_core.services.marketo import files
from rowlift_core.services.marketo.api import (
    NOT_FOUND,
    PER_CALL,
    TOO_LARGE,
    Declined,
    Item,
    MarketoApi,
    results,
    understood,
)
from rowlift_core.services.marketo.confirming import then_confirm
from rowlift_core.services.marketo.outgoing import Outgoing
from rowlift_core.services.marketo.polling import poll_wait, queued_wait
from rowlift_core.services.marketo.reasons import refusal, warning
from rowlift_core.services.marketo.stages import Direct, Upload, Watch, packed
from rowlift_core.services.marketo.stores import Route
from rowlift_core.words import counted

SMALLER_FILES = "file_bytes"  # a note: Marketo found files of twice this size too large
_PACE = "rows_a_second"
_IMPORTING = "Marketo is importing the rows"
_QUEUE_NEWS_SECONDS = 10
# Reading back more rows than this costs more calls and time than importing them again.
_MOST_READ_BACK = 50 * PER_CALL


@dataclass(frozen=True)
class Status:
    name: str
    imported: int | None
    failed: int
    warned: int
    message: str

    @property
    def is_over(self) -> bool:
        return self.name in ("complete", "failed")


def read_status(api: MarketoApi, route: Route, batch_id: object, *, is_guess: bool = False) -> Status | None:
    """None if Marketo does not know the batch, as happens after 7 days."""
    try:
        found = results(api.read(Call("GET", f"{route.jobs}{batch_id}{route.status}", persists=not is_guess)))
    except Declined as declined:
        if declined.code in (NOT_FOUND, "610", "702", "1003", "1013"):
            return None
        raise
    with understood():
        return _status(found[0]) if found else None


def _status(item: Item) -> Status:
    message = str(item.get("message") or "")

    def number(worded: str, *keys: str) -> int | None:
        """A count may be absent, and still be given in the message."""
        given = [item[key] for key in keys if item.get(key) is not None] or re.findall(rf"(\d+) {worded}", message)
        return int(given[0]) if given else None

    return Status(
        item["status"].lower(),
        number("records? imported", "numOfLeadsProcessed", "numOfObjectsProcessed"),
        number("failed", "numOfRowsFailed") or 0,
        number("warning", "numOfRowsWithWarning") or 0,
        message,
    )


def submit(api: MarketoApi, route: Route, content: bytes, file_format: str) -> int:
    part = {"file": (f"rowlift.{file_format}", content, "text/csv")}
    reply = api.write(Call("POST", route.upload, {"format": file_format, **route.params}, files=part))
    with understood():
        return int(results(reply)[0]["batchId"])


@dataclass(frozen=True, eq=False)
class Import:
    work: Work
    outgoing: Outgoing
    file_format: str

    @property
    def api(self) -> MarketoApi:
        return self.outgoing.store.api

    @property
    def length(self) -> int:
        return len(self.work.positions)

    @property
    def now(self) -> float:
        return self.api.clock.now().timestamp()

    @property
    def pace(self) -> float | None:
        return self.work.notes.get(_PACE)

    @cached_property
    def route(self) -> Route:
        plain, group = self.outgoing.store.route(), self.outgoing.group
        return group.route(plain, self.outgoing.membership[0].as_py(), self.work.notes) if group else plain

    def upload(self, stage: Upload) -> Next | Done:
        content = files.write(self.outgoing.table, files.SEPARATORS[self.file_format])
        try:
            batch_id = submit(self.api, self.route, content, self.file_format)
        except Declined as declined:
            if declined.code != TOO_LARGE:
                raise
            if stage.earlier:
                return self.read_back(np.arange(self.length))
            if self.length == 1:
                return Done((Outcome(self.work.positions, Result.REJECTED, refusal(declined.said)),))
            return Done(notes={SMALLER_FILES: len(content) // 2})
        watch = Watch(str(batch_id), stage.earlier, self.now, self.now)
        return Next(watch.state, poll_wait(self.length, 0, self.pace), sent=True, doing=_IMPORTING)

    def watch(self, stage: Watch) -> Next | Done:
        status = read_status(self.api, self.route, stage.batch_id)
        if status is None:
            return self.settle_doubt(stage.earlier, "Marketo no longer has the result of this import.")
        if status.name == "failed":
            said = f"Marketo's import {stage.batch_id} failed: {status.message.rstrip('.') or 'it gave no reason'}."
            return self.settle_doubt(stage.earlier, said, {f"{REMARK}failed:{stage.batch_id}": said})
        if status.is_over:
            return self._account(stage, status)
        now, age = self.now, max(self.now - stage.since, 0)
        if status.name == "queued":
            wait = queued_wait(self.length, age, self.pace)
            # A file that waits behind our own running ones is no news.
            doing = _IMPORTING if self.pace or age < _QUEUE_NEWS_SECONDS else "Waiting in Marketo's import queue"
            return Next(replace(stage, seen_at=now).state, wait, sent=True, doing=doing)
        done, pace, notes = min((status.imported or 0) + status.failed, self.length), None, {}
        if done > stage.seen_rows and now > stage.seen_at:
            if stage.seen_rows:
                notes[_PACE] = (done - stage.seen_rows) / (now - stage.seen_at)
            pace = notes.get(_PACE, self.pace)
            stage = replace(stage, seen_at=now, seen_rows=done)
        wait = poll_wait(self.length - done, age, pace)
        return Next(stage.state, wait, True, _IMPORTING, done / self.length, notes=notes)

    def settle_doubt(self, earlier: int, why: str, notes: State | None = None) -> Next | Done:
        """The import is over, and any of its rows may have been written."""
        can_read = self.outgoing.store.answers_queries
        if not earlier and (self.length > _MOST_READ_BACK or not can_read):
            following: Next | Done = self.again(earlier)
        else:
            following = self.read_back(np.arange(self.length), why)
        return replace(following, notes=notes or {})

    def again(self, earlier: int) -> Next:
        return Next(Upload(earlier + 1).state, sent=True, doing="Sending the rows again")

    def read_back(self, places: Positions, why: str = "") -> Next | Done:
        if not self.outgoing.store.answers_queries:
            reason = f"{why} Marketo does not let Rowlift read these records back. Look for this one in Marketo."
            return Done((Outcome(self.work.positions[places], Result.UNKNOWN, reason.strip()),))
        stage = Direct(packed(places, self.length), in_doubt=True)
        return Next(stage.state, sent=True, doing="Checking which rows Marketo holds")

    def _account(self, stage: Watch, status: Status) -> Next | Done:
        failed = self._report(stage, "failures") if status.failed else {}
        if len(failed) > status.failed:  # the report and the count disagree, so neither is believed
            failed = {}
        rejected = self._outcomes(failed, Result.REJECTED)
        rest = np.setdiff1d(np.arange(self.length), list(failed), assume_unique=True)
        notes: dict[str, object] = {}
        if not self.pace and self.now > stage.seen_at and not stage.seen_rows and self.length > _MOST_READ_BACK:
            notes[_PACE] = self.length / (self.now - stage.seen_at)
        if len(rest) and (len(failed) != status.failed or status.imported != len(rest)):
            why = (
                f"Marketo's report on import {stage.batch_id} did not account for each of its "
                f"{counted(self.length, 'row')}: it counted {status.imported or 0:,} as imported and "
                f"{status.failed:,} as failed, and named {len(failed):,}."
            )
            following = self.read_back(rest, why)
            notes[f"{REMARK}counts:{stage.batch_id}"] = why + " Rowlift read the rest back." * isinstance(
                following, Next
            )
            return replace(following, outcomes=(*rejected, *following.outcomes), notes=notes)
        warned = self._report(stage, "warnings") if status.warned else {}
        if (unplaced := status.warned - len(warned)) > 0:
            notes[f"{REMARK}warnings:{stage.batch_id}"] = (
                f"Marketo warned about {counted(unplaced, 'row')} in import {stage.batch_id} without saying which. "
                "They were imported."
            )
        warned = {place: reason for place, reason in warned.items() if place not in failed}
        clean = Outcome(self.work.positions[np.setdiff1d(rest, list(warned), assume_unique=True)], Result.UPLOADED)
        done = Done((*rejected, *self._outcomes(warned, Result.UPLOADED), clean), notes)
        return then_confirm(self.work, rest[self.outgoing.writes[rest]], done)

    def _report(self, stage: Watch, which: str) -> dict[int, str]:
        with suppress(Declined, Lost):  # its rows can still be read back
            reply = self.api.read(Call("GET", f"{self.route.jobs}{stage.batch_id}/{which}.json", expects_json=False))
            separator, outgoing = files.SEPARATORS[self.file_format], self.outgoing
            return files.trace(reply.content, separator, outgoing.table, outgoing.keys.column_names)
        return {}

    def _outcomes(self, reasons: Mapping[int, str], result: Result) -> list[Outcome]:
        places = defaultdict(list)
        for place in sorted(reasons):
            places[reasons[place]].append(place)
        word = refusal if result is Result.REJECTED else warning
        return [Outcome(self.work.positions[some], result, word(said)) for said, some in places.items()]
