"""A column, and what it seems to hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from rowlift_core.mapping.suggesting.meaning import Meaning
from rowlift_core.mapping.suggesting.sample import Sample
from rowlift_core.mapping.suggesting.vocabulary import Setting, Topic, vocabulary

PLACES = (Topic.STREET, Topic.CITY, Topic.POSTAL_CODE)
_LONGEST_ABBREVIATION = 3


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


def real_words(unknown: frozenset[str]) -> set[str]:
    """Real words, which may name something else, unlike the prefixes that a database puts on its columns."""
    return {word for word in unknown if len(word) > _LONGEST_ABBREVIATION}


def own_meanings(sources: Sequence[Source]) -> list[Meaning]:
    """The meanings that are not plainly about someone else."""
    return [source.meaning for source in sources if source.meaning and not source.meaning.others]


def topics_named(header: str) -> set[Topic | None]:
    return {term.topic for term in vocabulary().terms(header)}


def rank(setting: Setting) -> int:
    """Home and work are equal, so that the one that comes first in the file is preferred."""
    return list(Setting).index(Setting.HOME if setting is Setting.WORK else setting)
