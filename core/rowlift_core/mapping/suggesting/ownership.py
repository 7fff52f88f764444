"""Which columns are about the file's own people, and which address is theirs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rowlift_core.mapping.suggesting.meaning import ADDRESS_PARTS, NAMES, Meaning
from rowlift_core.mapping.suggesting.source import PLACES, Source, own_meanings, rank, real_words, topics_named
from rowlift_core.mapping.suggesting.vocabulary import Qualifier, Setting, Topic, vocabulary, words

_PARTS = frozenset({Topic.FIRST_NAME, Topic.LAST_NAME})
_IDENTITY = (Topic.FIRST_NAME, Topic.LAST_NAME, Topic.FULL_NAME, Topic.NAME, Topic.EMAIL)
_YOU = frozenset({"your", "tu", "su", "votre", "ihr", "ihre", "dein", "deine"})
_UNMISTAKABLE = (Topic.EMAIL, Topic.FIRST_NAME, Topic.LAST_NAME, Topic.BIRTHDATE)


def with_subject_known(sources: Sequence[Source]) -> list[Source]:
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
    plain = {each.topic for each in held if each.is_clear and not each.is_hint}
    if plain.intersection(NAMES):
        return everywhere
    groups: defaultdict[frozenset[str], set[Topic]] = defaultdict(set)
    for meaning in held:
        if meaning.topic in _IDENTITY and not meaning.is_clear:
            groups[meaning.unknown | meaning.others].add(meaning.topic)
    guests = {term.text for word in others for term in vocabulary().terms(word) if term.qualifier is Qualifier.GUEST}
    for group, topics in groups.items():
        if group <= guests:
            is_subject = not topics <= plain
        elif group & others:  # a manager or a parent is the subject only of a file that names nobody else
            is_subject = topics >= _PARTS and Topic.EMAIL not in plain
        else:
            is_subject = len(topics) > 1
        if is_subject:
            return everywhere | group
    return everywhere


def with_extra_words_weighed(sources: Sequence[Source]) -> list[Source]:
    """Decide whether "Clinic phone" or "Runner phone" is the phone of the person whom the row is about."""
    own = own_meanings(sources)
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
        return is_shown and not real_words(meaning.unknown) and meaning.topic is not Topic.FULL_NAME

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
        if meaning.topic in NAMES and Topic.NAME in topics_named(source.header):
            return replace(source, meaning=None)  # most names are not people's: "Robot name"
        return replace(distant, doubt=source.doubt or "the header says more than that")

    return [weighed(source) for source in sources]


def _without(meaning: Meaning, subject: frozenset[str]) -> Meaning:
    if subject.isdisjoint(meaning.unknown | meaning.others):
        return meaning
    return replace(
        meaning, unknown=meaning.unknown - subject, others=meaning.others - subject, distance=meaning.distance + 2
    )


def with_one_address(sources: Sequence[Source]) -> list[Source]:
    """Keep the parts of the preferred address together, so that a home street never gets a work city."""
    parts = {
        source: source.meaning
        for source in sources
        if source.meaning and source.topic in ADDRESS_PARTS and source.meaning.ordinal == 1 and not source.doubt
    }
    addresses: defaultdict[Setting, set[Topic]] = defaultdict(set)
    for source, meaning in parts.items():
        if meaning.topic in PLACES and source.sample.values:
            addresses[meaning.setting].add(meaning.topic)
    if not addresses:
        return list(sources)
    if addresses.get(Setting.HOME, set()) > {Topic.STREET} and Topic.STREET not in addresses.get(Setting.PLAIN, ()):
        addresses.pop(Setting.PLAIN, None)  # "Municipality" and "Zip" only round out a whole home address
    # A lone "City" or "Zip" gives way to a whole address, unless that is the company's.
    chosen = min(
        addresses,
        key=lambda each: (each is Setting.COMPANY, len(addresses[each]) < 2, rank(each), -len(addresses[each])),
    )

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
