"""Excel's .xlsx and .xlsm workbooks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import filled, matching, replaced, sizes_of
from rowlift_core.columns import Positions, joined
from rowlift_core.reading import limits
from rowlift_core.reading.cells import Cells, Kind
from rowlift_core.reading.grid import Block, positions
from rowlift_core.reading.numbers import BUILT_IN_FORMATS, iso_moments
from rowlift_core.reading.package import Package, attributes
from rowlift_core.reading.tags import Tags, whole_elements
from rowlift_core.reading.workbook import Tab

_TRUE = ("1", "true")
_TYPES = ("n", "s", "inlineStr", "str", "b", "e", "d")
_NUMBER, _SHARED, _INLINE, _FORMULA_TEXT, _BOOLEAN, _ERROR, _DATE = range(len(_TYPES))


class _SharedStrings:
    """Read only as far as they are needed, so that the first rows need not wait for the last."""

    def __init__(self, pieces: Iterable[bytes] | None) -> None:
        self._unread = whole_elements(pieces, b"sst", b"si") if pieces else iter(())
        self._chunks: list[pa.Array] = []
        self._starts = [0]

    def take(self, indices: Positions) -> pa.Array:
        while indices.max() >= self._starts[-1]:
            tags = next(self._unread, None)
            if tags is None:
                raise ValueError("a cell refers to text that is not there")
            self._chunks.append(tags.strings(tags.named(b"si")))
            self._starts.append(self._starts[-1] + len(self._chunks[-1]))
        homes = np.searchsorted(self._starts, indices, "right") - 1
        groups = [(home, np.flatnonzero(homes == home)) for home in np.flatnonzero(np.bincount(homes))]
        wanted = [(self._chunks[home], indices[group] - self._starts[home]) for home, group in groups]
        # One long string, used by many cells, could unfold to any size.
        limits.check_bytes(sum(4 * int(sizes_of(chunk)[local].sum()) for chunk, local in wanted))
        order = np.empty(len(indices), np.int64)
        order[np.concatenate([group for _, group in groups])] = np.arange(len(indices))
        return pa.concat_arrays([chunk.take(local) for chunk, local in wanted]).take(order)


@dataclass(frozen=True)
class _Book:
    package: Package
    strings: _SharedStrings
    codes: list[str]  # the different number formats
    styles: dict[str, int]  # for each style, its index in `codes`
    from_1904: bool
    # Programs that write formulas without working them out store 0 and ask Excel to calculate on opening.
    uncalculated: bool


def xlsx_tabs(package: Package, main: str) -> list[Tab]:
    root = package.xml(main)
    links = package.links(main)
    strings = package.linked("sharedStrings", main)
    by_style = _number_formats(package, package.linked("styles", main))
    codes = list(dict.fromkeys(["", *by_style]))
    book = _Book(
        package,
        _SharedStrings(package.pieces(strings, quietly=True) if strings else None),
        codes,
        {str(style): codes.index(code) for style, code in enumerate(by_style)},
        from_1904=any(each.get("date1904") in _TRUE for each in root.iterfind("{*}workbookPr")),
        uncalculated=any(each.get("fullCalcOnLoad") in _TRUE for each in root.iterfind("{*}calcPr")),
    )
    return [
        Tab(sheet["name"], partial(_blocks, book, link.part), sheet.get("state", "visible") == "visible")
        for sheet in map(attributes, root.iterfind("{*}sheets/{*}sheet"))
        if (link := links.get(sheet.get("id", ""))) and link.kind == "worksheet"
    ]


def _number_formats(package: Package, part: str | None) -> list[str]:
    if part is None:
        return []
    root = package.xml(part)
    codes = dict(BUILT_IN_FORMATS)
    for each in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[int(each.get("numFmtId", 0))] = each.get("formatCode", "")
    return [codes.get(int(style.get("numFmtId", 0)), "") for style in root.iterfind("{*}cellXfs/{*}xf")]


def _blocks(book: _Book, part: str) -> Iterator[Block]:
    last = 0
    for tags in whole_elements(book.package.pieces(part), b"worksheet", b"row"):
        rows = tags.named(b"row")
        if not len(rows):
            continue
        numbers, hidden = _row_numbers(tags, rows, last)
        if numbers.min() <= last:
            raise ValueError("rows are out of order")
        last = int(numbers.max())
        if len(cells := tags.named(b"c")):
            yield _cells(book, tags, cells, numbers[np.searchsorted(rows, cells) - 1], hidden).block()


def _row_numbers(tags: Tags, rows: Positions, last: int) -> tuple[Positions, Positions]:
    """Each row's number, and the numbers of those that are hidden."""
    texts = tags.between(tags.starts[rows], tags.ends[rows])
    stated = pc.struct_field(pc.extract_regex(texts, r"""\sr\s*=\s*["'](?P<r>\d+)"""), "r")
    numbers = _counted_on(stated.cast(pa.int64()).fill_null(-1).to_numpy(), np.arange(len(rows)) == 0, last + 1)
    return numbers, numbers[matching(texts, r"""\s(hidden\s*=\s*["'](1|true)|ht\s*=\s*["']0["'])""")]


