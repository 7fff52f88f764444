"""Finding what separates the cells of delimited text."""

import csv
import re
from collections import Counter
from types import MappingProxyType

from rowlift_core.reading.headers import OPENING_ROWS, is_heading

SEPARATORS = MappingProxyType({",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"})

_RARE = "^~\x01"  # taken only when every line has it, and none has a usual one
_SAMPLE_CHARACTERS = 12_000
_CLOSE_CALL = 0.25
_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w.-]+")
_OUT_OF_PLACE = re.compile(r'[,;\t|]"|"[;\t|]|\t')


def find_separator(opening: bytes) -> str | None:
    text = opening[: _SAMPLE_CHARACTERS * 4].decode(errors="ignore")
    lines = [line for line in text.splitlines() if line][:OPENING_ROWS]
    sample = "\n".join(lines)[:_SAMPLE_CHARACTERS]
    present = [mark for mark in SEPARATORS if mark in sample]
    if len(present) > 1:
        fits = {mark: _fit(sample, mark) for mark in present}
        present = [mark for mark in present if fits[mark] > max(fits.values()) - _CLOSE_CALL]
    if len(present) > 1:
        from clevercsv import Detector

        dialect = Detector().detect(sample, delimiters=present)
        return str(dialect.delimiter) if dialect and dialect.delimiter else max(present, key=sample.count)
    return next(iter(present or [mark for mark in _RARE if lines and all(mark in line for line in lines)]), None)


def _fit(sample: str, mark: str) -> float:
    """How much like a table of people `mark` makes the text.

    Regular rows alone cannot tell: the commas in addresses, names and amounts are as regular as any separator.
    """
    rows = list(csv.reader(sample.splitlines(), delimiter=mark, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return -1
    usual = max(widths, key=lambda width: (widths[width], width))
    regular = [row for row in rows if len(row) == usual]
    headings = max(sum(is_heading(cell) for cell in row if len(cell) > 1) for row in rows if len(row) >= usual)
    with_email = sum(any(map(_EMAIL.fullmatch, row)) for row in regular)
    miscut = sum(any(map(_OUT_OF_PLACE.search, row)) for row in rows)
    is_prose = sample.count(mark) == len(re.findall(rf"{re.escape(mark)} |\d,\d", sample))
    return (len(regular) + with_email / 2 - miscut) / len(rows) + min(headings, 3) / 2 - is_prose / 2
