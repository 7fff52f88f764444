"""Reads Action Builder's lists, which come 25 items to a page."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rowlift_core.services.action_builder.records import Node, nodes
from rowlift_core.services.api import Api, Call
from rowlift_core.services.failures import Lost, Refused

PAGE_SIZE = 25


class Unlisted(Refused):
    """Action Builder will not give this list."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Page:
    items: Sequence[Node]
    last: int  # the number of the last page, as far as this one tells


def read_page(api: Api, path: str, number: int = 1, condition: str | None = None) -> Page:
    reply = api.read(Call("GET", path, {"page": number, "per_page": PAGE_SIZE, "filter": condition}))
    if not reply.ok:
        said = f" ({reply.message})" if reply.message else ""
        what = path.rpartition("/")[2].replace("_", " ")
        raise Unlisted(
            f"Action Builder would not list the {what}{said}. Check the account's address and the campaign.",
            reply.status,
        )
    body = reply.json
    # An empty list has no `_embedded`, so only the envelope tells it from some other JSON.
    if not (isinstance(body, dict) and body.keys() & {"_embedded", "total_pages"}):
        raise Lost("Action Builder's answer was not the list that Rowlift asked for. Check the account's address.")
    embedded, links, total = body.get("_embedded") or {}, body.get("_links"), body.get("total_pages")
    if not (isinstance(embedded, dict) and all(isinstance(items, list) for items in embedded.values())):
        raise Lost("Action Builder's list was not in its usual form. Try again.")
    items = [item for listed in embedded.values() for item in nodes(listed)]
    has_next = bool(items) and isinstance(links, dict) and "next" in links
    return Page(items, max(total if isinstance(total, int) else 0, number + has_next))


def read_list(api: Api, path: str, condition: str | None = None) -> list[Node]:
    items: list[Node] = []
    Lists(api, lambda _, page: items.extend(page), condition=condition).finish([path])
    return items


@dataclass
class _Place:
    last: int = 1
    read: set[int] = field(default_factory=set)

    @property
    def unread(self) -> list[int]:
        return [number for number in range(1, self.last + 1) if number not in self.read]


class Lists:
    """Lists of one kind, each page of which is read once and handed to `keep` with the list's path."""

    def __init__(
        self,
        api: Api,
        keep: Callable[[str, Sequence[Node]], None],
        doing: str = "",
        condition: str | None = None,
        lengths: dict[str, int] | None = None,
    ) -> None:
        """`lengths` are the pages that long lists had when last read, and are kept up to date."""
        self.lengths = {} if lengths is None else lengths
        self._api = api
        self._keep = keep
        self._doing = doing
        self._condition = condition
        self._places: dict[str, _Place] = {}
        self._keeping = threading.Lock()
        self.failures: dict[str, Lost | Unlisted] = {}

    def has_begun(self, path: str) -> bool:
        return path in self._places or path in self.failures

    def calls_left(self, path: str) -> int:
        """Exact once the list has begun, and a guess until then."""
        place = self._places.get(path)
        return place.last - len(place.read) if place else self.lengths.get(path, 1)

    def begin(self, paths: Iterable[str], *, optional: bool = False) -> None:
        """Read each first page, which tells how long its list is. An `optional` list that fails joins `failures`."""
        self._read([(path, 1) for path in dict.fromkeys(paths) if not self.has_begun(path)], optional)

    def finish(self, paths: Iterable[str], *, optional: bool = False) -> None:
        wanted = list(dict.fromkeys(paths))
        while pages := [
            (path, number)
            for path in wanted
            if path not in self.failures
            for number in self._places.get(path, _Place()).unread
        ]:
            self._read(pages, optional)

    def nibble(self, paths: Iterable[str], *, from_end: bool) -> None:
        """Read one more page of each of these optional lists, working inwards from one end."""
        pages = []
        for path in paths:
            place = self._places.get(path) or _Place(self.lengths.get(path, 1))
            pages += [(path, number) for number in (place.unread[-1:] if from_end else place.unread[:1])]
        self._read(pages, optional=True)

    def _read(self, pages: Sequence[tuple[str, int]], optional: bool) -> None:
        def read(page: tuple[str, int]) -> None:
            path, number = page
            if path in self.failures:
                return
            try:
                found = read_page(self._api, path, number, self._condition)
                with self._keeping:
                    self._keep(path, found.items)
                    place = self._places.setdefault(path, _Place())
                    place.read.add(number)
                    place.last = max(place.last, found.last)
                    if place.last > 1:
                        self.lengths[path] = place.last
            except (Lost, Unlisted) as failure:
                if not optional:
                    raise
                self.failures[path] = failure

        self._api.in_parallel(read, pages, self._doing)
