"""The fields of a data extension that does not exist yet: proposed from a file, checked and described."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import NewField

_LONGEST_NAME = 128
_LONGEST_TEXT = 4000
_MOST_DIGITS = 29
_TEXT_LENGTHS = (50, 100, 254, 500, 1000, 2000, _LONGEST_TEXT)
_USUAL_LENGTHS = {"EmailAddress": 254, "Phone": 50, "Locale": 5, "Decimal": 18}
_NOT_IN_A_NAME = re.compile(r"[^\w ]+")
_FLAGS = ("isTemplateField", "isInheritable", "isOverridable", "isHidden", "isReadOnly", "mustOverride")

_GLANCE = 2000  # rows that rule most types out before a whole column is read
_TIME = r"([ T]\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?)?"
_YEAR = r"(1[89]|2\d)\d\d"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"(0?[1-9]|[12]\d|3[01])"
_DATE = (
    rf"({_YEAR}[-/](0?[1-9]|1[0-2])[-/]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}"
    rf"|{_DAY}[ -]{_MONTH}[ -]{_YEAR}|{_MONTH} {_DAY},? {_YEAR}){_TIME}"
)
_BOOLEAN = "true|false|yes|no|y|n"
_WHOLE = r"-?(0|[1-9]\d{0,8})"
_DECIMAL = r"-?(0|[1-9]\d{0,17})(\.\d{1,8})?"
_EMAIL = r"[^@\s,;]+@[^@\s,;]+\.[^@\s,;]+"
# Words of a heading that mark digits as a label rather than a quantity, and those that mark a key.
_LABEL_WORDS = frozenset(
    ("phone", "telephone", "tel", "mobile", "cell", "fax", "sms", "zip", "postal", "postcode", "code", "ssn")
)
_KEY_WORDS = frozenset(["id", "key", "no", "nr", "number", "uuid", "guid", "ref", "reference"])


def propose_fields(cells: pa.Table) -> tuple[NewField, ...]:
    """One field for each column of text, in order."""
    names = _legal_names(cells.column_names)
    fields = [_proposed(name, _filled(column)) for name, column in zip(names, cells.columns, strict=True)]
    for index in _key_candidates(fields):
        if _identifies_rows(cells.column(index)):
            fields[index] = fields[index].changed(primary_key=True)
            break
    return tuple(fields)


def check_new_fields(fields: Sequence[NewField]) -> None:
    for name, times in Counter(one.name.casefold() for one in fields).items():
        if times > 1:
            raise RowliftError(f'Two of the new fields are called "{name}". Give each a name of its own.')
    for one in fields:
        if fault := _fault(one):
            raise RowliftError(f'The new field "{one.name}" {fault}.')


def descriptions_of(fields: Sequence[NewField]) -> list[dict[str, Any]]:
    """The fields as the service takes and lists them."""
    descriptions = []
    for ordinal, one in enumerate(fields):
        sizes = {}
        if length := one.length or _USUAL_LENGTHS.get(one.type) or (254 if one.primary_key else None):
            sizes = {"length": length} if one.type == "Text" or one.type in _USUAL_LENGTHS else {}
        if one.type == "Decimal":
            sizes["scale"] = min(2, sizes["length"]) if one.scale is None else one.scale
        flags = dict.fromkeys(_FLAGS, False) | {"isPrimaryKey": one.primary_key, "isNullable": not one.primary_key}
        descriptions.append({"name": one.name, "type": one.type, "ordinal": ordinal, **sizes, **flags})
    return descriptions


def _fault(field: NewField) -> str:
    name, length = field.name, field.length or _USUAL_LENGTHS.get(field.type, 0)
    if not name or name != name.strip() or len(name) > _LONGEST_NAME or name.startswith("_") or {"[", "]"} & set(name):
        return (
            f"needs another name: up to {_LONGEST_NAME} characters, with no square brackets, no space at either end "
            "and no underscore at the start"
        )
    if field.type == "Text" and length > _LONGEST_TEXT:
        return f"can have a length of at most {_LONGEST_TEXT:,}. Leave the length out for text without a limit"
    if field.type == "Decimal" and not (field.scale or 0) <= length <= _MOST_DIGITS:
        return f"can have at most {_MOST_DIGITS} digits, and its decimal places count among them"
    return ""


def _legal_names(headings: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for number, heading in enumerate(headings, 1):
        plain = " ".join(_NOT_IN_A_NAME.sub(" ", heading.replace("-", "").replace("#", " No")).split())
        stem = plain.lstrip("_ ")[: _LONGEST_NAME - 8].strip() or f"Field {number}"
        name, copy = stem, 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem} {copy}"
        names[name.casefold()] = name
    return list(names.values())


def _filled(column: Column) -> Column:
    trimmed = pc.utf8_trim_whitespace(column)
    is_filled = pc.not_equal(trimmed, "")
    return trimmed if pc.all(is_filled, skip_nulls=False).as_py() else trimmed.filter(is_filled)


def _proposed(name: str, values: Column) -> NewField:
    if not len(values):
        return NewField(name=name, length=254)
    words = _words(name)
    if _share(values[:_GLANCE], _EMAIL) >= 0.8 and _share(values, _EMAIL) >= 0.9:  # the rest are mistakes to show
        return NewField(name=name, type="EmailAddress", length=254)
    if not words & (_LABEL_WORDS | _KEY_WORDS) or name.casefold().startswith(("number of", "no of")):
        if _all_fit(values, _BOOLEAN):
            return NewField(name=name, type="Boolean")
        if _all_fit(values, _WHOLE):
            return NewField(name=name, type="Number")
        if _all_fit(values, _DECIMAL) and (places := _most_places(values)):
            scale = max(places, 2)
            return NewField(
                name=name, type="Decimal", length=min(max(18, _longest(values) + scale + 1), 29), scale=scale
            )
    if _all_fit(values, _DATE):
        return NewField(name=name, type="Date")
    # The service counts UTF-16 units, and no text has more of those than it has bytes.
    longest = min(_longest(values), 2 * pc.max(pc.utf8_length(values)).as_py())
    roomy = (length for length in _TEXT_LENGTHS if length >= longest * 1.5)
    return NewField(name=name, length=next(roomy, None))


def _key_candidates(fields: Sequence[NewField]) -> list[int]:
    """Only columns that sound like an identity: names that happen to differ in this file may clash in the next."""

    def rank(field: NewField) -> int | None:
        words = _words(field.name)
        if field.type == "EmailAddress":
            return 2
        if field.type != "Text" or not field.length or field.length > 254 or words & (_LABEL_WORDS - {"code"}):
            return None
        return 0 if words & {"key", "subscriberkey"} else 1 if words & _KEY_WORDS else None

    ranked = sorted((place, index) for index, one in enumerate(fields) if (place := rank(one)) is not None)
    return [index for _, index in ranked]


def _identifies_rows(column: Column) -> bool:
    for rows in (column[:_GLANCE], column):
        values = _filled(rows)
        if not len(rows) or len(values) < len(rows) or pc.count_distinct(pc.utf8_lower(values)).as_py() < len(rows):
            return False
    return True


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _share(values: Column, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(values, f"^({pattern})$", ignore_case=True)).as_py())


def _all_fit(values: Column, pattern: str) -> bool:
    return _share(values[:_GLANCE], pattern) == 1 and _share(values, pattern) == 1


def _longest(values: Column) -> int:
    return int(pc.max(pc.binary_length(values)).as_py())


def _most_places(values: Column) -> int:
    point = pc.find_substring(values, ".")
    places = pc.if_else(pc.less(point, 0), 1, pc.subtract(pc.binary_length(values), point))
    return int(pc.max(places).as_py()) - 1
