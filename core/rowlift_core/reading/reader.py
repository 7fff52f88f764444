"""Reading a file, whose format is decided by its content and never by its name."""

import errno
import re
import stat
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits, refusals
from rowlift_core.reading.delimited import read_delimited, report_separator
from rowlift_core.reading.excel_xml import NAMESPACE, excel_xml_tabs
from rowlift_core.reading.grid import Grid
from rowlift_core.reading.html_tables import html_tabs
from rowlift_core.reading.json_lines import read_json
from rowlift_core.reading.ods import ods_tabs
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.package import Package
from rowlift_core.reading.reports import REPORT_COLUMNS
from rowlift_core.reading.separators import SEPARATORS
from rowlift_core.reading.shaping import build_sheet
from rowlift_core.reading.sheet import Sheet
from rowlift_core.reading.text import (
    ENCODINGS,
    OPENING_BYTES,
    Source,
    choose_encoding,
    utf8_pieces,
    with_garbled_flagged,
    with_undecoded_flagged,
)
from rowlift_core.reading.workbook import read_workbook
from rowlift_core.reading.xlsb import xlsb_tabs
from rowlift_core.reading.xlsx import xlsx_tabs
from rowlift_core.watch import Watch

__all__ = ["ENCODINGS", "REPORT_COLUMNS", "SEPARATORS", "read_file", "read_pasted"]

