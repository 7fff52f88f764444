"""Recognising the totals and notes that reports print under a table."""

import re
from collections.abc import Mapping

from rowlift_core.reading.grid import Row

CLOSING_ROWS = 12

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|totaal|totale)(?: (?:rows|records|count))?[\d\W]*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"\(?\d[\d,.]* (?:rows?|records?)\b|(?:report )?(?:generated|exported|printed) (?:by|on|at|from)\b"
    r"|end of (?:report|file|list)|page \d+ of \d+|©|```$|-{3,}$"
    r"|copyright\b(?:.*(?:\d{4}|©|\(c\)|reserved)|$)|confidential(?! (?!information|and|do|for|not)\w)\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\d\W]+")


def footer_numbers(rows: Mapping[int, Row], width: int) -> list[int]:
    """Which of a table's closing rows are not records. The first of `rows` is taken to be one."""
    numbers = list(rows)
    footer: list[int] = []
    for at in range(len(numbers) - 1, 0, -1):
        first, *others = rows[numbers[at]].values()
        is_total = _TOTAL.fullmatch(first) and all(map(_FIGURE.fullmatch, others))
        if width > 1 and (is_total or (not others and _NOTE.match(first))):
            footer = numbers[at:]
        elif others or " " not in first or width == 1:
            break
        elif numbers[at] > numbers[at - 1] + 1 and (footer or len(first.split()) > 3):
            footer = numbers[at:]  # sentences set apart by an empty row
    return footer
