"""Finding the header among a table's opening rows, and naming the columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

from rowlift_core.errors import RowliftError
from rowlift_core.reading.flaws import ERROR_TEXT
from rowlift_core.reading.grid import Row, column_letters
from rowlift_core.reading.reports import report_columns

OPENING_ROWS = 120
PLAINLY_A_TABLE = 4
_ROWS_COMPARED = 12

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s.]+\.[^@\s]+")
_VALUE = re.compile(
    rf"[\W_]*\d[\d\W_TZ]*(?:[ap]m)?|https?://\S+|(?-i:{ERROR_TEXT})"
    r"|(?:\d\d?\W+)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d[\d\W]*(?:[ap]m)?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_DIGITS = re.compile(r"[0-9]{3,}")
_HEADING_WORDS = frozenset(
    """address badge birthday born cell city company country date department dob email employer first
    firstname gender id job key last lastname mail mobile name notes number organisation organization phone
    postal postcode region role source state status street surname tel telephone title zip
    adresse apellido apellidos ciudad cognome correo courriel empresa firma naam nachname nom nombre nome ort
    plz prénom société stadt telefon telefone telefono teléfono téléphone ville vorname""".split()  # noqa: SIM905
)
_QUALIFYING_WORDS = frozenset(
    "account birth code contact customer e employee family full given home lead line member no of primary "  # noqa: SIM905
    "subscriber user work".split()
)


@dataclass(frozen=True)
class _Candidate:
    """How much one row looks like a header."""

    number: int
    width: int
    values: int  # cells that are numbers, dates and the like
    has_email: bool
    names_email: bool  # it has a cell such as "E-mail" above a column of addresses
    lacks_email: bool  # it is empty above a column of addresses
    headings: int  # cells in words that headers often use
    contrasts: int  # words above a column of values
    after_gap: bool
    after_line: bool  # it follows a row of one cell

    @property
    def evidence(self) -> int:
        return 2 * self.headings + self.contrasts

    @property
    def is_record(self) -> bool:
        if self.has_email:
            return self.headings < 2
        return (self.values > 0 or self.lacks_email) and not self.evidence


def header_number(rows: Mapping[int, Row], chosen: int | None) -> int:
    """The header's row number, or 0 if there is none. `rows` are the opening rows that are not empty."""
    for number, row in rows.items():
        if report_columns(row):
            return number
    if chosen is None:
        return _find_header(rows) if rows else 0
    if chosen and rows and chosen not in rows:
        raise RowliftError(
            f"Row {chosen:,} is empty, so it cannot be the header row. Choose the row with the column names."
        )
    return chosen


def table_likeness(rows: Mapping[int, Row]) -> int:
    """From 0 for an empty sheet up to `PLAINLY_A_TABLE`."""
    if not rows:
        return 0
    header = header_number(rows, None)
    body = [row for number, row in rows.items() if number > header]
    if not body:
        return 1
    headings = sum(map(is_heading, rows.get(header, {}).values()))
    with_email = sum(any(map(_EMAIL.fullmatch, row.values())) for row in body)
    if headings >= 2 or with_email * 2 > len(body):
        return PLAINLY_A_TABLE
    return 3 if median_high(map(len, body)) > 1 else 2


def column_names(header: Row, indices: Iterable[int]) -> dict[int, str]:
    """Distinct names. A name that the file gives once is never changed to make room for another."""
    given = set(header.values())
    names: dict[int, str] = {}
    used: set[str] = set()
    for index in indices:
        name = stem = header.get(index) or f"Column {column_letters(index)}"
        copy = 1
        while name in used or (name in given and name != header.get(index)):
            copy += 1
            name = f"{stem} ({copy})"
        used.add(name)
        names[index] = name
    return names


