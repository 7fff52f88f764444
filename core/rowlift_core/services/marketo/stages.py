"""Where a batch stands. This is what the journal keeps between steps."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rowlift_core.columns import Positions, flagged
from rowlift_core.services.batches import State
from rowlift_core.services.marketo.api import PER_CALL


@dataclass(frozen=True)
class Stage:
    @property
    def state(self) -> State:
        return {"stage": type(self).__name__, **asdict(self)}


@dataclass(frozen=True)
class MakeList(Stage):
    pass


@dataclass(frozen=True)
class Upload(Stage):
    """The rows are to go as one file."""

    earlier: int = 0  # files of these same rows that Marketo has or may have had


@dataclass(frozen=True)
class Watch(Stage):
    """Marketo has the file. Times are in seconds since 1970."""

    batch_id: str
    earlier: int
    since: float
    seen_at: float  # when it was last seen queued, or with more rows done
    seen_rows: int = 0


@dataclass(frozen=True)
class Outwait(Stage):
    """Marketo may have the file, but its batch ID never arrived."""

    earlier: int
    held: int = -1  # how many of the sampled rows Marketo held at the last look
    has_grown: bool = False
    marker: int | None = None  # the batch ID of an import queued behind it
    since: float = 0  # when the marker went
    ahead: int = 0  # how many batch IDs, from the marker down, are known to be over
    until: float | None = None  # set once the queue has passed it


@dataclass(frozen=True)
class Direct(Stage):
    """The rows go 300 at a time, by calls that answer for each one."""

    todo: str | None = None  # packed places in the batch; None is all of them
    written: str = ""  # packed places of the rows that a call has written
    in_doubt: bool = False  # Marketo may hold them already, so read before writing
    not_before: float = 0  # until then, a lost call may still be creating records
    size: int = PER_CALL
    faults: int = 0  # in a row, answered by Marketo itself
    fault: str = ""
    without_company: tuple[int, ...] = ()
    joining: tuple[tuple[int, str, str], ...] = ()  # written, and yet to join: place, record ID, warning

    def places(self, length: int) -> Positions:
        return np.arange(length) if self.todo is None else unpacked(self.todo)


@dataclass(frozen=True)
class Confirm(Stage):
    """Every row has its result. Those that changed a record are checked against what it now holds."""

    changed: str  # packed places


def packed(places: Positions, length: int) -> str:
    return np.packbits(flagged(places, length)).tobytes().hex()


def unpacked(places: str) -> Positions:
    return np.flatnonzero(np.unpackbits(np.frombuffer(bytes.fromhex(places), np.uint8)))


def stage_of(state: State) -> Stage:
    fields: dict[str, Any] = dict(state)
    kinds = {kind.__name__: kind for kind in (MakeList, Upload, Watch, Outwait, Direct, Confirm)}
    return kinds[fields.pop("stage")](**fields)
