"""The calls of the async rows API, and what their answers mean."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from rowlift_core.services.api import Call
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud.api import (
    Declined,
    MarketingCloudApi,
    find,
    garbled,
    objects_in,
    quoted,
    said,
    segment,
    whole_number,
)
from rowlift_core.services.marketing_cloud.bodies import Part
from rowlift_core.services.marketing_cloud.catalogue import optional
from rowlift_core.services.marketing_cloud.extension import Extension
from rowlift_core.services.replies import scrub

ALREADY_THERE = "The data extension already has a row with this key, and this upload only adds rows."
_PAGE_ROWS = 2500
_NOT_ABOUT_A_ROW = ("customobjectnotfound", "not found", "primary key", "primarykey", "synchroni", "read-only")


class RequestRefused(Refused):
    """The whole request was turned down, perhaps for its size or for one of its rows."""

    def __init__(self, message: str, *, too_large: bool) -> None:
        super().__init__(message)
        self.too_large = too_large


class Status(Enum):
    UNHEARD_OF = auto()  # not picked up yet, or forgotten
    WAITING = auto()
    CLEAN = auto()
    HAS_ERRORS = auto()
    FAILED = auto()


@dataclass(frozen=True)
class RowError:
    words: str
    names_a_field: bool = False

    @property
    def is_passing(self) -> bool:
        return "rerun the transaction" in self.words.lower()

    @property
    def reason(self) -> str:
        if "violation of primary key" in self.words.lower():
            return ALREADY_THERE
        return f"Marketing Cloud refused this row.{quoted(self.words)} Correct it and send it again."


def submit(api: MarketingCloudApi, extension: Extension, method: str, part: Part) -> str:
    """Queue rows, and give the ID by which to ask after them."""
    headers = {"Content-Type": "application/json"}
    try:
        reply = api.write(Call(method, extension.async_path, data=part.body("items"), headers=headers))
    except Declined as declined:
        raise _explained(declined, extension) from None
    if request := find(reply.json, "requestId"):
        return str(request)
    raise garbled()


def _explained(declined: Declined, extension: Extension) -> Refused:
    reply = declined.reply
    if reply.status == 403:
        return declined
    words = reply.content.decode(errors="replace").lower()
    if reply.status not in (400, 413, 422) or any(sign in words for sign in _NOT_ABOUT_A_ROW):
        return Refused(
            f'Marketing Cloud would not take rows for "{extension.name}".{said(reply)} Check that the data '
            "extension still exists and can be written to."
        )
    too_large = reply.status == 413 or any(sign in words for sign in ("too large", "size", "too many"))
    return RequestRefused(reply.message or ("It is too large" if too_large else ""), too_large=too_large)


def status_of(api: MarketingCloudApi, request: str) -> Status:
    reply = api.read(Call("GET", f"/data/v1/async/{segment(request)}/status"))
    match str(find(reply.json, "requestStatus") or "").lower():
        case "":
            return Status.UNHEARD_OF
        case "complete" | "completed":
            result = str(find(reply.json, "resultStatus") or "OK").lower()
            return Status.HAS_ERRORS if find(reply.json, "hasErrors") or result != "ok" else Status.CLEAN
        case "error":
            return Status.FAILED
        case _:
            return Status.WAITING


class Results:
    """A finished request's verdict on each row. They carry no key, so only their order ties them to the rows."""

    def __init__(self, api: MarketingCloudApi, request: str, rows: int, page_rows: int = _PAGE_ROWS) -> None:
        self._api = api
        self._path = f"/data/v1/async/{segment(request)}/results"
        self._rows = rows
        self._asked: int | None = page_rows
        self.counted: int | None = None  # how many rows the service says it has verdicts for
        self._first: list[dict[str, Any]] = []
        with optional():
            try:
                answer = self._read(1)
            except Refused:
                self._asked = None  # a page size may be refused rather than capped
                answer = self._read(1)
            self._first = objects_in(find(answer, "items"))
            self.counted = whole_number(find(answer, "count"))

    @property
    def pages(self) -> int:
        return math.ceil(self._rows / len(self._first)) if self._first else 0

    @property
    def first_errors(self) -> list[RowError]:
        return [error for item in self._first if (error := self._error(item))]

    def errors(self, among: Iterable[int] | None = None) -> dict[int, RowError] | None:
        """By index, from every page or those that cover some rows. None if they do not line up with the rows."""
        size = len(self._first)
        if not size or size > self._rows or self.counted not in (self._rows, None):
            return None
        numbers = range(1, self.pages + 1) if among is None else sorted({index // size + 1 for index in among})
        with optional():
            pages = self._api.in_parallel(self._errors_on, numbers)
            return {index: error for page in pages for index, error in page.items()}
        return None

    def _errors_on(self, number: int) -> dict[int, RowError]:
        items, start = self._first, (number - 1) * len(self._first)
        if number > 1:
            answer = self._read(number)
            items = objects_in(find(answer, "items"))
            if whole_number(find(answer, "page")) != number:
                raise garbled()
        if len(items) != min(len(self._first), self._rows - start):
            raise garbled()
        return {index: error for index, item in enumerate(items, start) if (error := self._error(item))}

    def _read(self, number: int) -> Any:
        reply = self._api.read(Call("GET", self._path, params={"$page": number, "$pageSize": self._asked}))
        if not reply.ok:
            raise Refused("The results cannot be read.")
        return reply.json

    def _error(self, item: dict[str, Any]) -> RowError | None:
        if str(item.get("status")).lower() == "ok":
            return None
        # The general message misleads where there are particular ones: it blames the keys for any bad value.
        particular = " ".join(str(find(one, "errorMessage") or "") for one in objects_in(item.get("errors"))).strip()
        words = particular or str(item.get("message") or "")
        return RowError(scrub(words, (self._api.account.secret,))[:500], bool(particular) or "column" in words.lower())


def own_faults(errors: dict[int, RowError], missing: int) -> dict[int, RowError]:
    """A job that fails as a whole may blame every row that it did not save. Keep what is about a row itself."""
    return errors if len(errors) < missing else {index: one for index, one in errors.items() if one.names_a_field}


def counts_agree(api: MarketingCloudApi, request: str, rows: int) -> bool:
    """Whether a request without errors dealt with as many rows as were sent, as far as the service says."""
    return Results(api, request, rows, page_rows=1).counted in (rows, None)
