"""Finds the record at the other end of each connection that the rows name."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rowlift_core.checking.problems import Trouble
from rowlift_core.mapping.slots import ConnectionSlot
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.directory import Directory
from rowlift_core.services.action_builder.findings import Finding
from rowlift_core.services.action_builder.identity import Clue, Identity, NearNames, folded, id_clue, name_clue
from rowlift_core.services.action_builder.memo import IN_FILE, TO_CREATE
from rowlift_core.services.action_builder.person_fields import ADDED_PREFIX, id_label
from rowlift_core.services.action_builder.records import Entity
from rowlift_core.words import listed

# Each hint compares a name with all the others, so a column full of unknown names gets hints for its first ones.
_MOST_HINTS = 1000


def stand_ins(row: Identity) -> list[str]:
    """The stand-in IDs by which other rows of the file may name this one."""
    return [_in_file(clue) for clue in (*row.id_clues, *row.name.clues)]


@dataclass(frozen=True)
class Located:
    record_id: str | None = None
    finding: Finding | None = None
    detail: str = ""


class EndFinder:
    """For one connection field."""

    def __init__(
        self, catalogue: Catalogue, directory: Directory, field: str, slot: ConnectionSlot, items: Iterable[str]
    ) -> None:
        self._catalogue = catalogue
        self._directory = directory
        self._field = field
        self._slot = slot
        self._kind = catalogue.type_named(slot.entity_type)  # None where any type will do
        self._noun = self._kind.singular if self._kind else "record"
        self._hints = 0
        self.clues = {item: self._clue(item) for item in items}

    def locate(self, arriving: Collection[str], *, may_create: bool) -> dict[str, Located]:
        """By item. `arriving` are the stand-in IDs of the file's own new rows, once for each row."""
        return {item: self._locate(item, clue, arriving, may_create) for item, clue in self.clues.items()}

    def _locate(self, item: str, clue: Clue, arriving: Collection[str], may_create: bool) -> Located:
        found = self._holders(clue)
        by = id_label(self._slot.match.removeprefix(ADDED_PREFIX))
        if len(found) > 1:
            advice = "Name the one you mean by its ID, or rename one of them in Action Builder."
            finding = Finding(Cause.SEVERAL, "A connection fits more than one record", advice, self._field)
            return Located(None, finding, f'{len(found):,} records have the {by} "{item}".')
        if found:
            kind = self._catalogue.type_of(found[0])
            if kind and kind not in self._catalogue.connectable:
                advice = self._catalogue.cannot_connect(kind)
                finding = Finding(Cause.INVALID, "These types cannot be connected", advice, self._field)
                return Located(None, finding, f'"{found[0].name}" is a {kind.singular}.')
            return Located(found[0].id)
        if self._kind is self._catalogue.kind and _in_file(clue) in arriving:
            return Located(_in_file(clue))
        near = listed((f'"{name}"' for name in self._near(item)), "or", 3)
        can_create = self._catalogue.can_create(self._slot)
        if can_create and may_create:
            advice = "If they are the same, match one to the other before uploading, or merge them in Action Builder."
            twin = Finding(Trouble.OTHER, "Nearly the same name as another", advice, self._field, rejects=False)
            detail = f'The new {self._noun} "{item}" is very like {near}.'
            return Located(f"{TO_CREATE}{self._noun}:{clue[1]}", twin if near else None, detail)
        advice = "Correct it, or " + ("let Rowlift create it." if can_create else "add that record to the campaign.")
        finding = Finding(Cause.NOT_ALLOWED, f"No such {self._noun}", advice, self._field)
        hint = f" Did you mean {near}?" if near else ""
        return Located(None, finding, f'No {self._noun} in this campaign has the {by} "{item}".{hint}')

    def _clue(self, item: str) -> Clue:
        if self._slot.match == "name":
            return name_clue(item, is_person=self._kind is not None and self._kind.is_person)
        return id_clue(self._slot.match.removeprefix(ADDED_PREFIX), item)

    def _holders(self, clue: Clue) -> Sequence[Entity]:
        return self._of_this_type(self._directory.holding([clue]))

    def _of_this_type(self, records: Sequence[Entity]) -> Sequence[Entity]:
        return [one for one in records if self._kind is None or self._catalogue.type_of(one) is self._kind]

    def _near(self, item: str) -> list[str]:
        self._hints += 1
        return self._names.like(item) if self._slot.match == "name" and self._hints <= _MOST_HINTS else []

    @cached_property
    def _names(self) -> NearNames:
        return NearNames([*self.clues, *(one.name for one in self._of_this_type(self._directory.everyone()))])


def _in_file(clue: Clue) -> str:
    return IN_FILE + ":".join(folded(clue))
