"""Candidates for fields of any purpose, from their names and the values that they allow."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.suggesting.candidate import Candidate, Ground
from rowlift_core.mapping.suggesting.sample import Sample
from rowlift_core.mapping.suggesting.source import Source, topics_named
from rowlift_core.mapping.suggesting.targets import Target
from rowlift_core.mapping.suggesting.vocabulary import Topic, vocabulary, words
from rowlift_core.mapping.suggesting.wording import gist, spelling
from rowlift_core.words import loose

_ALIKE = 84  # of 100
_MOST_ALLOWED = 0.8
_OWN_ID_NAMES = ("Marketo ID", "Marketo lead ID", "Marketo person ID")


def by_name(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    exact: defaultdict[str, dict[Target, None]] = defaultdict(dict)
    reworded: defaultdict[str, dict[Target, None]] = defaultdict(dict)
    short: defaultdict[str, dict[Target, None]] = defaultdict(dict)
    for target in targets:
        for name in target.names + (_OWN_ID_NAMES if target.is_own_id else ()):
            exact[spelling(name)][target] = None
        reworded[gist(target.field.label)][target] = None
        for name in target.short_names:
            short[gist(name)][target] = None
    spellings = [*exact, *short]

    for source in sources:
        key, wording = spelling(source.header), gist(source.header)
        for target in exact.get(key, ()):
            is_verbatim = loose(source.header) in map(loose, target.names)
            reason = "The column has the field's name."
            yield _candidate(source, target, reason, Ground.NAME, cost=not is_verbatim)
        for index, ground in ((reworded, Ground.NAME), (short, Ground.SHORT_NAME)):
            found = index.get(wording, {}) if wording else {}
            for target in found:
                reason = f"“{source.header}” is another way to say {target.field.label}."
                if target.meaning is None:
                    yield _candidate(source, target, reason, ground, cost=2, sure=len(found) == 1)
        if len(key) > 3 and source.meaning is None:
            for near, score, _ in process.extract(key, spellings, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=2):
                for target in exact.get(near) or short[near]:
                    if _fits(source, target):
                        reason = f"“{source.header}” is spelt much like {target.field.label}."
                        yield _candidate(source, target, reason, Ground.LIKENESS, cost=-score, sure=False)


def _fits(source: Source, target: Target) -> bool:
    if target.topic and target.is_specific and not source.sample.could_be(target.topic):
        return False
    return source.sample.could_be_kind(target.field.kind)


def _candidate(
    source: Source, target: Target, reason: str, ground: Ground, *, cost: float, sure: bool = True
) -> Candidate:
    if doubt := sure and _doubt(source, target, ground):
        reason = f"{reason.removesuffix('.')}, but {doubt}."
    return Candidate(target.field.name, Rule(column=source.header), reason, sure and not doubt, ground, cost)


def _doubt(source: Source, target: Target, ground: Ground) -> str:
    if target.is_own_id and "marketo" not in words(source.header):
        return "an ID from another system would change the wrong people"
    # An empty or wordy yes-or-no column is only a matter of mapping its values.
    is_mappable = target.field.kind is Kind.BOOLEAN and target.topic is None and len(set(source.sample.values)) <= 3
    if not (_fits(source, target) or is_mappable):
        return "its values do not look right for it"
    if target.is_specific and source.topic is target.topic:
        return source.doubt
    if target.is_specific and source.topic is not None:
        return "it seems to hold something else"
    if ground is Ground.SHORT_NAME and target.field.allowed and source.sample.values:
        allowed = set(map(loose, target.field.allowed))
        is_yes_no = source.sample.is_yes_no and Sample(target.field.allowed).is_yes_no
        if not is_yes_no and not source.sample.share(lambda value: _is_allowed(value, allowed)):
            return "none of its values is one that the field allows"
    return ""


def _is_allowed(value: str, allowed: set[str]) -> bool:
    return loose(value) in allowed or not allowed.isdisjoint(_items(value))


def _items(value: str) -> list[str]:
    return [loose(item) for item in value.replace("|", ",").replace(";", ",").split(",")]


def by_allowed_values(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    allowing: defaultdict[str, set[Target]] = defaultdict(set)
    for target in targets:
        for value in target.field.allowed:
            allowing[loose(value)].add(target)
    for source in sources if allowing else ():
        sample = source.sample
        if sample.is_yes_no or sample.mostly(str.isdecimal):
            continue  # any number of unrelated columns hold these
        counts: Counter[Target] = Counter()
        for value in sample.values:
            counts.update({each for item in (loose(value), *_items(value)) for each in allowing.get(item, ())})
        fitting = [target for target in targets if counts[target] >= len(sample.values) / 2] if counts else []
        header = set(words(source.header))
        named = [target for target in fitting if not header.isdisjoint(words(target.field.label))]
        for target in fitting:
            share = counts[target] / len(sample.values)
            is_telling = named == [target] or (len(fitting) == 1 and len(set(sample.values)) > 1)
            is_free = target.topic is None or target.topic is source.topic
            reason = f"{'Its values' if share == 1 else 'Most of its values'} are choices of {target.field.label}."
            sure = is_telling and is_free and share >= _MOST_ALLOWED
            cost = -share - (target in named)
            yield Candidate(target.field.name, Rule(column=source.header), reason, sure, Ground.VALUES, cost)


def for_keys(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    """Offer the file's IDs for a key that must be matched. Only the user knows which system they are from."""
    keys = [each for each in targets if each.field.key and each.field.required and each.field.kind is Kind.TEXT]
    for source in sources if keys else ():
        terms = vocabulary().terms(source.header)
        is_id = bool(terms) and terms[-1].topic in (Topic.IDENTIFIER, Topic.NUMBER) and source.meaning is None
        if (is_id or source.topic is Topic.EMAIL) and source.sample.is_mostly_distinct:
            for target in keys:
                if target.topic in (None, Topic.SUBSCRIBER_KEY):
                    reason = "It could identify each row, if it is what your records already use."
                    rule = Rule(column=source.header)
                    yield Candidate(target.field.name, rule, reason, False, Ground.LIKENESS, not is_id, True)


def for_names(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    """Offer "Company" or "Clinic name" for the name that a record must have, when the record is no person."""
    for target in targets:
        if target.is_any_name and (target.field.required or target.field.required_if_new):
            for source in sources:
                if source.topic is Topic.COMPANY or (
                    source.topic is None and Topic.NAME in topics_named(source.header)
                ):
                    reason = "It could be what each record is called."
                    yield Candidate(target.field.name, Rule(column=source.header), reason, False, Ground.LIKENESS)
