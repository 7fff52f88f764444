"""The fields of a person or custom entity itself."""

from dataclasses import dataclass

from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Holds, Kind, Reversal
from rowlift_core.services.action_builder.records import OWN_ID, Node, id_of, text
from rowlift_core.words import loose

PREFIXES = {
    "custom_id": "Custom ID",
    "custom_id_1": "Custom ID 1",
    "custom_id_2": "Custom ID 2",
    "custom_id_3": "Custom ID 3",
    "custom_id_4": "Custom ID 4",
    "dwid": "DWID",
    "voterbase_id": "Voterbase ID",
}
# Starts the name of the field for a prefix that an administrator added, which the API cannot list.
ADDED_PREFIX = "id:"
PHONE_FIELDS = ("mobile_phone", "home_phone", "work_phone")
EMAIL_FIELDS = ("home_email", "work_email")
NAME_FIELDS = ("name", "given_name", "additional_name", "family_name")
# Stands in for the first name in rows that have none.
SPARE_NAME = "given_name_if_blank"


@dataclass(frozen=True)
class EntityType:
    id: str
    singular: str
    plural: str
    is_person: bool  # has a first and a last name, rather than one name
    disabled: frozenset[str]

    @classmethod
    def read(cls, node: Node) -> EntityType:
        plural = text(node, "plural_name")
        return cls(
            id=id_of(node),
            singular=text(node, "singular_name", "singular_nane") or plural,
            plural=plural,
            is_person=text(node, "name_type").lower() != "single",
            disabled=frozenset(key.removesuffix("_enabled") for key, value in node.items() if value is False),
        )

    @property
    def spellings(self) -> set[str]:
        """All that Action Builder and recipes call it, each as `loose` gives it."""
        return {loose(self.id), loose(self.plural), loose(self.singular)}

    @property
    def name_field(self) -> str:
        return "given_name" if self.is_person else "name"


def items_of(value: str | None) -> list[str]:
    return value.split(ITEM_SEPARATOR) if value else []


def prefix_of(field_name: str) -> str | None:
    """The custom ID prefix that a field fills."""
    if field_name.startswith(ADDED_PREFIX):
        return field_name.removeprefix(ADDED_PREFIX)
    return field_name if field_name in PREFIXES else None


def id_label(prefix: str) -> str:
    return "Action Builder ID" if prefix == OWN_ID else PREFIXES.get(prefix, prefix)


def id_field(name: str) -> Field:
    prefix = name.removeprefix(ADDED_PREFIX)
    return Field(
        name=name,
        label=id_label(prefix),
        pattern=f"(?:{prefix}:)?[A-Za-z0-9_-]+",
        pattern_help="letters, digits, hyphens and underscores",
        key=True,
        can_clear=False,
        reversal=Reversal.NONE,
    )


def spare_name_field() -> Field:
    return _name(SPARE_NAME, "First name, where that is blank")


def person_fields(kind: EntityType) -> list[Field]:
    if kind.is_person:
        names = [
            _name("given_name", "First name", required=True),
            _name("additional_name", "Middle name"),
            _name("family_name", "Last name"),
        ]
    else:
        names = [_name("name", "Name", required=True)]
    switched = {
        "email": [_contact(name, Kind.EMAIL) for name in EMAIL_FIELDS],
        "phone_number": [_contact(name, Kind.PHONE) for name in PHONE_FIELDS],
        "address": [
            _address("address_line_1", "Address line 1"),
            _address("address_line_2", "Address line 2"),
            _address("locality", "City"),
            _address("region", "State", Kind.STATE),
            _address("postal_code", "Postal code"),
            _address("country", "Country", Kind.COUNTRY),
        ],
        "pronouns": [Field(name="pronouns", label="Pronouns")],
        "date_of_birth": [Field(name="birthdate", label="Date of birth", kind=Kind.DATE)],
        "language": [Field(name="language", label="Language", kind=Kind.LANGUAGE, has_default=True, can_clear=False)],
    }
    return [
        *names,
        *(one for switch, fields in switched.items() if switch not in kind.disabled for one in fields),
        Field(name="assessment", label="Assessment", kind=Kind.INTEGER, minimum=1, maximum=2**31 - 1),
        *map(id_field, (OWN_ID, *PREFIXES)),
    ]


def _name(name: str, label: str, *, required: bool = False) -> Field:
    return Field(
        name=name, label=label, required_if_new=required, holds=Holds.FIRST, can_clear=False, reversal=Reversal.NONE
    )


def _contact(name: str, kind: Kind) -> Field:
    label = name.replace("_", " ").capitalize()
    return Field(name=name, label=label, kind=kind, holds=Holds.SEVERAL, can_clear=False, reversal=Reversal.NONE)


def _address(name: str, label: str, kind: Kind = Kind.TEXT) -> Field:
    return Field(name=name, label=label, kind=kind, can_clear=False, reversal=Reversal.NONE, goes_with="address_line_1")
