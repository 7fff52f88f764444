"""Connections between entities."""

from functools import partial

from rowlift_core.practice.action_builder import shapes
from rowlift_core.practice.action_builder.records import Campaign, Connection, Entity
from rowlift_core.practice.action_builder.tagging import check_tags, write_tags
from rowlift_core.practice.action_builder.visit import Visit
from rowlift_core.practice.wire import Json, Reply

_INVALID_PAIR = "Connection type is not valid for these entities"


def add_connections(visit: Visit, campaign: Campaign, entity: Entity, body: Json) -> None:
    """The connections of a signup. One whose other end is outside the campaign is dropped."""
    for item in visit.objects(body, "add_connections"):
        if (other := campaign.entities.get(str(item.get("person_id")))) is None:
            continue
        if connection := visit.account.link(campaign, entity, other):
            connection.inactive &= not visit.account.add_connections_revives
            write_tags(visit, campaign, connection, item)
        elif visit.account.invalid_pair_refused:
            raise visit.refuse(422, _INVALID_PAIR)


def read(visit: Visit, campaign: Campaign, person_id: str, connection_id: str | None = None) -> Reply:
    entity = visit.entity(campaign, person_id)
    found, show = visit.account.links_of(campaign, entity), partial(shapes.connection, visit, campaign, entity)
    return visit.one_or_page("action_builder:connections", found, show, connection_id)


def helper(visit: Visit, campaign: Campaign, person_id: str) -> Reply:
    entity, body = visit.entity(campaign, person_id), visit.body()
    given = body.get("connection")
    if not isinstance(given, dict) or not given.get("person_id"):
        raise visit.refuse(422, "Connection person_id can't be blank")
    other = visit.entity(campaign, str(given["person_id"]))
    check_tags(visit, body)
    if (connection := visit.account.link(campaign, entity, other)) is None:
        raise visit.refuse(422, _INVALID_PAIR)
    write_tags(visit, campaign, connection, body)
    return _set_inactive(visit, campaign, entity, connection, given)


def update(visit: Visit, campaign: Campaign, person_id: str, connection_id: str) -> Reply:
    entity, connection = visit.entity(campaign, person_id), campaign.connections.get(connection_id)
    if connection is None or entity not in connection.ends:
        raise visit.refuse(404, "Connection is not accessible")
    return _set_inactive(visit, campaign, entity, connection, visit.body())


def _set_inactive(visit: Visit, campaign: Campaign, entity: Entity, connection: Connection, given: Json) -> Reply:
    if isinstance(given.get("inactive"), bool):
        connection.inactive, connection.modified = given["inactive"], visit.account.clock.now()
    return visit.written("connection", shapes.connection(visit, campaign, entity, connection))
