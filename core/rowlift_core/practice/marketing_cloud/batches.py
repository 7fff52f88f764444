"""Checking rows as they arrive, a column at a time, and packing them for storage."""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

from rowlift_core.practice.marketing_cloud.columns import EMAIL, Column
from rowlift_core.practice.marketing_cloud.switches import Switches
from rowlift_core.practice.wire import Json

type Cell = str | EllipsisType | None
"""A stored value, None for an empty one, or `...` for a field that was left out."""


@dataclass(frozen=True, slots=True)
class Problem:
    column: str
    type: str
    code: int
    message: str


def null_problem(column: Column) -> Problem:
    name = column.name.lower()
    kind = "MissingKey" if column.key else "MissingRequiredField"
    return Problem(name, kind, 70001, f"Column [{name}] does not allow null value.")


@dataclass(slots=True)
class Batch:
    packed: list[bytes] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    """Empty where there is no primary key."""
    gaps: list[int] = field(default_factory=list)
    """The columns that some row leaves out."""
    problems: dict[int, Problem] = field(default_factory=dict)


def prepare(columns: Sequence[Column], rows: list[Json], switches: Switches) -> Batch:
    batch = Batch()
    names = {column.name.lower(): column.name for column in columns}
    if strange := set[str]().union(*rows) - set(names.values()):
        rows = [{names.get(name.lower(), name): value for name, value in row.items()} for row in rows]
    cells = [_read_column(column, rows, switches, batch.problems) for column in columns]
    for name in sorted(name for name in strange if name.lower() not in names and switches.unknown_column_fails):
        problem = Problem(name.lower(), "InvalidColumn", 70002, f"Column [{name}] was not found.")
        batch.problems |= {place: problem for place, row in enumerate(rows) if name in row}
    batch.gaps = [place for place, values in enumerate(cells) if ... in values]
    batch.packed = list(map(marshal.dumps, zip(*cells, strict=True)))
    batch.keys = keys_of([values for column, values in zip(columns, cells, strict=True) if column.key], switches)
    return batch


def keys_of(parts: Sequence[Sequence[Cell]], switches: Switches) -> list[str]:
    """The index key of each row, from its key columns."""
    texts = [list(map(str, values)) for values in parts]
    if switches.keys_ignore_case:
        texts = [[text.rstrip(" ").lower() for text in values] for values in texts]
    return list(map("\0".join, zip(*texts, strict=True)))


def _read_column(column: Column, rows: list[Json], switches: Switches, problems: dict[int, Problem]) -> list[Cell]:
    name = column.name
    values: list[Any] = [row.get(name, ...) for row in rows]
    types = set(map(type, values))
    if types == {str} and _plainly_good(column, values):
        return values
    if not types <= {str, type(None), EllipsisType}:
        values = [value if value is None or value is ... else str(value) for value in values]
    read = {value: _read_cell(column, value, switches) for value in set(values)}
    if bad := {value: outcome for value, outcome in read.items() if isinstance(outcome, Problem)}:
        for place, value in enumerate(values):
            if value in bad and (column.key or place not in problems):
                problems[place] = bad[value]
    good = {value: None if isinstance(outcome, Problem) else outcome for value, outcome in read.items()}
    return list(map(good.__getitem__, values))


def _plainly_good(column: Column, values: list[str]) -> bool:
    if column.type not in {"Text", "EmailAddress"} or not all(values):
        return False
    # Outside ASCII a character may count twice.
    longest = max(map(len, values)) * (1 if all(map(str.isascii, values)) else 2)
    return longest <= (column.limit or longest) and (column.type == "Text" or all(map(EMAIL.fullmatch, values)))


def _read_cell(column: Column, value: Cell, switches: Switches) -> Cell | Problem:
    if isinstance(value, str) and (value or (switches.empty_text == "fails unless text" and column.type != "Text")):
        try:
            return column.read(value, switches)
        except ValueError as error:
            message = f"{column.name}: The value for column [{column.name}] {error}"
            return Problem(column.name.lower(), "InvalidData", 70003, message)
    left_out = value is ... or (not switches.null_clears if value is None else switches.empty_text == "keeps")
    if left_out and not column.key:
        return ...
    return None if column.nullable else null_problem(column)
