"""Fits a recipe's matches to the columns of this file and the fields of this destination."""

from collections.abc import Iterable, Mapping, Sequence

from rowlift_core.checking.filling import Binding
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.services.connector import Destination
from rowlift_core.words import listed, loose


def fit_columns(
    matches: Iterable[Match], columns: Sequence[str], renamed: Mapping[str, str]
) -> tuple[list[Match], list[str]]:
    """The matches that this file can fill, and a sentence about each column that it lacks."""
    alike: dict[str, list[str]] = {}
    for column in columns:
        alike.setdefault(loose(column), []).append(column)

    def here(name: str) -> str | None:
        found = [name] if name in columns else alike.get(loose(renamed.get(name, name)), [])
        return found[0] if len(found) == 1 else None

    kept: list[Match] = []
    absent: list[str] = []
    for match in matches:
        sources = [here(name) for name in match.rule.sources]
        if None in sources:
            absent += (name for name in match.rule.sources if here(name) is None)
        elif match.rule.column is not None:
            kept.append(Match(match.field, match.rule.changed(column=sources[0])))
        else:
            kept.append(Match(match.field, match.rule.changed(columns=sources)))
    has = listed((f'"{column}"' for column in columns), most=20)
    complaints = [f'The recipe uses the column "{name}", which this file lacks.' for name in dict.fromkeys(absent)]
    if complaints:
        complaints[-1] += f" The file has {has}. Correct the header or the match."
    return kept, complaints


def fit_fields(matches: Iterable[Match], destination: Destination) -> tuple[list[Match], list[str]]:
    """The matches under the service's own spelling, and a sentence about each that has no field."""
    kept, complaints = [], []
    for match in matches:
        try:
            kept.append(Match(destination.field_for(match).name, match.rule))
        except RowliftError as error:
            complaints.append(str(error))
    return kept, complaints


def bind(matches: Iterable[Match], destination: Destination) -> tuple[Binding, ...]:
    rules: dict[Field, list[Rule]] = {}
    for match in (*matches, *destination.fixed):
        field = destination.field(match.field)
        if match.rule.write == "clear" and not can_clear(field):
            raise RowliftError(f'{field.label} cannot be cleared. Choose "replace" or "fill only blanks" for it.')
        rules.setdefault(field, []).append(match.rule)
    return tuple(Binding(field, tuple(its)) for field, its in rules.items())


def can_clear(field: Field) -> bool:
    fixed = field.key or field.required or field.required_if_new
    return field.can_clear and field.holds is Holds.ONE and not fixed
