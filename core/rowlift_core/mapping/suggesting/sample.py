"""What the values of a column look like."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import pyarrow.compute as pc

from rowlift_core.columns import Column
from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.suggesting.vocabulary import LONGEST_TEXT, Topic, squeezed, vocabulary, words
from rowlift_core.mapping.values.places import country_code, state_code

SIZE = 48
_MOST = 0.6  # of the values, which leaves room for the mistakes that any real column has
_FEW = 0.2
_STATE_COUNTRIES = ("US", "MX", "ES", "DE", "FR", "AU")


class Shape(Enum):
    EMAIL = auto()
    LINK = auto()
    DATE = auto()
    PHONE = auto()  # digits grouped as in a phone number
    NUMBER = auto()
    YES_NO = auto()
    CODE = auto()  # one word with a digit in it
    TEXT = auto()


_MONTH = r"(jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[yi]|ju[nli]|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz])\w{0,7}\.?"
_PATTERNS = {
    Shape.EMAIL: r"(?!https?:).*[^\s@]@[^\s@].*",
    Shape.DATE: r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T,]+\d\d?:\d\d.*)?"
    rf"|(\w+,? )?(\d\d?\.?[- ](de )?{_MONTH}[- ](de )?|{_MONTH} \d\d?\w{{0,2}}, )(\d\d){{1,2}}\b.*",
    Shape.NUMBER: r"[-$€£]?\d+([.,]\d+)?|[-$€£]?\d{1,3}(,\d{3})+(\.\d+)?|\d(\.\d+)?e\+\d+|\d{5}-\d{4}",
    Shape.PHONE: r"(?!(\d{1,3}\.){3}\d{1,3}$)([a-z]{1,5}: ?)?'?[+(]*(\d[-\s./()]*){7,15}((x|ext).*|[,;:].*)?",
    Shape.LINK: r"(https?://|www\.)\S+|[\w-]+(\.[\w-]+)*\.[a-z]{2,12}(/\S*)?",
    Shape.CODE: r"\S*\d\S*",
}
_SHAPES = {shape: re.compile(pattern, re.IGNORECASE | re.DOTALL) for shape, pattern in _PATTERNS.items()}
_STREET = re.compile(r"\d+\w?,? +[^\W\d].*|[^\W\d].* \d+ ?\w?(,.*)?", re.DOTALL)
_WHOLE_ZIP = re.compile(r"\d{5}[- ]?\d{4}")
_HOME_PAGE = re.compile(r"(https?://)?[^/]+/?", re.IGNORECASE)
_PERSON = re.compile(r"[^\W\d_]+([-'’., ]+[^\W\d_]+){1,4}\.?")

_WORDS = {Shape.TEXT}
_LABELS = {Shape.TEXT, Shape.CODE}
_DIGITS = {Shape.PHONE, Shape.NUMBER}
# The shapes that a topic's values can have. A topic that is not here may have any.
_TOPIC_SHAPES = {
    **dict.fromkeys((Topic.FULL_NAME, Topic.SALUTATION, Topic.COUNTRY), _WORDS),
    **dict.fromkeys((Topic.FIRST_NAME, Topic.MIDDLE_NAME, Topic.LAST_NAME, Topic.NAME), _LABELS),
    **dict.fromkeys((Topic.JOB_TITLE, Topic.INDUSTRY, Topic.STREET, Topic.CITY, Topic.STATE), _LABELS),
    **dict.fromkeys((Topic.PHONE, Topic.FAX), _DIGITS),
    Topic.EMAIL: {Shape.EMAIL},
    Topic.COMPANY: {Shape.LINK, *_LABELS},
    Topic.WEBSITE: {Shape.LINK},
    Topic.POSTAL_CODE: _LABELS | _DIGITS,
    Topic.BIRTHDATE: {Shape.DATE, Shape.NUMBER, *_LABELS},
    Topic.UNSUBSCRIBED: {Shape.YES_NO},
}
_KIND_SHAPES = {
    Kind.EMAIL: {Shape.EMAIL},
    Kind.PHONE: _DIGITS,
    Kind.INTEGER: _DIGITS,
    Kind.DECIMAL: _DIGITS,
    Kind.BOOLEAN: {Shape.YES_NO},
    Kind.DATE: {Shape.DATE, Shape.NUMBER},
    Kind.DATETIME: {Shape.DATE, Shape.NUMBER},
}


@dataclass(frozen=True)
class Sample:
    """Filled cells from all through a column."""

    values: tuple[str, ...]

    @classmethod
    def of(cls, column: Column) -> Sample:
        texts = [column[row].as_py() for row in _spread(len(column))]
        if len(column) > SIZE and sum(map(bool, texts)) < SIZE // 4:
            filled = pc.indices_nonzero(pc.binary_length(column))
            texts = [column[filled[index].as_py()].as_py() for index in _spread(len(filled))]
        blanks = vocabulary().values["blank"]
        keys = {text: squeezed(text) for text in texts if text}
        return cls(tuple(text[:LONGEST_TEXT] for text in texts if keys.get(text) and keys[text] not in blanks))

    def share(self, test: Callable[[str], object]) -> float:
        passing = {value for value in set(self.values) if test(value)}
        return sum(value in passing for value in self.values) / max(1, len(self.values))

    def mostly(self, test: Callable[[str], object]) -> bool:
        return self.share(test) >= _MOST

    def could_be_kind(self, kind: Kind) -> bool:
        return self._could_be(_KIND_SHAPES.get(kind))

    def could_be(self, topic: Topic) -> bool:
        """False when the values speak against the topic."""
        if not self.values:
            return True
        match topic:
            case Topic.JOB_TITLE if self.shows(Topic.SALUTATION):
                return False
            case Topic.SALUTATION if self.shows(Topic.JOB_TITLE) and not self.shows(Topic.SALUTATION):
                return False
            case Topic.STATE if self.mostly(_is_in("status")):
                return False
            case Topic.FULL_NAME if self.shows(Topic.COMPANY):
                return False
            case Topic.PHONE | Topic.FAX if self.share(_has_phone_length) < _FEW:
                return False
            case Topic.BIRTHDATE if self.mostly(lambda value: len(value) <= 4 and value.isdecimal()):
                return False
            case Topic.POSTAL_CODE | Topic.BIRTHDATE if self.share(_has_digit) < _FEW:
                return False
        return self._could_be(_TOPIC_SHAPES.get(topic))

    def shows(self, topic: Topic) -> bool:
        """True when the values themselves speak for the topic."""
        match topic:
            case Topic.EMAIL:
                return self._share_of({Shape.EMAIL}) >= _MOST
            case Topic.WEBSITE:
                return self._share_of({Shape.LINK}) >= _MOST and self.mostly(_HOME_PAGE.fullmatch)
            case Topic.PHONE | Topic.FAX:
                return self._share_of(_DIGITS) >= _MOST and self.mostly(_has_phone_length)
            case Topic.SALUTATION:
                # "M" is Monsieur, but a column of M and F is not one of salutations.
                return self.mostly(_is_in("salutation")) and not self.mostly(lambda value: len(value) == 1)
            case Topic.JOB_TITLE:
                return self.share(_mentions("job_word")) >= _FEW and not self.mostly(_is_in("access_role"))
            case Topic.COMPANY:
                return self.share(_mentions("company_word")) >= 0.4
            case Topic.STREET:
                return self._share_of(_WORDS) >= _MOST and self.mostly(_STREET.fullmatch)
            case Topic.STATE:
                return self._share_of(_WORDS) >= _MOST and self.mostly(_is_state)
            case Topic.POSTAL_CODE:
                return self.mostly(_WHOLE_ZIP.fullmatch)
            case Topic.COUNTRY:
                return self._share_of(_WORDS) >= _MOST and self.share(country_code) >= 0.8
            case Topic.FULL_NAME:
                return self.mostly(lambda value: " " in value and _PERSON.fullmatch(value))
        return False

    @property
    def is_mostly_distinct(self) -> bool:
        return len(set(self.values)) >= _MOST * len(self.values)

    @property
    def has_salutation(self) -> bool:
        return self.share(_is_in("salutation")) > 0

    @property
    def is_yes_no(self) -> bool:
        return self.share(_is_in("yes_no")) > 0.9

    @property
    def is_dialled(self) -> bool:
        """Written as only phone numbers are: bare digits could as well be an ID."""
        return self._share_of({Shape.PHONE}) >= _MOST

    @property
    def is_prose(self) -> bool:
        return self.mostly(lambda value: value.count(" ") > 3 or value.endswith((".", "?", "!")))

    @cached_property
    def _shapes(self) -> list[Shape]:
        shapes = {value: _shape(value) for value in set(self.values)}
        return [shapes[value] for value in self.values]

    def _share_of(self, shapes: set[Shape]) -> float:
        return sum(shape in shapes for shape in self._shapes) / max(1, len(self.values))

    def _could_be(self, shapes: set[Shape] | None) -> bool:
        if shapes is None or not self.values:
            return True
        return (Shape.YES_NO in shapes and self.is_yes_no) or self._share_of(shapes) >= _FEW


def _spread(length: int) -> list[int]:
    """Chosen at random, because even steps can fall in time with a pattern in the file."""
    if length <= SIZE:
        return list(range(length))
    return sorted(random.Random(0).sample(range(length), SIZE))


def _shape(value: str) -> Shape:
    # Two letters or fewer may as well be an initial, a state or a country.
    if (len(value) > 2 or value in ("No", "no")) and squeezed(value) in vocabulary().values["yes_no"]:
        return Shape.YES_NO
    return next((shape for shape, pattern in _SHAPES.items() if pattern.fullmatch(value)), Shape.TEXT)


def _is_in(name: str) -> Callable[[str], bool]:
    return lambda value: squeezed(value) in vocabulary().values[name]


def _mentions(name: str) -> Callable[[str], bool]:
    return lambda value: not vocabulary().values[name].isdisjoint(words(value))


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _has_phone_length(value: str) -> bool:
    return sum(map(str.isdigit, value)) >= 7 or "E+" in value


def _is_state(value: str) -> bool:
    return any(state_code(value, country) for country in _STATE_COUNTRIES)
