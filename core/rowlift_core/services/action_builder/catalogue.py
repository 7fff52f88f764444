"""What one campaign offers: its entity types, tag fields and kinds of connection, each as a field to fill."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds, Kind, Reversal
from rowlift_core.mapping.slots import ANY_ENTITY_TYPE, ConnectionSlot, TagSlot, slot_of
from rowlift_core.mapping.values.advice import closest_allowed
from rowlift_core.services.action_builder.api import Campaign
from rowlift_core.services.action_builder.person_fields import (
    ADDED_PREFIX,
    PREFIXES,
    SPARE_NAME,
    EntityType,
    id_field,
    id_label,
    person_fields,
    prefix_of,
    spare_name_field,
)
from rowlift_core.services.action_builder.records import OWN_ID, Entity, Tag, Tagging
from rowlift_core.words import listed, loose

# In these types of field a response is only a label, and each tagging carries a value of its own.
_VALUE_KINDS = {"number": Kind.DECIMAL, "date": Kind.DATE, "note": Kind.TEXT}
_MATCHES = ("name", OWN_ID, *PREFIXES)


class TagField:
    """One field of a section, with the responses that are switched on in the campaign."""

    def __init__(self, first: Tag) -> None:
        self.section, self.name, self.type, self.multiple = first.section, first.field, first.type, first.multiple
        self.responses: dict[str, Tag] = {}
        self.added: set[str] = set()  # the IDs of responses that Rowlift made, which may not be switched on yet
        self._loosely: dict[str, Tag] = {}

    def add(self, tag: Tag) -> None:
        # Replaced rather than changed, because other threads may be reading it.
        self.responses = {**self.responses, tag.name: tag}
        self._loosely.setdefault(loose(tag.name), tag)

    def response(self, name: str) -> Tag | None:
        return self.responses.get(name) or self._loosely.get(loose(name))

    @property
    def title(self) -> str:
        return f"{self.section} › {self.name}"

    def owns(self, tagging: Tagging) -> bool:
        return (tagging.section, tagging.field) == (self.section.strip(), self.name.strip())


@dataclass(frozen=True, eq=False)
class TagColumn:
    """What a column's values mean in one tag field: responses, or else values under one label."""

    field: TagField
    label: Tag | None = None
    connection: ConnectionSlot | None = None

    @property
    def name(self) -> str:
        label = self.label.name if self.label else None
        return TagSlot(self.field.section, self.field.name, label, self.connection).name

    @property
    def title(self) -> str:
        return f"{self.field.title} › {self.label.name}" if self.label else self.field.title

    @property
    def holds_several(self) -> bool:
        return self.field.type == "note" if self.label else self.field.multiple

    @property
    def displaces(self) -> bool:
        """A write takes the place of whatever the field holds."""
        return not (self.field.multiple or self.field.type == "note")

    def response(self, value: str) -> Tag | None:
        """The response under which `value` is stored, if it exists yet."""
        return self.label or self.field.response(value)

    def value_of(self, tagging: Tagging) -> str | None:
        """None for a tagging that belongs to some other column."""
        if not self.field.owns(tagging):
            return None
        if self.label:
            return (tagging.name == self.label.name.strip() and tagging.value) or None
        response = self.field.response(tagging.name)
        return response.name if response else tagging.name

    def folded(self, value: str) -> str:
        """Equal for values that are the same to Action Builder."""
        if self.label:
            return " ".join(value.split())
        response = self.field.response(value)
        return response.name if response else loose(value)

    def for_value(self, fixed: str | None) -> TagColumn:
        """Supply the label that a number, date or note lacks, unless the fixed value is itself the label."""
        field = self.field
        if self.label or field.type not in _VALUE_KINDS or (fixed and field.response(fixed)):
            return self
        if len(field.responses) > 1:
            raise RowliftError(
                f'{field.title} has several labels. Give one as the tag\'s "name": {listed(field.responses, "or")}.'
            )
        return replace(self, label=next(iter(field.responses.values())))

    def describe(self) -> Field:
        owner = f"{_connection_label(self.connection)} › " if self.connection else ""
        return Field(
            name=self.name,
            label=owner + self.title,
            kind=_VALUE_KINDS[self.field.type] if self.label else Kind.CHOICE,
            allowed=() if self.label else tuple(self.field.responses),
            can_create=self.field.type == "standard",
            can_clear=not self.holds_several,
            holds=Holds.SEVERAL if self.holds_several else Holds.ONE,
            goes_with=self.connection.name if self.connection else None,
            reversal=Reversal.UNLINK,
        )


