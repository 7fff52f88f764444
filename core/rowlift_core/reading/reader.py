"""Reading a file, whose format is decided by its content and never by its name."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from rowlift_core.errors import RowliftError
from rowlift_core.reading.delimited import SEPARATORS, read_delimited
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.package import Package
from rowlift_core.reading.reports import REPORT_COLUMNS
from rowlift_core.reading.shaping import build_sheet
from rowlift_core.reading.sheet import Sheet
from rowlift_core.reading.text import ENCODINGS, Source, choose_encoding, utf8_pieces
from rowlift_core.reading.workbook import read_workbook
from rowlift_core.reading.xlsx import xlsx_tabs
from rowlift_core.watch import Watch

__all__ = ["ENCODINGS", "REPORT_COLUMNS", "SEPARATORS", "read_file", "read_pasted"]


def read_file(
    path: Path,
    options: ReadOptions | None = None,
    watch: Watch | None = None,
    first_rows: Callable[[Sheet], None] | None = None,
) -> Sheet:
    options, watch = options or ReadOptions(), watch or Watch()
    if not path.is_file():
        raise RowliftError(f"Rowlift cannot find {path}. Check the name and the folder.")
    source = Source(lambda: path.open("rb"), path.stat().st_size, watch)
    if source.opening().startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            package = Package(archive, watch)
            tabs = xlsx_tabs(package, package.linked("officeDocument") or "")
            return build_sheet(path.name, read_workbook("Excel workbook", tabs, options), first_rows)
    encoding = choose_encoding(source, options.encoding)
    options = options.model_copy(update={"encoding": encoding})
    return build_sheet(path.name, read_delimited(utf8_pieces(source, encoding), options), first_rows)


def read_pasted(text: str, options: ReadOptions | None = None) -> Sheet:
    data = text.encode(errors="replace")
    source = Source(lambda: io.BytesIO(data), len(data), Watch())
    return build_sheet("Pasted cells", read_delimited(utf8_pieces(source, "utf-8"), options or ReadOptions()))
