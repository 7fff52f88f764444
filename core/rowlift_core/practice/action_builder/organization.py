"""The organization's data, and the rules that hold however it is changed."""

from collections import defaultdict

from rowlift_core.practice.action_builder.records import (
    Campaign,
    Connection,
    Entity,
    EntityType,
    Response,
    Tag,
    TagField,
    Tagging,
)
from rowlift_core.practice.action_builder.switches import Switches
from rowlift_core.practice.service import Account

SEARCHES = ("identifier", "email_address", "phone_number")


class Organization(Switches, Account):
    def seed(self) -> None:
        self.campaigns: dict[str, Campaign] = {}
        self.everyone: dict[str, Entity] = {}
        self.fields: dict[tuple[str, str], TagField] = {}
        """By section and name."""
        self.universal_sections: set[str] = set()
        self.blocked_until = float("-inf")
        self._index: defaultdict[tuple[str, str], dict[str, Entity]] = defaultdict(dict)

    def settle(self) -> None:
        """Every write takes effect at once."""

    def counts(self) -> dict[str, int]:
        with self.lock:
            tags = [tag for field in self.fields.values() for tag in field.responses.values()]
            return {
                "entities": len(self.everyone),
                "taggings": sum(len(tag.taggings) for tag in tags),
                "connections": sum(len(campaign.connections) for campaign in self.campaigns.values()),
            }

    def new_entity(self, campaign: Campaign, kind: EntityType) -> Entity:
        now = self.clock.now()
        entity = Entity(self.guid(), kind, now, now)
        if "language" not in kind.switched_off:
            entity.details["preferred_language"] = "en"
        self.everyone[entity.id] = campaign.entities[entity.id] = entity
        return entity

    def changed(self, entity: Entity) -> None:
        entity.modified = self.clock.now()
        for kind in SEARCHES:
            for term in entity.search_terms(kind):
                self._index[kind, term.lower()][entity.id] = entity

    def search(self, campaign: Campaign, kind: str, term: str) -> list[Entity]:
        fold = str.lower if self.filters_ignore_case else str
        return [
            entity
            for entity in self._index.get((kind, term.lower()), {}).values()
            if entity.id in campaign.entities and fold(term) in map(fold, entity.search_terms(kind))
        ]

    def response(self, field: TagField, name: str, campaign: Campaign | None) -> Tag:
        """Make the response if it is new, and switch it on in the campaign."""
        if name not in field.responses:
            field.responses[name] = Tag(self.guid(), field, name, self.clock.now())
        tag = field.responses[name]
        if campaign:
            campaign.tags[tag.id] = tag
        return tag

    def is_universal(self, tag: Tag) -> bool:
        return tag.tag_field.section in self.universal_sections

    def applies_in(self, campaign: Campaign, tagging: Tagging) -> bool:
        return tagging.campaign_id == campaign.id or self.is_universal(tagging.tag)

    def taggings_of(self, campaign: Campaign, owner: Entity | Connection) -> list[Tagging]:
        """The taggings that the campaign shows."""
        held = owner.taggings.values()
        return [each for each in held if self.applies_in(campaign, each) and each.tag.id in campaign.tags]

    def apply_tag(self, campaign: Campaign, owner: Entity | Connection, tag: Tag, value: Response) -> None:
        field = tag.tag_field
        for held in list(owner.taggings.values()):
            replaced = not field.multiple or (held.tag is tag and not field.duplicates)
            if held.tag.tag_field is field and field.type != "notes" and replaced and self.applies_in(campaign, held):
                held.remove()
        now = owner.modified = self.clock.now()
        tagging = Tagging(self.guid(), tag, owner, campaign.id, value, now)
        tag.taggings[tagging.id] = owner.taggings[tagging.id] = tagging

    def link(self, campaign: Campaign, one: Entity, other: Entity) -> Connection | None:
        """The pair's one connection, made if need be. None if the campaign does not allow the pair."""
        if existing := one.connections.get((campaign.id, other.id)):
            return existing
        if one is other or (kind := campaign.connection_type(one, other)) is None:
            return None
        now = self.clock.now()
        made = Connection(self.guid(), kind, (one, other), now, now)
        one.connections[campaign.id, other.id] = other.connections[campaign.id, one.id] = made
        campaign.connections[made.id] = made
        return made

    def links_of(self, campaign: Campaign, entity: Entity) -> list[Connection]:
        held = entity.connections.items()
        return [each for (where, other), each in held if where == campaign.id and other in campaign.entities]
