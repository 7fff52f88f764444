"""A data extension, and its fields as Rowlift checks them."""

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rowlift_core.mapping.fields import Field, Kind, Unit
from rowlift_core.services.marketing_cloud.api import segment, whole_number

LONGEST_KEY = 36
_PLAIN_KEY = re.compile(r"[\w-]+", re.ASCII)
_KINDS = {
    "number": Kind.INTEGER,
    "decimal": Kind.DECIMAL,
    "date": Kind.DATETIME,
    "boolean": Kind.BOOLEAN,
    "emailaddress": Kind.EMAIL,
    "phone": Kind.PHONE,
    "locale": Kind.LOCALE,
}
_USUAL_LENGTHS = {Kind.TEXT: None, Kind.DECIMAL: 18, Kind.EMAIL: 254, Kind.PHONE: 50, Kind.LOCALE: 5}
_RANGES = {Kind.INTEGER: (-(2**31), 2**31 - 1), Kind.DATETIME: (1753, 9999)}


@dataclass(frozen=True, kw_only=True)
class Extension:
    key: str
    name: str
    id: str = ""  # empty until it has been created
    folder_id: str = ""
    rough_rows: int | None = None

    @property
    def rowset_path(self) -> str:
        return f"/data/v1/customobjectdata/{self._in_path('key/')}/rowset"

    @property
    def async_path(self) -> str:
        return f"/data/v1/async/dataextensions/{self._in_path('key:')}/rows"

    def _in_path(self, prefix: str) -> str:
        # Web servers rewrite slashes and dots in a path even when they are quoted.
        return segment(self.id) if self.id and not _PLAIN_KEY.fullmatch(self.key) else prefix + segment(self.key)


def key_for(name: str) -> str:
    """The external key of a data extension that Rowlift creates. As it follows from the name and must be unique,
    the data extension can be found before searches show it, and cannot be made twice."""
    is_usable = len(name) <= LONGEST_KEY and _PLAIN_KEY.fullmatch(name)
    return name if is_usable else str(uuid.uuid5(uuid.NAMESPACE_URL, f"rowlift:{name.casefold()}"))


def field_from(description: Mapping[str, Any], *, adds_rows: bool) -> Field:
    name = str(description["name"])
    kind = _KINDS.get(str(description.get("type")).lower(), Kind.TEXT)
    is_key = bool(description.get("isPrimaryKey"))
    nullable = description.get("isNullable") is not False and not is_key
    has_default = description.get("defaultValue") not in (None, "")
    minimum, maximum = _RANGES.get(kind, (None, None))
    field = Field(
        name=name,
        label=name,
        kind=kind,
        unit=Unit.UTF16,
        scale=(whole_number(description.get("scale")) or 0) if kind is Kind.DECIMAL else None,
        minimum=minimum,
        maximum=maximum,
        key=is_key,
        required=is_key or (adds_rows and not nullable and not has_default),
        has_default=has_default,
        can_clear=nullable,
    )
    if kind in _USUAL_LENGTHS:
        return replace(field, length=whole_number(description.get("length")) or _USUAL_LENGTHS[kind])
    return field
