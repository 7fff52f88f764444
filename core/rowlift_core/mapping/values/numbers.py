"""Numbers: which decimal mark a column uses, and each value exactly, in its field's form."""

import operator
from collections.abc import Callable, Iterable
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from enum import Enum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, byte_at, bytes_of, filled, picked, sizes_of
from rowlift_core.columns import Mask, joined
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.batch import Batch, Problem, is_not
from rowlift_core.mapping.values.blocks import Block
from rowlift_core.mapping.values.evidence import OVERWHELMING, Evidence
from rowlift_core.mapping.values.number_layouts import Layout, Mark, layout_of
from rowlift_core.mapping.values.outcome import Cause, Question
from rowlift_core.mapping.values.patterns import Patterns
from rowlift_core.words import counted

_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_NAMES: dict[Mark, str] = {".": "point", ",": "comma"}


class _Sign(Enum):
    DECIMAL = auto()  # the mark can only be decimal
    OPEN = auto()  # 1,234: the mark may be either
    PADDED = auto()  # 1,250: the same, ending in a zero
    BARE = auto()  # 300, with no mark at all


class _Reading:
    """Some texts, read with one decimal mark."""

    def __init__(self, patterns: Patterns, mark: Mark) -> None:
        self.patterns = patterns
        self._layouts = [layout_of(pattern, mark) for pattern in patterns.distinct]
        self.whole = self.fact(lambda layout: layout.whole)
        self.places = self.fact(lambda layout: layout.places)
        self.grouped = self.flag(lambda layout: layout.grouped)
        self.is_number = self.flag(lambda layout: layout.is_number)
        if self.grouped.any():  # 0,125 is not a hundred and twenty-five
            self.is_number &= ~self.grouped | (patterns.number([(0, 1)] * len(self._layouts)) > 0)

    def fact(self, fact: Callable[[Layout], int]) -> Numbers:
        return self.patterns.spread([fact(layout) for layout in self._layouts])

    def flag(self, flag: Callable[[Layout], bool]) -> Mask:
        return self.patterns.spread([flag(layout) for layout in self._layouts])

    def write(self, batch: Batch) -> None:
        digits, end = self.patterns.digits, self.whole + self.places
        values = pc.ascii_lpad(pc.ascii_ltrim(digits(0, self.whole), "0"), 1, "0")
        if self.places.any():
            fraction = pc.ascii_rtrim(digits(self.whole, end), "0")
            values = pc.ascii_rtrim(pc.binary_join_element_wise(values, fraction, "."), ".")
        batch.values = values
        is_zero = (sizes_of(values) == 1) & (byte_at(values, 0) == ord("0"))
        negative = self.flag(lambda layout: layout.negative) & ~is_zero
        batch.change(negative, lambda texts: joined("-", texts))
        if (raised := batch.good & (end < self.patterns.counts)).any():
            powers = picked(digits(end, self.patterns.counts), raised)
            links = pc.if_else(self.flag(lambda layout: layout.negative_exponent)[raised], "e-", "e")
            batch.change(raised, lambda texts: pc.binary_join_element_wise(texts, powers, links))
            batch.revise(raised, lambda text: _plain(Decimal(text)))


def settle_mark(blocks: Iterable[Block], field: Field, rule: Rule) -> tuple[Rule, Question | None]:
    """`rule` with the `decimal` that the values show, or the question to ask if they do not and it matters."""
    if rule.decimal is not None:
        return rule, None
    evidence: Evidence[tuple[_Sign, Mark]] = Evidence()
    for block in blocks:
        _gather(evidence, block)
    rows = evidence.rows
    is_whole = _scale(field) == 0
    open_marks = [mark for mark in _OTHER if rows[_Sign.OPEN, mark]]
    if winner := evidence.winner((_Sign.DECIMAL, "."), (_Sign.DECIMAL, ",")):
        # One stray 12,5 must not turn a column of 1,250s into ones and a quarter.
        doubtful = rows[_Sign.OPEN, winner[1]]
        if not doubtful or not (is_whole or doubtful >= OVERWHELMING * rows[winner]):
            return rule.changed(decimal=winner[1]), None
    elif not rows[_Sign.DECIMAL, "."]:
        if not open_marks:
            return rule, None
        mark = open_marks[0]
        # A format that pads 1,250 to three decimal places would have padded 300 too.
        unpadded = bool(rows[_Sign.PADDED, mark] and rows[_Sign.BARE, "."])
        if len(open_marks) == 1 and ((is_whole or unpadded) if mark == "," else (is_whole and unpadded)):
            return rule.changed(decimal=_OTHER[mark]), None
    return rule, _question(evidence.examples)


def read_numbers(batch: Batch, mark: Mark | None) -> None:
    """Without a `mark`, values that depend on it are withheld."""
    if _are_plain(batch.values):
        return
    patterns = Patterns(batch.values)
    reading = _Reading(patterns, mark or ".")
    if mark is None or (batch.good & ~reading.is_number).any():
        other = _Reading(patterns, _OTHER[mark or "."])
        if mark is None:
            either = reading.is_number | other.is_number
            batch.withhold(either & ((reading.is_number != other.is_number) | (reading.whole != other.whole)))
        else:
            message = f"does not fit this column, where a {_NAMES[mark]} marks decimals. Write it like 1250{mark}5."
            batch.reject(other.is_number & ~reading.is_number, Problem(Cause.INVALID, message))
    batch.reject(~reading.is_number, is_not("a number"))
    reading.write(batch)


