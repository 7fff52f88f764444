"""The calls of Bulk Data Ingest. Its paths are documented; the staging body and most replies are not."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from rowlift_core.mapping.recipe import Mode
from rowlift_core.services.api import Call
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud.api import (
    Declined,
    MarketingCloudApi,
    find,
    garbled,
    segment,
    whole_number,
)
from rowlift_core.services.marketing_cloud.bodies import Part
from rowlift_core.services.marketing_cloud.catalogue import optional
from rowlift_core.services.replies import Reply, scrub

# The key that a batch's rows may have to be under. "" is a bare array.
SHAPES = ("", "items", "data")
EXPIRY_HOURS = 8
UPDATE_TYPES: dict[Mode, str] = {
    "add-and-update": "AddAndUpdate",
    "add-only": "AddAndDoNotUpdate",
    "update-only": "UpdateButDoNotAdd",
    "overwrite": "Overwrite",
}
_PATH = "/data/v1/bulk/ingest"
_MOST_RESULT_PAGES = 40


class BulkRefused(Refused):
    """Its text is the service's own."""

    def __init__(self, words: str, status: int) -> None:
        super().__init__(words)
        self.status = status


class Phase(Enum):
    OPEN = auto()  # nothing has reached the data extension, and nothing will
    QUEUED = auto()
    RUNNING = auto()
    COMPLETE = auto()
    FAILED = auto()
    GONE = auto()


_PHASES = {
    **dict.fromkeys(("new", "staging"), Phase.OPEN),
    **dict.fromkeys(("queued", "pending"), Phase.QUEUED),
    **dict.fromkeys(("complete", "completed", "success"), Phase.COMPLETE),
    **dict.fromkeys(("error", "failed", "expired"), Phase.FAILED),
    **dict.fromkeys(("deleted", "canceled", "cancelled"), Phase.GONE),
}


@dataclass(frozen=True)
class Summary:
    total: int | None = None
    saved: int | None = None
    errors: int = 0


@dataclass(frozen=True)
class Complaint:
    """One validation result. How its number counts rows is not known, so it is a hint and no more."""

    number: int
    words: str


def create(api: MarketingCloudApi, key: str, mode: Mode) -> BulkJob:
    body = {"destinationCustomerKey": key, "updateType": UPDATE_TYPES[mode], "jobExpirationHours": EXPIRY_HOURS}
    if job_id := find(_write(api, Call("POST", _PATH, json=body)).json, "bulkApiDefinitionId"):
        return BulkJob(api, str(job_id))
    raise garbled()


class BulkJob:
    def __init__(self, api: MarketingCloudApi, job_id: str) -> None:
        self.id = job_id
        self._api = api
        self._path = f"{_PATH}/{segment(job_id)}"

    def stage(self, part: Part, shape: str, number: int) -> None:
        headers = {"Content-Type": "application/json", "Data-Sequence": str(number)}
        self._change(Call("PUT", f"{self._path}/batches", data=part.body(shape), headers=headers, expects_json=False))

    def complete(self) -> None:
        self._change(Call("POST", f"{self._path}/batches/complete", json={}, expects_json=False))

    def delete(self) -> None:
        self._change(Call("DELETE", self._path, expects_json=False))

    def definition(self) -> Any:
        """None when the service no longer has the job."""
        reply = self._api.read(Call("GET", self._path))
        return reply.json if reply.ok else None

    def phase(self) -> Phase:
        if (definition := self.definition()) is None:
            return Phase.GONE
        status = find(definition, "jobStatus") or find(definition, "status")
        if not isinstance(status, str):
            return Phase.RUNNING if self.summary().total is None else Phase.COMPLETE
        return _PHASES.get(status.lower(), Phase.RUNNING)

    def summary(self) -> Summary:
        answer = self._read("summary")
        total, saved, errors = (whole_number(find(answer, key)) for key in ("totalRows", "successfulRows", "errors"))
        return Summary(total, saved, errors or 0)

    def kinds_of_error(self) -> str:
        """The validation summary, in a line."""
        kinds = _records(self._read("validation/summary"), "validationErrorType")
        counts = (f"{find(one, 'validationErrorType')} ({find(one, 'errorsCount') or 'some'})" for one in kinds)
        return self._shown(", ".join(counts))

    def complaints(self, expected: int) -> list[Complaint]:
        for tail in ("validation/results", "validation/result"):
            found: dict[Complaint, None] = {}
            for number in range(1, _MOST_RESULT_PAGES + 1):
                before = len(found)
                found |= dict.fromkeys(self._complaints_on(tail, number))
                if len(found) == before or len({one.number for one in found}) >= expected:
                    break
            if found:
                return list(found)
        return []

    def _complaints_on(self, tail: str, page: int) -> list[Complaint]:
        records = _records(self._read(tail, {"$page": page} if page > 1 else None), "rowId")
        return [
            Complaint(
                number, self._shown(find(one, "validationErrorDetails") or find(one, "validationErrorType") or "")
            )
            for one in records
            if (number := whole_number(find(one, "rowId"))) is not None
        ]

    def _read(self, tail: str, params: dict[str, int] | None = None) -> Any:
        with optional():
            reply = self._api.read(Call("GET", f"{self._path}/{tail}", params=params))
            return reply.json if reply.ok else None
        return None

    def _change(self, call: Call) -> None:
        # The reply may well be empty, but anything else that is not JSON came from a proxy or was cut short.
        reply = _write(self._api, call)
        if reply.content.strip() and reply.json is None:
            raise garbled()

    def _shown(self, words: object) -> str:
        return scrub(str(words), (self._api.account.secret,))[:500]


def _write(api: MarketingCloudApi, call: Call) -> Reply:
    try:
        reply = api.write(call)
    except Declined as declined:
        raise BulkRefused(declined.reply.message, declined.reply.status) from None
    if str(find(reply.json, "resultClass")).lower() == "error":
        raise BulkRefused(reply.message, reply.status)
    return reply


def _records(node: object, key: str) -> list[dict[str, Any]]:
    """The objects that have `key`, at any depth."""
    if isinstance(node, dict) and any(name.lower() == key.lower() for name in node):
        return [node]
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return [record for child in children for record in _records(child, key)]
