"""Candidates from columns and fields that mean the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.suggesting.candidate import Candidate, Ground
from rowlift_core.mapping.suggesting.meaning import Meaning
from rowlift_core.mapping.suggesting.sources import Source, rank
from rowlift_core.mapping.suggesting.targets import Target
from rowlift_core.mapping.suggesting.vocabulary import Setting, Topic, squeezed
from rowlift_core.words import listed

_SETTING_COST = 4  # more than any difference in wording
_EMPTY_COST = 60
_FALLBACK_COST = 40
_NAME_PARTS: dict[Topic, Literal["first", "last"]] = {Topic.FIRST_NAME: "first", Topic.LAST_NAME: "last"}
# Where a number or address of no stated kind goes, when the target has a field for each kind.
_FALLBACKS = (Setting.MOBILE, Setting.HOME, Setting.MAILING, Setting.WORK, Setting.BILLING, Setting.SHIPPING)


def by_meaning(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    by_topic: defaultdict[Topic, list[tuple[Target, Meaning]]] = defaultdict(list)
    for target in targets:
        if target.meaning:
            by_topic[target.meaning.topic].append((target, target.meaning))
    for source in sources:
        if source.meaning:
            alike = by_topic[source.meaning.topic]
            settings = {wanted.setting for _, wanted in alike if wanted.ordinal == 1 and not wanted.is_hint}
            for target, wanted in alike:
                if candidate := _paired(source, source.meaning, target, wanted, settings):
                    yield candidate


def _paired(source: Source, held: Meaning, target: Target, wanted: Meaning, settings: set[Setting]) -> Candidate | None:
    doubt = source.doubt
    is_named = squeezed(source.header) in map(squeezed, target.names)
    cost = held.distance + 2 * wanted.distance + _EMPTY_COST * (not source.sample.values) - is_named / 2
    if held.setting is wanted.setting:
        pass
    elif wanted.setting is Setting.PLAIN:
        cost += _SETTING_COST * rank(held.setting)
        if source.is_spare:
            doubt = doubt or "it is part of a different address"
        if held.setting in (Setting.MOBILE, Setting.COMPANY) and held.setting in settings:
            return None
    elif Setting.PLAIN in settings or wanted.setting not in _FALLBACKS:
        return None
    elif held.setting is Setting.PLAIN:
        cost += _FALLBACK_COST + _FALLBACKS.index(wanted.setting)
    elif held.setting in settings:
        return None
    else:
        cost += 2 * _FALLBACK_COST + _FALLBACKS.index(wanted.setting)
        if held.setting not in (Setting.BILLING, Setting.SHIPPING, Setting.MAILING):
            doubt = doubt or "it is of another kind"
    if held.ordinal != wanted.ordinal:
        if wanted.ordinal > 1:
            return None
        doubt = doubt or "it is not the main one"
    if wanted.is_hint:
        if is_named:
            return None  # their names alone decide
        doubt = doubt or "the field may be for something else"
    label = target.field.label
    if doubt:
        reason = f"This may be {label}, but {doubt}."
    elif is_named:
        reason = "The column has the field's name."
    elif source.by_values:
        reason = f"The values look right for {label}."
    else:
        reason = f"“{source.header}” is another way to say {label}."
    # A file's only email or city belongs in the main field, even when there is a special one for it too.
    shares = wanted.setting is Setting.PLAIN and held.setting is not Setting.PLAIN and not doubt
    return Candidate(target.field.name, Rule(column=source.header), reason, not doubt, Ground.MEANING, cost, shares)


def by_reshaping(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    """Split a full name, or join the parts of one."""
    held = _plainest(sources)
    wanted = {
        target.meaning.topic: target.field
        for target in reversed(targets)
        if target.meaning and target.meaning.setting is Setting.PLAIN and target.meaning.ordinal == 1
    }
    parts = [held[topic] for topic in _NAME_PARTS if topic in held and not held[topic].doubt]
    if len(parts) == len(_NAME_PARTS):
        if Topic.FULL_NAME in wanted and not wanted.keys() & _NAME_PARTS:
            yield _joined(wanted[Topic.FULL_NAME].name, parts, sure=True, ground=Ground.RESHAPED)
    elif whole := held.get(Topic.FULL_NAME):
        sure = not whole.doubt and whole.sample.shows(Topic.FULL_NAME)
        for topic, part in _NAME_PARTS.items():
            if topic in wanted:
                reason = f"The {part} name is taken from the full name in “{whole.header}”."
                rule = Rule(column=whole.header, part=part)
                yield Candidate(wanted[topic].name, rule, reason, sure, Ground.RESHAPED, shares=True)

    street, number = held.get(Topic.STREET), held.get(Topic.HOUSE_NUMBER)
    is_apart = street and street.sample.values and not street.sample.shows(Topic.STREET)
    if street and number and is_apart and Topic.STREET in wanted:
        pieces = [source for source in sources if source in (street, number)]
        joined = _joined(wanted[Topic.STREET].name, pieces, sure=not street.doubt, ground=Ground.MEANING)
        yield joined


def _plainest(sources: Sequence[Source]) -> dict[Topic, Source]:
    ranked = sorted(
        ((source, source.meaning) for source in sources if source.meaning and source.meaning.ordinal == 1),
        key=lambda pair: (bool(pair[0].doubt), pair[0].is_spare, rank(pair[1].setting), pair[1].distance),
    )
    return {meaning.topic: source for source, meaning in reversed(ranked)}


def _joined(field: str, pieces: Sequence[Source], *, sure: bool, ground: Ground) -> Candidate:
    headers = tuple(piece.header for piece in pieces)
    reason = f"{listed(f'“{header}”' for header in headers)} are joined to make it."
    return Candidate(field, Rule(columns=headers), reason, sure, ground, cost=-1)
