"""Texts split into their digits and their pattern, which is the text with 9 for each digit.

A million different dates, amounts or phones have only a handful of patterns. Python works out what each
pattern means, and NumPy applies that to the digits of every row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.buffers import Numbers, bytes_of, cut, offsets_of

type Span = tuple[int, int]  # how many digits come before, and how many are meant
NO_SPAN: Span = (0, 0)

_DIGITS = b"0123456789"
_TO_NINES = bytes.maketrans(_DIGITS, b"9" * 10)
_NOT_DIGITS = bytes(range(256)).translate(None, _DIGITS)


class Patterns:
    def __init__(self, texts: pa.Array) -> None:
        offsets, data = offsets_of(texts), bytes_of(texts).tobytes()
        encoded = pc.dictionary_encode(cut(data.translate(_TO_NINES), offsets - offsets[0]))
        self.distinct: list[str] = encoded.dictionary.to_pylist()
        self._index = encoded.indices.to_numpy().astype(np.intp)
        self._digits = data.translate(None, _NOT_DIGITS) + b"0"  # never empty
        self.counts: Numbers = self.spread([pattern.count("9") for pattern in self.distinct])
        self._starts = np.cumsum(self.counts) - self.counts

    def spread(self, facts: Sequence[int]) -> NDArray[Any]:
        """One fact for each distinct pattern, as one for each row."""
        return np.asarray(np.take(facts, self._index))

    def number(self, spans: Sequence[Span]) -> Numbers:
        """Each row's digits in its pattern's span, as a number; 0 for an empty span."""
        numbers = np.zeros(len(self._index), np.int64)
        if widest := max(width for _, width in spans):
            digits = np.frombuffer(self._digits, np.uint8)
            starts = self._starts + self.spread([start for start, _ in spans])
            widths = self.spread([width for _, width in spans])
            for place in range(widest):
                digit = digits.take(starts + place, mode="clip") - np.uint8(ord("0"))
                numbers = np.where(place < widths, numbers * 10 + digit, numbers)
        return numbers

    def digits(self, start: Numbers | int, stop: Numbers) -> pa.Array:
        """A run of each row's digits, as text."""
        bounds = np.column_stack([self._starts + start, self._starts + stop]).ravel()
        return cut(self._digits, bounds).take(np.arange(0, len(bounds), 2))
