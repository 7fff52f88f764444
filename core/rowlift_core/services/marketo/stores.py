"""The two kinds of record that Marketo keeps, people and custom objects, and the calls for each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import quote

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds, Kind
from rowlift_core.services.api import Call
from rowlift_core.services.connector import Choice, pick
from rowlift_core.services.marketo.api import Declined, Item, MarketoApi, understood
from rowlift_core.services.marketo.schema import as_key, data_type, field_of, is_computed
from rowlift_core.words import loose

_LEAD_ID = Field(name="id", label="Marketo ID", kind=Kind.INTEGER, minimum=1, maximum=2**63 - 1)
_NO_GUID = "00000000-0000-0000-0000-000000000000"


class Action(StrEnum):
    UPDATE = "updateOnly"  # by the record's ID; the others go by key
    CREATE_OR_UPDATE = "createOrUpdate"
    CREATE = "createOnly"
    DUPLICATE = "createDuplicate"


@dataclass(frozen=True)
class Route:
    """The addresses of one kind of import."""

    upload: str
    params: Mapping[str, str]
    jobs: str  # a batch ID follows
    status: str = "/status.json"


class Store(ABC):
    api: MarketoApi
    fields: Mapping[str, Field]
    keys: tuple[Field, ...]
    id_field: Field
    noun: str
    naming: tuple[str, ...] = ()  # fields that tell one record from another to a person
    answers_queries: bool = True  # otherwise imports are all that the account offers here

    @abstractmethod
    def by_key(self, keys: pa.Table, names: Sequence[str]) -> list[Item]: ...

    @abstractmethod
    def by_id(self, ids: Sequence[str], names: Sequence[str]) -> list[Item]: ...

    @abstractmethod
    def sync(self, action: Action, records: Sequence[orjson.Fragment]) -> Call: ...

    @abstractmethod
    def route(self) -> Route: ...

    def unsearchable(self, values: pa.Table) -> Column:
        """A search splits its values at commas, so it can never find a key that holds one."""
        first = values[self.keys[0].name]
        return pc.and_(pc.match_substring(first, ","), len(self.keys) == 1)

    def record(self, row: Mapping[str, str | None]) -> dict[str, object]:
        """A row as JSON: blank cells are left out, and null empties a field."""
        return {name: self._typed(name, text) for name, text in row.items() if text is not None}

    def _typed(self, name: str, text: str) -> object:
        if not text:
            return None
        is_literal = self.fields.get(name, self.id_field).kind in (Kind.INTEGER, Kind.DECIMAL, Kind.BOOLEAN)
        return orjson.Fragment(text) if is_literal else text


class People(Store):
    id_field = _LEAD_ID
    noun = "person"

    def __init__(self, api: MarketoApi, lookup_field: str | None, partition: str | None = None) -> None:
        self.api = api
        self._partition = {"partitionName": partition} if partition else {}
        with understood():
            self._described = {
                one["rest"]["name"]: one for one in api.get("/rest/v1/leads/describe.json") if one.get("rest")
            }
            every = {name: field_of(name, one) for name, one in self._described.items()} | {"id": _LEAD_ID}
        self._every = every
        key = as_key(self._lookup_field(lookup_field or "email"))
        self.keys = (key,)
        self.fields = {key.name: key} | {
            name: every[name] for name in every if name != key.name and self._writable(name)
        }
        self.naming = tuple(name for name in ("firstName", "lastName", "company", "updatedAt") if name in every)

    def lookup_fields(self) -> list[Choice]:
        names = ["email", "id", *(name for name in self._searchable() if name != "leadPartitionId")]
        return [Choice(name, self._every[name].label, name) for name in dict.fromkeys(names) if name in self._every]

    def by_key(self, keys: pa.Table, names: Sequence[str]) -> list[Item]:
        return self._search(self.keys[0].name, keys.column(0).to_pylist(), names)

    def by_id(self, ids: Sequence[str], names: Sequence[str]) -> list[Item]:
        return self._search("id", ids, names)

    def sync(self, action: Action, records: Sequence[orjson.Fragment]) -> Call:
        how = {"lookupField": "id"} if action is Action.UPDATE else self.route().params
        return Call("POST", "/rest/v1/leads.json", json={"action": action, **how, "input": records})

    def route(self) -> Route:
        params = {"lookupField": self.keys[0].name, **self._partition}
        return Route("/bulk/v1/leads.json", params, "/bulk/v1/leads/batch/", ".json")

    def _search(self, field: str, values: Sequence[str], names: Sequence[str]) -> list[Item]:
        try:
            return self.api.pages(
                "/rest/v1/leads.json", filterType=field, filterValues=",".join(values), fields=",".join(names)
            )
        except Declined as refusal:
            if refusal.code != "1003" or "too many" not in refusal.said.lower():
                raise
            if len(values) == 1:
                raise RowliftError(
                    f'More than 1,000 people in Marketo have "{values[0]}" in {self._every[field].label}. Take that '
                    "row out, or find people by another field."
                ) from None
        half = len(values) // 2
        return self._search(field, values[:half], names) + self._search(field, values[half:], names)

    def _lookup_field(self, wanted: str) -> Field:
        if loose(wanted) in ("email", "id") and loose(wanted) in self._every:
            return self._every[loose(wanted)]
        return self._every[pick(self.lookup_fields(), wanted, "lookup field").id]

    def _searchable(self) -> list[str]:
        with suppress(Declined), understood():
            for described in self.api.get("/rest/v1/leads/describe2.json"):
                return [names[0] for names in described["searchableFields"] if len(names) == 1]
        # Only the newer description names them. Without it, Marketo has the last word at the first lookup.
        return [name for name, one in self._described.items() if data_type(one) in ("string", "email", "integer")]

    def _writable(self, name: str) -> bool:
        if name in ("id", "createdAt", "updatedAt"):
            return False
        return not (self._described[name]["rest"].get("readOnly") or is_computed(self._described[name]))


class CustomObjects(Store):
    noun = "record"

    def __init__(self, api: MarketoApi, name: str) -> None:
        self.api = api
        self._path = f"v1/customobjects/{quote(name, safe='')}"
        with understood():
            about = api.get(f"/rest/{self._path}/describe.json")[0]
            described = {one["name"]: one for one in about["fields"]}
            self.id_field = Field(name=about.get("idField") or "marketoGUID", label="Marketo GUID")
            # A key is sent even where it is marked as not updateable.
            self.keys = tuple(as_key(field_of(key, described[key])) for key in about["dedupeFields"])
            self.links = [one["field"] for one in about.get("relationships") or () if one["field"] in described]
        self.answers_queries = self._answers_queries()
        fields = {key.name: key for key in self.keys}
        for field_name, one in described.items():
            updateable = one.get("updateable", True) and not is_computed(one)
            if field_name not in fields and (updateable or field_name in self.links):
                fields[field_name] = replace(
                    field_of(field_name, one),
                    holds=Holds.ONE if updateable else Holds.FIRST,
                    can_clear=self.answers_queries,
                )
        self.fields = fields

    def by_key(self, keys: pa.Table, names: Sequence[str]) -> list[Item]:
        if len(self.keys) == 1:
            return self._search("dedupeFields", keys.column(0).to_pylist(), names)
        body = {"filterType": "dedupeFields", "fields": names, "input": [self.record(row) for row in keys.to_pylist()]}
        return self.api.paged(
            lambda token: Call("POST", f"/rest/{self._path}.json", {"_method": "GET", **token}, json=body | token)
        )

    def by_id(self, ids: Sequence[str], names: Sequence[str]) -> list[Item]:
        return self._search("idField", ids, names)

    def sync(self, action: Action, records: Sequence[orjson.Fragment]) -> Call:
        by = "idField" if action is Action.UPDATE else "dedupeFields"
        return Call("POST", f"/rest/{self._path}.json", json={"action": action, "dedupeBy": by, "input": records})

    def route(self) -> Route:
        return Route(f"/bulk/{self._path}/import.json", {}, f"/bulk/{self._path}/import/")

    def _search(self, kind: str, values: Sequence[str], names: Sequence[str]) -> list[Item]:
        return self.api.pages(
            f"/rest/{self._path}.json", filterType=kind, filterValues=",".join(values), fields=",".join(names)
        )

    def _answers_queries(self) -> bool:
        try:
            self.by_id([_NO_GUID], [self.id_field.name])
        except Declined as refusal:
            return refusal.code in ("1001", "1003")  # it found fault with the made-up ID, so it did look
        return True
