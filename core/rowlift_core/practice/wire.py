"""Requests, replies and routes, as all three imitations use them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Any

import orjson
from werkzeug.wrappers import Request as WerkzeugRequest

type Json = dict[str, Any]


class Request(WerkzeugRequest):
    max_form_memory_size = None

    def _get_file_stream(
        self,
        total_content_length: int | None,
        content_type: str | None,
        filename: str | None = None,
        content_length: int | None = None,
    ) -> IO[bytes]:
        # Practice data never touches the disk.
        return BytesIO()

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    def parsed(self) -> object:
        """The body as JSON, or None if it is not JSON."""
        try:
            return orjson.loads(self.get_data())
        except orjson.JSONDecodeError:
            return None


@dataclass(frozen=True, slots=True)
class Reply:
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    headers: tuple[tuple[str, str], ...] = ()
    code: str | None = None
    """Marketo's error code, which comes inside an HTTP 200."""
    over_limit: bool = False


def json_reply(content: object, status: int = 200) -> Reply:
    return Reply(orjson.dumps(content), status)


def html_reply(status: int, title: str) -> Reply:
    page = f"<html><head><title>{title}</title></head><body><h1>{title}</h1></body></html>"
    return Reply(page.encode(), status, "text/html")


class Refusal(Exception):
    """Ends a call with the given reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    """`{name}` passes one path segment to the handler as text, `{name:int}` as a number."""
    handler: Callable[..., Reply]
    needs: str | None = None
    """The permission or scope that the call takes."""
    write: bool = False


class Router:
    def __init__(self, routes: Iterable[Route], *, ignore_case: bool = False) -> None:
        flags = re.IGNORECASE if ignore_case else re.NOFLAG
        self._routes = tuple((re.compile(_pattern(route.path), flags), route) for route in routes)

    def find(self, method: str, path: str) -> tuple[Route, Mapping[str, str | int]] | None:
        for pattern, route in self._routes:
            if route.method == method and (found := pattern.fullmatch(path)):
                return route, {
                    name: int(text) if f"{{{name}:int}}" in route.path else text
                    for name, text in found.groupdict().items()
                }
        return None

    def knows(self, path: str) -> bool:
        return any(pattern.fullmatch(path) for pattern, _ in self._routes)

    def writes(self, method: str, path: str) -> bool:
        found = self.find(method, path)
        return found is not None and found[0].write


def _pattern(path: str) -> str:
    numbered = re.sub(r"\{(\w+):int\}", r"(?P<\1>[0-9]+)", path.replace(".", r"\."))
    return re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", numbered)
