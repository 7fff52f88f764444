"""Problems grouped by cause, each group with its one-click fixes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.filling import Binding, readable
from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import NO_POSITIONS, Column, Positions, take
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.values.advice import Slip, closest_allowed, email_slips
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.services.connector import NEW_RECORD, Destination
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.previews import ValueLine, allowed_values, tallied
from rowlift_core.words import loose

_EXAMPLES = 3
_MOST_SUGGESTED = 200
_NAMED = (Kind.BOOLEAN, Kind.STATE, Kind.COUNTRY, Kind.LANGUAGE, Kind.LOCALE)


@dataclass(frozen=True)
class Fix:
    label: str
    apply: Callable[[Answers], Answers]


@dataclass(frozen=True, eq=False)
class Group:
    """DISAGREE and AMBIGUOUS rows can also be decided one by one, and NOT_ALLOWED values mapped one by one."""

    cause: Cause | Trouble
    subject: str  # the column, where there is one
    title: str
    advice: str
    examples: tuple[str, ...]
    rows: Positions
    rejects: bool  # otherwise the rows go as they are unless the user acts
    field: str | None
    column: str | None  # where one cell is to blame, so that one new text can be typed for them all
    fixes: tuple[Fix, ...]
    unknown: Column | None = None  # each row's value, where these can be mapped to others
    known: tuple[str, ...] = ()  # what they might be mapped to
    examples_are_values: bool = True  # rather than sentences

    @property
    def heading(self) -> str:
        return f"{self.subject}: {self.title[:1].lower()}{self.title[1:]}" if self.subject else self.title

    @property
    def key(self) -> tuple[str, str, str | None]:
        """The same for the same group in the next check."""
        return self.heading, self.advice, self.field


def problem_groups(checked: Checked, answers: Answers, destination: Destination | None = None) -> list[Group]:
    """Those that reject come first, the largest at the top."""
    groups = []
    for whole in checked.problems:
        problem = whole.only(~checked.left_out[whole.rows]) if checked.left_out[whole.rows].any() else whole
        if len(problem.rows):
            groups.append(_group(problem, checked, answers, destination))
    return sorted(groups, key=lambda group: (not group.rejects, -len(group.rows)))


def slip_groups(checked: Checked) -> list[Group]:
    """Likely typing slips in email domains. Nothing is changed unless the user agrees."""
    groups = []
    for binding in checked.bindings:
        column = binding.rules[0].column
        if binding.field.kind is Kind.EMAIL and column is not None and len(binding.sources) == 1:
            emails = checked.values[binding.field.name]
            for slip in email_slips(emails):
                if len(rows := slip.rows[~checked.left_out[slip.rows]]):
                    title, fix = f"Did you mean {slip.likely}?", partial(_mend_domain, column, slip, rows)
                    advice = f"{slip.typed} looks like a typing slip. It is sent as typed unless you change it."
                    examples = tuple(readable(take(emails, rows[:_EXAMPLES])).to_pylist())
                    fixes = (Fix(f"Change to {slip.likely}", fix),)
                    name = binding.field.name
                    groups.append(Group(Trouble.OTHER, column, title, advice, examples, rows, False, name, None, fixes))
    return groups


def rivals(checked: Checked, position: int) -> Positions:
    """All the rows for the same record as this one."""
    lead = checked.leads[position]
    return np.flatnonzero(checked.leads == lead) if lead >= 0 else NO_POSITIONS


def unknown_lines(unknown: Column, known: Sequence[str]) -> list[ValueLine]:
    """The different values that are not among those known, the commonest first, each with its likeliest meaning."""
    spellings, tally = set(map(loose, known)), tallied(unknown)[:_MOST_SUGGESTED].to_pylist()
    return [
        ValueLine(one["values"], one["counts"], None, closest_allowed(one["values"], known))
        for one in tally
        if loose(one["values"]) not in spellings
    ]


def _group(problem: Problem, checked: Checked, answers: Answers, destination: Destination | None) -> Group:
    binding = next((one for one in checked.bindings if one.field.name == problem.field), None)
    sample = problem.details if problem.values is None else readable(problem.values[:200])
    examples = [] if sample is None else pc.unique(sample[:200]).drop_null()[:_EXAMPLES].to_pylist()
    is_fault = problem.values is not None and not problem.message[:1].isupper()
    unknown: Column | None = None
    known: tuple[str, ...] = ()
    if binding and problem.values is not None and _can_map(problem, binding.field):
        unknown = problem.values
        known = allowed_values(binding.field) or tuple(destination.known_values(binding.field) if destination else ())
    fixes = list(_fixes(problem, binding, answers)) if problem.rejects else []
    if binding and unknown is not None and problem.cause is Cause.NOT_ALLOWED:
        fixes[:0] = _closest(binding.field, unknown, known)
    # One key typed into several rows would make them one record.
    would_merge = binding is not None and binding.field.key and len(problem.rows) > 1
    one_cell = binding is not None and problem.rejects and len(binding.sources) == 1 and not would_merge
    return Group(
        cause=problem.cause,
        subject=binding.heading if binding else "",
        title=problem.title,
        advice=f"The value {problem.message}" if is_fault else problem.message,
        examples=tuple(examples),
        rows=problem.rows,
        rejects=problem.rejects,
        field=problem.field,
        column=binding.sources[0] if binding and one_cell else None,
        fixes=tuple(fixes),
        unknown=unknown,
        known=known,
        examples_are_values=problem.values is not None,
    )


def _can_map(problem: Problem, field: Field) -> bool:
    """A map is kept in the recipe, so it is for values that many rows share, and not for one person's details."""
    is_twin = problem.cause is Trouble.OTHER and field.can_create
    return is_twin or problem.cause is Cause.NOT_ALLOWED or (problem.cause is Cause.INVALID and field.kind in _NAMED)


