"""The practice Action Builder account, with the methods by which tests seed, edit and inspect it.

A campaign is given by name or ID, and is the sample campaign unless one is named. An entity is given as
itself, or by its ID, a custom ID such as `custom_id_1:EMP-0001`, an email address or its whole name.
"""

from collections.abc import Iterable
from datetime import timedelta

from rowlift_core.practice.action_builder import sample
from rowlift_core.practice.action_builder.organization import Organization
from rowlift_core.practice.action_builder.records import (
    Campaign,
    Connection,
    ConnectionType,
    Entity,
    EntityType,
    Response,
    TagField,
    Tagged,
)
from rowlift_core.practice.action_builder.sample import CAMPAIGN
from rowlift_core.practice.service import settled
from rowlift_core.practice.wire import Json

type Who = Entity | str


class ActionBuilder(Organization):
    def seed(self) -> None:
        super().seed()
        person = EntityType(self.guid(), "Person", "People")
        personal = frozenset({"date_of_birth", "language", "pronouns"})
        worksite = EntityType(self.guid(), "Worksite", "Worksites", "single", personal)
        self.entity_types = [person, worksite]
        self.connection_types = [ConnectionType(self.guid(), (person, worksite))]
        self.add_campaign(CAMPAIGN)
        self.add_campaign(sample.SECOND_CAMPAIGN)
        self.add_campaign(sample.ARCHIVED_CAMPAIGN).archived = True
        for each in sample.FIELDS:
            self.add_field(
                each.section, each.name, each.responses, each.type, multiple=each.multiple, belongs_to=each.belongs_to
            )
        self.universal_sections.add(sample.UNIVERSAL_SECTION)
        # This response exists in the organization, but is not switched on in the sample campaign.
        self.add_field("Job", "Rota", ["Day shift", "Swing shift"], campaign=sample.SECOND_CAMPAIGN)
        self._seed_entities()

    def _seed_entities(self) -> None:
        sites = {name: self.add_entity("Worksite", name=name) for name in sample.WORKSITES}
        for number, (given, family, shift, site, role) in enumerate(sample.PEOPLE, 1):
            person = self.add_entity(
                given_name=given,
                family_name=family,
                identifiers=[f"custom_id_1:EMP-{number:04}"],
                emails=[f"{given}.{family}@example.org".lower()],
                phones=[f"177355501{number:02}"],
            )
            self.tag(person, "Job", "Rota", shift)
            self.tag(self.connect(person, sites[site]), "Site link", "Role", role)
        self.add_entity(
            campaign=sample.SECOND_CAMPAIGN,
            given_name="Winifred",
            family_name="Osei",
            identifiers=["custom_id_1:EDU-0001"],
        )
        for entity in self.everyone.values():
            entity.created = entity.modified = self.clock.now() - timedelta(days=30)

    @settled
    def revoke(self) -> str:
        """Make the key useless, and return the one that replaces it."""
        self.api_key = f"practice-{self.guid()}"
        return self.api_key

    # Set-up

    @settled
    def campaign(self, name: str = CAMPAIGN) -> Campaign:
        for campaign in self.campaigns.values():
            if name in (campaign.id, campaign.name):
                return campaign
        raise KeyError(name)

    @settled
    def add_campaign(self, name: str) -> Campaign:
        made = Campaign(self.guid(), name, self.clock.now(), [*self.entity_types], [*self.connection_types])
        self.campaigns[made.id] = made
        return made

    @settled
    def add_entity_type(
        self,
        singular: str,
        plural: str,
        name_type: str = "single",
        switched_off: Iterable[str] = (),
        campaign: str = CAMPAIGN,
    ) -> None:
        made = EntityType(self.guid(), singular, plural, name_type, frozenset(switched_off))
        self.campaign(campaign).entity_types.append(made)

    @settled
    def add_connection_type(self, one: str, other: str, campaign: str = CAMPAIGN) -> None:
        ends = (self._entity_type(one, campaign), self._entity_type(other, campaign))
        self.campaign(campaign).connection_types.append(ConnectionType(self.guid(), ends))

    @settled
    def add_field(
        self,
        section: str,
        name: str,
        responses: Iterable[str],
        type: str = "standard",
        *,
        multiple: bool = False,
        belongs_to: str = "Person",
        campaign: str = CAMPAIGN,
    ) -> TagField:
        """Add a field, or more responses to one that exists, switched on in the campaign."""
        field = self.fields.setdefault((section, name), TagField(section, name, type, multiple, belongs_to))
        where = self.campaign(campaign)
        for response in responses:
            self.response(field, response, where)
        return field

    @settled
    def switch_off(self, section: str, field: str, response: str, campaign: str = CAMPAIGN) -> None:
        del self.campaign(campaign).tags[self.fields[section, field].responses[response].id]

    def _entity_type(self, singular: str, campaign: str) -> EntityType:
        if (kind := self.campaign(campaign).entity_type(singular)) is None:
            raise KeyError(singular)
        return kind

    # Entities

    @settled
    def entities(self, entity_type: str | None = None, campaign: str = CAMPAIGN) -> list[Entity]:
        """The live records, oldest first."""
        held = self.campaign(campaign).entities.values()
        return [entity for entity in held if entity_type in (None, entity.type.singular)]

    def people(self, campaign: str = CAMPAIGN) -> list[Entity]:
        return self.entities("Person", campaign)

    @settled
    def find(self, who: str, campaign: str = CAMPAIGN) -> list[Entity]:
        where = self.campaign(campaign)
        found = self.search(where, "identifier", who) or self.search(where, "email_address", who)
        return found or [entity for entity in where.entities.values() if who in (entity.id, entity.name)]

    @settled
    def entity(self, who: Who, campaign: str = CAMPAIGN) -> Entity:
        found = [who] if isinstance(who, Entity) else self.find(who, campaign)
        if len(found) != 1:
            raise KeyError(f"{len(found)} entities match {who!r}")
        return found[0]

    @settled
    def add_entity(
        self,
        /,
        entity_type: str = "Person",
        *,
        campaign: str = CAMPAIGN,
        hand_made: bool = False,
        identifiers: Iterable[str] = (),
        emails: Iterable[str] = (),
        phones: Iterable[str] = (),
        addresses: Iterable[Json] = (),
        **details: object,
    ) -> Entity:
        """Add an entity. `details` are such as `given_name`, `family_name` or a custom entity's `name`."""
        entity = self.new_entity(self.campaign(campaign), self._entity_type(entity_type, campaign))
        entity.hand_made = hand_made
        entity.details |= details
        self.edit_entity(entity, identifiers=identifiers, emails=emails, phones=phones, addresses=addresses)
        return entity

    @settled
    def edit_entity(
        self,
        /,
        who: Who,
        *,
        campaign: str = CAMPAIGN,
        identifiers: Iterable[str] = (),
        emails: Iterable[str] = (),
        phones: Iterable[str] = (),
        addresses: Iterable[Json] = (),
        **details: object,
    ) -> None:
        """Add IDs and contact details, and set other details. None empties one."""
        entity = self.entity(who, campaign)
        entity.identifiers += identifiers
        entity.email_addresses += [self._contact({"address": each, "address_type": "Home"}) for each in emails]
        entity.phone_numbers += [self._contact({"number": each, "number_type": "Mobile"}) for each in phones]
        entity.postal_addresses += [self._contact(each) for each in addresses]
        entity.details = {key: value for key, value in (entity.details | details).items() if value is not None}
        self.changed(entity)

    def _contact(self, content: Json) -> Json:
        return {"action_builder:identifier": f"action_builder:{self.guid()}", "source": "upload", **content}

    @settled
    def remove_entity(self, who: Who, campaign: str = CAMPAIGN) -> None:
        del self.campaign(campaign).entities[self.entity(who, campaign).id]

    @settled
    def assess(self, who: Who, level: int, campaign: str = CAMPAIGN) -> None:
        self.entity(who, campaign).assessments[self.campaign(campaign).id] = (level, self.clock.now())

    @settled
    def assessment(self, who: Who, campaign: str = CAMPAIGN) -> int | None:
        held = self.entity(who, campaign).assessments.get(self.campaign(campaign).id)
        return held[0] if held else None

    # Tags and connections

    def _owner(self, who: Who | Connection, campaign: str) -> Entity | Connection:
        return who if isinstance(who, Connection) else self.entity(who, campaign)

    @settled
    def tags(self, who: Who | Connection, campaign: str = CAMPAIGN) -> list[Tagged]:
        """Each tagging as (section, field, name, value), oldest first."""
        return [each.summary for each in self.taggings_of(self.campaign(campaign), self._owner(who, campaign))]

    @settled
    def tag(
        self,
        who: Who | Connection,
        section: str,
        field: str,
        name: str,
        value: Response = None,
        campaign: str = CAMPAIGN,
    ) -> None:
        tag = self.fields[section, field].responses[name]
        self.apply_tag(self.campaign(campaign), self._owner(who, campaign), tag, value)

    @settled
    def untag(self, who: Who | Connection, section: str, field: str, name: str, campaign: str = CAMPAIGN) -> None:
        for tagging in self.taggings_of(self.campaign(campaign), self._owner(who, campaign)):
            if tagging.summary[:3] == (section, field, name):
                tagging.remove()

    @settled
    def connect(self, one: Who, other: Who, campaign: str = CAMPAIGN) -> Connection:
        made = self.link(self.campaign(campaign), self.entity(one, campaign), self.entity(other, campaign))
        if made is None:
            raise ValueError("The campaign does not connect these types")
        return made

    @settled
    def connections(self, who: Who, campaign: str = CAMPAIGN) -> list[Connection]:
        """The entity's connections, inactive ones too."""
        return self.links_of(self.campaign(campaign), self.entity(who, campaign))
