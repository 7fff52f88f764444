"""What an Action Builder organization holds."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rowlift_core.practice.wire import Json

type Response = str | int | float | None


@dataclass(frozen=True, slots=True)
class EntityType:
    id: str
    singular: str
    plural: str
    name_type: str = "multi"
    switched_off: frozenset[str] = frozenset()
    """Any of address, date_of_birth, email, phone_number, language and pronouns."""


@dataclass(frozen=True, slots=True)
class ConnectionType:
    id: str
    ends: tuple[EntityType, EntityType]

    @property
    def name(self) -> str:
        return " + ".join(end.plural for end in self.ends)


@dataclass(slots=True, eq=False)
class TagField:
    section: str
    name: str
    type: str = "standard"
    multiple: bool = False
    belongs_to: str = "Person"
    """An entity type's singular name, or a connection type's name."""
    duplicates: bool = True
    """Writing a response again to a multiple field adds a second tagging."""
    responses: dict[str, Tag] = field(default_factory=dict, repr=False)


@dataclass(slots=True, eq=False)
class Tag:
    id: str
    tag_field: TagField
    name: str
    created: datetime
    taggings: dict[str, Tagging] = field(default_factory=dict, repr=False)


class Tagged(NamedTuple):
    section: str
    field: str
    name: str
    value: Response = None


@dataclass(slots=True, eq=False)
class Tagging:
    id: str
    tag: Tag
    owner: Entity | Connection = field(repr=False)
    campaign_id: str
    value: Response
    created: datetime

    @property
    def summary(self) -> Tagged:
        return Tagged(self.tag.tag_field.section, self.tag.tag_field.name, self.tag.name, self.value)

    def remove(self) -> None:
        del self.tag.taggings[self.id], self.owner.taggings[self.id]


@dataclass(slots=True, eq=False)
class Entity:
    id: str
    type: EntityType = field(repr=False)
    created: datetime
    modified: datetime
    hand_made: bool = False
    identifiers: list[str] = field(default_factory=list)
    """Its custom IDs, as `prefix:value`."""
    details: Json = field(default_factory=dict)
    """Names, birthdate, pronouns and language, under their API keys. A custom entity's name is `name`."""
    email_addresses: list[Json] = field(default_factory=list)
    phone_numbers: list[Json] = field(default_factory=list)
    postal_addresses: list[Json] = field(default_factory=list)
    assessments: dict[str, tuple[int, datetime]] = field(default_factory=dict)
    """By campaign ID."""
    taggings: dict[str, Tagging] = field(default_factory=dict, repr=False)
    connections: dict[tuple[str, str], Connection] = field(default_factory=dict, repr=False)
    """By campaign ID and the ID of the other end."""

    @property
    def name(self) -> str:
        parts = (self.details.get(key) for key in ("name", "given_name", "family_name"))
        return " ".join(part for part in parts if part)

    @property
    def emails(self) -> list[str]:
        return [each["address"] for each in self.email_addresses]

    @property
    def phones(self) -> list[str]:
        return [each["number"] for each in self.phone_numbers]

    def search_terms(self, kind: str) -> list[str]:
        """What a filter on `identifier`, `email_address` or `phone_number` compares."""
        if kind == "identifier":
            return [f"action_builder:{self.id}", *self.identifiers]
        return self.emails if kind == "email_address" else self.phones


@dataclass(slots=True, eq=False)
class Connection:
    id: str
    type: ConnectionType = field(repr=False)
    ends: tuple[Entity, Entity]
    created: datetime
    modified: datetime
    inactive: bool = False
    taggings: dict[str, Tagging] = field(default_factory=dict, repr=False)

    def other(self, entity: Entity) -> Entity:
        return self.ends[self.ends[0] is entity]


@dataclass(slots=True, eq=False)
class Campaign:
    id: str
    name: str
    created: datetime
    entity_types: list[EntityType]
    """The first is the default."""
    connection_types: list[ConnectionType]
    archived: bool = False
    entities: dict[str, Entity] = field(default_factory=dict, repr=False)
    tags: dict[str, Tag] = field(default_factory=dict, repr=False)
    """The responses that are switched on here."""
    connections: dict[str, Connection] = field(default_factory=dict, repr=False)

    def entity_type(self, singular: str) -> EntityType | None:
        return next((each for each in self.entity_types if each.singular.lower() == singular.lower()), None)

    def connection_type(self, one: Entity, other: Entity) -> ConnectionType | None:
        pair = {one.type, other.type}
        return next((each for each in self.connection_types if set(each.ends) == pair), None)
