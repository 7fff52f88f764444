"""Collects the problems of single rows into groups."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import text_column
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.mapping.values.outcome import Cause


@dataclass(frozen=True)
class Finding:
    cause: Cause | Trouble
    title: str
    message: str
    field: str | None = None
    rejects: bool = True


class Findings:
    def __init__(self) -> None:
        self._rows: defaultdict[Finding, dict[int, tuple[str, str | None]]] = defaultdict(dict)

    def add(self, finding: Finding, row: int, detail: str, value: str | None = None) -> None:
        earlier, values = self._rows[finding].get(row, ("", None))
        joined = ITEM_SEPARATOR.join(filter(None, (values, value)))
        self._rows[finding][row] = f"{earlier} {detail}".strip(), joined or None

    def problems(self) -> tuple[Problem, ...]:
        problems = []
        for finding, rows in self._rows.items():
            order = sorted(rows)
            details, values = zip(*(rows[row] for row in order), strict=True)
            problems.append(
                Problem(
                    **vars(finding),
                    rows=np.array(order, np.int64),
                    details=text_column(details),
                    values=text_column(values) if any(values) else None,
                )
            )
        return tuple(problems)
