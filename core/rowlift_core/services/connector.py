"""What a service must provide. A connector knows its protocol, and nothing of threads, waiting or storage."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.problems import Problem
from rowlift_core.columns import Column, Positions
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field
from rowlift_core.mapping.recipe import Recipe, Target
from rowlift_core.mapping.rules import Match
from rowlift_core.mapping.values.advice import closest_allowed
from rowlift_core.mapping.values.stored import comparable
from rowlift_core.services.api import Api
from rowlift_core.services.batches import Batch, Done, Next, Round, Rows, Work
from rowlift_core.words import listed, loose

# The decision that an ambiguous row is none of its candidates.
NEW_RECORD = "new"


@dataclass(frozen=True)
class Choice:
    """Something that the user can pick: a list, a campaign, one of the records that a row fits."""

    id: str
    name: str
    detail: str = ""  # what tells it from its neighbours: folder, key, row count


def pick(choices: Sequence[Choice], wanted: str, what: str) -> Choice:
    """The one choice that a recipe means, by ID or by name."""
    for found in (
        [choice for choice in choices if choice.id == wanted],
        [choice for choice in choices if choice.name == wanted],
        [choice for choice in choices if loose(wanted) in (loose(choice.name), loose(choice.id))],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            ids = listed((" ".join(filter(None, (one.id, one.detail and f"({one.detail})"))) for one in found), "or")
            raise RowliftError(f'More than one {what} is called "{wanted}". Give the ID of the one you mean: {ids}.')
    raise RowliftError(f'This account has no {what} "{wanted}". {_hint(wanted, [one.name for one in choices])}')


def _hint(wanted: str, names: Sequence[str]) -> str:
    if near := closest_allowed(wanted, names):
        return f'Did you mean "{near}"?'
    return f"Choose from {listed(names, 'or')}." if names else "Check the name, and that this account may see it."


@dataclass(frozen=True)
class Cost:
    calls: int
    seconds: float


@dataclass(frozen=True, eq=False)
class Found:
    """What the service holds for some rows, in their order."""

    record_ids: Column  # null where there is no record, or no single one
    stored: pa.Table  # the same columns as the rows, in each `Kind`'s form; null where empty
    problems: tuple[Problem, ...] = ()
    candidates: Mapping[int, tuple[Choice, ...]] = field(default_factory=dict)  # for rows with an AMBIGUOUS problem
    memos: Column | None = None  # text to freeze with each row, for `step` to use
    new_keys: Column | None = None  # rows with no record that share a value here would make the same one


@dataclass(frozen=True, eq=False)
class Sample:
    positions: Positions  # the rows that `found` describes, ascending
    found: Found
    scale: float  # how many of the file's rows each one that has a record stands for


@dataclass(frozen=True)
class Job:
    """A job in the service, as History shows it."""

    details: Mapping[str, str]
    can_delete: bool


class Destination(ABC):
    """One target in one account. Only `step` and `abandon` may write; any method may be called from any thread."""

    api: Api
    title: str  # completes "Send 120 rows to ...": 'the list "Spring expo"'
    pinned: Target  # the target by IDs, which opens this same destination for resume and undo
    fields: tuple[Field, ...]
    fixed: tuple[Match, ...] = ()  # hidden fields that the target itself fills, such as joining its list
    notices: tuple[str, ...] = ()  # what Review should say before any upload here
    irreversible: tuple[str, ...] = ()  # what undo cannot put back here
    batches_at_once: int = 1
    must_look_up: bool = False  # the upload cannot work without comparing every row
    can_look_up: bool = True  # False where rows have no key, so that every row is new
    only: Literal["create", "update"] | None = None  # when the target itself allows just one of the two
    rows_replaced: int | None = None  # in an overwrite, the exact number of rows held now
    refuses_singly: bool = False  # rows go one by one, so a run of refusals is worth a pause

    @property
    def overwrites(self) -> bool:
        return self.rows_replaced is not None

    def field(self, name: str) -> Field:
        """The field that a recipe means by `name`."""
        for spell in (str, loose):
            for one in self.fields:
                if spell(one.name) == spell(name):
                    return one
        offered = [one.name for one in self.fields if not one.hidden]
        raise RowliftError(f'There is no field "{name}" to fill in {self.title}. {_hint(name, offered)}')

    def field_for(self, match: Match) -> Field:
        """The same, where a recipe's rule may settle what its name leaves open."""
        return self.field(match.field)

    def known_values(self, field: Field) -> Sequence[str]:
        """What an unknown value of this field might be sent as, so far as is known without a call."""
        return field.allowed

    def missing(self, matched: Sequence[str]) -> list[Field]:
        """The fields that must still be matched."""
        return [one for one in self.fields if one.required and not one.hidden and one.name not in matched]

    def record_keys(self, values: pa.Table) -> list[Column]:
        """Rows that share a value in any of these columns are one record. Each row's key depends on it alone."""
        keys = [comparable(values[one.name], one) for one in self.fields if one.key and one.name in values.schema.names]
        return [pc.binary_join_element_wise(*keys, ITEM_SEPARATOR)] if len(keys) > 1 else keys

    def screen(self, values: pa.Table) -> tuple[pa.Table, Sequence[Problem]]:
        """The service's own rules about a whole row, without calling it: the rows as they can go, and their
        problems. Each row is judged alone."""
        return values, ()

    @abstractmethod
    def lookup_cost(self, values: pa.Table) -> Cost:
        """What `look_up` would take. May make a cheap read to find out."""

    @abstractmethod
    def look_up(self, values: pa.Table, decisions: Mapping[int, str], recipe: Recipe) -> Found:
        """Find each row's record. `decisions` gives some rows' record IDs outright, or NEW_RECORD."""

    def sample(self, values: pa.Table, calls: int, recipe: Recipe) -> Sample:
        """Look up as many rows as `calls` allows. Needed unless `must_look_up` is always set."""
        raise NotImplementedError

    def copy_everything(self) -> pa.Table:
        """Every row held, in every writable field. Needed where `rows_replaced` can be set."""
        raise NotImplementedError

    def forget_reads(self) -> None:  # noqa: B027 - most destinations remember nothing
        """Drop any records remembered from earlier lookups."""

    def creates(self, rows: Rows, recipe: Recipe) -> list[str]:
        """What sending these rows would add to the account's set-up: 'the list "Spring expo"'."""
        return []

    @abstractmethod
    def upload_cost(self, rows: Rows) -> Cost:
        """Roughly what sending these rows would take."""

    @abstractmethod
    def plan(self, so_far: Round, recipe: Recipe) -> list[Batch]:
        """The next round of batches, which may run side by side. Pure. It is asked again when they are all
        done, until it returns none."""

    @abstractmethod
    def step(self, work: Work, recipe: Recipe) -> Next | Done:
        """Advance a batch by any reads and then at most one `api.write`.

        The engine journals the write before it leaves. If the step then fails to return, because the reply
        was lost or the program died, `recover` is called with the same state. Otherwise the step may simply
        run again. Any other `RowliftError` ends the run, which can be resumed."""

    @abstractmethod
    def recover(self, work: Work, recipe: Recipe) -> Next | Done:
        """With reads alone, settle a step whose write may or may not have happened."""

    def abandon(self, work: Work) -> Next | None:
        """The user pressed Stop: withdraw what the service has not started on, and say where to resume."""
        return None


class Connector[A: Api](ABC):
    """One account of one service."""

    api_type: ClassVar[type[Api]]

    def __init__(self, api: A) -> None:
        self.api = api

    @abstractmethod
    def test(self) -> str:
        """Sign in and read something. Returns a sentence that says what was reached."""

    @abstractmethod
    def choices(self, key: str, target: Target, search: str = "") -> list[Choice]:
        """What the `Target` key may be, given the rest of the target so far."""

    @abstractmethod
    def open(self, target: Target) -> Destination:
        """Read the target's live fields. Creates nothing."""

    def job(self, job_id: str) -> Job:
        raise NotImplementedError

    def delete_job(self, job_id: str) -> None:
        raise NotImplementedError
