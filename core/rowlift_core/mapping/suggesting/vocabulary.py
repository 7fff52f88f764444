"""The synonym list, and the cutting of a header into its phrases."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rowlift_core.mapping.values.spelling import unaccented
from rowlift_resources import resource

LONGEST_TEXT = 300  # of a header or cell that is looked at
_LONGEST_PHRASE = 6  # words
_LONGEST_COMPOUND = 40  # letters
_SHORT_PIECES = frozenset({"id", "no", "nr", "of", "st", "cd", "dt", "nm", "to", "by", "ip", "is", "de"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_SYMBOLS = str.maketrans({"#": " number ", "°": "o ", "º": "o ", "&": " and "})
_CASE_CHANGE = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERED = re.compile(r"(\w{1,2}?)(city|state|zip|zipcode|country|street|address|phone|email)")  # "rcity"
_WORD = re.compile(r"[^\W\d_]+|[0-9]+")


class Topic(StrEnum):
    EMAIL = auto()
    PHONE = auto()
    MOBILE = auto()
    FAX = auto()
    FIRST_NAME = auto()
    MIDDLE_NAME = auto()
    LAST_NAME = auto()
    FULL_NAME = auto()
    NAME = auto()  # first, last or full: the other columns tell which
    SALUTATION = auto()
    SUFFIX = auto()
    NICKNAME = auto()
    JOB_TITLE = auto()
    OCCUPATION = auto()
    COMPANY = auto()
    EMPLOYER = auto()
    DEPARTMENT = auto()
    INDUSTRY = auto()
    WEBSITE = auto()
    ADDRESS = auto()
    STREET = auto()
    STREET_2 = auto()
    HOUSE_NUMBER = auto()
    CITY = auto()
    STATE = auto()
    POSTAL_CODE = auto()
    COUNTRY = auto()
    BIRTHDATE = auto()
    GENDER = auto()
    PRONOUNS = auto()
    LANGUAGE = auto()
    ASSESSMENT = auto()
    LEAD_SOURCE = auto()
    UNSUBSCRIBED = auto()
    SUBSCRIBER_KEY = auto()
    NUMBER = auto()
    CODE = auto()
    DATE = auto()
    LINK = auto()
    IDENTIFIER = auto()
    DETAIL = auto()


class Setting(StrEnum):
    """In order of preference, when several could fill one field."""

    PLAIN = auto()
    HOME = auto()
    WORK = auto()
    MAILING = auto()
    BILLING = auto()
    SHIPPING = auto()
    MOBILE = auto()
    COMPANY = auto()


class Qualifier(StrEnum):
    PERSON = auto()
    ROLE = auto()
    PRIMARY = auto()
    SECONDARY = auto()
    GUEST = auto()
    OTHER = auto()
    FILLER = auto()
    LESSER = auto()


@dataclass(frozen=True)
class Term:
    """A word or phrase, and all that it can mean."""

    text: str
    topic: Topic | None = None
    hints: tuple[Topic, ...] = ()
    setting: Setting | None = None
    qualifier: Qualifier | None = None

    @property
    def is_unknown(self) -> bool:
        return not (self.topic or self.hints or self.setting or self.qualifier or self.text.isdecimal())


@dataclass(frozen=True, eq=False)
class Vocabulary:
    known: Mapping[str, Term]  # by the phrase without its spaces
    spellings: Sequence[str]  # that a typing slip is corrected to
    values: Mapping[str, frozenset[str]]

    def terms(self, header: str) -> list[Term]:
        found = list(self._phrases(words(header)))
        mended = [piece for term in found for piece in (self._mended(term.text) if term.is_unknown else [term.text])]
        return found if mended == [term.text for term in found] else list(self._phrases(mended))

    def _phrases(self, pieces: Sequence[str]) -> Iterator[Term]:
        start = 0
        while start < len(pieces):
            for end in range(min(len(pieces), start + _LONGEST_PHRASE), start, -1):
                if term := self._look_up("".join(pieces[start:end])):
                    break
            yield term or Term(pieces[start])
            start = end

    def _look_up(self, text: str) -> Term | None:
        if text not in self.known and len(text) > 3:
            text = text.removesuffix("s")  # a plural, or the joint in a German compound
        return self.known.get(text)

    def _mended(self, word: str) -> Sequence[str]:
        """An unknown word as the known ones that were run together or mistyped to make it."""
        if not 4 <= len(word) <= _LONGEST_COMPOUND:
            return [word]
        if pieces := self._cut(word):
            return pieces
        if lettered := _LETTERED.fullmatch(word):
            return lettered.groups()
        near = process.extractOne(word, self.spellings, scorer=OSA.distance, score_cutoff=1)
        if near is None:
            return [word]
        # One letter turns many a short word into another, and so does a new ending: "employed", "employer".
        is_slip = sorted(word) == sorted(near[0]) or (len(word) > 6 and word[-1] == near[0][-1])
        return [near[0] if is_slip else word]

    def _cut(self, word: str) -> tuple[str, ...]:
        fewest: dict[int, tuple[str, ...]] = {0: ()}
        for start in range(len(word)):
            if start not in fewest:
                continue
            for end in range(start + 2, len(word) + 1):
                piece = word[start:end]
                is_better = end not in fewest or len(fewest[start]) + 1 < len(fewest[end])
                if is_better and (len(piece) > 2 or piece in _SHORT_PIECES) and self._look_up(piece):
                    fewest[end] = (*fewest[start], piece)
        return fewest.get(len(word), ())


def words(text: str) -> list[str]:
    """Lower-case words without accents, cut at punctuation, digits and changes of case."""
    return _WORD.findall(unaccented(_CASE_CHANGE.sub(" ", text[:LONGEST_TEXT].translate(_SYMBOLS))))


def squeezed(text: str) -> str:
    return "".join(words(text))


def _spellings(phrases: str) -> set[str]:
    return {squeezed(phrase) for phrase in f"{phrases},{phrases.translate(_UMLAUTS)}".split(",")}


@cache
def vocabulary() -> Vocabulary:
    lists = tomllib.loads(resource("synonyms.toml").read_text(encoding="utf-8"))
    known: defaultdict[str, Term] = defaultdict(lambda: Term(""))
    for section in ("topics", "hints", "settings", "qualifiers"):
        for name, phrases in lists[section].items():
            for text in _spellings(phrases):
                term = replace(known[text], text=text)
                match section:
                    case "topics":
                        known[text] = replace(term, topic=Topic(name))
                    case "hints":
                        known[text] = replace(term, hints=(*term.hints, Topic(name)))
                    case "settings":
                        known[text] = replace(term, setting=Setting(name))
                    case _:
                        known[text] = replace(term, qualifier=Qualifier(name))
    return Vocabulary(
        dict(known),
        sorted(
            text
            for text, term in known.items()
            if len(text) > 4 and (term.hints or term.topic not in (None, Topic.DETAIL))
        ),
        {name: frozenset(_spellings(phrases)) for name, phrases in lists["values"].items()},
    )
