"""What each column of a file holds, judged by its header, its values and the other columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from rowlift_core.mapping.suggesting.meaning import (
    ADDRESS_PARTS,
    NAMES,
    Meaning,
    meaning_as,
    meanings,
    name_among,
)
from rowlift_core.mapping.suggesting.sample import Sample
from rowlift_core.mapping.suggesting.vocabulary import Setting, Topic, vocabulary, words

_UNNAMED = re.compile(r"(column|col|field|unnamed)? ?(\d+|[a-z]{1,2})?")
_IDENTITY = (Topic.FIRST_NAME, Topic.LAST_NAME, Topic.FULL_NAME, Topic.EMAIL)
# Hints that no value can prove, and the topics whose presence in the file is proof enough.
_COMPANIONS = {
    Topic.FIRST_NAME: {Topic.LAST_NAME},
    Topic.MIDDLE_NAME: {Topic.FIRST_NAME, Topic.LAST_NAME},
    Topic.LAST_NAME: {Topic.FIRST_NAME},
    Topic.INDUSTRY: {Topic.COMPANY},
    Topic.STREET_2: {Topic.STREET},
    Topic.CITY: {Topic.STREET},
}
_SHOWN_BY_VALUES = (Topic.EMAIL, Topic.PHONE, Topic.SALUTATION)
_SHOWN_IF_UNNAMED = (Topic.WEBSITE, Topic.STREET, Topic.STATE, Topic.COUNTRY, Topic.JOB_TITLE, Topic.COMPANY)


@dataclass(frozen=True, eq=False)
class Source:
    """A column."""

    header: str
    sample: Sample
    meaning: Meaning | None = None
    doubt: str = ""  # why it is only to be offered for its meaning
    by_values: bool = False  # the values decided the meaning
    is_spare: bool = False  # part of an address other than the preferred one

    @property
    def topic(self) -> Topic | None:
        return self.meaning.topic if self.meaning else None


def read_sources(cells: pa.Table) -> list[Source]:
    sources = [_read(header, Sample.of(cells.column(at))) for at, header in enumerate(cells.column_names)]
    for step in (_with_hints_weighed, _with_names_settled, _with_unknown_words_weighed, _with_one_address):
        sources = step(sources)
    return sources


def _read(header: str, sample: Sample) -> Source:
    possible = [meaning for meaning in meanings(header) if sample.could_be(meaning.topic)]
    for meaning in possible:
        if not meaning.is_hint:
            return Source(header, sample, meaning)
        if not meaning.unknown and sample.shows(meaning.topic):
            return Source(header, sample, replace(meaning, is_hint=False), by_values=True)
    if possible := [meaning for meaning in possible if not meaning.unknown]:
        return Source(header, sample, possible[-1])
    return _read_from_values(header, sample)


def _read_from_values(header: str, sample: Sample) -> Source:
    is_unnamed = bool(_UNNAMED.fullmatch(" ".join(words(header)))) and header.casefold() not in ("id", "ip")
    for topic in _SHOWN_BY_VALUES + (_SHOWN_IF_UNNAMED if is_unnamed else ()):
        meaning = meaning_as(topic, "" if is_unnamed else header)
        if meaning and sample.shows(topic) and (topic is not Topic.PHONE or sample.is_dialled):
            is_plain = topic in _SHOWN_BY_VALUES and (not meaning.unknown or topic is Topic.EMAIL)
            meaning = replace(meaning, is_hint=False, distance=meaning.distance + 10)
            return Source(header, sample, meaning, "" if is_plain else "only its values say so", by_values=True)
    if is_unnamed and sample.shows(Topic.FULL_NAME):
        return Source(header, sample, Meaning(topic=Topic.FULL_NAME), "only its values say so", by_values=True)
    return Source(header, sample)


def _own(sources: Sequence[Source]) -> list[Meaning]:
    """The meanings that are not plainly about someone else."""
    return [source.meaning for source in sources if source.meaning and not source.meaning.is_other]


def _with_hints_weighed(sources: Sequence[Source]) -> list[Source]:
    topics = {meaning.topic for meaning in _own(sources)}
    stated = {meaning.topic for meaning in _own(sources) if not meaning.is_hint}

    def weighed(source: Source) -> Source:
        meaning = source.meaning
        if meaning is None:
            return source
        if meaning.topic is Topic.JOB_TITLE and source.sample.is_prose and not source.sample.shows(meaning.topic):
            return replace(source, doubt="its values do not look like job titles")
        if not meaning.is_hint or _COMPANIONS.get(meaning.topic, set()) & topics:
            return source
        if meaning.topic in (Topic.FIRST_NAME, Topic.LAST_NAME) and Topic.NAME in topics:
            return source
        # "Region" among the parts of an address is one of them; alone it may be a sales territory.
        is_region = meaning.topic is Topic.STATE and "county" not in words(source.header)
        if is_region and not source.sample.values and stated & {Topic.CITY, Topic.POSTAL_CODE}:
            return source
        if is_region and Topic.ADDRESS in _topics_named(source.header):
            return source
        return replace(source, doubt="the header could mean other things")

    return [weighed(source) for source in sources]


def _topics_named(header: str) -> set[Topic | None]:
    return {term.topic for term in vocabulary().terms(header)}


def _with_names_settled(sources: Sequence[Source]) -> list[Source]:
    own = _own(sources)

    def settled(source: Source) -> Source:
        meaning = source.meaning
        if meaning is None or meaning.topic is not Topic.NAME:
            return source
        topic = name_among({each.topic for each in own if each.unknown <= meaning.unknown and each.ordinal == 1})
        if topic is not Topic.FULL_NAME and _repeats_other_name(source, sources):
            topic = Topic.FULL_NAME
        if topic is Topic.FULL_NAME and source.sample.shows(Topic.COMPANY) and meaning.is_clear:
            return replace(source, meaning=replace(meaning, topic=Topic.COMPANY, distance=9), by_values=True)
        if not source.sample.could_be(topic):
            return replace(source, meaning=None)
        # A name that is not a person's is far more common than one that is: "Ad name", "Query name".
        return replace(source, meaning=replace(meaning, topic=topic, distance=meaning.distance + 1))

    return [settled(source) for source in sources]


def _repeats_other_name(source: Source, sources: Sequence[Source]) -> bool:
    """Whether "Name" holds whole names, though there is a column for one part of them."""
    if not source.sample.shows(Topic.FULL_NAME):
        return False
    if "name" in words(source.header):
        return True
    # Two given names or two surnames are usual where the header is "Nombre" or "Nom".
    parts = {
        word
        for other in sources
        if other.topic in (Topic.FIRST_NAME, Topic.LAST_NAME)
        for value in other.sample.values
        for word in words(value)
    }
    return source.sample.share(lambda value: not parts.isdisjoint(words(value))) > 0.9


def _with_unknown_words_weighed(sources: Sequence[Source]) -> list[Source]:
    """An unknown word is harmless when it names the file's people, as in "Runner first name", "Runner city"."""
    own = _own(sources)
    plain = {meaning.topic for meaning in own if not meaning.unknown}
    identity = [meaning for meaning in own if meaning.topic in _IDENTITY]
    subject: frozenset[str] = frozenset()
    if not plain & {Topic.FIRST_NAME, Topic.LAST_NAME}:
        unclaimed = {(meaning.topic, meaning.unknown): None for meaning in identity if meaning.topic not in plain}
        for unknown, count in Counter(unknown for _, unknown in unclaimed).most_common(1):
            subject = unknown if count > 1 else subject
    # So is one that most headers have, such as the name of the table that they came from.
    everywhere = Counter(word for source in sources for word in set(words(source.header)))
    subject |= {word for word, count in everywhere.items() if count > max(2, 0.6 * len(sources))}
    rivals = Counter(meaning.topic for meaning in own if meaning.ordinal == 1)

    def weighed(source: Source) -> Source:
        meaning = source.meaning
        if meaning is None or meaning.is_clear:
            return source
        if meaning.is_other:
            is_only = meaning.topic in _IDENTITY and not identity
            return replace(source, doubt="it may be someone else's") if is_only else replace(source, meaning=None)
        unknown = meaning.unknown - subject
        meaning = replace(meaning, unknown=unknown, distance=meaning.distance + (20 if unknown else 2))
        is_unmistakable = meaning.topic in (Topic.EMAIL, Topic.FIRST_NAME, Topic.LAST_NAME, Topic.BIRTHDATE)
        if not unknown or (is_unmistakable and rivals[meaning.topic] == 1 and not source.by_values):
            return replace(source, meaning=meaning)
        if meaning.topic in NAMES and Topic.NAME in _topics_named(source.header):
            return replace(source, meaning=None)
        return replace(source, meaning=meaning, doubt="the header says more than that")

    return [weighed(source) for source in sources]


