"""Writes one record: as a rule in one call, with more only for what the signup helper cannot do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from rowlift_core.errors import RowliftError
from rowlift_core.services.action_builder import calls
from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.directory import Directory
from rowlift_core.services.action_builder.finding_again import (
    LAG_SECONDS,
    Search,
    Sighting,
    clock_note,
    wait_until_settled,
)
from rowlift_core.services.action_builder.holdings import Holdings
from rowlift_core.services.action_builder.identity import By, Identity
from rowlift_core.services.action_builder.newcomers import Newcomers
from rowlift_core.services.action_builder.parts import (
    Detail,
    Link,
    Mark,
    Part,
    Place,
    absent,
    attachments,
    entries_of,
    parts_of,
)
from rowlift_core.services.action_builder.person_fields import PHONE_FIELDS, id_label, prefix_of
from rowlift_core.services.action_builder.records import Entity, unwrapped
from rowlift_core.services.action_builder.refusals import count_faults, keeps_failing, refusal
from rowlift_core.services.api import Api
from rowlift_core.services.batches import Done, Next, Outcome, Result, State, Work
from rowlift_core.words import listed

_UNSURE_NOTE = "unsure:"


@dataclass(frozen=True)
class Progress:
    """The state of a batch that writes one row."""

    repeats: bool = False  # another row of the file makes this record
    record_id: str | None = None
    url: str | None = None
    settled: Sequence[str] = ()  # the keys of the parts that have been written or given up
    wrote: bool = False
    warnings: Sequence[str] = ()
    faults: int = 0  # how many times running the next write has drawn a 500
    refusal: str = ""  # of the last write, until the record has been read to see what it left behind
    refused_at: str = ""


class RecordWriter:
    """One step for one row. `dropped` are the ID prefixes that Action Builder has ignored in this run."""

    def __init__(self, api: Api, catalogue: Catalogue, newcomers: Newcomers, dropped: set[str], work: Work) -> None:
        self._api = api
        self._catalogue = catalogue
        self._newcomers = newcomers
        self._dropped = dropped
        self._work = work
        self._position = int(work.positions[0])
        [self._entry] = entries_of(work.rows)
        self._progress = Progress(**{"record_id": self._entry.record_id, **work.state})
        self._notes: State = {}
        parts = parts_of(self._entry, catalogue, lambda one: newcomers.resolve(one, work.notes, work.record_ids))
        # Reading back reports a connection whose other end never came to be.
        self._unmade = [part.end for part in attachments(parts) if part.end and not part.end.exists]
        self._parts = [one for one in parts if not (isinstance(one, Link | Mark) and one.end in self._unmade)]

    def step(self) -> Next | Done:
        progress = self._progress
        if self._entry.undoing and not progress.record_id:
            return self._finish(Result.REJECTED, "The record is no longer in this campaign, so nothing was put back.")
        if progress.repeats:
            advice = "Use Fix and retry to compare this row with it."
            return self._finish(Result.NOT_SENT, f"Another row seems to create the same record. {advice}")
        for end in self._unmade:
            if why := self._work.notes.get(end.record_id, {}).get("refused"):
                return self._finish(Result.REJECTED, f"{why} Create it in Action Builder, then send the row again.")
        if progress.refusal:
            return self._after_refusal()
        if parts := self._next_signup():
            self._sign_up(parts)
        elif progress.record_id and self._unsettled():
            call, parts = calls.separate(self._catalogue.campaign, progress.record_id, self._unsettled())
            # A refusal here may mean "already gone" as well as "not allowed". Reading back tells which.
            self._api.write(call)
            self._settle(parts, wrote=True)
        return self._go_on()

    def recover(self, retries: int) -> Next | Done:
        work = self._work
        self._progress = replace(self._progress, faults=count_faults(work, self._progress.faults))
        if self._progress.record_id:
            if not self._take_stock() and wait_until_settled(self._api, work):
                self._take_stock()
        elif done := self._claim(self._search().after_loss()):
            return done
        if keeps_failing(self._progress.faults, retries) and (parts := self._next_write()):
            return self._give_up(parts, f"{work.loss} It did so each time that Rowlift sent this row.")
        return self._go_on()

    def _unsettled(self) -> list[Part]:
        return [part for part in self._parts if part.key not in self._progress.settled]

    def _next_signup(self) -> list[Part]:
        parts = list(filter(calls.goes_in_signup, self._unsettled()))
        if self._progress.record_id:
            return parts
        # Sent now, an ID that another record holds would update that record. It follows in a second write.
        return [
            one for one in parts if not (isinstance(one, Detail) and prefix_of(one.field) in self._entry.memo.taken)
        ]

    def _next_write(self) -> list[Part]:
        if (parts := self._next_signup()) or not self._unsettled():
            return parts
        return calls.separate(self._catalogue.campaign, self._progress.record_id or "", self._unsettled())[1]

    def _sign_up(self, parts: Sequence[Part]) -> None:
        known_id = self._progress.record_id
        for part in parts:
            if isinstance(part, Detail) and (prefix := prefix_of(part.field)) and prefix in self._dropped:
                raise RowliftError(
                    f"Action Builder is not keeping the {id_label(prefix)} of the records sent, so Rowlift has "
                    f'stopped. Ask an administrator to switch on the ID prefix "{prefix}", then resume.'
                )
        reply = self._api.write(calls.signup(self._catalogue.campaign, self._catalogue.kind, known_id, parts))
        if not reply.ok:
            self._progress = replace(
                self._progress, refusal=refusal(reply), refused_at=self._api.clock.now().isoformat()
            )
            return
        record = Entity.read(unwrapped(reply.json, "person"))
        self._progress = replace(self._progress, record_id=record.id, url=record.url or self._progress.url)
        self._settle(parts, wrote=True)
        if known_id is None:
            self._notes = clock_note(self._api, self._work, record)
        elif record.id != known_id:
            self._warn(f"Action Builder wrote to the record {record.id}, not to {known_id}. Check both.")
        self._compare(parts, record)

    def _compare(self, parts: Sequence[Part], record: Entity) -> None:
        lost = [part for part in parts if isinstance(part, Detail | Place) and not part.is_on(record)]
        if lost:
            self._warn(f"Action Builder did not keep {listed(map(str, lost))}. Check the record there.")
        self._dropped.update(prefix for one in lost if isinstance(one, Detail) and (prefix := prefix_of(one.field)))
        for address in self._entry.memo.addresses:
            if not address.is_among(record.addresses):
                self._warn(f'Action Builder replaced the address "{address}" rather than adding the new one beside it.')

    def _after_refusal(self) -> Next | Done:
        """A refused write may have been partly saved, so the record is read before anything is concluded."""
        why, parts = self._progress.refusal, self._next_signup()
        self._progress = replace(self._progress, refusal="")
        if not self._progress.record_id:
            work = replace(self._work, sent_at=datetime.fromisoformat(self._progress.refused_at))
            done = self._claim(replace(self._search(), work=work).after_refusal())
            return done or (self._go_on() if self._progress.record_id else self._give_up(parts, why))
        self._take_stock()
        if len(self._next_signup()) < len(parts):  # what the record has by now may have been the cause
            return self._go_on()
        # It is known to refuse a whole update over a phone that it believes the record has.
        phones = [part for part in parts if isinstance(part, Detail) and part.field in PHONE_FIELDS]
        return self._give_up(phones or parts, why)

    def _give_up(self, parts: Sequence[Part], why: str) -> Next | Done:
        self._settle(parts, wrote=False)
        if not self._progress.wrote and not self._next_signup():
            return self._finish(Result.REJECTED, f"The row was refused. {why} Correct it and send it again.")
        if parts:
            self._warn(f"Action Builder refused {listed(map(str, parts))}. {why}")
        return self._go_on()

    def _search(self) -> Search:
        entry, kind = self._entry, self._catalogue.kind
        row = Identity.of_row(entry.values, is_person=kind.is_person)
        sent = replace(row, ids=tuple(one for one in row.ids if one[0] not in entry.memo.taken))
        return Search(
            self._api,
            self._catalogue,
            self._work,
            kind,
            sent,
            entry.memo.lookalikes,
            lambda: [
                marks
                for position, marks in self._newcomers.namesakes(self._position).items()
                if marks and position not in self._work.record_ids
            ],
        )

    def _claim(self, sighting: Sighting) -> Done | None:
        """Take a record that was found as this row's own, or end the row if that cannot be told."""
        record = sighting.record
        unsure = sighting.unsure or (
            record is not None
            and not record.ids
            and any(f"{_UNSURE_NOTE}{one}" in self._work.notes for one in self._newcomers.namesakes(self._position))
        )
        if unsure:
            self._notes = {f"{_UNSURE_NOTE}{self._position}": True}
            return self._finish(
                Result.UNKNOWN,
                "Action Builder did not confirm this row, but has a new record of this name that may be the "
                "row's. Look for it in the campaign before you send the row again.",
            )
        if record:
            self._progress = replace(self._progress, record_id=record.id, wrote=True)
            self._take_stock(record)
        return None

    def _take_stock(self, record: Entity | None = None) -> bool:
        """Settle the parts that the record turns out to hold. True if those of the last write all are."""
        record_id, parts = self._progress.record_id or "", self._unsettled()
        last = self._next_write()
        if record is None:
            directory = Directory(self._api, self._catalogue)
            directory.search([(By.OWN_ID, record_id)])
            if not directory.everyone():
                return True
            [record] = directory.everyone()
        holdings = Holdings(self._api, self._catalogue.campaign)
        lacking = [part for _, part in absent(holdings, [(record_id, part) for part in attachments(parts)])]
        held = [one for one in parts if (one.is_on(record) if isinstance(one, Detail | Place) else one not in lacking)]
        self._progress = replace(self._progress, url=record.url)
        self._settle(held, wrote=bool(held))
        return all(part in held for part in last)

    def _settle(self, parts: Sequence[Part], *, wrote: bool) -> None:
        progress = self._progress
        settled = [*progress.settled, *(part.key for part in parts)]
        faults = 0 if parts else progress.faults
        self._progress = replace(progress, settled=settled, wrote=wrote or progress.wrote, faults=faults)

    def _warn(self, warning: str) -> None:
        if warning not in self._progress.warnings:
            self._progress = replace(self._progress, warnings=[*self._progress.warnings, warning])

    def _go_on(self) -> Next | Done:
        progress = self._progress
        if progress.refusal or self._unsettled():
            wait = LAG_SECONDS if progress.refusal and not progress.record_id else 0
            return Next(asdict(progress), wait, sent=progress.wrote or bool(progress.refusal), notes=self._notes)
        return self._finish(Result.UPLOADED, " ".join(progress.warnings))

    def _finish(self, result: Result, reason: str) -> Done:
        progress = self._progress
        return Done((Outcome(self._work.positions, result, reason, progress.record_id, progress.url),), self._notes)
