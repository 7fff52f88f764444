"""A signed-in call: finding what its path names, paging, and refusing it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Protocol
from urllib.parse import urlencode

from rowlift_core.practice.action_builder.organization import Organization
from rowlift_core.practice.action_builder.records import Campaign, Entity
from rowlift_core.practice.wire import Json, Refusal, Reply, Request, html_reply, json_reply

ROOT = "/api/rest/v1"
_FILTER = re.compile(r"\s*(\w+) (\w+) '((?:[^']|'')*)'\s*")


class Identified(Protocol):
    @property
    def id(self) -> str: ...


def hal(content: Json, status: int = 200) -> Reply:
    return replace(json_reply(content, status), content_type="application/hal+json")


def error(account: Organization, status: int, message: str) -> Reply:
    match account.error_shape:
        case "html":
            return html_reply(status, "Something went wrong")
        case "empty":
            return Reply(b"", status)
        case "errors":
            return hal({"errors": [message]}, status)
        case "osdi:error":
            return hal({"osdi:error": {"resource_status": [{"errors": [{"description": message}]}]}}, status)
    return hal({account.error_shape: message}, status)


@dataclass(frozen=True, slots=True)
class Visit:
    account: Organization
    request: Request

    def refuse(self, status: int, message: str) -> Refusal:
        return Refusal(error(self.account, status, message))

    def href(self, path: str) -> Json:
        return {"href": f"{self.request.host_url.rstrip('/')}{ROOT}{path}"}

    def campaign(self, campaign_id: str) -> Campaign:
        if campaign_id not in self.account.campaigns:
            raise self.refuse(404, "Campaign is not accessible")
        return self.account.campaigns[campaign_id]

    def entity(self, campaign: Campaign, entity_id: str) -> Entity:
        if entity_id not in campaign.entities:
            raise self.refuse(404, "Entity is not accessible")
        return campaign.entities[entity_id]

    def body(self) -> Json:
        content = self.request.parsed() if self.request.is_json else None
        if not isinstance(content, dict):
            raise self.refuse(400, "The body must be a JSON object")
        return content

    def objects(self, content: Json, key: str) -> list[Json]:
        """A list of objects in the body. Any other shape makes the service fall over."""
        items = content.get(key) or []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise self.refuse(500, "Internal Server Error")
        return items

    def written(self, key: str, content: Json, *, created: bool = False) -> Reply:
        wrapped = {key: content} if self.account.wraps_replies else content
        return hal(wrapped, self.account.created_status if created else 200)

    def filter(self, *supported: str) -> tuple[str, str] | None:
        """The filter as its test, such as `name eq`, and its value. None if there is none to apply."""
        if not (text := self.request.args.get("filter")):
            return None
        found = _FILTER.fullmatch(text)
        if found and (test := f"{found[1]} {found[2]}") in supported:
            return test, found[3].replace("''", "'")
        if self.account.unsupported_filter_status == 200:
            return None
        raise self.refuse(self.account.unsupported_filter_status, "Invalid filter")

    def one_or_page[T: Identified](
        self, key: str, items: Sequence[T], show: Callable[[T], Json], uuid: str | None
    ) -> Reply:
        if uuid is None:
            return self.page(key, items, show)
        for item in items:
            if item.id == uuid:
                return hal(show(item))
        raise self.refuse(404, "Not found")

    def page[T](self, key: str, items: Sequence[T], show: Callable[[T], Json]) -> Reply:
        asked, most = self.request.args, self.account.page_size
        number = max(asked.get("page", 1, type=int), 1)
        size = min(max(asked.get("per_page", most, type=int), 1), most)
        pages = ceil(len(items) / size)
        links: Json = {"self": {"href": self.request.url}, "curies": []}
        if number < pages:
            query = urlencode(asked.to_dict() | {"page": str(number + 1)})
            links["next"] = {"href": f"{self.request.base_url}?{query}"}
        content: Json = {"per_page": size, "page": number, "total_pages": pages, "_links": links}
        if shown := [show(item) for item in items[(number - 1) * size : number * size]]:
            links[key] = [item["_links"]["self"] for item in shown]
            content["_embedded"] = {key: shown}
        return hal(content)
