"""Listing entities, and the person signup helper."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import partial

from rowlift_core.practice.action_builder import shapes
from rowlift_core.practice.action_builder.connections import add_connections
from rowlift_core.practice.action_builder.contacts import apply_contacts, plan_contacts
from rowlift_core.practice.action_builder.records import Campaign, Entity, EntityType
from rowlift_core.practice.action_builder.tagging import check_tags, write_tags
from rowlift_core.practice.action_builder.visit import Visit, hal
from rowlift_core.practice.wire import Json, Refusal, Reply

_ASSESSMENT = "action_builder:latest_assessment"
_DETAILS = {"action_builder:pronouns": "pronouns", "birthdate": "date_of_birth", "preferred_language": "language"}


def _filtered(visit: Visit, campaign: Campaign) -> list[Entity]:
    account, way = visit.account, visit.account.identifier_filter
    by_identifier = [] if way == "refused" else ["identifier eq"]
    match visit.filter("email_address eq", "phone_number eq", "modified_date gt", *by_identifier):
        case "modified_date gt", text:
            try:
                since = datetime.fromisoformat(text)
            except ValueError:
                raise visit.refuse(400, "Invalid filter") from None
            since = since.replace(tzinfo=since.tzinfo or UTC)
            return [entity for entity in campaign.entities.values() if entity.modified > since]
        case "identifier eq", term if way != "ignored":
            found = [] if way == "finds nothing" else account.search(campaign, "identifier", term)
            return [entity for entity in found if not (entity.hand_made and way == "misses hand-made")]
        case test, term if test != "identifier eq":
            return account.search(campaign, test.removesuffix(" eq"), term)
    return list(campaign.entities.values())


def listing(visit: Visit, campaign: Campaign) -> Reply:
    account, found = visit.account, _filtered(visit, campaign)
    if account.read_delay_seconds:
        latest = account.clock.now() - timedelta(seconds=account.read_delay_seconds)
        found = [entity for entity in found if entity.created <= latest]
    if account.list_order == "last changed":
        found.sort(key=lambda entity: entity.modified)
    if account.list_order != "oldest first":
        found.reverse()
    return visit.page("osdi:people", found, partial(shapes.entity, visit, campaign))


def one(visit: Visit, campaign: Campaign, person_id: str) -> Reply:
    return hal(shapes.entity(visit, campaign, visit.entity(campaign, person_id)))


def remove(visit: Visit, campaign: Campaign, person_id: str) -> Reply:
    del campaign.entities[visit.entity(campaign, person_id).id]
    return hal({"message": "Entity has been removed from the campaign"})


def update(visit: Visit, campaign: Campaign, person_id: str) -> Reply:
    return _save(visit, campaign, visit.entity(campaign, person_id), visit.body(), {})


def sign_up(visit: Visit, campaign: Campaign) -> Reply:
    body = visit.body()
    if not isinstance(person := body.get("person"), dict):
        raise visit.refuse(422, "Person can't be blank")
    return _save(visit, campaign, _match(visit, campaign, person), person, body)


def _identifiers(visit: Visit, person: Json) -> list[str]:
    given = person.get("identifiers") or []
    if not isinstance(given, list):
        raise visit.refuse(500, "Internal Server Error")
    return list(map(str, given))


def _custom_ids(visit: Visit, person: Json) -> list[str]:
    kept = []
    for identifier in _identifiers(visit, person):
        prefix, _, value = identifier.partition(":")
        if prefix in visit.account.prefixes and re.fullmatch("[A-Za-z0-9_-]+", value):
            kept.append(identifier)
        elif prefix != "action_builder" and visit.account.bad_identifier_refused:
            raise visit.refuse(422, "Identifiers is invalid")
    return kept


def _match(visit: Visit, campaign: Campaign, person: Json) -> Entity | None:
    """By the Action Builder ID in the whole organization, or a custom ID in the campaign. Nothing else."""
    account = visit.account
    for prefix, _, value in (identifier.partition(":") for identifier in _identifiers(visit, person)):
        if prefix == "action_builder" and value in account.everyone:
            return account.everyone[value]
        if prefix == "action_builder" and account.unknown_id_refused:
            raise visit.refuse(404, "Entity is not accessible")
    found = [
        entity
        for identifier in _custom_ids(visit, person)
        for entity in account.search(campaign, "identifier", identifier)
        if not (entity.hand_made and account.custom_id_misses_hand_made)
    ]
    return found[-1 if account.newest_match_wins else 0] if found else None


def _names(visit: Visit, kind: EntityType, person: Json) -> Json:
    keys = {key: key for key in ("given_name", "additional_name", "family_name")}
    if kind.name_type == "single":
        keys = {"name": visit.account.custom_name_key}
    return {key: text for key, sent in keys.items() if (text := str(person.get(sent) or "").strip())}


def _new_type(visit: Visit, campaign: Campaign, person: Json) -> EntityType:
    kind = campaign.entity_type(str(person.get("action_builder:entity_type") or campaign.entity_types[0].singular))
    if kind is None:
        raise visit.refuse(422, "Entity type must exist")
    if not _names(visit, kind, person).keys() & {"name", "given_name"}:
        raise visit.refuse(422, "Name can't be blank" if kind.name_type == "single" else "First name can't be blank")
    return kind


def _save(visit: Visit, campaign: Campaign, entity: Entity | None, person: Json, body: Json) -> Reply:
    account, created = visit.account, entity is None
    person = {key: value for key, value in person.items() if key not in account.dropped_keys}
    kind = entity.type if entity else _new_type(visit, campaign, person)
    identifiers, contacts, late_refusal = _custom_ids(visit, person), [], None
    try:
        contacts = plan_contacts(visit, kind, entity, person)
        for tagged in (body, *visit.objects(body, "add_connections")):
            check_tags(visit, tagged)
    except Refusal as refusal:
        if not account.refusal_writes_part:
            raise
        late_refusal = refusal
    entity = entity or account.new_entity(campaign, kind)
    campaign.entities[entity.id] = entity
    before = repr(entity)
    renames = {"never": False, "by put": visit.request.method == "PUT", "always": True}[account.names_change]
    if created or renames:
        entity.details |= _names(visit, kind, person)
    _set_identifiers(visit, entity, identifiers)
    _set_details(visit, entity, person)
    _assess(visit, campaign, entity, person)
    apply_contacts(visit, entity, contacts)
    if repr(entity) != before:
        account.changed(entity)
    if late_refusal:
        raise late_refusal
    write_tags(visit, campaign, entity, body)
    add_connections(visit, campaign, entity, body)
    return visit.written("person", shapes.entity(visit, campaign, entity), created=created)


def _set_identifiers(visit: Visit, entity: Entity, identifiers: list[str]) -> None:
    for identifier in identifiers:
        if visit.account.second_identifier_replaces:
            prefix = identifier[: identifier.index(":") + 1]
            entity.identifiers = [held for held in entity.identifiers if not held.startswith(prefix)]
        if identifier not in entity.identifiers:
            entity.identifiers.append(identifier)


def _set_details(visit: Visit, entity: Entity, person: Json) -> None:
    for key, feature in _DETAILS.items():
        if key not in person or feature in entity.type.switched_off:
            continue
        if person[key] in (None, "") and visit.account.blank_clears:
            entity.details.pop(key, None)
        elif _well_formed(key, person[key]):
            entity.details[key] = person[key]


def _well_formed(key: str, value: object) -> bool:
    match key, value:
        case "birthdate", {"year": int(year), "month": int(month), "day": int(day)}:
            try:
                return bool(date(year, month, day))
            except ValueError, OverflowError:
                return False
        case "preferred_language", str(code):
            return bool(re.fullmatch("[a-z]{2}", code))
        case "action_builder:pronouns", str(text):
            return bool(text)
    return False


def _assess(visit: Visit, campaign: Campaign, entity: Entity, person: Json) -> None:
    level = person.get(_ASSESSMENT, ...)
    if level is None:
        entity.assessments.pop(campaign.id, None)
    elif type(level) is int and 1 <= level <= visit.account.highest_assessment:
        entity.assessments[campaign.id] = (level, visit.account.clock.now())
