"""What a conversion is told, and what it gives back."""

from dataclasses import dataclass
from enum import StrEnum, auto

from rowlift_core.columns import Column, Positions
from rowlift_core.mapping.rules import Rule


class Cause(StrEnum):
    INVALID = auto()
    TOO_LONG = auto()
    TOO_PRECISE = auto()
    OUT_OF_RANGE = auto()
    EMOJI = auto()
    LOST_DIGITS = auto()
    NOT_ALLOWED = auto()
    SEVERAL = auto()

    @property
    def title(self) -> str:  # type: ignore[override]  # Takes the place of str.title.
        return _TITLES[self]


_TITLES = {
    Cause.INVALID: "Does not fit the field",
    Cause.TOO_LONG: "Too long",
    Cause.TOO_PRECISE: "Too many decimal places",
    Cause.OUT_OF_RANGE: "Out of range",
    Cause.EMOJI: "Has an emoji",
    Cause.LOST_DIGITS: "Digits were lost",
    Cause.NOT_ALLOWED: "Not an allowed value",
    Cause.SEVERAL: "More than one value",
}


@dataclass(frozen=True, eq=False)
class Hints:
    phone_country: str = "US"
    countries: Column | None = None  # each row's country, as typed
    numeric: bool = False  # the source stored numbers as numbers


@dataclass(frozen=True, eq=False)
class Fault:
    cause: Cause
    message: str  # completes '"<the value>" ...', and says what to change
    rows: Positions


@dataclass(frozen=True)
class Question:
    """Something about the whole column that its values cannot tell."""

    key: str  # the key of the rule that answers it
    text: str
    answers: tuple[tuple[str, bool | str], ...]  # a label, and the value for that key


@dataclass(frozen=True, eq=False)
class Converted:
    values: Column  # null where the cell is blank, is faulty or waits for the answer to `question`
    faults: tuple[Fault, ...]
    rule: Rule  # with what the column's own values settled
    question: Question | None
