"""Turns parts into calls."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

import orjson

from rowlift_core.services.action_builder.api import Campaign
from rowlift_core.services.action_builder.parts import Detail, Link, Mark, Part, Place
from rowlift_core.services.action_builder.person_fields import EMAIL_FIELDS, PHONE_FIELDS, EntityType, prefix_of
from rowlift_core.services.action_builder.records import DETAIL_KEYS, OWN_ID
from rowlift_core.services.api import Call

type Body = dict[str, Any]


def goes_in_signup(part: Part) -> bool:
    """All but removals, and connections that are inactive, which the signup helper is not known to revive."""
    if isinstance(part, Detail | Place):
        return True
    return not ((part.hide if isinstance(part, Link) else part.removes) or (part.end and part.end.inactive))


def signup(campaign: Campaign, kind: EntityType, record_id: str | None, parts: Sequence[Part]) -> Call:
    person: Body = {"action_builder:entity_type": kind.singular}
    body: Body = {"person": person}
    connections: dict[str, Body] = {}
    if record_id:
        person["identifiers"] = [f"{OWN_ID}:{record_id}"]
    for part in parts:
        if isinstance(part, Detail):
            _add_detail(person, part)
        elif isinstance(part, Place):
            person["postal_addresses"] = [_address(part)]
        else:
            other = part.end and part.end.record_id
            holder = connections.setdefault(other, {"person_id": other}) if other else body
            if isinstance(part, Mark):
                holder.setdefault("add_tags", []).append(_tag(part))
    if connections:
        body["add_connections"] = list(connections.values())
    return Call("POST", campaign.path("people"), json=body)


def separate(campaign: Campaign, record_id: str, parts: Collection[Part]) -> tuple[Call, list[Part]]:
    """A call for the first of some parts that cannot go in a signup, and the parts that it carries."""
    first = next(iter(parts))
    if isinstance(first, Mark) and first.removes:
        path = campaign.path("tags", first.removes.tag_id, "taggings", first.removes.tagging_id)
        return Call("DELETE", path, expects_json=False), [first]
    assert isinstance(first, Link | Mark)
    assert first.end
    if isinstance(first, Link) and first.hide:
        path = campaign.path("people", record_id, "connections", first.end.connection_id or "")
        return Call("PUT", path, json={"inactive": True}, expects_json=False), [first]
    other = first.end.record_id
    marks = [
        one for one in parts if isinstance(one, Mark) and not one.removes and one.end and one.end.record_id == other
    ]
    links = [one for one in parts if isinstance(one, Link) and one.end.record_id == other]
    body: Body = {"connection": {"person_id": other, "inactive": False}}
    if marks:
        body["add_tags"] = list(map(_tag, marks))
    return Call("POST", campaign.path("people", record_id, "connections"), json=body), [*links, *marks]


def _add_detail(person: Body, detail: Detail) -> None:
    field, value = detail.field, detail.value
    kind = field.partition("_")[0]
    if prefix := prefix_of(field):
        person.setdefault("identifiers", []).append(f"{prefix}:{value}")
    elif field in EMAIL_FIELDS:
        # No status: "subscribed" would put the address on a linked mailing list.
        person.setdefault("email_addresses", []).append({"address": value, "address_type": kind})
    elif field in PHONE_FIELDS:
        person.setdefault("phone_numbers", []).append({"number": value, "number_type": kind.capitalize()})
    elif not value:
        person[DETAIL_KEYS[field]] = None
    elif field == "birthdate":
        born = date.fromisoformat(value)
        person[DETAIL_KEYS[field]] = {"year": born.year, "month": born.month, "day": born.day}
    else:
        person[DETAIL_KEYS[field]] = int(value) if field == "assessment" else value
        if field == "name":  # the documentation and working clients disagree about its key
            person["name"] = value


def _address(place: Place) -> Body:
    address = place.address
    body = {
        "address_lines": address.street and [address.street],
        "locality": address.locality,
        "region": address.region,
        "postal_code": address.postal_code,
        "country": address.country,
        "address_type": "physical",
    }
    return {key: value for key, value in body.items() if value}


def _tag(mark: Mark) -> Body:
    field, response = mark.column.field, mark.column.response(mark.value)
    body: Body = {
        "action_builder:section": field.section,
        "action_builder:field": field.name,
        "name": response.name if response else mark.value,
    }
    if mark.column.label:
        is_number = field.type == "number"
        body[f"action_builder:{field.type}_response"] = orjson.Fragment(mark.value) if is_number else mark.value
    elif response is None or response.id in field.added:
        body["action_builder:create_tag"] = True
    return body
