"""What all workbooks share: choosing the sheet and finding its header."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.grid import Block, Grid, Row
from rowlift_core.reading.headers import OPENING_ROWS, PLAINLY_A_TABLE, header_number, table_likeness
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reports import LONG_CELLS_SHEET, rejoined, report_columns
from rowlift_core.words import listed, loose


@dataclass(frozen=True)
class Tab:
    name: str
    blocks: Callable[[], Iterator[Block]]
    visible: bool = True


@dataclass(frozen=True)
class _Opened:
    """A sheet of which only the opening has been read."""

    tab: Tab
    rows: dict[int, Row]
    blocks: Iterator[Block]

    @property
    def report_header(self) -> Row:
        return next((row for row in self.rows.values() if report_columns(row)), {})

    def below(self, header: int) -> Iterator[Block]:
        return (block.only(block.numbers > header) for block in self.blocks)


def read_workbook(format_name: str, tabs: Sequence[Tab], options: ReadOptions) -> Grid:
    if not tabs:
        raise RowliftError("This file has no table in it. Choose another file.")
    opened = _choose(tabs, options)
    header = header_number(opened.rows, options.header_row)
    return Grid(
        format=format_name,
        header=opened.rows.get(header, {}),
        blocks=_report_blocks(opened, header, tabs) if opened.report_header else opened.below(header),
        found=ReadOptions(sheet=opened.tab.name, header_row=header, hidden_rows=options.hidden_rows),
        sheet_names=tuple(tab.name for tab in tabs if tab.visible or tab is opened.tab),
    )


def _open(tab: Tab, options: ReadOptions | None = None) -> _Opened:
    wanted = OPENING_ROWS + ((options and options.header_row) or 0)
    blocks = tab.blocks()
    seen: list[Block] = []
    rows: dict[int, Row] = {}
    for block in blocks:
        seen.append(block)
        rows |= block.rows(slice(wanted - len(rows)))
        if len(rows) >= wanted:
            break
    return _Opened(tab, rows, chain(seen, blocks))


def _choose(tabs: Sequence[Tab], options: ReadOptions) -> _Opened:
    shown = [tab for tab in tabs if tab.visible] or tabs
    if options.sheet is None:
        best, best_likeness = None, -1
        for tab in shown:
            opened = _open(tab, options)
            likeness = PLAINLY_A_TABLE if opened.report_header else table_likeness(opened.rows)
            if likeness > best_likeness:
                best, best_likeness = opened, likeness
            if likeness == PLAINLY_A_TABLE:
                break
        return best or opened
    named = [tab for tab in tabs if tab.name == options.sheet] or [
        tab for tab in tabs if loose(tab.name) == loose(options.sheet)
    ]
    if named and not (opened := _open(named[0], options)).report_header:
        return opened
    # A report is loaded with the recipe of the file that it came from, which names that file's sheet.
    if (first := _open(shown[0], options)).report_header:
        return first
    if named:
        return opened
    names = listed(f'"{tab.name}"' for tab in shown)
    raise RowliftError(f'This workbook has no sheet named "{options.sheet}". Choose one of its own: {names}.')


def _report_blocks(first: _Opened, header: int, tabs: Sequence[Tab]) -> Iterator[Block]:
    """A report's sheets as one table, numbered as if each went on from the one before."""
    endings = _long_cell_endings(tabs)
    last = 0
    for tab in tabs[tabs.index(first.tab) :]:
        opened = first if tab is first.tab else _open(tab)
        if opened.report_header != first.report_header:
            continue
        own_header = header_number(opened.rows, None)
        shift = max(last, header) - own_header
        for block in opened.below(own_header):
            if endings:
                columns = {index: rejoined(texts, endings) for index, texts in block.columns.items()}
                block = replace(block, columns=columns)
            if len(block):
                last = int(block.numbers[-1]) + shift
                yield block.renumbered(shift)


def _long_cell_endings(tabs: Sequence[Tab]) -> dict[str, str]:
    parts: dict[str, list[str]] = defaultdict(list)
    size = 0
    for block in chain.from_iterable(tab.blocks() for tab in tabs if tab.name == LONG_CELLS_SHEET):
        for row in block.rows(slice(None)).values():
            text = row.get(1, "")[1:-1]  # in brackets, which protect spaces at either end
            parts[row.get(0, "")].append(text)
            size += len(text)
        limits.check_bytes(size)
    return {number: "".join(texts) for number, texts in parts.items()}
