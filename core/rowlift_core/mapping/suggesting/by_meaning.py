"""Candidates from columns and fields that mean the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.suggesting.candidate import Candidate, Ground
from rowlift_core.mapping.suggesting.meaning import Meaning
from rowlift_core.mapping.suggesting.source import Source, rank
from rowlift_core.mapping.suggesting.targets import Target
from rowlift_core.mapping.suggesting.vocabulary import Setting, Topic
from rowlift_core.mapping.suggesting.wording import spelling
from rowlift_core.words import listed

_SETTING_COST = 4  # more than any difference in wording
_EMPTY_COST = 60
_FAR = 3  # the distance at which a header is more than a rewording: "Occupation" for "Job title"
_FALLBACK_COST = 40
_NAME_PARTS: dict[Topic, Literal["first", "last"]] = {Topic.FIRST_NAME: "first", Topic.LAST_NAME: "last"}
# Where a number or address of no stated kind goes, when the target has a field for each kind.
_FALLBACKS = (Setting.MOBILE, Setting.HOME, Setting.MAILING, Setting.WORK, Setting.BILLING, Setting.SHIPPING)
_BY_POST = (Setting.MAILING, Setting.BILLING, Setting.SHIPPING)


@dataclass(frozen=True)
class _Fit:
    cost: int
    doubt: str = ""


def _by_topic(targets: Sequence[Target]) -> dict[Topic, list[tuple[Target, Meaning]]]:
    by_topic: defaultdict[Topic, list[tuple[Target, Meaning]]] = defaultdict(list)
    for target in targets:
        if target.meaning:
            by_topic[target.meaning.topic].append((target, target.meaning))
    return by_topic


def by_meaning(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    by_topic = _by_topic(targets)
    has_mobile = any(source.meaning and source.meaning.setting is Setting.MOBILE for source in sources)
    mains = {topic: _main_fields(alike) for topic, alike in by_topic.items()}
    for source in sources:
        if held := source.meaning:
            for target, wanted in by_topic.get(held.topic, ()):
                if fit := _setting_fit(source, held, wanted, mains[held.topic].keys(), has_mobile=has_mobile):
                    is_main = mains[held.topic].get(wanted.setting) is target or wanted.ordinal > 1
                    yield from _paired(source, held, target, wanted, fit, is_main=is_main)


def _main_fields(alike: Sequence[tuple[Target, Meaning]]) -> dict[Setting, Target]:
    """The plainest field of each setting: "Phone Number" before "Main Phone"."""
    ranked = sorted(alike, key=lambda pair: (pair[1].distance, *pair[0].standing))
    return {wanted.setting: target for target, wanted in reversed(ranked) if wanted.ordinal == 1 and not wanted.is_hint}


def _setting_fit(
    source: Source, held: Meaning, wanted: Meaning, settings: Collection[Setting], *, has_mobile: bool
) -> _Fit | None:
    """How well a home, work or other column suits a field, where the target has fields for `settings`."""
    if held.setting is wanted.setting:
        return _Fit(0)
    if wanted.setting is Setting.PLAIN:
        if held.setting in (Setting.MOBILE, Setting.COMPANY) and held.setting in settings:
            return None
        return _Fit(_SETTING_COST * rank(held.setting), "it is part of a different address" * source.is_spare)
    fallbacks = [setting for setting in _FALLBACKS if setting in settings]
    if Setting.PLAIN in settings or held.setting in settings or wanted.setting not in fallbacks:
        return None
    if len(fallbacks) == 2 and Setting.MOBILE in fallbacks:
        fallbacks.reverse()  # the only other phone field is the general one, whatever it is called
    place = fallbacks.index(wanted.setting)
    if held.setting is Setting.PLAIN:
        is_landline = has_mobile and fallbacks[0] is Setting.MOBILE and place == 1
        return _Fit(_FALLBACK_COST + place, "" if place == 0 or is_landline else "it does not say which kind it is")
    is_usual = place == 0 and not source.is_spare and (held.setting in _BY_POST or wanted.setting is Setting.MAILING)
    return _Fit(2 * _FALLBACK_COST + place + rank(held.setting), "" if is_usual else "it is of another kind")


def _paired(
    source: Source, held: Meaning, target: Target, wanted: Meaning, fit: _Fit, *, is_main: bool
) -> Iterator[Candidate]:
    is_named = spelling(source.header) in map(spelling, target.names)
    if (wanted.ordinal > 1 and held.ordinal != wanted.ordinal) or (wanted.is_hint and is_named):
        return  # a field with a vague name is left to be matched by that name
    doubt = (
        source.doubt
        or fit.doubt
        or "it is not the main one" * (held.ordinal != wanted.ordinal)
        or "the field may be for something else" * (not (is_main or is_named))
    )
    label = target.field.label
    if doubt:
        reason = f"This may be {label}, but {doubt}."
    elif is_named:
        reason = "The column has the field's name."
    elif source.by_values:
        reason = f"The values look right for {label}."
    else:
        reason = f"“{source.header}” is another way to say {label}."
    cost = fit.cost + held.distance + _EMPTY_COST * (not source.sample.values) - is_named / 2
    if not is_main:
        cost += -_EMPTY_COST if is_named else _EMPTY_COST
    # A file's only email or city belongs in the main field, even when there is a special one for it too.
    shares = is_main and wanted.setting is Setting.PLAIN and held.distance < _FAR and not doubt
    yield Candidate(target.field.name, Rule(column=source.header), reason, not doubt, Ground.MEANING, cost, shares)


def by_reshaping(sources: Sequence[Source], targets: Sequence[Target]) -> Iterator[Candidate]:
    """Split a full name, or join the parts of one."""
    held = _plainest(sources)
    wanted = {
        topic: main.field
        for topic, alike in _by_topic(targets).items()
        if (main := _main_fields(alike).get(Setting.PLAIN))
    }
    parts = [held[topic] for topic in _NAME_PARTS if topic in held and not held[topic].doubt]
    if len(parts) == len(_NAME_PARTS):
        if Topic.FULL_NAME in wanted and not wanted.keys() & _NAME_PARTS:
            yield _joined(wanted[Topic.FULL_NAME].name, parts, sure=True, ground=Ground.RESHAPED)
    elif whole := held.get(Topic.FULL_NAME):
        is_sound = not whole.doubt and whole.sample.shows(Topic.FULL_NAME)
        is_needed = Topic.FULL_NAME not in wanted or any(
            wanted[topic].required or wanted[topic].required_if_new for topic in wanted.keys() & _NAME_PARTS
        )
        sure = is_sound and is_needed
        for topic, part in _NAME_PARTS.items():
            if topic in wanted:
                reason = f"The {part} name is taken from the full name in “{whole.header}”."
                rule = Rule(column=whole.header, part=part)
                yield Candidate(wanted[topic].name, rule, reason, sure, Ground.RESHAPED, shares=True)

    street, number = held.get(Topic.STREET), held.get(Topic.HOUSE_NUMBER)
    is_apart = street and street.sample.values and not street.sample.shows(Topic.STREET)
    if street and number and is_apart and Topic.STREET in wanted:
        pieces = [source for source in sources if source in (street, number)]
        yield _joined(wanted[Topic.STREET].name, pieces, sure=not street.doubt, ground=Ground.MEANING)


def _plainest(sources: Sequence[Source]) -> dict[Topic, Source]:
    ranked = sorted(
        ((source, source.meaning) for source in sources if source.meaning and source.meaning.ordinal == 1),
        key=lambda pair: (
            bool(pair[0].doubt),
            pair[0].is_spare,
            pair[0].by_values,
            rank(pair[1].setting),
            pair[1].distance,
        ),
    )
    return {meaning.topic: source for source, meaning in reversed(ranked)}


def _joined(field: str, pieces: Sequence[Source], *, sure: bool, ground: Ground) -> Candidate:
    headers = tuple(piece.header for piece in pieces)
    reason = f"{listed(f'“{header}”' for header in headers)} are joined to make it."
    return Candidate(field, Rule(columns=headers), reason, sure, ground, cost=-1)
