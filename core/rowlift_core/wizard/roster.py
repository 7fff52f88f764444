"""What to offer and ask about a file for Action Builder, where no field's name gives the answer away.

An ID has a field called "Custom ID 1", a worksite is a connection, and the API does not say whether a tag field
belongs to a record or to a connection. So nothing here is applied without the user's word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.recipe import Service
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.slots import ConnectionSlot, TagSlot, slot_of
from rowlift_core.mapping.suggesting.suggest import Suggestion
from rowlift_core.mapping.suggesting.vocabulary import words
from rowlift_core.services.connector import Destination
from rowlift_core.wizard.matching import Line, Matching
from rowlift_core.wizard.wizard import Wizard

_USUAL_ID = "custom_id_1"
_SAMPLE_ROWS = 200
_ID_WORDS = frozenset({"id", "no", "num", "number", "badge"})
_PLACE_WORDS = frozenset(
    {"site", "worksite", "workplace", "location", "facility", "building", "branch", "campus", "store", "employer"}
)
_CONNECTION_WORDS = frozenset({"link", "connection", "relation", "relationship", "role", "position"})


@dataclass(frozen=True)
class Doubt:
    """A tag on the row's own record that sounds like one for a connection."""

    line: Line
    elsewhere: tuple[tuple[str, Field], ...]  # the same tag on each matched connection, with its label


def further_offers(wizard: Wizard, made: Sequence[Suggestion]) -> list[Suggestion]:
    """For the columns about which the suggestions already `made` are not sure."""
    destination, answers = wizard.destination, wizard.answers
    if destination is None or answers.recipe.service is not Service.ACTION_BUILDER:
        return []
    explained = {column for one in made if one.sure for column in one.match.rule.sources}
    columns = [name for name in answers.edits.cells.column_names if name not in explained]
    known = {(one.match.field, one.match.rule.sources) for one in made}
    offers = (*_id_offers(wizard, destination, columns), *_connection_offers(destination, columns))
    return [one for one in offers if (one.match.field, one.match.rule.sources) not in known]


def doubts(state: Matching) -> Iterator[Doubt]:
    fields = {field.name: field for field in state.fields}
    slots = [(line, slot_of(line.field.name)) for line in state.lines if line.field and state.takes_slots]
    connections = dict.fromkeys(slot for _, slot in slots if isinstance(slot, ConnectionSlot))
    for line, tag in slots:
        if not isinstance(tag, TagSlot) or tag.connection:
            continue
        if _CONNECTION_WORDS.intersection(words(f"{tag.section} {tag.field}")):
            moved = ((one.name, replace(tag, connection=one).name) for one in connections)
            if elsewhere := tuple((fields[end].label, fields[name]) for end, name in moved if name in fields):
                yield Doubt(line, elsewhere)


def _id_offers(wizard: Wizard, destination: Destination, columns: Sequence[str]) -> Iterator[Suggestion]:
    ids = {field.name: field for field in destination.fields if field.key and field.pattern}
    if _USUAL_ID not in ids or any(match.field in ids for match in wizard.answers.matches):
        return
    field, reason = ids[_USUAL_ID], "An ID finds the same record next time."
    for header, matches in wizard.context.memory.choices(wizard.recipe, destination.title).items():
        for match in matches:
            if match.field in ids:
                field, reason = ids[match.field], f"You chose this for “{header}”."
    for name in columns:
        if name.endswith("#") or _ID_WORDS.intersection(words(name)[-1:]):
            values = [value for value in wizard.answers.edits.cells[name][:_SAMPLE_ROWS].to_pylist() if value]
            fitting = {value for value in values if re.fullmatch(field.pattern or "", value.strip())}
            if len(fitting) > len(values) / 2:
                yield Suggestion(Match(field.name, Rule(column=name)), reason, sure=False)


def _connection_offers(destination: Destination, columns: Sequence[str]) -> Iterator[Suggestion]:
    for field in destination.fields:
        if isinstance(slot := slot_of(field.name), ConnectionSlot) and field.can_create:  # by name, and no person
            kind = set(words(slot.entity_type))
            telling = kind | _PLACE_WORDS if kind & _PLACE_WORDS else kind
            for name in columns:
                if telling.intersection([word for word in words(name) if word != "name"][-1:]):
                    reason = f"Connects each row to its {slot.entity_type}."
                    yield Suggestion(Match(field.name, Rule(column=name)), reason, sure=False)
