"""What passes between the upload engine and a connector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import pyarrow as pa

from rowlift_core.columns import NO_POSITIONS, Column, Positions, take, take_rows

type State = Mapping[str, Any]  # must survive a trip through JSON


class Result(StrEnum):
    UPLOADED = auto()
    UNCHANGED = auto()
    MERGED = auto()
    REJECTED = auto()
    NOT_SENT = auto()
    UNKNOWN = auto()

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def is_success(self) -> bool:
        return self in (Result.UPLOADED, Result.UNCHANGED, Result.MERGED)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows as frozen before the first write. The tables have one text column per matched field, in the form
    of its `Kind`. Null means "leave the stored value alone", and "" means "clear it"."""

    values: pa.Table  # everything that the row may write, with its keys
    # Only what differs from the service; for a field that holds several, only the items to add.
    # When `undoing`, such a field lists the items to remove instead, and "" leaves a list.
    changes: pa.Table
    stored: pa.Table  # what the service held; all null unless `compared`
    record_ids: Column  # null where the row has no record yet, or was not looked up
    memos: Column  # whatever the connector's `look_up` noted for the row
    compared: bool  # every row was looked up, so a null record ID means a new record
    undoing: bool = False

    def __len__(self) -> int:
        return len(self.record_ids)

    def take(self, positions: Positions) -> Rows:
        values = take_rows(self.values, positions)
        changes = values if self.changes is self.values else take_rows(self.changes, positions)
        stored = take_rows(self.stored, positions) if self.compared else self.stored[: len(positions)]
        ids, memos = take(self.record_ids, positions), take(self.memos, positions)
        return Rows(values, changes, stored, ids, memos, self.compared, self.undoing)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result of some rows. A second `UPLOADED` for a row adds its warning to the first's."""

    positions: Positions
    result: Result
    reason: str = ""  # for an uploaded row, a warning that names what did not stick
    record_id: str | None = None
    url: str | None = None  # the record's page in the service


@dataclass(frozen=True, eq=False)
class Batch:
    """Work for one worker. It may have no rows: creating a list, say."""

    state: State
    positions: Positions = field(default_factory=lambda: NO_POSITIONS)


@dataclass(frozen=True, eq=False)
class Round:
    """How an upload stands when no batch is open."""

    rows: Rows
    pending: Positions  # rows still to send
    uploaded: Positions
    record_ids: Mapping[int, str]  # by position, from the outcomes so far
    notes: State


@dataclass(frozen=True, eq=False)
class Work:
    """One batch as it stands."""

    all_rows: Rows
    positions: Positions
    state: State
    notes: State  # what earlier steps of any batch recorded
    record_ids: Mapping[int, str]
    # For `recover`: when the write left, how many of this batch's writes have been lost, and the last one's story.
    sent_at: datetime | None = None
    losses: int = 0
    loss: str = ""
    loss_status: int | None = None

    @cached_property
    def rows(self) -> Rows:
        """The batch's own rows, in the order of `positions`."""
        return self.all_rows.take(self.positions)


@dataclass(frozen=True, eq=False)
class Next:
    """The batch goes on, with another `step` after `wait` seconds."""

    state: State
    wait: float = 0
    sent: bool = False  # the service may hold these rows already: if the upload stops here, they are unknown
    doing: str = ""  # for the user: "Marketo is importing the rows"
    progress: float = 0  # how much of the batch's work is done, from 0 to 1
    outcomes: tuple[Outcome, ...] = ()
    notes: State = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Done:
    """The batch is over. Any of its rows without an outcome are planned again in the next round."""

    outcomes: tuple[Outcome, ...] = ()
    notes: State = field(default_factory=dict)


# Notes whose key starts with this are sentences for the Results page.
REMARK = "remark:"
# Notes whose key starts with this name a job in the service, which History can show and delete.
JOB = "job:"
# In an overwrite, the note of how many rows the user agreed to replace.
ROWS_AGREED = "rows_agreed"
