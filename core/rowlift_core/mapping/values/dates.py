"""Dates and times: whether a column puts the day first, and each value in its field's form."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import byte_at, picked
from rowlift_core.columns import joined
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.batch import Batch, Problem
from rowlift_core.mapping.values.blocks import Block
from rowlift_core.mapping.values.date_layouts import Style
from rowlift_core.mapping.values.evidence import Evidence
from rowlift_core.mapping.values.moments import (
    DAY,
    Moments,
    date_texts,
    new_year,
    offset_texts,
    offsets_in,
    time_texts,
)
from rowlift_core.mapping.values.outcome import Cause, Question
from rowlift_core.mapping.values.year_first import YearFirst

_BIRTH = re.compile(r"birth|born|b-?day|(?<![a-z])d\.?o\.?b|nacimiento|naissance|geburt|geboren", re.IGNORECASE)
_NOT_A_DATE = Problem(Cause.INVALID, "is not a date. Write it like 2026-05-04, or empty the cell.")


class _Sign(Enum):
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    OPEN = auto()  # 03/04/2026
    OPEN_DOTTED = auto()  # 03.04.2026


def settle_order(blocks: Iterable[Block], field: Field, rule: Rule) -> tuple[Rule, Question | None]:
    """`rule` with the `day_first` that the values show, or the question to ask if they do not and it matters."""
    if rule.day_first is not None:
        return rule, None
    evidence: Evidence[_Sign] = Evidence()
    year_first = YearFirst()
    dotted_month_first = False
    for block in blocks:
        # Most columns are like 2026-05-04, which tells nothing and is cheap to pass over.
        telling = (byte_at(block.texts, 4) != ord("-")) | (byte_at(block.texts, 7) != ord("-"))
        if not telling.any():
            continue
        texts = picked(block.texts, telling)
        moments = Moments(texts)
        if not moments.either_way.any():
            continue
        year_first.add(texts, moments)
        one, day_first = moments.days(day_first=True)
        other, month_first = moments.days(day_first=False)
        is_open = day_first & month_first & (one != other)
        dotted = moments.style == Style.DOTTED
        dotted_month_first |= bool((dotted & month_first & ~day_first).any())
        weights = block.weights()[telling]
        evidence.add(_Sign.DAY_FIRST, day_first & ~month_first, texts, weights)
        evidence.add(_Sign.MONTH_FIRST, month_first & ~day_first, texts, weights)
        evidence.add(_Sign.OPEN, is_open & ~dotted, texts, weights)
        evidence.add(_Sign.OPEN_DOTTED, is_open & dotted, texts, weights)
    if year_first.is_likely:
        return rule, _year_question(year_first.example, _is_birth(field, rule))
    rows = evidence.rows
    # Whoever writes dots puts the day first, unless the column shows otherwise. That says nothing of slashes.
    if rows[_Sign.OPEN_DOTTED] and not dotted_month_first and (rows[_Sign.MONTH_FIRST] or not rows[_Sign.OPEN]):
        rows[_Sign.DAY_FIRST] += rows[_Sign.OPEN_DOTTED]
    if winner := evidence.winner(_Sign.DAY_FIRST, _Sign.MONTH_FIRST):
        return rule.changed(day_first=winner is _Sign.DAY_FIRST), None
    return rule, _question(evidence.examples, _is_birth(field, rule)) if evidence.examples else None


def read_dates(batch: Batch, field: Field, rule: Rule) -> None:
    moments = Moments(batch.values, past=_is_birth(field, rule))
    days, real = moments.days(day_first=bool(rule.day_first))
    if moments.either_way.any():
        other_days, other_real = moments.days(day_first=not rule.day_first)
        if rule.day_first is None:
            batch.withhold((days != other_days) | (real != other_real))
        first = "day" if rule.day_first else "month"
        message = f"does not have the {first} first, as this column is read. Write it like 2026-05-04."
        batch.reject(other_real & ~real, Problem(Cause.INVALID, message))
    batch.reject(~real, _NOT_A_DATE)
    if field.minimum is not None:
        message = f"is before {field.minimum}, the earliest year that this field takes. Correct the year."
        batch.reject(days < new_year(field.minimum), Problem(Cause.OUT_OF_RANGE, message))
    if field.maximum is not None:
        message = f"is after {field.maximum}, the latest year that this field takes. Correct the year."
        batch.reject(days >= new_year(field.maximum + 1), Problem(Cause.OUT_OF_RANGE, message))

    if field.kind is Kind.DATE:
        batch.values = date_texts(days)
        return
    clock = days * DAY + moments.seconds
    batch.values = time_texts(clock)
    if field.zone is None:
        batch.change(~moments.has_time, lambda texts: pc.utf8_slice_codeunits(texts, 0, 10))
        return
    offsets = np.where(batch.good, moments.offsets, 0)
    if (local := batch.good & ~moments.has_offset).any():
        offsets[local] = offsets_in(_zone(rule.time_zone or field.zone), clock[local])
    batch.values = joined(batch.values, offset_texts(offsets))


def _is_birth(field: Field, rule: Rule) -> bool:
    return any(_BIRTH.search(name) for name in (field.name, field.label, *rule.sources))


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise RowliftError(
            f'"{name}" is not a time zone. Use a name such as America/Chicago or Europe/Berlin.'
        ) from error


def _question(examples: dict[_Sign, str], past: bool) -> Question:
    example = examples.get(_Sign.OPEN) or examples.get(_Sign.OPEN_DOTTED)
    day_first = examples.get(_Sign.DAY_FIRST) or examples.get(_Sign.OPEN_DOTTED, "")
    month_first = examples.get(_Sign.MONTH_FIRST, "")
    if month_first:
        text = (
            f'"{day_first}" has the day first, but "{month_first}" has the month first. Which is right for this '
            "column? Dates that cannot be read that way will be rejected."
        )
    else:
        text = f'Does "{example}" have the day first or the month first?'
    answers = *_answer(example or day_first, True, past), *_answer(example or month_first, False, past)
    return Question("day_first", text, answers)


def _year_question(example: str, past: bool) -> Question:
    text = (
        f'Dates such as "{example}" may start with the year. If they do, save the file with years of four digits, '
        "like 2026-05-04, and load it again. If they do not, which comes first?"
    )
    return Question("day_first", text, (*_answer(example, True, past), *_answer(example, False, past)))


def _answer(written: str, day_first: bool, past: bool) -> Iterator[tuple[str, bool]]:
    """What `written` means in this order, if it is a date at all."""
    days, real = Moments(pa.array([written]), past=past).days(day_first=day_first)
    if real[0]:
        meant = date(1970, 1, 1) + timedelta(int(days[0]))
        yield f"{'Day' if day_first else 'Month'} first: {written} is {meant.day} {meant:%B %Y}", day_first
