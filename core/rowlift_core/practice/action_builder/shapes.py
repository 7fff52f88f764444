"""Each kind of record as the API shows it."""

from datetime import UTC, datetime

from rowlift_core.practice.action_builder.records import (
    Campaign,
    Connection,
    ConnectionType,
    Entity,
    EntityType,
    Tag,
    TagField,
    Tagging,
)
from rowlift_core.practice.action_builder.visit import Visit
from rowlift_core.practice.wire import Json

RESPONSE_KEYS = {
    "number": "action_builder:number_response",
    "date": "action_builder:date_response",
    "notes": "action_builder:note_response",
}
_FEATURES = ("address", "date_of_birth", "email", "phone_number", "language", "pronouns")


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _resource(
    visit: Visit, uuid: str, created: datetime, content: Json, paths: dict[str, str], modified: datetime | None = None
) -> Json:
    return {
        "origin_system": "Action Builder",
        "identifiers": [f"action_builder:{uuid}"],
        "created_date": _stamp(created),
        "modified_date": _stamp(modified or created),
        **{key: value for key, value in content.items() if value not in (None, [])},
        "_links": {name: visit.href(path) for name, path in paths.items()},
    }


def _paths(campaign: Campaign, paths: dict[str, str]) -> dict[str, str]:
    return {name: f"/campaigns/{campaign.id}{path}" for name, path in (paths | {"action_builder:campaign": ""}).items()}


def campaign(visit: Visit, shown: Campaign) -> Json:
    content = {
        "name": shown.name,
        "target_number": 500,
        "total_number": len(shown.entities),
        "default_entity_type": shown.entity_types[0].singular,
        "archived": shown.archived,
    }
    paths = {"self": "", "osdi:people": "/people", "osdi:tags": "/tags"}
    paths |= {f"action_builder:{name}": f"/{name}" for name in ("entity_types", "connection_types")}
    return _resource(visit, shown.id, shown.created, content, _paths(shown, paths))


def entity_type(visit: Visit, where: Campaign, kind: EntityType) -> Json:
    content = {
        "plural_name": kind.plural,
        visit.account.singular_name_key: kind.singular,
        "name_type": kind.name_type,
        **{f"{feature}_enabled": feature not in kind.switched_off for feature in _FEATURES},
    }
    return _resource(visit, kind.id, where.created, content, _paths(where, {"self": f"/entity_types/{kind.id}"}))


def connection_type(visit: Visit, where: Campaign, kind: ConnectionType) -> Json:
    content = {"connection": [{"types": end.plural} for end in kind.ends]}
    return _resource(visit, kind.id, where.created, content, _paths(where, {"self": f"/connection_types/{kind.id}"}))


def entity(visit: Visit, where: Campaign, shown: Entity) -> Json:
    content = {
        "identifiers": shown.search_terms("identifier"),
        "action_builder:entity_type": shown.type.singular,
        **{visit.account.custom_name_key if key == "name" else key: value for key, value in shown.details.items()},
        "email_addresses": shown.email_addresses,
        "phone_numbers": shown.phone_numbers,
        "postal_addresses": shown.postal_addresses,
        "browser_url": f"{visit.request.host_url}entity/view/{shown.id}/profile",
    }
    if assessed := shown.assessments.get(where.id):
        content["action_builder:latest_assessment"] = assessed[0]
        content["action_builder:latest_assessment_created_date"] = _stamp(assessed[1])
    paths = {
        "self": f"/people/{shown.id}",
        "action_builder:entity_type": f"/entity_types/{shown.type.id}",
        "action_builder:connections": f"/people/{shown.id}/connections",
        "osdi:taggings": f"/people/{shown.id}/taggings",
    }
    return _resource(visit, shown.id, shown.created, content, _paths(where, paths), shown.modified)


def _field(visit: Visit, field: TagField) -> Json:
    return {
        "action_builder:section": field.section,
        "action_builder:field": field.name,
        "action_builder:field_type": visit.account.notes_spelling if field.type == "notes" else field.type,
    }


def tag(visit: Visit, where: Campaign, shown: Tag) -> Json:
    content = {
        "name": shown.name,
        **_field(visit, shown.tag_field),
        "action_builder:locked": False,
        "action_builder:allow_multiple_responses": shown.tag_field.multiple,
    }
    paths = {"self": f"/tags/{shown.id}", "osdi:taggings": f"/tags/{shown.id}/taggings"}
    return _resource(visit, shown.id, shown.created, content, _paths(where, paths))


def tagging(visit: Visit, where: Campaign, shown: Tagging) -> Json:
    owner, field = shown.owner, shown.tag.tag_field
    content = {
        "item_type": "entity" if isinstance(owner, Entity) else "connection",
        **_field(visit, field),
        visit.account.tagging_name_key: shown.tag.name,
    }
    if field.type in RESPONSE_KEYS:
        content[RESPONSE_KEYS[field.type]] = shown.value
    paths = {"osdi:tag": f"/tags/{shown.tag.id}"}
    if isinstance(owner, Entity):
        paths |= {"self": f"/people/{owner.id}/taggings/{shown.id}", "osdi:person": f"/people/{owner.id}"}
    else:
        paths["self"] = f"/connections/{owner.id}/taggings/{shown.id}"
        paths["action_builder:connection"] = f"/people/{owner.ends[0].id}/connections/{owner.id}"
    return _resource(visit, shown.id, shown.created, content, _paths(where, paths))


def connection(visit: Visit, where: Campaign, end: Entity, shown: Connection) -> Json:
    other = shown.other(end)
    content = {"person_id": other.id, "connection_type": shown.type.name, "inactive": shown.inactive}
    paths = {
        "self": f"/people/{end.id}/connections/{shown.id}",
        "osdi:person": f"/people/{other.id}",
        "osdi:taggings": f"/connections/{shown.id}/taggings",
    }
    return _resource(visit, shown.id, shown.created, content, _paths(where, paths), shown.modified)
