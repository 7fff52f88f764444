"""Action Builder's resources, read from JSON. Keys that have two spellings in the wild are read under both."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any
from urllib.parse import unquote

from rowlift_core.services.action_builder.addresses import Address
from rowlift_core.services.failures import Lost

type Node = Mapping[str, Any]

OWN_ID = "action_builder"
# Rowlift's name for each detail that holds one value, and its key in a person.
DETAIL_KEYS = {
    "name": "action_builder:name",
    "given_name": "given_name",
    "additional_name": "additional_name",
    "family_name": "family_name",
    "pronouns": "action_builder:pronouns",
    "birthdate": "birthdate",
    "language": "preferred_language",
    "assessment": "action_builder:latest_assessment",
}
_CONTACT_KEYS = ("email_addresses", "phone_numbers", "postal_addresses")


def nodes(value: object) -> list[Node]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(node: Node, *keys: str) -> str:
    """The first of `keys` that holds text or a number."""
    for key in keys:
        if isinstance(value := node.get(key), str | int | float) and (found := str(value).strip()):
            return found
    return ""


def linked_id(node: Node, relation: str) -> str:
    links = node.get("_links")
    link = links.get(relation) if isinstance(links, dict) else None
    return unquote(text(link, "href").rstrip("/").rpartition("/")[2]) if isinstance(link, dict) else ""


def identifiers(node: Node) -> list[tuple[str, str]]:
    listed = node.get("identifiers")
    parts = [one.partition(":") for one in listed if isinstance(one, str)] if isinstance(listed, list) else []
    return [(prefix, value) for prefix, _, value in parts if value]


def id_of(node: Node) -> str:
    if found := next((value for prefix, value in identifiers(node) if prefix == OWN_ID), linked_id(node, "self")):
        return found
    raise Lost("Action Builder's answer did not say which record it was about. Try again.")


def unwrapped(body: object, wrapper: str) -> Node:
    if not isinstance(body, dict):
        raise Lost("Action Builder's answer was not in its usual form. Try again.")
    inner = body.get(wrapper)
    return inner if isinstance(inner, dict) else body


@dataclass(frozen=True, slots=True)
class Contact:
    field: str  # home_email, mobile_phone and so on
    value: str


@dataclass(frozen=True, slots=True)
class Entity:
    """A person or a custom entity."""

    id: str
    kind: str  # the name of its entity type, or failing that the type's ID; may be empty
    details: Mapping[str, str]
    ids: tuple[tuple[str, str], ...]  # prefix and value, without Action Builder's own
    contacts: tuple[Contact, ...]
    addresses: tuple[Address, ...]
    created: datetime | None
    url: str | None
    from_api: bool  # as far as its contact details tell

    @classmethod
    def read(cls, node: Node) -> Entity:
        details = {name: text(node, key) for name, key in DETAIL_KEYS.items()}
        details["name"] = details["name"] or text(node, "name")
        details["birthdate"] = _date(node.get("birthdate"))
        phones = [
            Contact(f"{text(one, 'number_type').lower() or 'mobile'}_phone", re.sub(r"\D", "", text(one, "number")))
            for one in nodes(node.get("phone_numbers"))
        ]
        emails = [
            Contact(f"{text(one, 'address_type').lower() or 'home'}_email", text(one, "address"))
            for one in nodes(node.get("email_addresses"))
        ]
        url = text(node, "browser_url")
        return cls(
            id=id_of(node),
            kind=text(node, "action_builder:entity_type") or linked_id(node, "action_builder:entity_type"),
            details={name: value for name, value in details.items() if value},
            ids=tuple(one for one in identifiers(node) if one[0] != OWN_ID),
            contacts=tuple(one for one in (*phones, *emails) if one.value),
            addresses=tuple(map(_address, nodes(node.get("postal_addresses")))),
            created=_instant(text(node, "created_date")),
            url=url if url.startswith(("https://", "http://")) else None,
            from_api=any(one.get("source") == "api" for key in _CONTACT_KEYS for one in nodes(node.get(key))),
        )

    @property
    def name(self) -> str:
        parts = (self.details.get(part) for part in ("given_name", "additional_name", "family_name"))
        return " ".join(filter(None, parts)) or self.details.get("name", "")


@dataclass(frozen=True, slots=True)
class Tag:
    """One response of a field."""

    id: str
    section: str
    field: str
    name: str
    type: str
    multiple: bool

    @classmethod
    def read(cls, node: Node) -> Tag:
        kind = text(node, "action_builder:field_type").lower() or "standard"
        return cls(
            id=id_of(node),
            section=_exact(node, "action_builder:section"),
            field=_exact(node, "action_builder:field"),
            name=_exact(node, "name") or _exact(node, "action_builder:name"),
            type="note" if kind == "notes" else kind,
            multiple=node.get("action_builder:allow_multiple_responses") is True,
        )


@dataclass(frozen=True, slots=True)
class Tagging:
    id: str
    tag_id: str
    owner: str  # the ID of the record or connection that holds it
    section: str
    field: str
    name: str
    value: str  # its number, date or note

    @classmethod
    def read(cls, node: Node) -> Tagging:
        return cls(
            id=id_of(node),
            tag_id=linked_id(node, "osdi:tag"),
            owner=linked_id(node, "action_builder:connection")
            or ("" if text(node, "item_type") == "connection" else linked_id(node, "osdi:person")),
            section=text(node, "action_builder:section"),
            field=text(node, "action_builder:field"),
            name=text(node, "action_builder:name", "name"),
            value=_number(text(node, "action_builder:number_response"))
            or _date(node.get("action_builder:date_response"))
            or text(node, "action_builder:note_response"),
        )


@dataclass(frozen=True, slots=True)
class Connection:
    id: str
    other: str
    inactive: bool

    @classmethod
    def read(cls, node: Node) -> Connection:
        return cls(id_of(node), text(node, "person_id") or linked_id(node, "osdi:person"), node.get("inactive") is True)


def _exact(node: Node, key: str) -> str:
    """With any stray spaces, which a write must repeat to match."""
    value = node.get(key)
    return value if isinstance(value, str) else text(node, key)


def _address(node: Node) -> Address:
    lines = node.get("address_lines")
    street = " ".join(line.strip() for line in lines if isinstance(line, str)) if isinstance(lines, list) else ""
    return Address(street.strip(), *(text(node, key) for key in ("locality", "region", "postal_code", "country")))


def _date(value: object) -> str:
    if isinstance(value, dict):
        with suppress(ValueError):
            return date(int(text(value, "year")), int(text(value, "month")), int(text(value, "day"))).isoformat()
    return value[:10] if isinstance(value, str) else ""


def _number(value: str) -> str:
    try:
        return f"{Decimal(value).normalize():f}" if value else ""
    except InvalidOperation:
        return value


def _instant(value: str) -> datetime | None:
    try:
        instant = datetime.fromisoformat(value)
    except ValueError:
        return None
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)
