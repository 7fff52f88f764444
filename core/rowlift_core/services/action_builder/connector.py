"""One Action Builder organization."""

import ipaddress
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.services.action_builder.api import CAMPAIGNS, ActionBuilderApi, Campaign
from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.destination import CampaignDestination
from rowlift_core.services.action_builder.pages import Unlisted, read_list
from rowlift_core.services.action_builder.person_fields import EntityType
from rowlift_core.services.action_builder.records import Node, Tag, id_of, text
from rowlift_core.services.connector import Choice, Connector, Destination, pick
from rowlift_core.services.failures import Refused
from rowlift_core.words import counted, loose


class ActionBuilderConnector(Connector[ActionBuilderApi]):
    api_type = ActionBuilderApi

    def test(self) -> str:
        active = sum(not campaign.archived for campaign in self._campaigns())
        return f"Connected to Action Builder. The key reaches {counted(active, 'active campaign')}."

    def choices(self, key: str, target: Target, search: str = "") -> list[Choice]:
        if key == "campaign":
            found = [Choice(one.id, one.name) for one in self._campaigns() if not one.archived]
        elif key == "entity_type" and target.campaign:
            found = [Choice(one.singular, one.plural) for one in self._types(self._campaign(target.campaign))]
        else:
            found = []
        return [choice for choice in found if loose(search) in loose(choice.name)]

    def open(self, target: Target) -> Destination:
        if target.subdomain:
            self._check_subdomain(target.subdomain)
        if not target.campaign:
            raise RowliftError("Choose a campaign. In a recipe, give its name or ID as campaign, under [target].")
        campaign = self._campaign(target.campaign)
        types = self._types(campaign)
        kind = types[0]
        if target.entity_type:
            choices = [Choice(one.singular, one.plural) for one in types]
            wanted = next((one.singular for one in types if one.id == target.entity_type), target.entity_type)
            kind = types[choices.index(pick(choices, wanted, "entity type"))]
        tags = map(Tag.read, read_list(self.api, campaign.path("tags")))
        return CampaignDestination(
            self.api, Catalogue(campaign, kind, types, self._connectable(campaign, kind, types), tags)
        )

    def _check_subdomain(self, subdomain: str) -> None:
        host = urlsplit(self.api.account.url).hostname or ""
        has_subdomain = host != "localhost" and not _is_ip_address(host)
        names_a_host = not set(subdomain).isdisjoint(".:/")
        if (has_subdomain or names_a_host) and loose(subdomain) not in (host, host.partition(".")[0]):
            raise RowliftError(
                f'This recipe is for the organization "{subdomain}", but the account is {host}. Choose that '
                "organization's account, or correct the recipe's subdomain (org_id in a workflow)."
            )

    def _campaigns(self) -> list[Campaign]:
        try:
            listed = read_list(self.api, CAMPAIGNS)
        except Unlisted:
            raise Refused(
                "Rowlift found no Action Builder organization at this address with this API key. Check both. The "
                "address looks like https://yourname.actionbuilder.org."
            ) from None
        campaigns = (
            Campaign(id_of(node), text(node, "name"), _default_type(node), node.get("archived") is True)
            for node in listed
        )
        return sorted({one.id: one for one in campaigns}.values(), key=lambda one: one.name.casefold())

    def _campaign(self, wanted: str) -> Campaign:
        campaigns = {one.id: one for one in self._campaigns()}
        wanted = wanted.removeprefix("action_builder:")
        named = [one for one in campaigns.values() if loose(wanted) in (loose(one.id), loose(one.name))]
        if named and all(one.archived for one in named):
            raise RowliftError(
                f'The campaign "{named[0].name}" is archived. Restore it in Action Builder, or choose another.'
            )
        active = [Choice(one.id, one.name) for one in campaigns.values() if not one.archived]
        return campaigns[pick(active, wanted, "campaign").id]

    def _types(self, campaign: Campaign) -> list[EntityType]:
        """The campaign's default comes first."""
        types = [EntityType.read(node) for node in read_list(self.api, campaign.path("entity_types"))]
        if not types:
            raise RowliftError(f'The campaign "{campaign.name}" has no entity types. Add one in Action Builder.')
        return sorted(types, key=lambda one: (loose(campaign.default_type) not in one.spellings, not one.is_person))

    def _connectable(self, campaign: Campaign, kind: EntityType, types: Sequence[EntityType]) -> list[EntityType]:
        """Where the campaign's list cannot be had or understood, all are offered, and reading back finds out."""
        try:
            listed = read_list(self.api, campaign.path("connection_types"))
        except Unlisted:
            return list(types)
        pairs = [
            {one for name in _texts(node.get("connection")) for one in types if loose(name) in one.spellings}
            for node in listed
        ]
        return [other for other in types if {kind, other} in pairs or (pairs and not any(pairs))]


def _default_type(campaign: Node) -> str:
    return next(_texts(campaign.get("default_entity_type")), "")


def _texts(value: object) -> Iterator[str]:
    """Every text in a piece of JSON whose shape is not documented."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
