"""How much Rowlift will read, and what it says past that."""

from rowlift_core.errors import RowliftError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_BYTES = 2 * 1024**3
MAX_ROW_BYTES = 16 * 1024**2
# Rows times columns. A sparse sheet can be tiny on disk and still fill the memory with empty cells.
MAX_CELLS = 1_000_000_000


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise RowliftError(
            f"This file has more than {MAX_ROWS:,} rows, which is Rowlift's limit. "
            "Split it into smaller files and upload them one at a time."
        )


def check_columns(columns: int, rows: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise RowliftError(
            f"This file has more than {MAX_COLUMNS:,} columns, which is Rowlift's limit. "
            "Delete the columns that you do not need and try again."
        )
    if columns * rows > MAX_CELLS:
        raise RowliftError(
            f"This file has more than {MAX_CELLS:,} cells, counting empty ones, which is Rowlift's limit. "
            "Delete the columns that you do not need, or split it into smaller files."
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise RowliftError(
            f"This file holds more than {MAX_BYTES / 1024**3:g} GB of data, which is Rowlift's limit. "
            "Split it into smaller files and upload them one at a time."
        )


def check_row_bytes(size: int) -> None:
    if size > MAX_ROW_BYTES:
        raise RowliftError(
            f"This file has a row of more than {MAX_ROW_BYTES // 1024**2} MB, which is Rowlift's limit for "
            "one row. Check that it is a table with one record on each line, and export it again."
        )