def _counted_on(stated: Positions, restarts: np.ndarray, first: int) -> Positions:
    """A row or cell that does not state its place (-1) comes straight after the one before."""
    stated = np.where(restarts & (stated < 0), first, stated)
    steps = np.arange(len(stated))
    anchors = np.maximum.accumulate(np.where(stated >= 0, steps, 0))
    return np.asarray(stated[anchors] + steps - anchors, np.int64)


def _references(tags: Tags, cells: Positions) -> tuple[Positions, Positions]:
    """The column of each cell that opens `<c r="B7"`, else -1, and where its other attributes start."""
    codes, starts = tags.codes, tags.starts[cells]
    usual = (codes[starts + 3] == ord("r")) & (codes[starts + 4] == ord("=")) & (codes[starts + 5] == ord('"'))
    at = np.where(usual, starts + 6, starts)
    columns = np.zeros(len(cells), np.int64)
    for _ in range(3):
        letters = codes[at] - np.uint8(ord("A"))
        columns = np.where(letters < 26, columns * 26 + letters + 1, columns)
        at += letters < 26
    while (digits := codes[at] - np.uint8(ord("0")) < 10).any():
        at += digits
    return columns - 1, at


def _column(reference: str) -> int:
    column = 0
    for letter in re.sub("[^A-Z]", "", reference.upper())[:3]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return column - 1


def _cells(book: _Book, tags: Tags, cells: Positions, rows: Positions, hidden: Positions) -> Cells:
    columns, rest = _references(tags, cells)
    sets, which = tags.attributes(rest, cells)
    if columns.min() < 0:
        columns = np.maximum(columns, positions(_column(each.get("r", "")) for each in sets)[which])
        columns = _counted_on(columns, np.diff(rows, prepend=-1) != 0, 0)
    types = positions(_TYPES.index(each.get("t", "n")) for each in sets)[which]

    def within_cells(name: bytes) -> tuple[pa.Array, np.ndarray]:
        """The text of each cell's child element of this name, and which cells have one."""
        children = tags.named(name)
        children = children[children > cells[0]]
        places = np.full(len(cells), len(children))
        places[np.searchsorted(cells, children) - 1] = np.arange(len(children))
        return pa.concat_arrays([tags.contents(children), pa.array([""])]).take(places), places < len(children)

    texts, has_value = within_cells(b"v")
    stored = filled(texts)
    is_number = (types == _NUMBER) & stored
    values = np.zeros(len(cells))
    values[is_number] = np.nan_to_num(pc.ascii_trim_whitespace(texts.filter(is_number)).cast(pa.float64()).to_numpy())
    kinds = np.select([is_number, types == _ERROR], [Kind.NUMBER, Kind.ERROR], Kind.TEXT)

    if (shared := (types == _SHARED) & stored).any():
        texts = replaced(
            texts, shared, book.strings.take(texts.filter(shared).cast(pa.uint32()).to_numpy().astype(np.int64))
        )
    if (inline := (types == _INLINE) & ~stored).any():
        texts = replaced(texts, inline, tags.strings(cells).filter(inline))
    if (booleans := (types == _BOOLEAN) & stored).any():
        texts = replaced(texts, booleans, texts.filter(booleans).cast(pa.bool_()).cast(pa.string()))
    if (dates := types == _DATE).any():
        texts = replaced(texts, dates, iso_moments(pc.ascii_rtrim(texts.filter(dates), "Z")))
    if len(tags.named(b"f")):
        formulas, is_formula = within_cells(b"f")
        is_result = stored | inline | (has_value & (types == _FORMULA_TEXT))
        is_placeholder = book.uncalculated & is_number & (values == 0)
        missing = is_formula & (~is_result | is_placeholder)
        kinds[missing] = Kind.NO_RESULT
        texts = replaced(texts, missing, joined("=", formulas.filter(missing)))
    formats = positions(book.styles.get(each.get("s", "0"), 0) for each in sets)[which]
    return Cells(rows, columns, kinds, texts, values, formats, book.codes, hidden, book.from_1904)