def _fixes(problem: Problem, binding: Binding | None, answers: Answers) -> Iterator[Fix]:
    rows = problem.rows
    if binding:
        yield from _value_fixes(problem, binding)
    match problem.cause:
        case Trouble.DISAGREE:
            yield Fix("Keep each record's first row", lambda now: now.with_recipe(duplicates="first"))
            yield Fix("Keep each record's last row", lambda now: now.with_recipe(duplicates="last"))
        case Trouble.AMBIGUOUS if answers.recipe.service != "marketo":
            new = dict.fromkeys(rows.tolist(), NEW_RECORD)
            yield Fix("Add them all as new records", lambda now: now.with_edits(now.edits.deciding(new)))
        case Trouble.EXISTS | Trouble.NO_RECORD if answers.recipe.only:
            yield Fix("Both add and update", lambda now: now.with_recipe(only=None))
        case Trouble.DAMAGED if binding is None:
            touched = np.intersect1d(rows, np.concatenate([NO_POSITIONS, *answers.edits.edited.values()]))
            if len(touched):
                yield Fix("Use the rows that I corrected", lambda now: now.with_edits(now.edits.vouching_for(touched)))
    yield Fix(
        "Leave them out" if len(rows) > 1 else "Leave it out", lambda now: now.with_edits(now.edits.leaving_out(rows))
    )


def _value_fixes(problem: Problem, binding: Binding) -> Iterator[Fix]:
    field = binding.field

    def setting(label: str, **changes: object) -> Fix:
        return Fix(label, lambda now: now.with_rule(field.name, **changes))

    match problem.cause:
        case Cause.TOO_LONG if field.kind is Kind.TEXT and not field.key:
            yield setting("Shorten to fit", shorten=True)
        case Cause.TOO_PRECISE if not field.key:
            yield setting("Round to fit", shorten=True)
        case Cause.EMOJI if not field.key:
            yield setting("Remove the emoji", remove_emoji=True)
        case Cause.NOT_ALLOWED if field.can_create:
            yield setting("Create them", create=True)
    optional = not (field.required or field.key or all(rule.skip_invalid for rule in binding.rules))
    from_lookup = problem.cause is Cause.NOT_ALLOWED and field.kind is not Kind.CHOICE
    if optional and not from_lookup and (isinstance(problem.cause, Cause) or problem.cause is Trouble.DAMAGED):
        yield setting("Send without this value", skip_invalid=True)


def _closest(field: Field, unknown: Column, known: Sequence[str]) -> Iterator[Fix]:
    if likely := {line.typed: line.suggestion for line in unknown_lines(unknown, known) if line.suggestion}:
        label = 'Send "{}" as "{}"'.format(*likely, *likely.values()) if len(likely) == 1 else "Use the closest values"
        yield Fix(label, lambda now: now.with_value_map(field.name, likely))


def _mend_domain(column: str, slip: Slip, rows: Positions, answers: Answers) -> Answers:
    cells = take(answers.edits.cells[column], rows)
    ending = "(?i)@" + slip.typed.replace(".", r"\.") + r"([^\w.-]|$)"
    mended = pc.replace_substring_regex(cells, ending, f"@{slip.likely}\\1")
    return answers.with_edits(answers.edits.with_cells(column, rows, mended))
