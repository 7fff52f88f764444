"""What History knows about an upload without opening its rows."""

from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rowlift_core.accounts import Account
from rowlift_core.mapping.recipe import Recipe, Service
from rowlift_core.services.batches import Result

SUMMARY_VERSION = 1


class Standing(StrEnum):
    UNFINISHED = auto()
    FINISHED = auto()
    GIVEN_UP = auto()  # by the user, or because the same rows were sent again


class AccountLabel(BaseModel):
    """An account without its secret."""

    name: str
    service: Service
    url: str
    client_id: str
    business_unit: str
    practice: bool


class Summary(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    file_name: str
    file_path: Path | None
    fingerprint: str
    label: AccountLabel
    title: str  # of the destination
    recipe: Recipe  # with the target pinned
    rows: int
    started: datetime
    expected_seconds: float
    # What undo would work from: each row's earlier values, or a copy of all that an overwrite replaced.
    undo_from: Literal["values", "copy"] | None = None
    undoes: str | None = None  # the ID of the upload that this one reverses
    standing: Standing = Standing.UNFINISHED
    ended: datetime | None = None  # None while it runs, and after a crash
    message: str = ""  # why the last run ended early
    totals: dict[Result, int] | None = None  # as of the last run that ended

    @property
    def account(self) -> Account:
        return Account(**dict(self.label))
