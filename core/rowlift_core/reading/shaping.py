"""Turning the rows of any format into a Sheet."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import filled
from rowlift_core.columns import CHUNK_ROWS, NO_POSITIONS, Positions
from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.footers import CLOSING_ROWS, footer_numbers
from rowlift_core.reading.grid import Block, Grid, Row, positions
from rowlift_core.reading.headers import column_names
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reports import report_columns, restored, unguarded
from rowlift_core.reading.sheet import Damage, Sheet

FIRST_ROWS = 1_000


def build_sheet(name: str, grid: Grid, first_rows: Callable[[Sheet], None] | None = None) -> Sheet:
    blocks: list[Block] = []
    used: set[int] = set()
    rows = size = 0
    for read in grid.blocks:
        size += sum(texts.nbytes - 4 * len(texts) for texts in read.columns.values())
        limits.check_bytes(size)  # a value that a workbook or a Parquet file stores once may fill many cells
        block = _records(read, grid)
        if not len(block):
            continue
        rows += len(block)
        used.update(index for index, texts in block.columns.items() if filled(texts).any())
        limits.check_rows(rows)
        limits.check_columns(len(used | grid.header.keys()), rows)
        blocks.append(block)
        if first_rows and rows >= FIRST_ROWS:
            opening = [each.only(np.arange(len(each)) < FIRST_ROWS) for each in blocks]
            first_rows(_assemble(name, grid, opening, used))
            first_rows = None
    if not blocks:
        raise _nothing_to_read(name, grid)
    if grid.laid_out and not report_columns(grid.header):
        blocks[-1] = _with_footer(blocks, len(used))
    return _assemble(name, grid, blocks, used)


def _nothing_to_read(name: str, grid: Grid) -> RowliftError:
    place, other = name, "file"
    if len(grid.sheet_names) > 1:
        place, other = f'The sheet "{grid.found.sheet}" in {name}', "sheet or file"
    if grid.header:
        return RowliftError(f"{place} has a header but no rows under it. Add the rows, or choose another {other}.")
    return RowliftError(f"{place} is empty. Choose another {other}.")


def _records(block: Block, grid: Grid) -> Block:
    """The block without empty rows and repeats of the header."""
    added = report_columns(grid.header)
    keep = np.zeros(len(block), np.bool_)
    for index, texts in block.columns.items():
        if index not in added:
            keep |= filled(texts)
    if grid.laid_out and grid.header:
        keep[_header_repeats(block, grid.header)] = False
    block = block.only(keep)
    return restored(block, added) if added else block


def _header_repeats(block: Block, header: Row) -> Positions:
    """Files that were joined end to end, or printed in pages, carry their header again."""
    if not header.keys() <= block.columns.keys():
        return NO_POSITIONS
    same = None
    for index in sorted(block.columns, key=lambda index: index not in header):
        texts = block.columns[index] if same is None else block.columns[index].take(same)
        equal = pc.indices_nonzero(pc.equal(texts, header.get(index, ""))).to_numpy().astype(np.int64)
        same = equal if same is None else same[equal]
        if not len(same):
            break
    return NO_POSITIONS if same is None else same


def _with_footer(blocks: Sequence[Block], width: int) -> Block:
    closing: dict[int, Row] = {}
    for block in blocks[-2:]:
        closing |= block.rows(slice(-CLOSING_ROWS, None))
    footer = Flaw(Cause.FOOTER, positions(footer_numbers(closing, width)))
    return replace(blocks[-1], flaws=[*blocks[-1].flaws, footer])


def _assemble(name: str, grid: Grid, blocks: Sequence[Block], used: set[int]) -> Sheet:
    header, found = grid.header, grid.found
    added = report_columns(header)
    if added:
        header = dict(zip(header, unguarded(pa.array(header.values())).to_pylist(), strict=True))
        # A recipe saved from a report must still fit the file from which the report came.
        found = ReadOptions(hidden_rows=found.hidden_rows)
    names = column_names(header, sorted((used | header.keys()).difference(added)))
    numbers = np.concatenate([block.numbers for block in blocks])
    stored = frozenset[int]().union(*(block.stored_numbers for block in blocks))
    typed = frozenset[int]().union(*(block.typed_numbers for block in blocks))
    return Sheet(
        name=name,
        cells=pa.table({names[index]: _column(blocks, index) for index in names}),
        row_numbers=numbers,
        damage=tuple(_damage(blocks, numbers, names)),
        hidden=_locate(numbers, [block.hidden for block in blocks]),
        format=grid.format,
        found=found,
        sheet_names=grid.sheet_names,
        numeric_columns=frozenset(names[index] for index in stored - typed if index in names),
        is_report=bool(added),
    )


def _column(blocks: Sequence[Block], index: int) -> pa.ChunkedArray:
    chunks = []
    for block in blocks:
        texts = block.columns[index] if index in block.columns else pa.repeat("", len(block))
        chunks += [texts[start : start + CHUNK_ROWS] for start in range(0, len(texts), CHUNK_ROWS)]
    return pa.chunked_array(chunks, pa.string())


def _damage(blocks: Sequence[Block], numbers: Positions, names: dict[int, str]) -> Iterator[Damage]:
    groups: dict[tuple[Cause, int | None], list[Positions]] = defaultdict(list)
    for block in blocks:
        for flaw in block.flaws:
            groups[flaw.cause, flaw.column].append(flaw.numbers)
    for (cause, column), flawed in groups.items():
        rows = _locate(numbers, flawed)
        if len(rows) and (column is None or column in names):
            yield Damage(cause.title, cause.message, rows, None if column is None else names[column])


def _locate(numbers: Positions, wanted: Sequence[Positions]) -> Positions:
    """The positions of those wanted row numbers that are still in the table."""
    sought = np.unique(np.concatenate(wanted))
    found = np.searchsorted(numbers, sought)
    return found[numbers.take(found, mode="clip") == sought]
