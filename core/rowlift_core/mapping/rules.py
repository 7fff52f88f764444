"""How one field is filled from the file."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def _as_text(value: object) -> object:
    """TOML lets people write `value = 3`, `true` or a date without quotes."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, dict | list | None) else str(value)


type Text = Annotated[str, BeforeValidator(_as_text)]


class Strict(BaseModel):
    """A part of a recipe: unchangeable, and intolerant of keys that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def changed(self, **changes: Any) -> Self:
        return self.model_validate({**dict(self), **changes})


class Rule(Strict):
    # The source is exactly one of these three.
    column: str | None = None
    columns: tuple[str, ...] = ()
    value: Text | None = None

    # Shaping, in this order.
    join: str = " "  # between `columns`; blank ones are skipped
    part: Literal["prefix", "first", "middle", "last", "suffix"] | None = None  # of a full name
    split: str | None = None  # between the items of a cell that lists several
    item: int | None = None  # keep only this item of the split cell, counting from 1
    case: Literal["upper", "lower", "title"] | None = None
    map: dict[str, Text] = {}  # the file's value -> the service's; "" leaves the cell out

    # Answers to questions about the whole column.
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None
    time_zone: str | None = None

    # Fixes that the user chose. Without them such rows are rejected.
    shorten: bool = False  # cut text to the field's length, and round extra decimal places
    remove_emoji: bool = False
    skip_invalid: bool = False  # send the row without a value that does not fit
    create: bool = False  # create unknown values in the service

    # What becomes of a stored value. "clear" also erases it when the cell is blank.
    write: Literal["replace", "fill-blanks", "clear"] = "replace"
    lift_opt_out: bool = False

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.column is not None) + bool(self.columns) + (self.value is not None) != 1:
            raise ValueError("give exactly one of column, columns and value")
        if self.item is not None and (self.item < 1 or not self.split):
            raise ValueError("item counts from 1, and needs split")
        return self

    def __hash__(self) -> int:
        return hash((self.column, self.columns, self.value))  # `map` cannot be hashed

    @property
    def sources(self) -> tuple[str, ...]:
        """The columns that this rule reads."""
        return self.columns if self.column is None else (self.column,)


@dataclass(frozen=True)
class Match:
    """One rule for one field. A field that holds several items may have several."""

    field: str
    rule: Rule
