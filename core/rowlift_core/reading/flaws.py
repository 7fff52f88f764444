"""The reasons for which a row or a cell cannot be read faithfully."""

from dataclasses import dataclass
from enum import Enum

from rowlift_core.columns import Positions

ERROR_TEXT = r"#[A-Z/0_]+[!?]?|Err:\d+"  # as Excel and LibreOffice show one
# An accented letter or a curly quote in UTF-8, when its bytes are read one by one in the Western code page.
GARBLED_TEXT = "Ã[\xa1-\xbf‰–œŸ„‡]|â€[™œ“”˜]"


class Cause(Enum):
    TOO_MANY_CELLS = (
        "Too many cells",
        "This row has more cells than the file has columns, so its values may be under the wrong headings. "
        "Put each value in its own column, with quotes around any that contains the separator.",
    )
    BROKEN_QUOTE = (
        "Broken quote",
        'A quotation mark (") in this row is not closed properly, so its cells cannot be told apart. '
        "Close or remove the quote.",
    )
    UNDECODABLE = (
        "Unreadable characters",
        "This cell has characters that do not fit the file's encoding. Retype it, or choose another encoding.",
    )
    GARBLED = (
        "Garbled accents",
        "This cell's accents are garbled, because the file mixes two encodings. Retype it, or choose the encoding "
        "Unicode (UTF-8).",
    )
    ERROR_CELL = (
        "Spreadsheet error",
        "This cell shows an error, such as #N/A, in place of a value. Correct its formula or type the value.",
    )
    NO_RESULT = (
        "Formula with no result",
        "This cell is a formula whose result was not saved. Open the workbook in a spreadsheet program, let "
        "it calculate and save it again, or type the value.",
    )
    LOST_DIGITS = (
        "Digits lost",
        "This number is longer than the 15 digits that a spreadsheet keeps, so its last digits may be wrong. "
        "Format the column as Text and enter the value again.",
    )
    NOT_JSON = (
        "Not a JSON record",
        "This line is not one complete JSON object. Correct it, or export the file again.",
    )
    FOOTER = (
        "Totals or footer line",
        "This row looks like a total or a note under the table, not a record. Delete it from the file or, "
        "if it is a record, fill in its other cells.",
    )

    def __init__(self, title: str, message: str) -> None:
        self.title = title
        self.message = message


@dataclass(frozen=True, eq=False)
class Flaw:
    cause: Cause
    numbers: Positions  # row numbers, which unlike positions outlast the dropping of empty rows
    column: int | None = None
