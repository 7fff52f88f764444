"""Counting what the values of a column say about how it is written."""

from collections import Counter

import pyarrow as pa

from rowlift_core.buffers import Numbers
from rowlift_core.columns import Mask

# Outnumbered this many times, a value is a slip to reject and not a second way of writing.
OVERWHELMING = 50


class Evidence[Sign]:
    def __init__(self) -> None:
        self.rows: Counter[Sign] = Counter()
        self.examples: dict[Sign, str] = {}

    def add(self, sign: Sign, shown: Mask, texts: pa.Array, weights: Numbers) -> None:
        if shown.any():
            self.rows[sign] += int(weights[shown].sum())
            self.examples.setdefault(sign, texts[int(shown.argmax())].as_py())

    def winner(self, one: Sign, other: Sign) -> Sign | None:
        """The sign that the column shows, unless it shows neither or contradicts itself."""
        fewer, more = sorted((one, other), key=self.rows.__getitem__)
        return more if self.rows[more] and self.rows[more] >= OVERWHELMING * self.rows[fewer] else None
