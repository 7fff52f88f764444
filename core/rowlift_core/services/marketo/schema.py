"""Marketo's descriptions of its fields, as Rowlift's."""

import re
from dataclasses import replace

from rowlift_core.mapping.fields import Field, Kind, Unit
from rowlift_core.services.marketo.api import Item

_STRING_LENGTH = 255
_TEXT_AREA_BYTES = 30_000
_OPT_OUT = re.compile(r"unsubscrib|opt(ed)?out|donot|suspended|b(la|lo)ckl?ist")


def field_of(name: str, described: Item) -> Field:
    """Phones, states and countries are free text in Marketo, so they go as typed."""
    field = Field(name=name, label=str(described.get("displayName") or name))
    length = int(described.get("length") or 0)
    match data_type(described):
        case "integer" | "score" | "percent":
            return replace(field, kind=Kind.INTEGER, minimum=-(2**63), maximum=2**63 - 1)
        case "float" | "currency":
            return replace(field, kind=Kind.DECIMAL)
        case "boolean":
            letters = re.sub(r"[\W_]", "", name + field.label).lower()
            return replace(field, kind=Kind.BOOLEAN, opt_out=bool(_OPT_OUT.search(letters)))
        case "date":
            return replace(field, kind=Kind.DATE)
        case "datetime":
            return replace(field, kind=Kind.DATETIME, zone="America/Chicago")
        case "email":
            return replace(field, kind=Kind.EMAIL, length=length or _STRING_LENGTH, ascii_only=True)
        case "text" | "textarea":
            most = min(length or _TEXT_AREA_BYTES, _TEXT_AREA_BYTES)
            return replace(field, length=most, unit=Unit.BYTES, no_emoji=True)
    return replace(field, length=length or _STRING_LENGTH, no_emoji=True)


def data_type(described: Item) -> str:
    return str(described.get("dataType")).lower()


def is_computed(described: Item) -> bool:
    return data_type(described) in ("reference", "formula")


def as_key(field: Field) -> Field:
    return replace(field, key=True, required=True, can_clear=False)
