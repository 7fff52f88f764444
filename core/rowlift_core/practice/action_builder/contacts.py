"""Emails, phones and addresses: checked, then added beside those that an entity has."""

import re

from rowlift_core.practice.action_builder.records import Entity, EntityType
from rowlift_core.practice.action_builder.visit import Visit
from rowlift_core.practice.wire import Json

_ID = "action_builder:identifier"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_POSTAL = ("address_lines", "locality", "region", "postal_code", "country")

type Plan = list[tuple[str, Json | None, Json]]
"""For each contact detail: the list it belongs in, the one it edits if any, and its values."""


def plan_contacts(visit: Visit, kind: EntityType, entity: Entity | None, person: Json) -> Plan:
    plan: Plan = []
    for key, feature, read in (
        ("email_addresses", "email", _email),
        ("phone_numbers", "phone_number", _phone),
        ("postal_addresses", "address", _address),
    ):
        held: list[Json] = getattr(entity, key) if entity else []
        for item in [] if feature in kind.switched_off else visit.objects(person, key):
            wanted = f"action_builder:{str(item.get(_ID)).removeprefix('action_builder:')}"
            named = next((each for each in held if each[_ID] == wanted), None)
            given = {name: value for name, value in item.items() if value not in (None, "", [])}
            values, match = read(visit, (named or {}) | given, [each for each in held if each is not named])
            plan.append((key, named or match, values))
    return plan


def apply_contacts(visit: Visit, entity: Entity, plan: Plan) -> None:
    for key, match, values in plan:
        held: list[Json] = getattr(entity, key)
        if match:
            match |= values
        elif not any(values.items() <= each.items() for each in held):
            kind = {"number_type": "Mobile"} if key == "phone_numbers" else {}
            held.append({_ID: f"action_builder:{visit.account.guid()}", "source": "api", **kind, **values})


def _kept(item: Json, *keys: str) -> Json:
    return {key: item[key] for key in keys if key in item}


def _type(visit: Visit, item: Json, key: str, *allowed: str) -> Json:
    if key not in item:
        return {}
    for name in allowed:
        if name.lower() == str(item[key]).lower():
            return {key: name}
    raise visit.refuse(422, f"'{item[key]}' is not a valid {key}")


def _email(visit: Visit, item: Json, held: list[Json]) -> tuple[Json, Json | None]:
    address = str(item.get("address", ""))
    if not _EMAIL.fullmatch(address):
        raise visit.refuse(422, "Emails email is invalid")
    values = _kept(item, "status", "action_builder:confirmed") | _type(visit, item, "address_type", "Home", "Work")
    match = next((each for each in held if each["address"].lower() == address.lower()), None)
    return {"address": address, **values}, match


def _phone(visit: Visit, item: Json, held: list[Json]) -> tuple[Json, Json | None]:
    digits = re.sub("[^0-9]", "", str(item.get("number", "")))
    if not 10 <= len(digits) <= 15:
        raise visit.refuse(422, "Phone numbers number is invalid")
    number = f"1{digits}" if len(digits) == 10 else digits
    match = next((each for each in held if each["number"] == number), None)
    if match and visit.account.own_phone_refused:
        raise visit.refuse(422, "Phone numbers number has already been taken")
    values = _kept(item, "action_builder:confirmed") | _type(visit, item, "number_type", "Mobile", "Home", "Work")
    return {"number": number, **values}, match


def _address(visit: Visit, item: Json, held: list[Json]) -> tuple[Json, Json | None]:
    values = _kept(item, *_POSTAL, "status") | _type(visit, item, "address_type", "physical", "mailing")
    region, country = values.get("region"), values.get("country")
    if country not in (None, "US", "CA", "GB"):
        raise visit.refuse(422, "Addresses country is not included in the list")
    if not region and country != "GB":
        raise visit.refuse(422, "Addresses state can't be blank")
    if region and (not re.fullmatch("[A-Z]{2}", str(region)) or (region, country) == ("DC", None)):
        raise visit.refuse(422, "Addresses state is invalid")
    if "address_lines" in values:
        if not isinstance(values["address_lines"], list):
            raise visit.refuse(500, "Internal Server Error")
        values["address_lines"] = values["address_lines"][:1]

    def fits(old: Json) -> bool:
        if visit.account.addresses_match_loosely:
            return any(old.get(key) == values[key] for key in _POSTAL[:-1] if key in values)
        return all(old.get(key) == values[key] for key in _POSTAL if key in values)

    return values, next(filter(fits, held), None)
