"""The file's values beside what will be sent, for the Match page and `preview`."""

from dataclasses import dataclass
from functools import cache
from zoneinfo import available_timezones

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.filling import Binding, fill, readable
from rowlift_core.columns import Column
from rowlift_core.comparing.differences import keeping_opt_outs
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.advice import closest_allowed
from rowlift_core.mapping.values.convert import convert
from rowlift_core.mapping.values.outcome import Hints
from rowlift_core.mapping.values.shaping import shape
from rowlift_core.mapping.values.spelling import unaccented

_MOST_VALUES = 300
_SAMPLED_ROWS = 2000
_EXAMPLE_ROWS = 200
_EXAMPLES = 6
_REGIONS = ("Africa/", "America/", "Antarctica/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    filled: float  # the share of rows that have something in it
    samples: tuple[str, ...]


@dataclass(frozen=True)
class SentValue:
    binding: Binding
    text: str | None  # None where nothing is sent, "" where the field is cleared
    problem: str | None
    rejects: bool


@dataclass(frozen=True)
class ValueLine:
    """One of a column's different values, for mapping it to an allowed one."""

    typed: str
    count: int
    sent_as: str | None  # None where it does not fit, "" where it is left out
    suggestion: str | None


@dataclass(frozen=True)
class Example:
    typed: str
    sent: str | None
    problem: str | None


def profile(cells: pa.Table) -> list[ColumnProfile]:
    profiles = []
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        filled = pc.not_equal(column, "")
        first = max(pc.index(filled, True).as_py(), 0)
        samples = [text for text in pc.unique(column[first : first + _SAMPLED_ROWS])[:4].to_pylist() if text]
        profiles.append(ColumnProfile(name, (pc.sum(filled).as_py() or 0) / max(len(column), 1), tuple(samples[:3])))
    return profiles


def sent_values(checked: Checked) -> pa.Table:
    """Each visible field's column as it would be sent."""
    shown = (binding for binding in checked.bindings if not binding.field.hidden)
    return pa.table({one.field.name: keeping_opt_outs(one, checked.values[one.field.name]) for one in shown})


def sent_row(checked: Checked, position: int) -> list[SentValue]:
    found = checked.problems_at(position)
    problems = {problem.field: sentence for problem, sentence in reversed(found)}
    rejecting = {problem.field for problem, _ in found if problem.rejects}
    row = []
    for binding in checked.bindings:
        if not binding.field.hidden:
            name = binding.field.name
            text = keeping_opt_outs(binding, checked.values[name][position : position + 1])[0].as_py()
            shown = text and text.replace(ITEM_SEPARATOR, "; ")
            row.append(SentValue(binding, shown, problems.get(name), name in rejecting))
    return row


def examples(cells: pa.Table, field: Field, rule: Rule, phone_country: str) -> list[Example]:
    """What a rule would make of the first few different values. Quick enough to follow the user's typing."""
    head = cells.select(list(dict.fromkeys(rule.sources)) or cells.column_names[:1])[:_EXAMPLE_ROWS]
    typed = shape(head, Rule(column=rule.column, columns=rule.columns, value=rule.value, join=" + "))
    filled = fill(head, Binding(field, (rule,)), Hints(phone_country.upper()), frozenset())
    titles = {row: problem.title for problem in filled.problems for row in problem.rows.tolist()}
    found: dict[str, Example] = {}
    for row, (text, sent) in enumerate(zip(typed.to_pylist(), readable(filled.values).to_pylist(), strict=True)):
        if text and text not in found and len(found) < _EXAMPLES:
            found[text] = Example(text, sent, titles.get(row))
    return list(found.values())


@cache
def time_zones() -> tuple[str, ...]:
    return tuple(sorted(name for name in available_timezones() if name == "UTC" or name.startswith(_REGIONS)))


@cache
def countries() -> tuple[tuple[str, str], ...]:
    """Each country's name and code, for reading phone numbers that have no country code."""
    import phonenumbers
    import pycountry

    dialled = (one for one in pycountry.countries if one.alpha_2 in phonenumbers.SUPPORTED_REGIONS)
    named = ((dict(one).get("common_name") or one.name, one.alpha_2) for one in dialled)
    return tuple(sorted(named, key=lambda pair: unaccented(pair[0])))


def allowed_values(field: Field) -> tuple[str, ...]:
    return ("true", "false") if field.kind is Kind.BOOLEAN else field.allowed


def tallied(values: Column) -> pa.Table:
    """Each different item under `values`, with its number under `counts`, the commonest first."""
    items = pc.list_flatten(pc.split_pattern(values, ITEM_SEPARATOR))
    tally = pa.Table.from_struct_array(pc.value_counts(items.filter(pc.not_equal(items, ""))))
    return tally.sort_by([("counts", "descending")])


def value_lines(cells: pa.Table, field: Field, rule: Rule) -> list[ValueLine]:
    """The commonest values that a rule reads, those that do not fit first."""
    tally = tallied(shape(cells, rule.changed(map={})))
    mapped = shape(tally.select(["values"]), Rule(column="values", map=rule.map))
    sent = pc.if_else(pc.equal(mapped, ""), "", convert(mapped, field, rule, Hints()).values)
    order = np.argsort(sent.is_valid().to_numpy(zero_copy_only=False), kind="stable")[:_MOST_VALUES]
    lines = tally.append_column("sent", sent).take(order).to_pylist()
    allowed = allowed_values(field)
    return [
        ValueLine(
            one["values"],
            one["counts"],
            one["sent"],
            closest_allowed(one["values"], allowed) if one["sent"] is None else None,
        )
        for one in lines
    ]
