"""What each field is for, judged by its name and label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.suggesting.meaning import COMPANIONS, Meaning, meanings, name_among
from rowlift_core.mapping.suggesting.vocabulary import Topic, squeezed

_KIND_TOPICS = {
    Kind.EMAIL: Topic.EMAIL,
    Kind.PHONE: Topic.PHONE,
    Kind.STATE: Topic.STATE,
    Kind.COUNTRY: Topic.COUNTRY,
    Kind.LANGUAGE: Topic.LANGUAGE,
}
_VAGUE_NAMES = {"region": {Topic.POSTAL_CODE}, "url": {Topic.COMPANY}}  # clear beside fields for these topics


@dataclass(frozen=True, eq=False)
class Target:
    """A field."""

    field: Field
    names: tuple[str, ...]  # what a column made for it would be called
    short_names: tuple[str, ...] = ()  # the same without the section that a tag is in
    meaning: Meaning | None = None
    is_any_name: bool = False  # a bare "Name", which may be a person's, a worksite's or a product's

    @property
    def topic(self) -> Topic | None:
        return self.meaning.topic if self.meaning else None

    @property
    def is_specific(self) -> bool:
        """Its name says plainly what it holds, so a column of that name can still be wrong for it."""
        return self.meaning is not None and not (self.meaning.is_hint or self.is_any_name)

    @property
    def standing(self) -> tuple[bool, bool, int]:
        """Lowest for the field that an account most likely came with: "company" before "companyName__c"."""
        return not self.field.key, "__c" in self.field.name, len(self.field.name)

    @property
    def is_own_id(self) -> bool:
        """The service's own number for a record, which an "ID" from any other system would be taken for."""
        return self.field.name == "id" and self.field.label != "id"


def read_targets(fields: Sequence[Field]) -> list[Target]:
    targets = [_read(field) for field in fields if not field.hidden]
    topics = {target.topic for target in targets if target.topic}
    stated = Counter(target.topic for target in targets if target.is_specific)

    def settled(target: Target) -> Target:
        if target.meaning is None:
            return target
        if target.topic is Topic.NAME:
            meaning = replace(target.meaning, topic=name_among(topics))
            return replace(target, meaning=meaning, is_any_name=meaning.topic is Topic.FULL_NAME)
        if set(map(squeezed, target.names)) == {"title"} and stated[target.topic] > 1 and not stated[Topic.SALUTATION]:
            return replace(target, meaning=replace(target.meaning, topic=Topic.SALUTATION))
        companions = _VAGUE_NAMES.get(squeezed(target.field.label)) or COMPANIONS.get(target.meaning.topic, set())
        if companions & topics and not stated[target.topic]:
            return replace(target, meaning=replace(target.meaning, is_hint=False))
        return target

    return [settled(target) for target in targets]


def _read(field: Field) -> Target:
    match field.name.split("/"):
        case ["tag", _, _, *_]:
            path = [piece.strip() for piece in field.label.split("›")]
            return Target(field, (field.label,), (" ".join(path[1:]), path[-1]))
        case ["connection", entity_type, "name", "1"]:
            return Target(field, (field.label,), (entity_type, f"{entity_type} name"))
        case ["connection", _, _, *_]:
            return Target(field, (field.label,))
        case ["program", "status"]:
            return Target(field, (field.label, field.name), ("Status", "Member status"))
    return Target(field, (field.label, field.name.removesuffix("__c")), meaning=_meaning(field))


def _meaning(field: Field) -> Meaning | None:
    by_label = meanings(field.label)
    for meaning in [*reversed(by_label), *([] if by_label else reversed(meanings(field.name)))]:
        if not meaning.is_clear or (field.kind is Kind.BOOLEAN and meaning.topic is not Topic.UNSUBSCRIBED):
            continue
        if _KIND_TOPICS.get(field.kind, meaning.topic) is meaning.topic:
            return replace(meaning, is_hint=meaning.is_hint and field.kind not in _KIND_TOPICS)
    return None
