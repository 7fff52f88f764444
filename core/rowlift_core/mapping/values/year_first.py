"""Noticing that a column of dates such as 26-03-25 may start with the year.

Nearly every such date is also a date with the day first, so no one value can tell.
"""

import numpy as np
import pyarrow as pa

from rowlift_core.buffers import byte_at
from rowlift_core.mapping.values.moments import Moments

_LAST_DAY, _LAST_MONTH = 31, 12


class YearFirst:
    def __init__(self) -> None:
        self._firsts: set[int] = set()
        self._lasts: set[int] = set()
        self._fitting = self._unfitting = 0
        self._hyphens = True
        self.example = ""  # one that can also be read with the day first

    def add(self, texts: pa.Array, moments: Moments) -> None:
        short = moments.either_way & moments.has_short_year
        if not short.any():
            return
        last, first, middle = moments.numbers
        is_padded = byte_at(texts, 1) >= ord("0")
        fits = short & is_padded & (middle >= 1) & (middle <= _LAST_MONTH) & (last >= 1) & (last <= _LAST_DAY)
        self._fitting += int(fits.sum())
        self._unfitting += int((short & ~fits).sum())
        self._firsts.update(np.unique(first[fits]).tolist())
        self._lasts.update(np.unique(last[fits]).tolist())
        self._hyphens &= bool((byte_at(texts, 2)[fits] == ord("-")).all())
        if not self.example and (both := fits & moments.days(day_first=True)[1]).any():
            self.example = texts[int(both.argmax())].as_py()

    @property
    def is_likely(self) -> bool:
        if not self.example or self._unfitting * 10 > self._fitting:  # a few may be slips
            return False
        no_days = sum(not 1 <= first <= _LAST_DAY for first in self._firsts)
        # Years keep closer together than days do. Hyphens are how the year usually comes first, so they need less.
        first_span, last_span = (max(numbers) - min(numbers) for numbers in (self._firsts, self._lasts))
        if self._hyphens:
            return no_days > 0 or first_span < last_span
        return no_days > 1 or 2 * first_span + 3 < last_span
