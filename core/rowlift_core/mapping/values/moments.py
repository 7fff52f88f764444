"""The dates and times that some texts spell, as numbers, and those numbers as text again."""

from collections.abc import Callable
from datetime import date
from functools import cache, cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers
from rowlift_core.columns import Mask
from rowlift_core.mapping.values.date_layouts import Layout, Style, layout_of
from rowlift_core.mapping.values.patterns import Patterns, Span

DAY = 86_400
_FIRST_YEAR, _LAST_YEAR = 1000, 9999
_YEARS_AHEAD = 20  # how far into the future a two-digit year may reach
_SERIAL_OF_1970 = 25_569
# From 1910 to 2099. Other numbers, years among them, are far likelier to be something else.
_FIRST_SERIAL, _LAST_SERIAL, _NO_SERIAL = 3654, 73_050, 9999
_WIDEST_OFFSET = 14 * 60


class Moments:
    """With `past`, as for births, a two-digit year never puts a date in the future."""

    def __init__(self, texts: pa.Array, *, past: bool = False) -> None:
        self._patterns = Patterns(texts)
        self._layouts = [layout_of(pattern) for pattern in self._patterns.distinct]
        self._past = past
        self.style = self._fact(lambda layout: layout.style.value)
        self.either_way: Mask = self.style >= Style.EITHER

    @cached_property
    def numbers(self) -> tuple[Numbers, Numbers, Numbers]:
        """The year, month and day as written, taking the month to come before the day."""
        month = self._number(lambda layout: layout.month) + self._fact(lambda layout: layout.named_month)
        return self._number(lambda layout: layout.year), month, self._number(lambda layout: layout.day)

    def days(self, *, day_first: bool) -> tuple[Numbers, Mask]:
        """Days since 1970, and where there is such a date and time."""
        year, month, day = self.numbers
        if day_first:
            month, day = np.where(self.either_way, day, month), np.where(self.either_way, month, day)
        if (short := self.has_short_year).any():
            year = np.where(short, self._with_century(year, month, day), year)
        real = (year >= _FIRST_YEAR) & (month >= 1) & (month <= 12) & (day >= 1)
        real &= (self.style != Style.COMPACT) | ((year >= 1800) & (year < 2200))
        months = np.where(real, (year - _FIRST_YEAR) * 12 + month - 1, 0)
        days = _month_starts()[months] + day - 1
        real &= days < _month_starts()[months + 1]
        if (serial := self.style == Style.SERIAL).any():
            days = np.where(serial, day - _SERIAL_OF_1970, days)
            real |= serial & (day >= _FIRST_SERIAL) & (day <= _LAST_SERIAL) & (day != _NO_SERIAL)
        real &= self._clock[1] & self._offset[1]
        return np.where(real, days, 0), real

    @cached_property
    def has_short_year(self) -> Mask:
        return np.equal(self._fact(lambda layout: layout.year[1]), 2)

    @property
    def seconds(self) -> Numbers:
        """Since midnight."""
        return self._clock[0]

    @property
    def has_time(self) -> Mask:
        return np.greater(self._fact(lambda layout: layout.hour[1]) + self.seconds, 0)

    @property
    def offsets(self) -> Numbers:
        """Minutes ahead of UTC, where `has_offset`."""
        return self._offset[0]

    @property
    def has_offset(self) -> Mask:
        return self._fact(lambda layout: layout.zone_hours is not None).astype(np.bool_)

    @cached_property
    def _clock(self) -> tuple[Numbers, Mask]:
        hour = self._number(lambda layout: layout.hour)
        minute = self._number(lambda layout: layout.minute)
        second = self._number(lambda layout: layout.second)
        morning = self._fact(lambda layout: layout.half == "a")
        real = (hour <= np.where(morning, 12, 23)) & (minute < 60) & (second < 60)
        hour += 12 * (self._fact(lambda layout: layout.half == "p") & (hour < 12)) - 12 * (morning & (hour == 12))
        seconds = hour * 3600 + minute * 60 + second
        if (fraction := self._number(lambda layout: layout.fraction)).any():
            whole = self._fact(lambda layout: 10 ** layout.fraction[1])
            seconds += np.minimum((fraction * DAY + whole // 2) // whole, DAY - 1)
        return np.where(real, seconds, 0), real

    @cached_property
    def _offset(self) -> tuple[Numbers, Mask]:
        minutes = self._number(lambda layout: layout.offset_minutes)
        written = self._number(lambda layout: layout.offset_hours) * 60 + minutes
        named = self._fact(lambda layout: (layout.zone_hours or 0) * 60)
        real = (minutes < 60) & (written <= _WIDEST_OFFSET)
        return named + written * self._fact(lambda layout: layout.offset_sign), real

    def _with_century(self, year: Numbers, month: Numbers, day: Numbers) -> Numbers:
        today = date.today()
        latest = today.year + _YEARS_AHEAD
        if self._past:
            still_to_come = month * 100 + day > today.month * 100 + today.day
            return np.asarray(today.year - still_to_come - (today.year - still_to_come - year) % 100)
        return latest - (latest - year) % 100

    def _fact(self, fact: Callable[[Layout], int]) -> Numbers:
        return self._patterns.spread([fact(layout) for layout in self._layouts])

    def _number(self, span: Callable[[Layout], Span]) -> Numbers:
        return self._patterns.number([span(layout) for layout in self._layouts])


@cache
def _month_starts() -> Numbers:
    months = np.arange((_FIRST_YEAR - 1970) * 12, (_LAST_YEAR + 1 - 1970) * 12 + 1)
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def new_year(year: int) -> int:
    """The first of January, in days since 1970."""
    return int(np.datetime64(year - 1970, "Y").astype("datetime64[D]").astype(np.int64))


def offsets_in(zone: ZoneInfo, clock: Numbers) -> Numbers:
    """Minutes ahead of UTC at these local times. A repeated or skipped hour takes the offset before the change."""
    import pandas as pd

    # Zones were not standard before this range, and are unknown after it.
    clock = np.clip(clock, new_year(1900) * DAY, new_year(2200) * DAY)

    def localised(seconds: Numbers) -> tuple[Numbers, Mask]:
        times = pd.DatetimeIndex(seconds.astype("datetime64[s]"))
        instants = times.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").tz_convert(None)
        utc = instants.to_numpy("datetime64[s]")
        return (seconds - utc.astype(np.int64) + 30) // 60, np.isnat(utc)

    offsets, at_change = localised(clock)
    if at_change.any():
        offsets[at_change] = localised(clock[at_change] - 2 * DAY)[0]
    return offsets


def date_texts(days: Numbers) -> pa.Array:
    return pa.array(days.astype(np.int32), pa.date32()).cast(pa.string())


def time_texts(clock: Numbers) -> pa.Array:
    """Seconds since 1970 as `2026-05-04T09:12:44`."""
    return pc.binary_replace_slice(pa.array(clock, pa.timestamp("s")).cast(pa.string()), 10, 11, "T")


def offset_texts(offsets: Numbers) -> pa.Array:
    encoded = pc.dictionary_encode(pa.array(offsets))
    minutes = encoded.dictionary.to_pylist()
    texts = [f"{'-' if each < 0 else '+'}{abs(each) // 60:02}:{abs(each) % 60:02}" for each in minutes]
    return pa.array(texts, pa.string()).take(encoded.indices)
