"""The rows of an upload on disk, as they were before its first write."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa

from rowlift_core.columns import CHUNK_ROWS, NO_POSITIONS, Positions, blank_table
from rowlift_core.errors import RowliftError
from rowlift_core.files import replacing
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.sheet import Damage, Sheet
from rowlift_core.services.batches import Rows
from rowlift_core.upload.ledger import Verdicts

_ROWS, _SOURCE, _COPY = "rows.arrow", "source.arrow", "copy.arrow"


@dataclass(frozen=True, eq=False)
class Frozen:
    rows: Rows
    verdicts: Verdicts


def freeze(folder: Path, frozen: Frozen, source: Sheet, copy: pa.Table | None) -> None:
    """`source` is the user's own cells, for the report, and `copy` is everything that an overwrite replaces."""
    rows, verdicts = frozen.rows, frozen.verdicts
    parts = {"values": rows.values}
    if rows.changes is not rows.values:
        parts |= {"changes": rows.changes, "stored": rows.stored}
    columns = {f"{part}:{name}": table[name] for part, table in parts.items() for name in table.column_names}
    columns |= {"record_ids": rows.record_ids, "memos": rows.memos, **vars(verdicts)}
    flags = {"compared": str(int(rows.compared)), "undoing": str(int(rows.undoing))}
    _save(folder / _ROWS, pa.table(columns, metadata=flags))
    damage = [{**vars(one), "rows": one.rows.tolist()} for one in source.damage]
    about = {"name": source.name, "numeric_columns": sorted(source.numeric_columns), "damage": damage}
    _save(folder / _SOURCE, source.cells.replace_schema_metadata({"sheet": json.dumps(about)}))
    if copy is not None:
        _save(folder / _COPY, copy)


def thaw(folder: Path) -> Frozen:
    table = _load(folder / _ROWS)

    def part(prefix: str) -> pa.Table:
        return pa.table(
            {name.removeprefix(prefix): table[name] for name in table.column_names if name.startswith(prefix)}
        )

    values, changes, stored = part("values:"), part("changes:"), part("stored:")
    if not changes.num_columns:
        changes, stored = values, blank_table(values.column_names, len(table))
    compared, undoing = (table.schema.metadata[flag] == b"1" for flag in (b"compared", b"undoing"))
    return Frozen(
        Rows(values, changes, stored, table["record_ids"], table["memos"], compared, undoing), _verdicts(table)
    )


def load_verdicts(folder: Path) -> Verdicts:
    """Without the rows' values, which are most of the file."""
    return _verdicts(_load(folder / _ROWS, [field.name for field in fields(Verdicts)]))


def _verdicts(table: pa.Table) -> Verdicts:
    numbers, codes, leads, joining = (table[name].to_numpy() for name in ("numbers", "codes", "leads", "joining"))
    return Verdicts(numbers, codes, table["reasons"], leads, joining)


def load_source(folder: Path, numbers: Positions) -> Sheet:
    cells = _load(folder / _SOURCE)
    about = json.loads(cells.schema.metadata[b"sheet"])
    return Sheet(
        name=about["name"],
        cells=cells.replace_schema_metadata(),
        row_numbers=numbers,
        damage=tuple(Damage(**{**one, "rows": np.array(one["rows"], np.int64)}) for one in about["damage"]),
        hidden=NO_POSITIONS,
        format="Rows kept from an upload",
        found=ReadOptions(),
        numeric_columns=frozenset(about["numeric_columns"]),
    )


def is_frozen(folder: Path) -> bool:
    return (folder / _ROWS).exists()


def load_copy(folder: Path) -> pa.Table:
    return _load(folder / _COPY)


def _save(path: Path, table: pa.Table) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with (
        replacing(path) as draft,
        pa.OSFile(str(draft), "wb") as sink,
        pa.ipc.new_file(sink, table.schema, options=options) as writer,
    ):
        # Columns are cut into chunks at different rows; joining each stretch keeps the file's batches whole.
        for start in range(0, len(table), CHUNK_ROWS):
            writer.write_table(table[start : start + CHUNK_ROWS].combine_chunks())


def _load(path: Path, only: Sequence[str] = ()) -> pa.Table:
    try:
        with pa.OSFile(str(path)) as source:
            wanted = list(map(pa.ipc.open_file(source).schema.names.index, only))
            return pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(included_fields=wanted)).read_all()
    except (OSError, pa.ArrowInvalid) as error:
        raise RowliftError(
            "The rows kept for this upload are gone or unreadable. Open the original file to send it again."
        ) from error
