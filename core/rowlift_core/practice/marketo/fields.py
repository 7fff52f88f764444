"""Fields, and how Marketo reads a value into each type."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from rowlift_core.practice.marketo.switches import Switches
from rowlift_core.practice.wire import Json

type Value = str | int | float | bool | None
type Record = dict[str, Value]

TEXT_TYPES = frozenset({"string", "text", "textarea", "email", "phone", "url"})
_TEXT_AREA_BYTES = 30_000
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_ABOVE_FFFF = re.compile("[\U00010000-\U0010ffff]")
EMAIL = re.compile(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@([A-Za-z0-9-]+\.)+[A-Za-z0-9-]{2,}")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    label: str
    type: str = "string"
    length: int | None = None
    """Left out, it is 255 for the short kinds of text."""
    read_only: bool = False
    custom: bool = False
    blocks_updates: bool = False
    """The field keeps its first value, and says nothing."""

    @property
    def limit(self) -> int | None:
        return self.length or (255 if self.type in {"string", "email", "phone", "url"} else None)

    def described(self) -> Json:
        length = {"length": self.limit} if self.limit else {}
        return {"name": self.name, "displayName": self.label, "dataType": self.type, **length}

    def read(self, text: str, switches: Switches) -> Value:
        """The value that is stored for some text. Raises ValueError if the field cannot take it."""
        if self.type in TEXT_TYPES:
            return self._fit(text, switches)
        text = text.strip()
        match self.type:
            case "integer" | "score" | "percent" if _INTEGER.fullmatch(text) and abs(int(text)) < 2**63:
                return int(text)
            case "float" | "currency" if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
                return float(text)
            case "boolean" if text.lower() in _BOOLEANS:
                return _BOOLEANS[text.lower()]
            case "date":
                return (date.fromisoformat(text) if _ISO_DATE.fullmatch(text) else _moment(text).date()).isoformat()
            case "datetime":
                try:
                    return stamp(_moment(text))
                except OverflowError:
                    pass
        raise ValueError(text)

    def _fit(self, text: str, switches: Switches) -> str:
        if switches.cuts_at_emoji and not text.isascii():
            text = _ABOVE_FFFF.split(text, maxsplit=1)[0]
        limit = self.limit
        kept = text[:limit] if limit else text.encode()[:_TEXT_AREA_BYTES].decode(errors="ignore")
        if switches.long_text_fails and kept != text:
            raise ValueError(text)
        return kept


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text) if _ISO_DATE.match(text) else datetime.strptime(text, "%m/%d/%Y")
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo("America/Chicago"))


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def folded(value: object) -> str:
    """A value as keys are compared: letter case does not count."""
    text = str(value)
    lower = text.lower()
    return text if lower == text else lower