_GZIP, _OLD_OFFICE, _PARQUET, _PDF = b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF-"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Pictures, and archives other than zip and gzip.
_OTHER_FILES = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|7z\xbc|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\{\\rtf")
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\})|\s*\[\s*\]\s*\Z|.*\n\s*\{".*":.*\}\s*\n\{"')
_MARKUP = re.compile(
    rb"\s*<(?:[?!]|(?:\w+:)?(?:html|head|meta|body|table|style|div|p|h\d|b|workbook)[\s>])", re.IGNORECASE
)
_SLOW_TO_SURVEY_BYTES = 32 * 1024**2
# Everything that a parser, ours or a library's, raises on bytes that are not what they claim to be.
_PARSING_ERRORS = (
    *(ValueError, LookupError, ArithmeticError, AssertionError, EOFError, SyntaxError, RuntimeError),
    *(struct.error, zlib.error, BadZipFile, pa.ArrowException),
)


def read_file(
    path: Path,
    options: ReadOptions | None = None,
    watch: Watch | None = None,
    first_rows: Callable[[Sheet], None] | None = None,
) -> Sheet:
    """Read a file as a table of text. For a long one, `first_rows` is given the opening rows early, once."""
    options, watch = options or ReadOptions(), watch or Watch()
    with _explained(path), ExitStack() as stack:
        source = _source(path, watch)
        if (
            first_rows
            and (source.gzipped or source.size > _SLOW_TO_SURVEY_BYTES)
            and (early := _early(source, options))
        ):
            with suppress(RowliftError):
                first_rows(build_sheet(path.name, early))
                first_rows = None
        sheet = build_sheet(path.name, _grid(source, options, stack), first_rows)
    watch.check()  # the last pieces are parsed after the last look at it
    return sheet


def read_pasted(text: str, options: ReadOptions | None = None) -> Sheet:
    options = (options or ReadOptions()).model_copy(update={"encoding": None})
    # A spreadsheet copies cells with tabs between them, so commas matter only in text that has no tabs.
    if options.separator is None and ("\t" in text or SEPARATORS.keys().isdisjoint(text.lstrip().partition("\n")[0])):
        options = options.model_copy(update={"separator": "\t"})
    source = Source.of(text.encode(errors="replace"), Watch())
    grid = read_delimited(utf8_pieces(source, "utf-8"), options)
    return build_sheet("Pasted cells", replace(grid, format="Pasted cells"))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise RowliftError(
            f"This computer ran out of memory while reading {path.name}. Close other programs, or split the "
            "file into smaller ones."
        ) from None
    except OSError as error:
        # Libraries report bad content as an OSError with no number, or by seeking to before the start.
        is_content = error.errno in (None, errno.EINVAL)
        raise (refusals.damaged(path.name) if is_content else refusals.cannot_open(path, error)) from error
    except _PARSING_ERRORS as error:
        raise refusals.damaged(path.name) from error


def _source(path: Path, watch: Watch) -> Source:
    about = path.stat()
    if stat.S_ISDIR(about.st_mode):
        raise IsADirectoryError(errno.EISDIR, "")
    if not stat.S_ISREG(about.st_mode):
        raise refusals.not_a_table()
    if path.name.startswith("~$") and about.st_size < 1024:
        raise refusals.is_lock_file(path.name)
    limits.check_bytes(about.st_size)
    source = Source(lambda: path.open("rb"), about.st_size, watch)
    return replace(source, gzipped=source.opening().startswith(_GZIP))


def _early(source: Source, options: ReadOptions) -> Grid | None:
    """The opening of a long text file, without waiting for the rest to be looked through."""
    opening = source.opening()
    if len(opening) < OPENING_BYTES or opening.startswith((*_ZIP, _OLD_OFFICE, _PARQUET, _PDF)):
        return None
    return _text_grid(Source.of(opening[: opening.rfind(b"\n") + 1], Watch()), options)


def _grid(source: Source, options: ReadOptions, stack: ExitStack, *, zipped: bool = False) -> Grid:
    opening = source.opening()
    if opening.lstrip().startswith(_PDF):
        raise refusals.is_pdf()
    if _OTHER_FILES.match(opening):
        raise refusals.not_a_table()
    if not opening.startswith((*_ZIP, _OLD_OFFICE, _PARQUET, _GZIP)):
        source.measure()
        return _text_grid(source, options)
    if zipped or source.gzipped:
        raise refusals.several_files()
    file = stack.enter_context(source.open())
    if opening.startswith(_PARQUET):
        from rowlift_core.reading.parquet import read_parquet

        return read_parquet(file, source.watch)
    if opening.startswith(_OLD_OFFICE):
        from rowlift_core.reading.xls import xls_tabs

        return read_workbook("Excel 97-2003 workbook", xls_tabs(file.read(), source.watch), options)
    package = Package(stack.enter_context(ZipFile(file)), source.watch)
    if package.is_encrypted():
        raise refusals.needs_password()
    if "content.xml" in package and b"spreadsheet" in package.read("mimetype"):
        return read_workbook("OpenDocument spreadsheet", ods_tabs(package), options)
    if "_rels/.rels" in package and "book" in (main := package.linked("officeDocument") or "").lower():
        if main.endswith(".bin"):
            return read_workbook("Excel binary workbook", xlsb_tabs(package, main), options)
        return read_workbook("Excel workbook", xlsx_tabs(package, main), options)
    return _grid(package.source(package.only_file()), options, stack, zipped=True)


def _text_grid(source: Source, options: ReadOptions) -> Grid:
    is_report = report_separator(source.opening()) is not None
    encoding = choose_encoding(source, None if is_report else options.encoding)
    grid = _decoded_grid(source, encoding, options.model_copy(update={"encoding": encoding}), is_report=is_report)
    # One stray byte is enough to make a UTF-8 file pass for a Western one.
    is_doubtful = encoding == "cp1252" and options.encoding is None
    return replace(grid, blocks=map(with_garbled_flagged, grid.blocks)) if is_doubtful else grid


def _decoded_grid(source: Source, encoding: str, options: ReadOptions, *, is_report: bool) -> Grid:
    pieces = partial(utf8_pieces, source, encoding)
    opening = next(pieces(), b"")
    if _JSON.match(opening) and not is_report:
        return read_json(pieces(), options)
    if is_report or not _MARKUP.match(opening):
        return read_delimited(pieces(), options)
    if re.search(rb"<(?:\w+:)?Workbook\b[^>]*%s" % NAMESPACE.encode(), opening):
        grid = read_workbook("Excel 2003 XML", excel_xml_tabs(pieces), options)
    else:
        grid = read_workbook("Web page", html_tabs(pieces), options)
    found = grid.found.model_copy(update={"encoding": encoding})
    return replace(grid, blocks=map(with_undecoded_flagged, grid.blocks), found=found)
