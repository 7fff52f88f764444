"""Responses and taggings. Most of what goes wrong here is dropped without a word."""

from datetime import date
from functools import partial

from rowlift_core.practice.action_builder import shapes
from rowlift_core.practice.action_builder.records import Campaign, Connection, Entity, Response, Tag, TagField
from rowlift_core.practice.action_builder.visit import Visit, hal
from rowlift_core.practice.wire import Json, Reply

_SECTION = "action_builder:section"


def _field(visit: Visit, item: Json) -> TagField | None:
    return visit.account.fields.get((str(item.get(_SECTION)), str(item.get("action_builder:field"))))


def _name(item: Json) -> str:
    return str(item.get("name") or item.get("action_builder:name") or "")


def check_tags(visit: Visit, body: Json) -> None:
    sections = {section for section, _ in visit.account.fields}
    unknown = any(str(item.get(_SECTION)) not in sections for item in visit.objects(body, "add_tags"))
    if unknown or (visit.objects(body, "remove_tags") and visit.account.remove_tags == "fails"):
        raise visit.refuse(500, "Internal Server Error")


def write_tags(visit: Visit, campaign: Campaign, owner: Entity | Connection, body: Json) -> None:
    account = visit.account
    for item in visit.objects(body, "remove_tags") if account.remove_tags == "works" else []:
        for held in account.taggings_of(campaign, owner):
            named = held.tag.tag_field is _field(visit, item) and held.tag.name == _name(item)
            if named and not account.is_universal(held.tag):
                held.remove()
    kind = owner.type.singular if isinstance(owner, Entity) else owner.type.name
    for item in visit.objects(body, "add_tags"):
        field = _field(visit, item)
        if field is None or field.belongs_to != kind:
            continue
        value = _value(visit, field, item)
        if (value is not None or field.type not in shapes.RESPONSE_KEYS) and (
            tag := _tag(visit, campaign, field, item)
        ):
            account.apply_tag(campaign, owner, tag, value)


def _tag(visit: Visit, campaign: Campaign, field: TagField, item: Json) -> Tag | None:
    account, name = visit.account, _name(item)
    may_create = field.type == "standard" or account.creates_any_tag_type
    asked = item.get("action_builder:create_tag") is True and may_create
    if name and (asked or (field.type == "date" and not account.date_labels_must_exist)):
        return account.response(field, name, campaign)
    tag = field.responses.get(name)
    return tag if tag and (tag.id in campaign.tags or account.is_universal(tag)) else None


def _value(visit: Visit, field: TagField, item: Json) -> Response:
    match field.type, item.get(shapes.RESPONSE_KEYS.get(field.type, "")):
        case "number", (int() | float()) as number if not isinstance(number, bool):
            return number if visit.account.keeps_decimals else int(number)
        case "notes", str(note) if note:
            return note
        case "date", str(text):
            try:
                return date.fromisoformat(text[:10]).isoformat()
            except ValueError:
                return None
    return None


def _campaign_tag(visit: Visit, campaign: Campaign, tag_id: str, *, for_taggings: bool = False) -> Tag:
    tag = campaign.tags.get(tag_id)
    if tag is None or (for_taggings and visit.account.is_universal(tag)):
        raise visit.refuse(404, "Tag is not accessible")
    return tag


def tags(visit: Visit, campaign: Campaign) -> Reply:
    wanted = visit.filter("name eq")
    found = [tag for tag in campaign.tags.values() if wanted is None or tag.name == wanted[1]]
    return visit.page("osdi:tags", found, partial(shapes.tag, visit, campaign))


def one_tag(visit: Visit, campaign: Campaign, tag_id: str) -> Reply:
    return hal(shapes.tag(visit, campaign, _campaign_tag(visit, campaign, tag_id)))


def create_tag(visit: Visit, campaign: Campaign) -> Reply:
    body = visit.body()
    if (field := _field(visit, body)) is None:
        raise visit.refuse(422, "Section and field must exist")
    if not _name(body):
        raise visit.refuse(422, "Name can't be blank")
    if field.type == "address" and not body.get("action_builder:postal_addresses"):
        raise visit.refuse(422, "Address can't be blank")
    made = visit.account.response(field, _name(body), campaign)
    return hal(shapes.tag(visit, campaign, made), visit.account.created_status)


def hide_tag(visit: Visit, campaign: Campaign, tag_id: str) -> Reply:
    del campaign.tags[_campaign_tag(visit, campaign, tag_id).id]
    return hal({"message": "Tag has been removed from the campaign"})


def taggings_of_tag(visit: Visit, campaign: Campaign, tag_id: str) -> Reply:
    found = [
        each
        for each in _campaign_tag(visit, campaign, tag_id, for_taggings=True).taggings.values()
        if each.campaign_id == campaign.id
        and (each.owner.id in campaign.entities or each.owner.id in campaign.connections)
    ]
    return visit.page("osdi:taggings", found, partial(shapes.tagging, visit, campaign))


def taggings_of(visit: Visit, campaign: Campaign, owner: Entity | Connection, tagging_id: str | None) -> Reply:
    found, show = visit.account.taggings_of(campaign, owner), partial(shapes.tagging, visit, campaign)
    return visit.one_or_page("osdi:taggings", found, show, tagging_id)


def taggings_of_person(visit: Visit, campaign: Campaign, person_id: str, tagging_id: str | None = None) -> Reply:
    return taggings_of(visit, campaign, visit.entity(campaign, person_id), tagging_id)


def taggings_of_connection(
    visit: Visit, campaign: Campaign, connection_id: str, tagging_id: str | None = None
) -> Reply:
    if connection_id not in campaign.connections:
        raise visit.refuse(404, "Connection is not accessible")
    return taggings_of(visit, campaign, campaign.connections[connection_id], tagging_id)


def delete_tagging(visit: Visit, campaign: Campaign, tag_id: str, tagging_id: str) -> Reply:
    tagging = _campaign_tag(visit, campaign, tag_id, for_taggings=True).taggings.get(tagging_id)
    if tagging is None or tagging.campaign_id != campaign.id:
        raise visit.refuse(404, "Tagging not found")
    tagging.remove()
    return hal({"message": "Tag has been removed from Taggable Logbook"})