class Catalogue:
    def __init__(
        self,
        campaign: Campaign,
        kind: EntityType,
        types: Sequence[EntityType],
        connectable: Sequence[EntityType],
        tags: Iterable[Tag],
    ) -> None:
        self.campaign = campaign
        self.kind = kind
        self.connectable = connectable
        self._types = types
        self._spellings = {name: one for one in types for name in one.spellings}
        self._tag_fields: dict[str, dict[str, TagField]] = {}
        self._meanings: dict[str, TagColumn | ConnectionSlot | None] = {}
        for tag in tags:
            self._tag_fields.setdefault(tag.section, {}).setdefault(tag.field, TagField(tag)).add(tag)

    def type_named(self, name: str) -> EntityType | None:
        return self._spellings.get(loose(name))

    def type_of(self, entity: Entity) -> EntityType | None:
        return self.type_named(entity.kind) if entity.kind else self._types[0]

    def fields(self) -> tuple[Field, ...]:
        columns = [
            TagColumn(field, label)
            for section in self._tag_fields.values()
            for field in section.values()
            for label in (field.responses.values() if field.type in _VALUE_KINDS else (None,))
        ]
        slots = [ConnectionSlot(other.singular, match) for other in self.connectable for match in _MATCHES]
        return (*person_fields(self.kind), *(one.describe() for one in columns), *map(self._connection_field, slots))

    def unlisted_field(self, name: str) -> Field | None:
        """A field by any name that a recipe may give it, other than those in `person_fields`."""
        match self.meaning(name):
            case TagColumn() as column:
                return column.describe()
            case ConnectionSlot() as slot:
                return self._connection_field(slot)
        if _is_added_prefix(name):
            return id_field(name)
        if self.kind.is_person and name == SPARE_NAME:
            return spare_name_field()
        return None

    def meaning(self, name: str) -> TagColumn | ConnectionSlot | None:
        """What a field's name stands for, with its case and spacing forgiven. None for the record's own fields."""
        if name not in self._meanings:
            match slot_of(name):
                case TagSlot() as tag:
                    self._meanings[name] = self._tag_column(tag)
                case ConnectionSlot() as connection:
                    self._meanings[name] = self._connection(connection)
                case None:
                    self._meanings[name] = None
        return self._meanings[name]

    def tag_columns(self, names: Iterable[str]) -> dict[str, TagColumn]:
        return {name: meaning for name in names if isinstance(meaning := self.meaning(name), TagColumn)}

    def connection_columns(self, names: Iterable[str]) -> dict[str, ConnectionSlot]:
        return {name: meaning for name in names if isinstance(meaning := self.meaning(name), ConnectionSlot)}

    def can_create(self, slot: ConnectionSlot) -> bool:
        """Only a custom entity can be made from its name alone."""
        other = self.type_named(slot.entity_type)
        return slot.match == "name" and other is not None and not other.is_person

    def _tag_column(self, slot: TagSlot) -> TagColumn:
        unseen = "Action Builder shows only fields that have a response switched on in the campaign."
        section = _find(self._tag_fields, slot.section, f'The campaign "{self.campaign.name}" has no section', unseen)
        field = _find(section, slot.field, f'The section "{slot.section}" has no field', unseen)
        connection = slot.connection and self._connection(slot.connection)
        if field.type not in _VALUE_KINDS:
            if slot.label is not None:
                raise RowliftError(
                    f'{field.title} holds responses, not numbers, dates or notes. Take "name" out of its tag, and '
                    'give the response as its "value" or "column".'
                )
            return TagColumn(field, None, connection)
        label = None if slot.label is None else _find(field.responses, slot.label, f"{field.title} has no label")
        return TagColumn(field, label, connection)

    def _connection(self, slot: ConnectionSlot) -> ConnectionSlot:
        match = next((one for one in _MATCHES if loose(one) == loose(slot.match)), slot.match)
        if match not in _MATCHES and not _is_added_prefix(match):
            raise RowliftError(
                f'A connection cannot be matched by "{slot.match}". Choose from {listed(_MATCHES, "or", 9)}.'
            )
        if slot.entity_type == ANY_ENTITY_TYPE and match == OWN_ID:
            return replace(slot, match=match)
        other = self.type_named(slot.entity_type) or _find(
            {one.singular: one for one in self._types},
            slot.entity_type,
            f'The campaign "{self.campaign.name}" has no entity type',
        )
        if other not in self.connectable:
            raise RowliftError(self.cannot_connect(other))
        return replace(slot, entity_type=other.singular, match=match)

    def cannot_connect(self, other: EntityType) -> str:
        return (
            f'The campaign "{self.campaign.name}" does not allow connections between {self.kind.plural} and '
            f"{other.plural}. Ask an administrator to add that connection type, or leave the connection out."
        )

    def _connection_field(self, slot: ConnectionSlot) -> Field:
        field = Field(
            name=slot.name,
            label=_connection_label(slot),
            can_create=self.can_create(slot),
            can_clear=False,
            holds=Holds.SEVERAL,
            reversal=Reversal.UNLINK,
        )
        if slot.match == "name":
            return field
        by_id = id_field(slot.match)
        return replace(field, pattern=by_id.pattern, pattern_help=by_id.pattern_help)


def _is_added_prefix(name: str) -> bool:
    return re.fullmatch(f"{ADDED_PREFIX}[A-Za-z0-9_-]+", name) is not None and prefix_of(name) != OWN_ID


def _connection_label(slot: ConnectionSlot) -> str:
    kind = "Connection" if slot.entity_type == ANY_ENTITY_TYPE else slot.entity_type
    number = f" {slot.number}" if slot.number > 1 else ""
    return f"{kind}{number} (by {id_label(slot.match.removeprefix(ADDED_PREFIX))})"


def _find[T](named: Mapping[str, T], wanted: str, lacks: str, aside: str = "") -> T:
    for spell in (str, loose):
        for name, found in named.items():
            if spell(name) == spell(wanted):
                return found
    if near := closest_allowed(wanted, list(named)):
        raise RowliftError(f'{lacks} "{wanted}". Did you mean "{near}"?')
    choose = f"Choose from {listed(named, 'or')}." if named else ""
    raise RowliftError(" ".join(filter(None, (f'{lacks} "{wanted}".', choose, aside))))
