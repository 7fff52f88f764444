"""A service's answer to one call."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

_MESSAGE_KEYS = {
    "error",
    "errors",
    "message",
    "errormessage",
    "error_description",
    "description",
    "osdi:error",
}


def scrub(text: str, secrets: tuple[str, ...]) -> str:
    for secret in filter(None, secrets):
        text = text.replace(secret, "[hidden]")
    return text


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @cached_property
    def json(self) -> Any:
        """The body, or None if it is not JSON."""
        try:
            return orjson.loads(self.content)
        except orjson.JSONDecodeError:
            return None

    @property
    def retry_after(self) -> float | None:
        header = self.headers.get("Retry-After", "").strip()
        return float(header) if header.isdecimal() else None

    @property
    def message(self) -> str:
        """The service's own words for an error, wherever it put them; empty if it gave none."""
        return scrub("; ".join(dict.fromkeys(_messages(self.json, wanted=False))), self.secrets)[:500]


def _messages(node: object, *, wanted: bool) -> Iterator[str]:
    if isinstance(node, dict):
        named = any(key.lower() in _MESSAGE_KEYS for key in node)
        for key, value in node.items():
            yield from _messages(value, wanted=key.lower() in _MESSAGE_KEYS or (wanted and not named))
    elif isinstance(node, list):
        for item in node:
            yield from _messages(item, wanted=wanted)
    elif isinstance(node, str) and wanted and node.strip():
        yield node.strip()
