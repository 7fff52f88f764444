"""Tells whether a write that would have created a record did so."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.directory import Directory
from rowlift_core.services.action_builder.identity import Clue, Identity
from rowlift_core.services.action_builder.pages import Unlisted
from rowlift_core.services.action_builder.person_fields import EntityType
from rowlift_core.services.action_builder.records import Entity
from rowlift_core.services.api import Api
from rowlift_core.services.batches import State, Work
from rowlift_core.services.failures import Lost

# A write that was answered may not show for this long. One that was not may also still be under way.
LAG_SECONDS = 3
_SETTLING = timedelta(seconds=2 * LAG_SECONDS)
_CLOCK_NOTE = "clock"
_MARGIN = timedelta(seconds=30)
_MARGIN_FOR_UNKNOWN_CLOCK = timedelta(hours=26)


def clock_note(api: Api, work: Work, created: Entity) -> State:
    """How far Action Builder's clock is ahead of this computer's, from a record that it has just made."""
    if created.created is None:
        return {}
    ahead = (created.created - api.clock.now()).total_seconds()
    known = work.notes.get(_CLOCK_NOTE)
    return {_CLOCK_NOTE: ahead} if known is None or abs(known - ahead) > 5 else {}


def wait_until_settled(api: Api, work: Work) -> bool:
    """False if the write left long enough ago that there was no need."""
    left = min(_SETTLING, _SETTLING - (api.clock.now() - work.sent_at)) if work.sent_at else _SETTLING
    if left <= timedelta():
        return False
    api.patience.wait(left.total_seconds(), "Checking whether Action Builder saved a record.")
    return True


@dataclass(frozen=True)
class Sighting:
    record: Entity | None = None
    unsure: bool = False


@dataclass(frozen=True)
class Search:
    api: Api
    catalogue: Catalogue
    work: Work
    kind: EntityType
    sent: Identity
    known_to_be_others: Collection[str] = ()
    # What sets apart each other row of this name that may be on its way.
    namesakes: Callable[[], Sequence[frozenset[Clue]]] = tuple

    def after_refusal(self) -> Sighting:
        """In case a refused record was saved without its contact details."""
        if not self.sent.ids:
            return self._among_changed()
        first = self._by_filter()
        return first if first.record else self._among_changed(_MARGIN)

    def after_loss(self) -> Sighting:
        first = self._by_filter() if self.sent.marks else self._among_changed()
        if first.record or not (wait_until_settled(self.api, self.work) or self.sent.marks):
            return first
        return self._among_changed()

    def _by_filter(self) -> Sighting:
        directory = Directory(self.api, self.catalogue)
        with suppress(Lost, Unlisted):
            directory.search([*self.sent.id_clues, *self.sent.contacts][:1])
            return self._judge(directory)
        return self._among_changed()

    def _among_changed(self, margin: timedelta = _MARGIN_FOR_UNKNOWN_CLOCK) -> Sighting:
        directory = Directory(self.api, self.catalogue)
        margin = _MARGIN if _CLOCK_NOTE in self.work.notes else margin
        directory.list_changed(f"{(self._sent_at - margin).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}")
        return self._judge(directory)

    @property
    def _sent_at(self) -> datetime:
        """By Action Builder's clock, as far as that is known."""
        return (self.work.sent_at or self.api.clock.now()) + timedelta(seconds=self.work.notes.get(_CLOCK_NOTE, 0))

    def _judge(self, directory: Directory) -> Sighting:
        others = {*self.known_to_be_others, *self.work.record_ids.values()}
        sent = self.sent

        def unclaimed(clues: Sequence[Clue]) -> list[Entity]:
            found = directory.holding(clues)
            return [one for one in found if one.id not in others and self.catalogue.type_of(one) is self.kind]

        named = [one for one in unclaimed(sent.name.clues) if directory.identity(one).name == sent.name]
        if found := unclaimed(sent.id_clues) or [one for one in named if directory.identity(one).marks == sent.marks]:
            return Sighting(found[0]) if len(found) == 1 else Sighting(unsure=True)
        # A record made just now that lacks some details may be this one, partly saved, or another row's.
        recent = [one for one in named if one.created is None or one.created > self._sent_at - _MARGIN]
        rivals = self.namesakes() if recent else ()
        partial = [
            (one, marks)
            for one in recent
            if (marks := directory.identity(one).marks) not in rivals
            and (marks < sent.marks or not marks.isdisjoint(sent.marks))
        ]
        if len(partial) == 1 and not any(partial[0][1] <= rival for rival in rivals):
            return Sighting(partial[0][0])
        return Sighting(unsure=bool(partial))
