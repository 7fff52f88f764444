"""Saving a table of text as a file that Excel opens safely and Rowlift reads back unchanged."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rowlift_core.buffers import bytes_of, matching, redone, sizes_of
from rowlift_core.columns import Mask, joined
from rowlift_core.errors import RowliftError
from rowlift_core.files import replacing
from rowlift_core.reading.grid import column_letters
from rowlift_core.reading.reports import CONTINUED, FORMULA, GUARD, LONG_CELLS_SHEET, with_notes
from rowlift_core.watch import Watch

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767  # in UTF-16 units, of which a character may take two

_BATCH_CELLS = 250_000
_BATCH_BYTES = 32 * 1024**2
# Excel drops the leading zeros of a number in a CSV file, and the end of a long one. A tab after it keeps it text.
_FRAGILE_NUMBER = r"^(?:0\d[\d.,]*|\d{12,}|\d+[eE]\d+)$"
_NOT_XML = r"[\x00-\x08\x0b-\x1f" "\ufffe\uffff]|_x[0-9A-Fa-f]{4}"

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TEXT_STYLE, _HEADER_STYLE = 1, 2
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}"><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
    '<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)

type _Batch = list[pa.Array]


def save_table(path: Path, table: pa.Table, watch: Watch | None = None) -> None:
    """Write `table` as .csv or .xlsx, completely or not at all."""
    write = {".csv": _write_csv, ".xlsx": _write_workbook}.get(path.suffix.lower())
    if write is None:
        raise RowliftError(f"Rowlift cannot save {path.name}. Give it a name that ends in .xlsx or .csv.")
    with replacing(path) as draft:
        write(draft, with_notes(table), watch or Watch())


def _batches(table: pa.Table, watch: Watch, rows: range) -> Iterator[_Batch]:
    """The header, then the rows, in batches small enough to report progress and to cancel."""
    yield [pa.array([name], pa.string()) for name in table.column_names]
    row_bytes = table.nbytes // max(1, table.num_rows)
    step = max(1, min(_BATCH_CELLS // max(1, table.num_columns), _BATCH_BYTES // max(1, row_bytes)))
    for start in rows[::step]:
        watch.report("Saving the file", start / table.num_rows)
        batch = table.slice(start, min(step, rows.stop - start))
        yield [column.cast(pa.string()).combine_chunks().fill_null("") for column in batch.columns]


def _surrounded(texts: pa.Array, which: Mask, before: str, after: str) -> pa.Array:
    return pc.if_else(which, joined(before, texts, after), texts) if which.any() else texts


def _write_csv(path: Path, table: pa.Table, watch: Watch) -> None:
    options = csv.WriteOptions(include_header=False, eol="\r\n")
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it Excel garbles accents
        for batch in _batches(table, watch, range(table.num_rows)):
            csv.write_csv(pa.table([_for_csv(texts) for texts in batch], table.column_names), file, options)


def _for_csv(texts: pa.Array) -> pa.Array:
    if not matching(texts, f"^{FORMULA}|{_FRAGILE_NUMBER}").any():
        return texts
    could_run = matching(texts, f"^{FORMULA}") & ~matching(texts, r"^-(?:0|[1-9]\d{0,10})(?:\.\d+)?$")
    return _surrounded(_surrounded(texts, could_run, GUARD, ""), matching(texts, _FRAGILE_NUMBER), "", "\t")


def _write_workbook(path: Path, table: pa.Table, watch: Watch) -> None:
    """The XML is put together a column at a time, which is many times faster than a library's call per cell."""
    names: list[str] = []
    endings: list[str] = []
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for start in range(0, max(1, table.num_rows), SHEET_ROWS - 1):
            names.append(f"Rows {len(names) + 1}" if names else "Rows")
            batches = _batches(table, watch, range(start, min(table.num_rows, start + SHEET_ROWS - 1)))
            fitted = ([_for_workbook(texts, endings) for texts in batch] for batch in batches)
            _write_sheet(archive, len(names), table, fitted)
        if endings:
            names.append(LONG_CELLS_SHEET)
            rest = _long_cells(endings)
            _write_sheet(archive, len(names), rest, _batches(rest, watch, range(rest.num_rows)))
        for part, xml in _describing_parts(names).items():
            archive.writestr(part, _XML + xml)


