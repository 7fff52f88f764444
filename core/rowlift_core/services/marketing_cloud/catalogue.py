"""Finding data extensions, their fields and their folders."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rowlift_core.errors import RowliftError
from rowlift_core.services.api import Call
from rowlift_core.services.connector import Choice, pick
from rowlift_core.services.failures import KeyRefused, Lost, Refused
from rowlift_core.services.marketing_cloud import soap
from rowlift_core.services.marketing_cloud.api import (
    MarketingCloudApi,
    find,
    garbled,
    objects_in,
    said,
    segment,
    whole_number,
)
from rowlift_core.services.marketing_cloud.extension import Extension, key_for
from rowlift_core.words import counted, loose

OBJECTS_PATH = "/data/v1/customobjects"
ANYTHING = "_"  # a search cannot be empty, and this is a wildcard
_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PAGES_TO_BROWSE = 8
_PAGES_TO_RESOLVE = 400


@contextmanager
def optional() -> Iterator[None]:
    """Around reads that the work can do without."""
    try:
        yield
    except KeyRefused:
        raise
    except Lost, Refused:
        pass


class Catalogue:
    def __init__(self, api: MarketingCloudApi) -> None:
        self._api = api
        self._folders: list[Choice] | None = None

    def browse(self, text: str) -> list[Choice]:
        found = self.search(text or ANYTHING, _PAGES_TO_BROWSE)
        if not text or not found:
            # Searches miss new data extensions, and the wildcard may not match them all.
            known = {one.key for one in found}
            fitting = (one for one in self._listed() if loose(text) in loose(f"{one.name}\0{one.key}"))
            found += (one for one in fitting if one.key not in known)
        if text and not found and (typed := self._by_key_or_id(text)):
            found = [typed]
        return self._choices(sorted(found, key=lambda one: (one.name.casefold(), one.key)))

    def search(self, text: str, most_pages: int = 1) -> list[Extension]:
        def page(number: int) -> Any:
            reply = self._api.read(Call("GET", OBJECTS_PATH, params={"$search": text, "$page": number}))
            if not reply.ok:
                raise Refused(f"Marketing Cloud would not search its data extensions.{said(reply)} Try again.")
            return reply.json

        first = page(1)
        size, total = len(objects_in(find(first, "items"))), whole_number(find(first, "count")) or 0
        pages = min(math.ceil(total / size), most_pages) if size else 1
        answers = [first, *self._api.in_parallel(page, range(2, pages + 1))]
        found = (_extension(item) for answer in answers for item in objects_in(find(answer, "items")))
        return list({one.key: one for one in found}.values())

    def resolve(self, wanted: str, *, may_be_missing: bool) -> Extension | None:
        """The data extension that a recipe means: by external key, then by ID, then by name."""
        if found := self._by_key_or_id(wanted):
            return found
        near = self.search(wanted, _PAGES_TO_RESOLVE)
        if not any(wanted in (one.key, one.name) for one in near):
            if key_for(wanted) != wanted and (made := self.by_key(key_for(wanted))):
                return replace(made, name=wanted)
            near = list({one.key: one for one in (*self._listed(), *near)}.values())
        fitting = [one for one in near if loose(wanted) in (loose(one.key), loose(one.name), loose(one.id))]
        if len(fitting) == 1:
            return fitting[0]
        if may_be_missing and not fitting:
            return None
        choices = self._choices(fitting) if fitting else [Choice(one.key, one.name) for one in near]
        key = pick(choices, wanted, "data extension").id
        return next(one for one in near if one.key == key)

    def by_key(self, key: str) -> Extension | None:
        """Reading a row finds even a data extension that searches do not show yet."""
        return self._probe(Extension(key=key, name=key).rowset_path, key)

    def fields(self, extension: Extension) -> list[Mapping[str, Any]]:
        reply = self._api.read(Call("GET", f"{OBJECTS_PATH}/{segment(extension.id)}/fields"))
        if not reply.ok:
            raise Refused(
                f'Marketing Cloud would not list the fields of "{extension.name}".{said(reply)} '
                "Check that this business unit may use it."
            )
        fields = objects_in(find(reply.json, "fields"))
        if not fields or not all(one.get("name") for one in fields):
            raise garbled()
        return sorted(fields, key=lambda one: whole_number(one.get("ordinal")) or 0)

    def folders(self) -> list[Choice]:
        if self._folders is None:
            with optional():
                found = soap.retrieve(self._api, "DataFolder", ("ID", "Name"), ("ContentType", "dataextension"))
                self._folders = [Choice(one["ID"], one["Name"]) for one in found]
        return self._folders or []

    def folder_for_new(self, wanted: str | None) -> Choice:
        folders = self.folders()
        if wanted:
            is_unlisted_id = not folders and wanted.isdecimal()
            return Choice(wanted, wanted) if is_unlisted_id else pick(folders, wanted, "data extension folder")
        if folders:
            # The top folder has this name in English, and is the oldest in any language.
            return min(folders, key=lambda one: (one.name != "Data Extensions", len(one.id), one.id))
        if used := [one.folder_id for one in self.search(ANYTHING) if one.folder_id]:
            return Choice(min(used), min(used))
        raise RowliftError("Marketing Cloud lists no folder for the new data extension. Give the ID of a folder.")

    def _by_key_or_id(self, wanted: str) -> Extension | None:
        found = self.by_key(wanted) if "/" not in wanted and wanted.strip(".") else None
        if not found and _GUID.fullmatch(wanted):
            found = self._probe(f"/data/v1/customobjectdata/{wanted}/rowset", wanted)
        return self._described(found) if found else None

    def _probe(self, path: str, wanted: str) -> Extension | None:
        reply = self._api.read(Call("GET", path, params={"$page": 1, "$pageSize": 1}))
        if not reply.ok:
            return None
        if not isinstance(reply.json, dict) or not reply.json.get("customObjectId"):
            raise garbled()
        key = str(reply.json.get("customObjectKey") or wanted)
        return Extension(
            key=key, name=key, id=str(reply.json["customObjectId"]), rough_rows=whole_number(reply.json.get("count"))
        )

    def _described(self, bare: Extension) -> Extension:
        """With its name and folder, where they can be had."""
        with optional():
            for one in self.search(bare.key):
                if one.key == bare.key:
                    return one
            reply = self._api.read(Call("GET", f"{OBJECTS_PATH}/{segment(bare.id)}"))
            if reply.ok and isinstance(reply.json, dict):
                return _extension(reply.json)
        return bare

    def _listed(self) -> list[Extension]:
        with optional():
            found = soap.retrieve(self._api, "DataExtension", ("ObjectID", "CustomerKey", "Name", "CategoryID"))
            return [
                Extension(key=one["CustomerKey"], name=one["Name"], id=one["ObjectID"], folder_id=one["CategoryID"])
                for one in found
            ]
        return []

    def _choices(self, extensions: Sequence[Extension]) -> list[Choice]:
        folders = {one.id: one.name for one in self.folders()} if extensions else {}

        def detail(one: Extension) -> str:
            rows = None if one.rough_rows is None else counted(one.rough_rows, "row")
            return " · ".join(filter(None, (folders.get(one.folder_id), f"key {one.key}", rows)))

        return [Choice(one.key, one.name, detail(one)) for one in extensions]


def _extension(item: Mapping[str, Any]) -> Extension:
    if not item.get("id") or not item.get("key"):
        raise garbled()
    return Extension(
        key=str(item["key"]),
        name=str(item.get("name") or item["key"]),
        id=str(item["id"]),
        folder_id=str(item.get("categoryId") or ""),
        rough_rows=whole_number(item.get("rowCount")),
    )
