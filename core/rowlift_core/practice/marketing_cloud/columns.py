"""Columns, and how a value is read into each type. Values are kept as the text that reads back."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Context, Decimal

from rowlift_core.practice.marketing_cloud.switches import Switches

SERVER_ZONE = timezone(timedelta(hours=-6))
TYPES = ("Text", "Number", "Decimal", "Date", "Boolean", "EmailAddress", "Phone", "Locale")
EMAIL = re.compile(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z0-9-]{2,}")

_FIXED_LENGTHS = {"EmailAddress": 254, "Phone": 50, "Locale": 5}
_BOOLEANS = dict.fromkeys(("true", "1", "y", "yes"), "True") | dict.fromkeys(("false", "0", "n", "no"), "False")
_WHOLE = re.compile(r"[-+]?[0-9]{1,20}")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})")
_LOCALE = re.compile(r"[A-Za-z]{2}(?:[-_][A-Za-z]{2})?")
_NOT_DIGITS = re.compile(r"[^0-9]+")
_PHONE = re.compile(r"[-+(). 0-9]+")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_US_DATES = ("%m/%d/%Y %I:%M:%S %p", "%m/%d/%Y", "%m/%d/%y", "%m/%d/%Y %H:%M:%S", "%m/%d/%Y %H:%M")
_EXACT = Context(prec=100, rounding=ROUND_HALF_UP)


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str = "Text"
    length: int | None = None
    scale: int = 0
    key: bool = False
    required: bool = False
    default: str | None = None
    """A Date column's default may be "now"."""

    @property
    def nullable(self) -> bool:
        return not (self.key or self.required)

    @property
    def defaults_to_now(self) -> bool:
        return self.type == "Date" and (self.default or "").lower() in {"now", "getdate()"}

    @property
    def limit(self) -> int | None:
        return _FIXED_LENGTHS.get(self.type) or self.length or (18 if self.type == "Decimal" else None)

    def read(self, text: str, switches: Switches) -> str:
        """The stored form of some text. Raises ValueError, whose message ends the service's sentence."""
        match self.type:
            case "Number":
                if _WHOLE.fullmatch(text.strip()) and -(2**31) <= (whole := int(text)) < 2**31:
                    return str(whole)
            case "Decimal":
                if _DECIMAL.fullmatch(text.strip()):
                    return self._decimal(Decimal(text), switches)
            case "Date":
                if moment := read_moment(text.strip(), switches):
                    return shown_moment(moment)
            case "Boolean":
                if truth := _BOOLEANS.get(text.strip().lower()):
                    return truth
            case _:
                return self._text(text, switches)
        raise ValueError(f"is not a valid {self.type.lower()}. Parse error [Invalid{self.type}]")

    def _decimal(self, exact: Decimal, switches: Switches) -> str:
        rounded = _EXACT.quantize(exact, Decimal(1).scaleb(-self.scale))
        if rounded and rounded.adjusted() >= (self.limit or 0) - self.scale:
            raise ValueError("exceeds the column's precision.")
        if switches.extra_decimals_fail and rounded != exact:
            raise ValueError("exceeds the column's scale.")
        return f"{rounded or abs(rounded):f}"

    def _text(self, text: str, switches: Switches) -> str:
        units = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
        if units > (self.limit or units):
            raise ValueError("exceeds the column's maximum length.")
        match self.type:
            case "EmailAddress" if not EMAIL.fullmatch(text):
                raise ValueError("is not a valid email address. Parse error [InvalidEmailAddress]")
            case "Locale" if not _LOCALE.fullmatch(text):
                raise ValueError("is not a valid locale. Parse error [InvalidLocale]")
            case "Phone":
                digits = text if text.isascii() and text.isdigit() else _NOT_DIGITS.sub("", text)
                if len(digits) < 7 or not _PHONE.fullmatch(text):
                    raise ValueError("is not a valid phone number. Parse error [InvalidPhoneNumber]")
                return digits if switches.strips_phones else text
        return text


def read_moment(text: str, switches: Switches) -> datetime | None:
    """A date and time on the server's clock, with no zone."""
    for form in (None,) if _ISO_DATE.match(text) else _US_DATES:
        try:
            moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
            if moment.tzinfo:
                moment = (moment.astimezone(SERVER_ZONE) if switches.shifts_zones else moment).replace(tzinfo=None)
        except ValueError, OverflowError:
            continue
        if moment.year >= 1753:
            return moment
    return None


def shown_moment(at: datetime) -> str:
    half = "AM" if at.hour < 12 else "PM"
    return f"{at.month}/{at.day}/{at.year} {at.hour % 12 or 12}:{at.minute:02}:{at.second:02} {half}"


def server_stamp(moment: datetime) -> str:
    return moment.astimezone(SERVER_ZONE).replace(tzinfo=None).isoformat(timespec="milliseconds")[:-1]
