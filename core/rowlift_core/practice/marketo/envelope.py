"""Marketo's reply envelope, paging, and the reading of parameters."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from random import getrandbits

from rowlift_core.practice.wire import Json, Refusal, Reply, Request, json_reply

BATCH = 300


def envelope(**content: object) -> Reply:
    return json_reply({"requestId": f"{getrandbits(16):x}#{getrandbits(44):x}", **content})


def success(result: Sequence[Json], **extra: object) -> Reply:
    return envelope(success=True, result=result, **extra)


def failure(code: int, message: str) -> Reply:
    reply = envelope(success=False, errors=[{"code": str(code), "message": message}])
    return replace(reply, code=str(code))


def refuse(code: int, message: str) -> Refusal:
    return Refusal(failure(code, message))


def skipped(code: int, message: str) -> Json:
    return {"status": "skipped", "reasons": [{"code": str(code), "message": message}]}


def required(request: Request, name: str) -> str:
    if not (value := request.values.get(name)):
        raise refuse(1002, f"Missing value for the required parameter '{name}'")
    return value


def number(text: object) -> int:
    if not str(text).isdecimal():
        raise refuse(1001, f"Invalid value '{text}'. Required of type 'integer'")
    return int(str(text))


def listed(request: Request, name: str) -> list[str]:
    """A parameter's values, whether it is repeated or has commas."""
    return [value for given in request.values.getlist(name) for value in given.split(",") if value]


def within_batch[T](items: list[T]) -> list[T]:
    if len(items) > BATCH:
        raise refuse(1003, f"Too many values: at most {BATCH} are allowed")
    return items


def json_body(request: Request) -> Json:
    if request.mimetype != "application/json":
        raise refuse(612, "Invalid Content Type")
    body = request.parsed()
    if not isinstance(body, dict):
        raise refuse(609, "Invalid JSON")
    return body


def inputs(body: Json) -> list[Json]:
    records = body.get("input")
    if not isinstance(records, list) or not records:
        raise refuse(1002, "Missing value for the required parameter 'input'")
    if not all(isinstance(record, dict) for record in records):
        raise refuse(609, "Invalid JSON")
    return within_batch(records)


def page[T](request: Request, items: Sequence[T], most: int = BATCH) -> tuple[Sequence[T], Json]:
    """One page of the items, and the key that leads to the next if there is one."""
    size = min(number(request.values.get("batchSize", most)) or most, most)
    try:
        start = int(base64.b32decode(request.values.get("nextPageToken", "")) or 0)
    except ValueError:
        raise refuse(1003, "Invalid nextPageToken") from None
    end = start + size
    token = {"nextPageToken": base64.b32encode(str(end).encode()).decode()} if end < len(items) else {}
    return items[start:end], token


def assets(request: Request, items: Sequence[Json]) -> Reply:
    start, size = number(request.values.get("offset", 0)), number(request.values.get("maxReturn", 20))
    if size > 200:
        raise refuse(1003, "maxReturn cannot be more than 200")
    if found := items[start : start + size]:
        return success(found, errors=[], warnings=[])
    return envelope(success=True, errors=[], warnings=["No assets found for the given search criteria."])