def fit_numbers(batch: Batch, field: Field, rule: Rule) -> None:
    scale = _scale(field)
    if scale is not None:
        too_precise = _digit_counts(batch.values)[1] > scale
        if rule.shorten:
            batch.revise(too_precise, lambda text: _rounded(text, scale))
        else:
            fault = f"has more than {counted(scale, 'decimal place')}" if scale else "is not a whole number"
            batch.reject(too_precise, Problem(Cause.TOO_PRECISE, f"{fault}. Round it or empty the cell."))
    if field.kind is Kind.DECIMAL and field.length is not None:
        whole, places = _digit_counts(batch.values)
        most = field.length - (scale or 0)
        room = counted(most, "digit") + (" before the decimal point" if scale else "")
        message = f"is too large for this field, which takes {room}. Correct it or empty the cell."
        batch.reject(whole > most, Problem(Cause.OUT_OF_RANGE, message))
        excess = whole + places > field.length
        if rule.shorten:
            batch.revise(excess, lambda text: _rounded(text, most - len(text.lstrip("-0").partition(".")[0])))
        else:
            message = f"has more than {counted(field.length, 'digit')}. Round it or empty the cell."
            batch.reject(excess, Problem(Cause.TOO_PRECISE, message))
    for limit, is_past, words in (
        (field.minimum, operator.lt, "less than {:,}, the least"),
        (field.maximum, operator.gt, "more than {:,}, the most"),
    ):
        if limit is not None:
            message = f"is {words.format(limit)} that this field takes. Correct it or empty the cell."
            _keep_within(batch, limit, is_past, Problem(Cause.OUT_OF_RANGE, message))


def _keep_within(batch: Batch, limit: int, is_past: Callable[..., Mask], problem: Problem) -> None:
    good = batch.good
    rough = np.zeros(len(good))
    rough[good] = picked(batch.values, good).cast(pa.float64()).to_numpy()
    # Floats keep order, so they settle every value but those that round to the limit itself.
    batch.reject(is_past(rough, float(limit)), problem)
    batch.revise(rough == float(limit), lambda text: problem if is_past(Decimal(text), limit) else text)


def _scale(field: Field) -> int | None:
    return 0 if field.kind is Kind.INTEGER else field.scale


def _are_digits(texts: pa.Array) -> bool:
    return bool((bytes_of(texts) - np.uint8(ord("0")) < 10).all())


def _are_plain(texts: pa.Array) -> bool:
    return _are_digits(texts) and not ((byte_at(texts, 0) == ord("0")) & (sizes_of(texts) > 1)).any()


def _digit_counts(values: pa.Array) -> tuple[Numbers, Numbers]:
    """How many digits count before the point, and how many after it."""
    sizes, points = sizes_of(values), pc.find_substring(values, ".").to_numpy()
    negative = byte_at(values, 0) == ord("-")
    below_one = np.where(negative, byte_at(values, 1), byte_at(values, 0)) == ord("0")
    return np.where(points < 0, sizes, points) - negative - below_one, np.where(points < 0, 0, sizes - points - 1)


def _plain(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _rounded(text: str, places: int) -> str:
    return _plain(Decimal(text).quantize(Decimal(f"1e-{places}"), ROUND_HALF_UP, Context(prec=MAX_PREC)))


def _gather(evidence: Evidence[tuple[_Sign, Mark]], block: Block) -> None:
    texts, weights = block.texts, block.weights()
    if _are_digits(texts):
        evidence.add((_Sign.BARE, "."), filled(texts), texts, weights)
        return
    patterns = Patterns(texts)
    readings = {mark: _Reading(patterns, mark) for mark in _OTHER}
    both = readings["."].is_number & readings[","].is_number
    is_open = both & (readings["."].whole != readings[","].whole)
    priced = {
        mark: is_open & reading.grouped & reading.flag(lambda layout: layout.usual_price)
        for mark, reading in readings.items()
    }
    evidence.add((_Sign.BARE, "."), both & ~is_open, texts, weights)
    for mark, reading in readings.items():
        evidence.add((_Sign.DECIMAL, mark), (reading.is_number & ~both) | priced[mark], texts, weights)
        if (marked := is_open & ~reading.grouped & ~priced[_OTHER[mark]]).any():
            last = patterns.number([(pattern.count("9") - 1, 1) for pattern in patterns.distinct])
            evidence.add((_Sign.OPEN, mark), marked, texts, weights)
            evidence.add((_Sign.PADDED, mark), marked & (last == 0), texts, weights)


def _question(examples: dict[tuple[_Sign, Mark], str]) -> Question:
    shown = {mark: examples.get((_Sign.DECIMAL, mark), "") for mark in _OTHER}
    example = examples.get((_Sign.OPEN, ".")) or examples.get((_Sign.OPEN, ","))
    if all(shown.values()):
        text = (
            f'"{shown["."]}" is written as if a point marked decimals, but "{shown[","]}" as if a comma did. '
            "Which is right for this column? Numbers that cannot be read that way will be rejected."
        )
    else:
        text = f'"{example}" can be read in two ways. Does a point or a comma mark decimals in this column?'

    def answer(mark: Mark) -> tuple[str, str]:
        written = example or shown[mark]
        batch = Batch(pa.array([written]))
        read_numbers(batch, mark)
        return f"Decimal {_NAMES[mark]}: {written} is {batch.values[0].as_py()}", mark

    return Question("decimal", text, (answer("."), answer(",")))
