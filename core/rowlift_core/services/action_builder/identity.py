"""What tells one record from another: its IDs, its emails and phones, and its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from rowlift_core.mapping.values.spelling import unaccented
from rowlift_core.services.action_builder.person_fields import EMAIL_FIELDS, PHONE_FIELDS, items_of, prefix_of
from rowlift_core.services.action_builder.records import OWN_ID, Entity
from rowlift_core.words import loose

type Row = Mapping[str, str | None]

# Thousands of rows may give one switchboard number.
_MOST_COMPARED = 25
_PUNCTUATION = re.compile(r"[\s.,'’‘`-]+")
# What tells "Ward 3" from "Ward 4", and "Block A" from "Block B".
_SERIALS = re.compile(r"\d+|(?<![\w'’])\w(?![\w'’])")


class By(StrEnum):
    """The ways to find a record, named as in Action Builder's filters."""

    OWN_ID = "id"
    CUSTOM_ID = "identifier"
    EMAIL = "email_address"
    PHONE = "phone_number"
    NAME = "name"  # has no filter


type Clue = tuple[By, str]


def folded(clue: Clue) -> Clue:
    """Equal for clues that mean the same."""
    by, value = clue
    if by is By.PHONE:
        return by, value[1:] if len(value) == 11 and value[0] == "1" else value
    return by, value.casefold()


def id_clue(prefix: str, value: str) -> Clue:
    value = value.removeprefix(f"{prefix}:")
    return (By.OWN_ID, value.lower()) if prefix == OWN_ID else (By.CUSTOM_ID, f"{prefix}:{value}")


def contact_clue(field: str, value: str) -> Clue:
    return By.EMAIL if field.endswith("email") else By.PHONE, value


def name_clue(name: str, *, is_person: bool) -> Clue:
    return By.NAME, _plain(name) if is_person else loose(name)


@dataclass(frozen=True, slots=True)
class Name:
    given: str  # a custom entity's whole name
    middle: str = ""
    family: str = ""

    @classmethod
    def of(cls, details: Row, *, is_person: bool) -> Name:
        given, middle, family = (details.get(part) or "" for part in ("given_name", "additional_name", "family_name"))
        if not is_person:
            return cls(loose(details.get("name") or given))
        return cls(_plain(given or details.get("name") or ""), _plain(middle), _plain(family))

    @property
    def clues(self) -> tuple[Clue, ...]:
        spellings = dict.fromkeys((self.given + self.family, self.given + self.middle + self.family))
        return tuple((By.NAME, one) for one in spellings if one)

    def agrees(self, other: Name) -> bool:
        """A part that one of the two leaves out is no disagreement."""
        if not (self.middle.startswith(other.middle) or other.middle.startswith(self.middle)):
            return False
        if not set(self.clues).isdisjoint(other.clues):
            return True
        return bool(self.given) and self.given == other.given and not (self.family and other.family)


@dataclass(frozen=True, slots=True)
class Identity:
    name: Name
    ids: tuple[tuple[str, str], ...] = ()  # prefix and value
    contacts: tuple[Clue, ...] = ()
    own_id: str | None = None

    @classmethod
    def of_row(cls, row: Row, *, is_person: bool) -> Identity:
        return cls(
            Name.of(row, is_person=is_person),
            tuple((prefix, value) for name, value in row.items() if value and (prefix := prefix_of(name))),
            tuple(contact_clue(name, one) for name in EMAIL_FIELDS + PHONE_FIELDS for one in items_of(row.get(name))),
            row.get(OWN_ID) or None,
        )

    @classmethod
    def of_entity(cls, entity: Entity, *, is_person: bool) -> Identity:
        contacts = tuple(contact_clue(one.field, one.value) for one in entity.contacts)
        return cls(Name.of(entity.details, is_person=is_person), entity.ids, contacts, entity.id)

    @property
    def id_clues(self) -> list[Clue]:
        return [id_clue(*one) for one in self.ids]

    @property
    def marks(self) -> frozenset[Clue]:
        """All that sets it apart from a namesake."""
        return frozenset(map(folded, (*self.id_clues, *self.contacts)))

    def conflicts(self, held: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """The IDs in `held` whose prefix has some other value here."""
        found: list[tuple[str, str]] = []
        for prefix, value in self.ids:
            others = [one for one in held if one[0] == prefix]
            if not any(one[1].casefold() == value.casefold() for one in others):
                found += others
        return found


def twins(rows: Iterable[tuple[int, Identity]], *, is_person: bool) -> dict[int, set[int]]:
    """By position: the earlier new rows that a new row would match, if their records were already there."""
    earlier: defaultdict[tuple[Clue, ...], list[tuple[int, Identity]]] = defaultdict(list)
    found = {}
    for position, row in rows:
        keys: list[tuple[Clue, ...]] = [(name,) for name in row.name.clues]
        if is_person:
            keys = [((By.NAME, row.name.given), folded(contact)) for contact in row.contacts]
        others = (other for key in keys for other in earlier[key][-_MOST_COMPARED:])
        if fits := {at for at, other in others if row.name.agrees(other.name) and not row.conflicts(other.ids)}:
            found[position] = fits
        else:
            for key in keys:
                earlier[key].append((position, row))
    return found


class NearNames:
    """Finds names that differ by no more than a slip of the keyboard."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list({loose(name): name for name in names}.values())
        self._plain = [_plain(name) for name in self._names]

    def like(self, name: str) -> list[str]:
        wanted, serials = _plain(name), _SERIALS.findall(name.casefold())
        return [
            self._names[index]
            for plain, _, index in process.extract(wanted, self._plain, scorer=fuzz.ratio, score_cutoff=80, limit=6)
            if loose(self._names[index]) != loose(name)
            and (plain == wanted or _SERIALS.findall(self._names[index].casefold()) == serials)
            and (Indel.distance(plain, wanted) <= 3 or plain.startswith(wanted) or wanted.startswith(plain))
        ]


def _plain(name: str) -> str:
    return _PUNCTUATION.sub("", unaccented(name)) or name