def _for_workbook(texts: pa.Array, endings: list[str]) -> pa.Array:
    def shortened(text: str) -> str:
        if len(text.encode("utf-16-le")) <= CELL_LENGTH * 2:
            return text
        keep = CELL_LENGTH // 2 - 2 * len(CONTINUED)
        endings.append(text[keep:])
        return text[:keep] + CONTINUED.format(len(endings))

    # A workbook's text cannot run, but a cell that looks guarded must not lose its apostrophe when read back.
    texts = _surrounded(texts, matching(texts, f"^{GUARD}{FORMULA}"), GUARD, "")
    return redone(texts, sizes_of(texts) > CELL_LENGTH, shortened)


def _long_cells(endings: Sequence[str]) -> pa.Table:
    step = CELL_LENGTH // 2 - 1
    return pa.Table.from_pylist(
        [
            {"Number": str(number), "Rest of the text, in brackets": f"[{text[start : start + step]}]"}
            for number, text in enumerate(endings, 1)
            for start in range(0, len(text), step)
        ]
    )


def _write_sheet(archive: ZipFile, number: int, table: pa.Table, batches: Iterator[_Batch]) -> None:
    widths = "".join(
        f'<col min="{index}" max="{index}" width="{_width(name, column)}" style="{_TEXT_STYLE}" customWidth="1"/>'
        for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True), 1)
    )
    opening = (
        f'{_XML}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )
    # Only when it may be needed, since some spreadsheet programs cannot open the 64-bit form.
    may_be_huge = 6 * table.nbytes + 90 * table.num_columns * min(table.num_rows, SHEET_ROWS) > 2**31
    with archive.open(f"xl/worksheets/sheet{number}.xml", "w", force_zip64=may_be_huge) as part:
        part.write(opening.encode())
        row = 1
        for batch in batches:
            part.write(_rows_xml(batch, row))
            row += len(batch[0])
        part.write(b"</sheetData></worksheet>")


def _width(name: str, column: pa.ChunkedArray) -> int:
    longest = pc.max(pc.utf8_length(column[:500].cast(pa.string()))).as_py() or 0
    return min(60, max(10, len(name) + 3, longest + 2))


def _rows_xml(batch: _Batch, first: int) -> bytes:
    numbers = pa.array(np.arange(first, first + len(batch[0]))).cast(pa.string())
    opening = f'" s="{_HEADER_STYLE if first == 1 else _TEXT_STYLE}" t="inlineStr"><is><t xml:space="preserve">'
    cells = []
    for index, texts in enumerate(batch):
        cell = joined(f'<c r="{column_letters(index)}', numbers, opening, _escaped(texts), "</t></is></c>")
        cells.append(pc.if_else(pc.equal(texts, ""), "", cell))
    return bytes_of(joined('<row r="', numbers, '">', *cells, "</row>")).tobytes()


def _escaped(texts: pa.Array) -> pa.Array:
    def spelled(text: str) -> str:
        return re.sub(_NOT_XML, lambda found: f"_x{ord(found[0][0]):04X}_{found[0][1:]}", text)

    data = bytes_of(texts).tobytes()
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        if character.encode() in data:
            texts = pc.replace_substring(texts, character, entity)
    return redone(texts, matching(texts, _NOT_XML), spelled)


def _describing_parts(names: Sequence[str]) -> dict[str, str]:
    def links(*targets: tuple[str, str]) -> str:
        items = "".join(
            f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{items}</Relationships>'

    parts = [("worksheet", f"worksheets/sheet{number + 1}.xml") for number in range(len(names))]
    parts.append(("styles", "styles.xml"))
    types = "".join(
        f'<Override PartName="/xl/{part}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, part in [("sheet.main", "workbook.xml"), *parts]
    )
    sheets = "".join(
        f'<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>' for number, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links(*parts),
        "xl/styles.xml": _STYLES,
    }
