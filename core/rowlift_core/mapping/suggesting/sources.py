"""What each column of a file holds, judged by its header, its values and the other columns."""

import re
from collections import Counter, defaultdict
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
from rowlift_core.mapping.suggesting.vocabulary import Qualifier, Setting, Topic, vocabulary, words

_UNNAMED = re.compile(r"(column|col|field|unnamed)? ?(\d+|[a-z]{1,2})?")
_PARTS = frozenset({Topic.FIRST_NAME, Topic.LAST_NAME})
_PLACES = (Topic.STREET, Topic.CITY, Topic.POSTAL_CODE)
_IDENTITY = (Topic.FIRST_NAME, Topic.LAST_NAME, Topic.FULL_NAME, Topic.NAME, Topic.EMAIL)
# Hints that no value can prove, and the topics whose presence in the file is proof enough.
_COMPANIONS = {
    Topic.FIRST_NAME: {Topic.LAST_NAME, Topic.NAME},
    Topic.MIDDLE_NAME: {Topic.FIRST_NAME, Topic.LAST_NAME},
    Topic.LAST_NAME: {Topic.FIRST_NAME, Topic.NAME},
    Topic.INDUSTRY: {Topic.COMPANY},
    Topic.STREET_2: {Topic.STREET},
}
_ANY_TITLE = frozenset({"title", "position"})  # a book has one, and a runner the other
_YOU = frozenset({"your", "tu", "su", "votre", "ihr", "ihre", "dein", "deine"})
_LONGEST_ABBREVIATION = 3
_UNMISTAKABLE = (Topic.EMAIL, Topic.FIRST_NAME, Topic.LAST_NAME, Topic.BIRTHDATE)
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
    for step in (
        _with_subject_known,
        _with_hints_weighed,
        _with_names_settled,
        _with_extra_words_weighed,
        _with_one_address,
    ):
        sources = step(sources)
    return sources


def _read(header: str, sample: Sample) -> Source:
    possible = [meaning for meaning in meanings(header) if sample.could_be(meaning.topic)]
    for meaning in possible:
        if not meaning.is_hint:
            return Source(header, sample, meaning)
        if not _long(meaning.unknown) and sample.shows(meaning.topic):
            return Source(header, sample, replace(meaning, is_hint=False), by_values=True)
    if possible := [meaning for meaning in possible if not _long(meaning.unknown)]:
        return Source(header, sample, possible[-1])
    return _read_from_values(header, sample)


def _long(unknown: frozenset[str]) -> set[str]:
    """Real words, which may name something else, unlike the prefixes that a database puts on its columns."""
    return {word for word in unknown if len(word) > _LONGEST_ABBREVIATION}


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
    return [source.meaning for source in sources if source.meaning and not source.meaning.others]


def _with_hints_weighed(sources: Sequence[Source]) -> list[Source]:
    """Doubt the headers that have other meanings, unless the values or the other columns settle it."""
    own = _own(sources)
    topics = {meaning.topic for meaning in own if not meaning.unknown}
    has_address = bool(topics & {Topic.CITY, Topic.POSTAL_CODE, Topic.STREET, Topic.COUNTRY})

    placed = {meaning.setting for meaning in own if meaning.topic in _PLACES}

    def doubt(source: Source, meaning: Meaning) -> str:
        sample, header = source.sample, set(words(source.header))
        is_varied = len(set(sample.values)) > 2
        if meaning.topic is Topic.JOB_TITLE and header & _ANY_TITLE and "job" not in header:
            is_unlike = sample.is_prose or (is_varied and not topics & {Topic.COMPANY, Topic.DEPARTMENT})
            if is_unlike and not sample.shows(Topic.JOB_TITLE):
                return "its values do not look like job titles"
        if meaning.topic is Topic.STATE and not meaning.is_hint:
            is_placed = has_address and meaning.setting in (Setting.PLAIN, *placed)
            is_unlike = is_varied and not is_placed and "state" in header and not sample.shows(Topic.STATE)
            return "its values do not look like states" if is_unlike else ""
        if not meaning.is_hint or (not meaning.unknown and _COMPANIONS.get(meaning.topic, set()) & topics):
            return ""
        # "Region" among the parts of an address is one of them; alone it may be a sales territory.
        is_in_address = Topic.ADDRESS in _topics_named(source.header) or meaning.setting is not Setting.PLAIN
        if meaning.topic is Topic.STATE and "region" in header and has_address and (is_in_address or not sample.values):
            return ""
        return "the header could mean other things"

    return [
        replace(source, doubt=source.doubt or doubt(source, source.meaning)) if source.meaning else source
        for source in sources
    ]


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


def _with_subject_known(sources: Sequence[Source]) -> list[Source]:
    subject = _subject(sources)
    return [
        replace(source, meaning=_without(source.meaning, subject)) if source.meaning else source for source in sources
    ]


