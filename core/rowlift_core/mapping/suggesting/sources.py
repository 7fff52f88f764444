"""What each column of a file holds, judged by its header, its values and the other columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from rowlift_core.mapping.suggesting.meaning import COMPANIONS, Meaning, meaning_as, meanings, name_among
from rowlift_core.mapping.suggesting.ownership import with_extra_words_weighed, with_one_address, with_subject_known
from rowlift_core.mapping.suggesting.sample import Sample
from rowlift_core.mapping.suggesting.source import PLACES, Source, own_meanings, real_words, topics_named
from rowlift_core.mapping.suggesting.vocabulary import Qualifier, Setting, Topic, vocabulary, words

_UNNAMED = re.compile(r"(column|col|field|unnamed)? ?(\d+|[a-z]{1,2})?")
_ANY_TITLE = frozenset({"title", "position", "posicion"})  # a book has one, and a runner the other
_REGIONS = frozenset({"region", "estado", "etat"})
_PERSON_OR_FIRM = frozenset({"customer", "client", "cliente", "kunde", "lead", "prospect", "profile"})
_PEOPLE, _ACCOUNTS = (Qualifier.PERSON, Qualifier.ROLE), (Setting.BILLING, Setting.SHIPPING, Setting.COMPANY)
_SHOWN_BY_VALUES = (Topic.EMAIL, Topic.PHONE, Topic.SALUTATION)
_SHOWN_IF_UNNAMED = (Topic.WEBSITE, Topic.STREET, Topic.STATE, Topic.COUNTRY, Topic.JOB_TITLE, Topic.COMPANY)


def read_sources(cells: pa.Table) -> list[Source]:
    sources = [_read(header, Sample.of(cells.column(at))) for at, header in enumerate(cells.column_names)]
    sources = _with_hints_weighed(with_subject_known(sources))
    sources = with_extra_words_weighed(_with_names_settled(sources))
    return with_one_address(sources)


def _read(header: str, sample: Sample) -> Source:
    possible = [meaning for meaning in meanings(header) if sample.could_be(meaning.topic)]
    for meaning in possible:
        if not meaning.is_hint:
            return Source(header, sample, meaning)
        if not real_words(meaning.unknown) and sample.shows(meaning.topic):
            return Source(header, sample, replace(meaning, is_hint=False), by_values=True)
    if possible := [meaning for meaning in possible if not real_words(meaning.unknown)]:
        return Source(header, sample, possible[-1])
    return _read_from_values(header, sample)


def _read_from_values(header: str, sample: Sample) -> Source:
    is_unnamed = bool(_UNNAMED.fullmatch(" ".join(words(header)))) and header.casefold() not in ("id", "ip")
    terms = vocabulary().terms(header)
    # "Member number" and "Invoice" are IDs, however their digits are grouped.
    is_id = any(term.text != "contact" and (term.qualifier in _PEOPLE or term.setting in _ACCOUNTS) for term in terms)
    for topic in _SHOWN_BY_VALUES + (_SHOWN_IF_UNNAMED if is_unnamed else ()):
        meaning = meaning_as(topic, "" if is_unnamed else header)
        if meaning and sample.shows(topic) and (topic is not Topic.PHONE or sample.is_dialled):
            is_plain = topic in _SHOWN_BY_VALUES and (topic is not Topic.PHONE or not (meaning.unknown or is_id))
            meaning = replace(meaning, is_hint=False, distance=meaning.distance + 10)
            return Source(header, sample, meaning, "" if is_plain else "only its values say so", by_values=True)
    is_person = bool(terms) and all(term.qualifier is Qualifier.PERSON for term in terms)
    if (is_unnamed or is_person) and sample.shows(Topic.FULL_NAME):
        is_plain = is_person and _PERSON_OR_FIRM.isdisjoint(words(header))
        doubt = "" if is_plain else "only its values say so"
        return Source(header, sample, Meaning(topic=Topic.FULL_NAME, distance=10), doubt, by_values=True)
    return Source(header, sample)


def _with_hints_weighed(sources: Sequence[Source]) -> list[Source]:
    """Doubt the headers that have other meanings, unless the values or the other columns settle it."""
    own = own_meanings(sources)
    topics = {meaning.topic for meaning in own if not meaning.unknown}
    has_address = bool(topics & {Topic.CITY, Topic.POSTAL_CODE, Topic.STREET, Topic.COUNTRY})
    placed = {meaning.setting for meaning in own if meaning.topic in PLACES}
    amid_address = {
        source
        for before, source, after in zip(sources, sources[1:], sources[2:], strict=False)
        if {before.topic, after.topic} in ({Topic.CITY, Topic.POSTAL_CODE}, {Topic.POSTAL_CODE, Topic.COUNTRY})
    }

    def doubt(source: Source, meaning: Meaning) -> str:
        sample, header = source.sample, set(words(source.header))
        is_varied = len(set(sample.values)) > 2
        if meaning.topic is Topic.JOB_TITLE and header & _ANY_TITLE and "job" not in header:
            is_unlike = sample.is_prose or (is_varied and not topics & {Topic.COMPANY, Topic.DEPARTMENT})
            if is_unlike and not sample.shows(Topic.JOB_TITLE):
                return "its values do not look like job titles"
        if meaning.topic is Topic.SALUTATION and is_varied and not sample.has_salutation:
            return "its values are not like Mr or Ms"
        if meaning.topic is Topic.STATE and not meaning.is_hint:
            is_placed = has_address and meaning.setting in (Setting.PLAIN, *placed)
            is_unlike = is_varied and not is_placed and "state" in header and not sample.shows(Topic.STATE)
            return "its values do not look like states" if is_unlike else ""
        if not meaning.is_hint or (not meaning.unknown and COMPANIONS.get(meaning.topic, set()) & topics):
            return ""
        # "Region" among the parts of an address is one of them; alone it may be a sales territory.
        is_named = Topic.ADDRESS in topics_named(source.header) or meaning.setting is not Setting.PLAIN
        is_in_address = source in amid_address or (has_address and (is_named or not sample.values))
        return "" if header & _REGIONS and is_in_address else "the header could mean other things"

    return [
        replace(source, doubt=source.doubt or doubt(source, source.meaning)) if source.meaning else source
        for source in sources
    ]


def _with_names_settled(sources: Sequence[Source]) -> list[Source]:
    own = own_meanings(sources)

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
