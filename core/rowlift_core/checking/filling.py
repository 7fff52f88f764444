"""Fills one field from the cells, by its rules."""

import re
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.problems import Problem
from rowlift_core.columns import Column, Mask, joined, map_distinct, mask, patch, repeated, take, where, without
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Holds
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.convert import convert
from rowlift_core.mapping.values.outcome import Cause, Fault, Hints, Question
from rowlift_core.mapping.values.shaping import shape
from rowlift_core.words import listed

_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Binding:
    field: Field
    rules: tuple[Rule, ...]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(column for rule in self.rules for column in rule.sources))

    @property
    def heading(self) -> str:
        """What the user calls it: their own column's name, where there is one."""
        return listed(self.sources) or self.field.label


@dataclass(frozen=True)
class Query:
    """A question about a whole column, or with no `field` about the whole file."""

    question: Question
    field: str | None = None
    rule: Rule | None = None

    @property
    def text(self) -> str:
        source = listed(f'"{column}"' for column in self.rule.sources) if self.rule else ""
        return f"Column {source}: {self.question.text}" if source else self.question.text


@dataclass(frozen=True, eq=False)
class Filled:
    values: Column
    problems: tuple[Problem, ...]
    queries: tuple[Query, ...]
    settled: Binding  # with what the whole column told, so that a few rows can be redone alone


def fill(cells: pa.Table, binding: Binding, hints: Hints, numeric_columns: frozenset[str]) -> Filled:
    field = binding.field
    parts, settled, queries = [], [], []
    problems: list[Problem] = []
    for rule in binding.rules:
        texts = shape(cells, rule)
        converted = convert(texts, field, rule, replace(hints, numeric=rule.column in numeric_columns))
        values = converted.values
        if rule.write == "clear":
            blanks = where(pc.equal(texts, ""))
            values = patch(values, blanks, repeated("", len(blanks)))
        parts.append(values)
        settled.append(converted.rule)
        problems += (_problem(fault, texts, Binding(field, (rule,))) for fault in converted.faults)
        if converted.question:
            queries.append(Query(converted.question, field.name, rule))
    values = parts[0]
    if len(parts) > 1:
        values = gather_items(parts)
        if field.holds is not Holds.SEVERAL:
            several = mask(pc.match_substring(values, ITEM_SEPARATOR))
            fault = Fault(
                Cause.SEVERAL,
                f"is more than the one value that {field.label} takes. Keep one.",
                np.flatnonzero(several),
            )
            problems.append(_problem(fault, values, binding))
            values = without(values, several)
    return Filled(values, tuple(problems), tuple(queries), Binding(field, tuple(settled)))


def gather_items(columns: list[Column]) -> Column:
    """Each row's items from all the columns, once each."""
    texts = (column.fill_null("") for column in columns)
    return map_distinct(reduce(lambda left, right: joined(left, ITEM_SEPARATOR, right), texts), unique_items)


def unique_items(text: str) -> str | None:
    items: dict[str, str] = {}
    for item in filter(None, text.split(ITEM_SEPARATOR)):
        items.setdefault(item.casefold(), item)
    return ITEM_SEPARATOR.join(items.values()) or None


def is_blank(values: Column) -> Mask:
    return ~mask(pc.not_equal(values, ""))


def readable(values: Column) -> Column:
    """Values as they are shown to people."""
    return pc.replace_substring(values, ITEM_SEPARATOR, "; ")


def quoted(values: Column) -> Column:
    shown = readable(values)
    short = joined(pc.utf8_slice_codeunits(shown, 0, _QUOTED_CHARACTERS), "…")
    return joined('"', pc.if_else(pc.greater(pc.utf8_length(shown), _QUOTED_CHARACTERS), short, shown), '"')


def _problem(fault: Fault, texts: Column, binding: Binding) -> Problem:
    values = take(texts, fault.rows)
    field, skipped, message = binding.field, binding.rules[0].skip_invalid, fault.message
    if skipped:
        message = f"{message.split('. ')[0].rstrip('.')}. It is left out, as you chose."
    elif field.required or field.required_if_new:
        message = re.sub(",? or empty the cell", "", message)
    return Problem(
        cause=fault.cause,
        title=fault.cause.title,
        message=message,
        rows=fault.rows,
        field=field.name,
        rejects=not skipped,
        details=joined(f"{binding.heading}: ", quoted(values)),
        values=values,
    )