def _subject(sources: Sequence[Source]) -> frozenset[str]:
    """The words for the file's own people, as in "Runner first name", "Runner email", "Runner city"."""
    held = [source.meaning for source in sources if source.meaning]
    others = {word for meaning in held for word in meaning.others}
    # A word that most headers have is the name of the table that they came from.
    counts = Counter(word for source in sources for word in set(words(source.header)))
    everywhere = frozenset(word for word, count in counts.items() if count > max(2, 0.6 * len(sources))) - others
    plain = {meaning.topic for meaning in held if meaning.is_clear and not meaning.is_hint}
    if plain.intersection(NAMES):
        return everywhere
    groups: defaultdict[frozenset[str], set[Topic]] = defaultdict(set)
    for meaning in held:
        if meaning.topic in _IDENTITY and not meaning.is_clear:
            groups[meaning.unknown | meaning.others].add(meaning.topic)
    guests = {term.text for word in others for term in vocabulary().terms(word) if term.qualifier is Qualifier.GUEST}
    for group, topics in groups.items():
        # A manager or a parent is the subject only of a file that names nobody else.
        if group <= guests or (topics >= _PARTS and Topic.EMAIL not in plain if group & others else len(topics) > 1):
            return everywhere | group
    return everywhere


def _with_extra_words_weighed(sources: Sequence[Source]) -> list[Source]:
    """Decide whether "Clinic phone" or "Runner phone" is the phone of the person whom the row is about."""
    own = _own(sources)
    clear = {(meaning.topic, meaning.setting is Setting.MOBILE) for meaning in own if not meaning.unknown}
    rivals = Counter(meaning.topic for meaning in own if meaning.ordinal == 1)
    has_names = any(meaning.topic in NAMES and not meaning.unknown for meaning in own)
    strangers = {word for meaning in own if has_names and meaning.topic in NAMES for word in meaning.unknown}

    def is_harmless(source: Source, meaning: Meaning) -> bool:
        if (meaning.topic, meaning.setting is Setting.MOBILE) in clear or meaning.unknown & strangers:
            return False
        if source.by_values and meaning.topic is Topic.EMAIL and not source.sample.is_mostly_distinct:
            return False  # a few addresses, over and over, are those of staff
        if meaning.topic in _UNMISTAKABLE and rivals[meaning.topic] == 1:
            return len(meaning.unknown) <= 3
        is_asked = not _YOU.isdisjoint(words(source.header))
        if is_asked and rivals[meaning.topic] == 1 and meaning.topic not in NAMES and not source.by_values:
            return len(meaning.unknown) <= 3
        is_shown = meaning.topic in (Topic.CITY, Topic.POSTAL_CODE) or source.sample.shows(meaning.topic)
        return is_shown and not _long(meaning.unknown) and meaning.topic is not Topic.FULL_NAME

    def weighed(source: Source) -> Source:
        meaning = source.meaning
        if meaning is None or meaning.is_clear:
            return source
        if meaning.others:
            is_only = meaning.topic is Topic.EMAIL and not rivals[Topic.EMAIL]
            return replace(source, doubt="it may be someone else's") if is_only else replace(source, meaning=None)
        distant = replace(source, meaning=replace(meaning, distance=meaning.distance + 20))
        if is_harmless(source, meaning):
            return distant
        if meaning.topic in NAMES and Topic.NAME in _topics_named(source.header):
            return replace(source, meaning=None)  # most names are not people's: "Robot name"
        return replace(distant, doubt=source.doubt or "the header says more than that")

    return [weighed(source) for source in sources]


def _without(meaning: Meaning, subject: frozenset[str]) -> Meaning:
    if subject.isdisjoint(meaning.unknown | meaning.others):
        return meaning
    return replace(
        meaning, unknown=meaning.unknown - subject, others=meaning.others - subject, distance=meaning.distance + 2
    )


def _with_one_address(sources: Sequence[Source]) -> list[Source]:
    """Keep the parts of the preferred address together, so that a home street never gets a work city."""
    parts = {
        source: source.meaning
        for source in sources
        if source.meaning and source.topic in ADDRESS_PARTS and source.meaning.ordinal == 1 and not source.doubt
    }
    addresses: defaultdict[Setting, set[Topic]] = defaultdict(set)
    for source, meaning in parts.items():
        if meaning.topic in _PLACES and source.sample.values:
            addresses[meaning.setting].add(meaning.topic)
    if not addresses:
        return list(sources)
    # A lone "City" or "Zip" gives way to a whole address, unless that is the company's.
    chosen = min(addresses, key=lambda each: (each is Setting.COMPANY, len(addresses[each]) < 2, rank(each)))

    together = {chosen}
    if chosen is Setting.PLAIN:  # "Mailing address", then "City" and "Zip"
        completing = [each for each in addresses if addresses[each].isdisjoint(addresses[chosen])]
        together.update(sorted((each for each in completing if each is not Setting.COMPANY), key=rank)[:1])

    def placed(source: Source, meaning: Meaning) -> Source:
        if meaning.setting in together:
            return source
        if meaning.setting is not Setting.PLAIN and meaning.setting in addresses:
            return replace(source, is_spare=True)
        return replace(source, meaning=replace(meaning, distance=meaning.distance + 30))

    return [placed(source, parts[source]) if source in parts else source for source in sources]


def rank(setting: Setting) -> int:
    """Home and work are equal, so that the one that comes first in the file is preferred."""
    return list(Setting).index(Setting.HOME if setting is Setting.WORK else setting)
