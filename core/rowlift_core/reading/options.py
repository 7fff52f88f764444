"""The choices made in reading a file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    """The `[file]` table of a recipe. Whatever is left out is found from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None
    # As a spreadsheet numbers it; 0 means that the file has no header row.
    header_row: Annotated[int, Field(ge=0)] | None = None
    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    encoding: str | None = None
    hidden_rows: Literal["include", "skip"] | None = None
