"""Tags, connections and program statuses as ordinary fields.

A recipe spells them in its own way. Everywhere else they are fields with a path for a name, so that matching,
checking, comparing and undoing are each written once.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from rowlift_core.mapping.recipe import ConnectionRule, Recipe, Service, TagRule
from rowlift_core.mapping.rules import Match, Rule

PROGRAM_STATUS = "program/status"
# The entity type of a connection whose other end, given by its Action Builder ID, may be of any type.
ANY_ENTITY_TYPE = "*"


def _path(*parts: str | None) -> str:
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts if part is not None)


@dataclass(frozen=True)
class ConnectionSlot:
    entity_type: str
    match: str = "name"
    number: int = 1  # tells apart a row's connections to one type, each with its own tags

    @property
    def name(self) -> str:
        return _path("connection", self.entity_type, self.match, str(self.number))


@dataclass(frozen=True)
class TagSlot:
    section: str
    field: str
    label: str | None = None  # the response that a number, date or note is stored under
    connection: ConnectionSlot | None = None

    @property
    def name(self) -> str:
        owner = self.connection.name if self.connection else "tag"
        return f"{owner}/{_path(self.section, self.field, self.label)}"


def slot_of(field_name: str) -> TagSlot | ConnectionSlot | None:
    match [unquote(part) for part in field_name.split("/")]:
        case ["tag", section, field, *label] if len(label) < 2:
            return TagSlot(section, field, next(iter(label), None))
        case ["connection", entity_type, match, number, *tag] if number.isdigit() and len(tag) in (0, 2, 3):
            connection = ConnectionSlot(entity_type, match, int(number))
            return TagSlot(tag[0], tag[1], next(iter(tag[2:]), None), connection) if tag else connection
        case _:
            return None


def matches_of(recipe: Recipe) -> tuple[Match, ...]:
    matches = [
        Match(name, rule)
        for name, rules in recipe.fields.items()
        for rule in (rules if isinstance(rules, tuple) else (rules,))
    ]
    if (status := recipe.target.status) is not None:
        matches.append(Match(PROGRAM_STATUS, Rule(value=status) if isinstance(status, str) else status))
    matches += (_tag_match(tag, None) for tag in recipe.tags)
    seen: Counter[tuple[str, str]] = Counter()
    for connection in recipe.connections:
        kind = connection.entity_type, connection.match
        seen[kind] += 1
        slot = ConnectionSlot(*kind, seen[kind])
        matches.append(Match(slot.name, _plain(connection)))
        matches += (_tag_match(tag, slot) for tag in connection.tags)
    return tuple(matches)


def with_matches(recipe: Recipe, matches: Iterable[Match]) -> Recipe:
    """The inverse of `matches_of`. Tags of a connection that is not itself matched are dropped."""
    fields: dict[str, list[Rule]] = {}
    tags: dict[ConnectionSlot | None, list[TagRule]] = {}
    connections: list[tuple[ConnectionSlot, Rule]] = []
    status: Rule | str | None = None
    for match in matches:
        rule = match.rule
        slot = slot_of(match.field) if recipe.service is Service.ACTION_BUILDER else None
        if isinstance(slot, TagSlot):
            tag = TagRule(**dict(rule), section=slot.section, field=slot.field, name=slot.label)
            tags.setdefault(slot.connection, []).append(tag)
        elif slot:
            connections.append((slot, rule))
        elif match.field == PROGRAM_STATUS and recipe.service is Service.MARKETO:
            status = rule.value if rule.model_dump(exclude_defaults=True).keys() == {"value"} else rule
        else:
            fields.setdefault(match.field, []).append(rule)
    return recipe.with_target(status=status).changed(
        fields={name: rules[0] if len(rules) == 1 else tuple(rules) for name, rules in fields.items()},
        tags=tags.get(None, ()),
        connections=[
            ConnectionRule(**dict(rule), entity_type=slot.entity_type, match=slot.match, tags=tuple(tags.get(slot, ())))
            for slot, rule in connections
        ],
    )


def _tag_match(tag: TagRule, connection: ConnectionSlot | None) -> Match:
    return Match(TagSlot(tag.section, tag.field, tag.name, connection).name, _plain(tag))


def _plain(rule: Rule) -> Rule:
    return Rule(**{key: getattr(rule, key) for key in Rule.model_fields})
