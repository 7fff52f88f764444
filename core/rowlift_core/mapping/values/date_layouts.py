"""Where the parts of a date and time lie in a pattern such as `Mon, 9 May 9999 99:99 UTC`."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import lru_cache

from rowlift_core.mapping.values.patterns import NO_SPAN, Span
from rowlift_core.mapping.values.spelling import unaccented

# English, Spanish, French and German, without accents.
_MONTH_NAMES = (
    "january jan enero ene janvier janv januar janner",
    "february feb febrero fevrier fevr fev februar febr",
    "march mar marzo mars marz maerz mrz",
    "april apr abril abr avril avr",
    "may mayo mai",
    "june jun junio juin juni",
    "july jul julio juillet juil juill juli",
    "august aug agosto ago aout",
    "september sep sept septiembre setiembre set septembre",
    "october oct octubre octobre oktober okt",
    "november nov noviembre novembre",
    "december dec diciembre dic decembre dezember dez",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed weds thu thur thurs fri sat sun "
    "lunes martes miercoles jueves viernes sabado domingo lun mie jue vie sab dom "
    "lundi mardi mercredi jeudi vendredi samedi dimanche mer jeu ven sam dim "
    "montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag mo di mi do fr sa so"
)
_LINKS = "st nd rd th the of at on t de del el a la las o º ro er le den der am um utc 年 月 日"
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_IGNORED = frozenset(f"{_WEEKDAYS} {_LINKS}".split())
_ZONE_NAMES = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "edt",
    0: "z utc gmt",
    1: "bst cet mez",
    2: "cest mesz eet",
    3: "eest",
    8: "sgt hkt awst",
    9: "jst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONE_HOURS = {name: hours for hours, names in _ZONE_NAMES.items() for name in names.split()}

_ZONE = rf"""
    (?:\s*(?P<zone>{"|".join(_ZONE_HOURS)})(?![a-z]))?
    (?:\s*(?P<sign>[+\-−])(?P<offset_hours>99?)(?::?(?P<offset_minutes>99))?(?!9))?
    (?:\s*[(\[][a-z][^9]*[)\]])?
"""
_TIME = re.compile(
    rf"""
    (?<![9:])(?P<hour>99?)
    (?=:99|\s?h(?![a-z])|(?:\.99)?\s*(?:[ap]\.?\s?m|uhr)(?![a-z]))
    (?:(?:[:.]|\s?h\s?)(?P<minute>99)(?::(?P<second>99)(?:[.,]9+)?)?)?(?!9)
    (?:\s*(?:(?P<half>[ap])\.?\s?m\.?|uhr|h|hrs)(?![a-z]))?
    {_ZONE}
    """,
    re.VERBOSE,
)
_COMPACT = re.compile(rf"9{{8}}(?:[t\s]?(?P<hour>99)(?P<minute>99)(?P<second>99){_ZONE})?", re.VERBOSE)
_SERIAL = re.compile(r"(9{4,5})(?:[.,](9+))?")
_TOKEN = re.compile(r"9+|[^\W\d_]+|[^\s,./\-–'’°]")
_LONGEST = 100
_FRACTION_DIGITS = 9


class Style(IntEnum):
    NONE = auto()  # not a date
    CLEAR = auto()  # the year comes first, or the month is named
    COMPACT = auto()  # 20260504
    SERIAL = auto()  # `day` counts from Excel's day zero
    EITHER = auto()  # `month` is the first number and `day` the second, but they may be the other way round
    DOTTED = auto()  # the same, with dots between


@dataclass(frozen=True)
class Layout:
    style: Style = Style.NONE
    year: Span = NO_SPAN
    month: Span = NO_SPAN
    named_month: int = 0
    day: Span = NO_SPAN
    fraction: Span = NO_SPAN  # of a serial's day
    hour: Span = NO_SPAN
    minute: Span = NO_SPAN
    second: Span = NO_SPAN
    half: str = ""  # "a" or "p"
    zone_hours: int | None = None  # None where neither a zone nor an offset is written
    offset_sign: int = 0
    offset_hours: Span = NO_SPAN
    offset_minutes: Span = NO_SPAN


_NO_DATE = Layout()


@lru_cache(maxsize=8192)
def layout_of(pattern: str) -> Layout:
    if len(pattern) > _LONGEST or "99" not in pattern:
        return _NO_DATE
    text = unaccented(pattern)
    if serial := _SERIAL.fullmatch(text):
        places = min(len(serial[2] or ""), _FRACTION_DIGITS)
        return Layout(Style.SERIAL, day=_span(serial, 1), fraction=(len(serial[1]), places))
    if compact := _COMPACT.fullmatch(text):
        return _with_time(Layout(Style.COMPACT, year=(0, 4), month=(4, 2), day=(6, 2)), compact)
    time = _TIME.search(text)
    if not time:
        return _date_in(list(_TOKEN.finditer(text)))
    if _is_range(time):
        return _NO_DATE
    date = _date_in([*_TOKEN.finditer(text, 0, time.start()), *_TOKEN.finditer(text, time.end())])
    return _with_time(date, time)


def _span(match: re.Match[str], group: int | str = 0) -> Span:
    return (match.string.count("9", 0, match.start(group)), len(match[group])) if match[group] else NO_SPAN


def _is_range(time: re.Match[str]) -> bool:
    """`9:00-10:00` is from nine to ten, not nine o'clock ten hours behind UTC."""
    if time["sign"] != "-" or time["second"] or time["zone"] or time.string[: time.start()].endswith("9t"):
        return False
    return not time.string[time.start("sign") - 1].isspace()


def _date_in(tokens: list[re.Match[str]]) -> Layout:
    numbers = [token for token in tokens if token[0][0] == "9"]
    words = [token[0] for token in tokens if token[0][0] != "9" and token[0] not in _IGNORED]
    if len(words) == 2 and words[0] == "mar":  # Tuesday, in Spanish and French
        del words[0]
    spans = [_span(number) for number in numbers]
    widths = [width for _, width in spans]
    match [_MONTHS.get(word) for word in words], widths:
        case [], [4, 1 | 2, 1 | 2]:
            return Layout(Style.CLEAR, year=spans[0], month=spans[1], day=spans[2])
        case [], [1 | 2, 1 | 2, 2 | 4]:
            dotted = all(number.string.startswith(".", number.end()) for number in numbers[:2])
            return Layout(Style.DOTTED if dotted else Style.EITHER, year=spans[2], month=spans[0], day=spans[1])
        case [int(month)], [4, 1 | 2]:
            return Layout(Style.CLEAR, year=spans[0], named_month=month, day=spans[1])
        case [int(month)], [1 | 2, 2 | 4]:
            return Layout(Style.CLEAR, year=spans[1], named_month=month, day=spans[0])
    return _NO_DATE


def _with_time(date: Layout, time: re.Match[str]) -> Layout:
    zone_hours = _ZONE_HOURS.get(time["zone"])
    if time["sign"]:
        zone_hours = 0
    return replace(
        date,
        hour=_span(time, "hour"),
        minute=_span(time, "minute"),
        second=_span(time, "second"),
        half=time.groupdict().get("half") or "",
        zone_hours=zone_hours,
        offset_sign=1 if time["sign"] == "+" else -1,
        offset_hours=_span(time, "offset_hours"),
        offset_minutes=_span(time, "offset_minutes"),
    )