def _find_header(rows: Mapping[int, Row]) -> int:
    numbers, cells = list(rows), list(rows.values())
    usual_width = max(median_high(map(len, cells[start:])) for start in (len(cells) // 2, -3))

    def candidate(at: int) -> _Candidate:
        after_gap = at > 0 and numbers[at] > numbers[at - 1] + 1
        after_line = at > 0 and len(cells[at - 1]) == 1 < usual_width
        return _weigh(numbers[at], cells[at], cells[at + 1 : at + 1 + _ROWS_COMPARED], after_gap, after_line)

    best = candidate(0)
    widest, run = best.width, 0
    for at in range(1, len(cells)):
        row = candidate(at)
        # The last row heads nothing, unless the table under the titles is empty.
        heads_rows = at + 1 < len(cells) or row.headings > 1
        if heads_rows and not row.is_record and _displaces(row, best, widest, usual_width, run):
            best, run = row, 0
        elif row.width >= usual_width or row.has_email:
            run += 1
        widest = max(widest, row.width)
        if run > _ROWS_COMPARED:
            break
    is_title = best.width == 1 < usual_width and not best.headings
    return 0 if best.is_record or is_title else best.number


def _displaces(row: _Candidate, best: _Candidate, widest: int, usual_width: int, records_between: int) -> bool:
    """Whether `best` is only part of the titles and notes above `row`."""
    after_break = row.after_gap or row.after_line
    if row.width > widest and not records_between:
        if best.width == 1 or best.is_record:
            return usual_width > 1 and (not best.headings or row.evidence > 0)
        is_narrow = best.width * 2 <= row.width
        is_set_apart = not row.values and not best.headings and (after_break or is_narrow)
        return is_set_apart or row.evidence > best.evidence
    if row.values or row.has_email or row.width * 2 <= usual_width:
        return False
    if row.names_email and not best.names_email and best.headings <= row.headings:
        return True
    if after_break and not records_between and not best.evidence and row.contrasts:
        return True
    is_placed = after_break or row.width > widest or not records_between
    is_named = row.headings > 1 or (row.headings and row.contrasts > best.contrasts)
    return bool(is_placed and is_named and row.headings > best.headings and row.evidence > best.evidence)


def _weigh(number: int, row: Row, below: Sequence[Row], after_gap: bool, after_line: bool) -> _Candidate:
    values = headings = contrasts = 0
    years = {int(text) for text in row.values() if _YEAR.fullmatch(text)}
    for index, text in row.items():
        column = [other[index] for other in below if index in other]
        if _YEAR.fullmatch(text) and years & {int(text) - 1, int(text) + 1} and not all(map(_YEAR.fullmatch, column)):
            contrasts += 1  # a column for each year
        elif _is_value(text) or _is_code_among(text, column):
            values += 1
        elif column.count(text) < 2:
            headings += is_heading(text)
            contrasts += sum(map(_is_value, column)) * 4 > len(column) * 3
    emails = {index for index, text in row.items() if _EMAIL.fullmatch(text)}
    emails_below = {index for other in below for index, text in other.items() if _EMAIL.fullmatch(text)}
    if emails & emails_below:
        headings = 0  # a person whose phone is "Mobile" and who prefers "Email"
    names_email = any("mail" in text.lower() and is_heading(text) for text in map(row.get, emails_below) if text)
    lacks_email = not emails_below <= row.keys()
    return _Candidate(
        number, len(row), values, bool(emails), names_email, lacks_email, headings, contrasts, after_gap, after_line
    )


def _is_code_among(text: str, column: Sequence[str]) -> bool:
    """EMP-001 above EMP-002 is one more of them, and not their name."""
    form = _DIGITS.sub("9", text)
    return bool(_DIGITS.search(text) and column) and all(_DIGITS.sub("9", other) == form for other in column)


def _is_value(text: str) -> bool:
    return len(text) < 300 and bool(_EMAIL.fullmatch(text) or _VALUE.fullmatch(text))


def is_heading(text: str) -> bool:
    if len(text) > 40 or ":" in text:
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    # Every word must fit, or Kansas City would be a heading.
    named = set(words) - _QUALIFYING_WORDS
    return bool(named) and named <= _HEADING_WORDS and not text[0].isdigit()
