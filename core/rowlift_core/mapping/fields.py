"""What a service will accept in one field."""

from dataclasses import dataclass
from enum import StrEnum, auto

# Joins the items of a field that holds several. No spreadsheet cell contains it.
ITEM_SEPARATOR = "\x1f"


class Kind(StrEnum):
    """Each kind has one form, as text, in which its values travel through Rowlift."""

    TEXT = auto()  # as typed
    EMAIL = auto()  # as typed
    PHONE = auto()  # digits with the country code: 13125550147. A free-text phone field is TEXT.
    INTEGER = auto()  # -1250
    DECIMAL = auto()  # 1250.5, with no exponent and no trailing zeros
    BOOLEAN = auto()  # true, false
    DATE = auto()  # 2026-05-04
    DATETIME = auto()  # with a `zone`, 2026-05-04T09:12:44-05:00; without, 2026-05-04T09:12:44 or 2026-05-04
    STATE = auto()  # IL
    COUNTRY = auto()  # US
    LANGUAGE = auto()  # en
    LOCALE = auto()  # en-US
    CHOICE = auto()  # one of `allowed`, spelt as there


class Unit(StrEnum):
    CHARACTERS = auto()
    UTF16 = auto()
    BYTES = auto()


class Holds(StrEnum):
    """What a write does to the value that a record already has."""

    ONE = auto()  # replaces it
    SEVERAL = auto()  # adds items beside the stored ones
    FIRST = auto()  # nothing: the value is set when the record is made, and cannot be changed
    MEMBERSHIP = auto()  # joins a list or program, which is no change to the record itself


class Reversal(StrEnum):
    """What undo can do about a write."""

    RESTORE = auto()  # put back the earlier value, on records that existed
    UNLINK = auto()  # the same, on records that the upload created too: lists, tags, connections
    NONE = auto()


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    label: str
    kind: Kind = Kind.TEXT
    length: int | None = None  # the most text; for DECIMAL, the most digits in all
    unit: Unit = Unit.CHARACTERS
    scale: int | None = None  # the most digits after the point
    minimum: int | None = None  # for numbers; for dates, the earliest year
    maximum: int | None = None
    zone: str | None = None  # the time zone that the service assumes, where it keeps instants
    allowed: tuple[str, ...] = ()
    can_create: bool = False  # the user may agree to have unknown values created in the service
    pattern: str | None = None  # a regular expression (RE2) that the whole value must fit
    pattern_help: str = ""  # completes "It may hold only ..."
    ascii_only: bool = False
    no_emoji: bool = False  # the service cuts text at a character above U+FFFF
    key: bool = False  # identifies the record: compared ignoring case, and never cleared
    required: bool = False  # must be matched, and filled in every row
    required_if_new: bool = False  # must be filled in a row that creates a record
    has_default: bool = False  # the service fills it when a new record leaves it out
    can_clear: bool = True
    opt_out: bool = False  # a stored "true" is lifted only when the user chooses that
    holds: Holds = Holds.ONE
    reversal: Reversal = Reversal.RESTORE
    goes_with: str | None = None  # the field whose value this one is part of: a street, a connection
    hidden: bool = False  # filled by the connector, and not offered for matching
