"""Tables as one JSON object per line, on standard output."""

import sys
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

import orjson
import pyarrow as pa

from rowlift_core.comparing.comparison import Comparison
from rowlift_core.mapping.fields import ITEM_SEPARATOR

_BLOCK_ROWS = 10_000


def print_objects(objects: Iterable[object]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(orjson.dumps(one, option=orjson.OPT_APPEND_NEWLINE) for one in objects)
    sys.stdout.buffer.flush()


def rows_of(table: pa.Table) -> Iterable[dict[str, str]]:
    for block in table.to_batches(_BLOCK_ROWS):
        yield from block.to_pylist()


def as_sent(table: pa.Table) -> Iterable[dict[str, object]]:
    """Blank cells are left out, as they are from the upload."""
    for row in rows_of(table):
        yield {name: _value(text) for name, text in row.items() if text is not None}


def changes_of(comparison: Comparison) -> Iterable[dict[str, object]]:
    for position, cells in groupby(rows_of(comparison.cells(with_new=True)), itemgetter("position")):
        yield {
            "row": int(comparison.checked.ranking.numbers[position]),
            "action": "create" if comparison.new[position] else "update",
            "fields": {cell["field"]: {"old": _value(cell["old"]), "new": _value(cell["new"])} for cell in cells},
        }


def _value(text: str | None) -> object:
    return text.split(ITEM_SEPARATOR) if text and ITEM_SEPARATOR in text else text or None
