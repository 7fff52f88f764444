"""The error report: the user's own columns, then each row's number, result and reason."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from rowlift_core.columns import Positions, numerals, take, take_rows
from rowlift_core.errors import RowliftError
from rowlift_core.exporting import save_table
from rowlift_core.reading.reader import REPORT_COLUMNS
from rowlift_core.services.batches import Result
from rowlift_core.upload.ledger import Results
from rowlift_core.watch import Watch

# After a check, a row that would be sent has no result yet.
_RESULT_NAMES = [*(result.value for result in Result), "ready"]


def report_table(cells: pa.Table, results: Results, positions: Positions) -> pa.Table:
    table = take_rows(cells, positions)
    added = (
        numerals(results.numbers[positions]),
        pa.array(_RESULT_NAMES).take(results.codes[positions]),
        take(results.reasons, positions),
    )
    for name, column in zip(REPORT_COLUMNS, added, strict=True):
        table = table.append_column(name, column)
    return table


def check_export_path(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, a place that cannot or must not be written."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise RowliftError(f"Rowlift saves {path.name} only as .xlsx or .csv. End its name with one of those.")
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise RowliftError(f"There is no folder to save {path} in. Choose another place.")
    if path.exists() and any(one and one.exists() and path.samefile(one) for one in inputs):
        raise RowliftError(
            f"{path.name} is the file that you loaded, and Rowlift never changes it. Choose another name."
        )


def save_report(path: Path, cells: pa.Table, results: Results, source: Path | None, watch: Watch | None = None) -> int:
    """Returns the number of rows in the report."""
    check_export_path(path, [source])
    positions = results.reported
    save_table(path, report_table(cells, results, positions), watch)
    return len(positions)
