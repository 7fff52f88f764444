"""What every way of sending rows needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Mask, Positions, mask, take, take_rows
from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.recipe import Mode
from rowlift_core.services.batches import Done, Next, Outcome, Result, Rows, Work
from rowlift_core.services.marketing_cloud import bodies
from rowlift_core.services.marketing_cloud.api import MarketingCloudApi
from rowlift_core.services.marketing_cloud.extension import Extension
from rowlift_core.services.marketing_cloud.finder import Finder, Held
from rowlift_core.services.marketing_cloud.rowset import Rowset

# A read of so few calls is made even when the service's word could be taken.
FEW_CALLS = 10


class Route(Protocol):
    """One way of advancing a batch. See `Destination` for the two methods."""

    def step(self, work: Work) -> Next | Done: ...

    def recover(self, work: Work) -> Next | Done: ...


@dataclass(frozen=True, eq=False)
class Sending:
    """One upload's rows, and the data extension that they go to."""

    api: MarketingCloudApi
    extension: Extension
    rowset: Rowset
    all_fields: tuple[Field, ...]
    rows: Rows
    mode: Mode
    known: Finder  # what has been read since the destination was opened, however long ago
    run: str  # differs each time the destination is opened

    @property
    def fields(self) -> list[Field]:
        return [one for one in self.all_fields if one.name in self.rows.values.schema.names]

    @property
    def has_key(self) -> bool:
        return any(one.key for one in self.all_fields)

    def values(self, positions: Positions) -> pa.Table:
        """These rows as they are to be sent."""
        rows, columns = self.rows, {}
        values = take_rows(rows.values, positions)
        for field in self.fields:
            column = values[field.name]
            if self.mode == "overwrite":
                if rows.undoing and field.has_default and field.can_clear:
                    column = pc.fill_null(column, "")  # or the default would fill what had been empty
            elif field.key and rows.compared:
                # In the stored spelling, the key finds its row however the service treats case.
                column = pc.coalesce(take(rows.stored[field.name], positions), column)
            columns[field.name] = column
        return pa.table(columns)

    def pieces(self, positions: Positions) -> Iterator[pa.Table]:
        for start in range(0, len(positions), bodies.ROWS_AT_A_TIME):
            yield self.values(positions[start : start + bodies.ROWS_AT_A_TIME])

    def first_part(self, positions: Positions, most_bytes: int) -> bodies.Part:
        return bodies.first_part(self.pieces(positions[: bodies.MOST_ROWS]), self.fields, most_bytes)

    def rows_per_request(self) -> int:
        """Roughly, judging by the first rows."""
        part = self.first_part(np.arange(min(len(self.rows), 200)), bodies.MOST_BYTES)
        return max(min(bodies.MOST_BYTES * part.rows // len(part.array), bodies.MOST_ROWS), 1)

    def clears(self, positions: Positions) -> Mask:
        """Which of these rows empty a field that may hold something."""
        flags = np.zeros(len(positions), np.bool_)
        if self.mode != "overwrite":
            for column in self.rows.changes.columns:
                flags |= mask(pc.equal(take(column, positions), ""))
        return flags

    def finder(self, scope: Positions | None = None, total: int | None = None) -> Finder:
        """For a fresh look at any rows, or at those of `scope` alone."""
        return Finder(self.api, self.rowset, self.fields, total, None if scope is None else self.values(scope))

    def read_back(self, positions: Positions, finder: Finder | None = None) -> Held:
        return (finder or self.finder(positions)).find(self.values(positions))

    def now(self) -> float:
        return self.api.clock.now().timestamp()

    def poll_wait(self, since: float) -> float:
        """Brisk at first, and never adding more than about a third to the time that a job takes."""
        return min(max((self.now() - since) * 0.3, 0.3), 15)

    def confirm(self, positions: Positions, finder: Finder | None = None) -> list[Outcome]:
        """The outcomes of rows that the service says it took. Only a read shows whether it cleared a field."""
        clearing = self.clears(positions)
        outcomes = outcome(positions[~clearing], Result.UPLOADED)
        if clearing.any():
            unsure = positions[clearing]
            outcomes += uploaded(unsure, self.read_back(unsure, finder), np.ones(len(unsure), np.bool_))
        return outcomes


def spread(positions: Positions, most: int) -> Positions:
    """Up to so many of the rows, from first to last."""
    return positions[np.unique(np.linspace(0, len(positions) - 1, most).astype(np.int64))]


def outcome(positions: Positions, result: Result, reason: str = "") -> list[Outcome]:
    return [Outcome(positions, result, reason)] if len(positions) else []


def uploaded(positions: Positions, held: Held, landed: Mask) -> list[Outcome]:
    """The rows that landed, with a warning for each value that reads back as something else."""
    outcomes = outcome(positions[landed], Result.UPLOADED)
    for name, differs in held.differences.items():
        clears = mask(pc.equal(held.values[name], ""))
        kept = f"Marketing Cloud did not clear {name}. Empty it there by hand."
        other = f"Marketing Cloud holds a different {name} from the one sent. Check it there."
        outcomes += outcome(positions[landed & differs & clears], Result.UPLOADED, kept)
        outcomes += outcome(positions[landed & differs & ~clears], Result.UPLOADED, other)
    return outcomes


def with_reasons(positions: Positions, result: Result, reasons: dict[int, str]) -> list[Outcome]:
    """One outcome for each different reason. `reasons` is keyed by index into `positions`."""
    groups: dict[str, list[int]] = {}
    for index in sorted(reasons):
        groups.setdefault(reasons[index], []).append(index)
    return [Outcome(positions[indices], result, reason) for reason, indices in groups.items()]