def _with_one_address(sources: Sequence[Source]) -> list[Source]:
    """Keep the parts of the preferred address together, so that a home street never gets a work city."""
    parts = [
        (source, source.meaning)
        for source in sources
        if source.meaning and source.topic in ADDRESS_PARTS and source.meaning.ordinal == 1 and not source.doubt
    ]
    places = [(source, meaning) for source, meaning in parts if meaning.topic in ADDRESS_PARTS[:3]]
    if not places:
        return list(sources)
    chosen = min(places, key=lambda part: (not part[0].sample.values, rank(part[1].setting)))[1].setting
    others = {meaning.setting for _, meaning in places} - {chosen, Setting.PLAIN}
    if chosen is Setting.PLAIN and len({m.topic for _, m in places if m.setting is chosen}) == 1 and others:
        # A lone "Address" or "Zip" is no address, and may belong with the best of the others.
        others.discard(min((m.setting for _, m in places if m.setting in others), key=rank))
    apart = {source for source, meaning in parts if meaning.setting in others}
    return [replace(source, is_spare=True) if source in apart else source for source in sources]


def rank(setting: Setting) -> int:
    """Home and work are equal, so that the one that comes first in the file is preferred."""
    return list(Setting).index(Setting.HOME if setting is Setting.WORK else setting)
