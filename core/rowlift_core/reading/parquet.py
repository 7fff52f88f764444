"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet, types

from rowlift_core.columns import joined
from rowlift_core.reading import limits
from rowlift_core.reading.cleaning import SPACES, cleaned
from rowlift_core.reading.grid import Block, Grid
from rowlift_core.reading.json_lines import ITEM_JOINER, as_text
from rowlift_core.reading.numbers import in_full, iso_moments, shown_numbers, without_spare_zeros
from rowlift_core.reading.options import ReadOptions
from rowlift_core.watch import Watch

_BATCH_CELLS = 400_000
_PANDAS_INDEX = "__index_level_"


def read_parquet(stored: IO[bytes], watch: Watch) -> Grid:
    file = parquet.ParquetFile(stored, pre_buffer=False)
    about = file.metadata
    limits.check_rows(about.num_rows)
    limits.check_columns(about.num_columns, about.num_rows)
    limits.check_bytes(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    names = _flat(file.schema_arrow.empty_table()).column_names
    header = {index: name.strip(SPACES) for index, name in enumerate(names) if name.strip(SPACES)}
    return Grid("Parquet", header, _blocks(file, watch), ReadOptions(), laid_out=False)


def _flat(table: pa.Table) -> pa.Table:
    while any(types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table.select([at for at, name in enumerate(table.column_names) if not name.startswith(_PANDAS_INDEX)])


def _blocks(file: parquet.ParquetFile, watch: Watch) -> Iterator[Block]:
    done = 0
    for batch in file.iter_batches(_BATCH_CELLS // max(20, file.metadata.num_columns), use_threads=False):
        watch.report("Reading the file", done / max(1, file.metadata.num_rows))
        batch.validate(full=True)  # Parquet's reader takes text on trust
        table = _flat(pa.table(batch))
        columns = {index: cleaned(_texts(column.combine_chunks())) for index, column in enumerate(table.columns)}
        numeric = (index for index, field in enumerate(table.schema) if _is_number(field.type))
        yield Block(columns, np.arange(done, done + len(batch)) + 1, stored_numbers=frozenset(numeric))
        done += len(batch)


def _is_number(kind: pa.DataType) -> bool:
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))


def _texts(values: pa.Array) -> pa.Array:
    kind = values.type
    if types.is_dictionary(kind):
        return _texts(values.dictionary_decode())
    if types.is_floating(kind):
        # By way of text, so that a 32-bit 0.1 does not gain digits.
        numbers = values.cast(pa.string()).cast(pa.float64()) if kind != pa.float64() else values
        finite = pc.is_finite(numbers).fill_null(False)
        shown = shown_numbers(pc.if_else(finite, numbers, 0.0).to_numpy(), "")
        return pc.if_else(finite, shown, pc.if_else(pc.is_nan(numbers), "", numbers.cast(pa.string())))
    if types.is_decimal(kind):
        texts = in_full(values.cast(pa.string()).fill_null(""))
        # BigQuery pads every number to nine places or more.
        return without_spare_zeros(texts) if kind.scale > 4 else texts
    if types.is_timestamp(kind):
        if kind.tz is None:
            return iso_moments(values.cast(pa.string()))
        local = without_spare_zeros(pc.strftime(values, "%Y-%m-%dT%H:%M:%S"))
        return joined(local, pc.strftime(values, "%Ez"))
    if types.is_time(kind):
        return without_spare_zeros(values.cast(pa.string()))
    if types.is_duration(kind):
        per_day = 86_400 * {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[kind.unit]
        days = values.cast(pa.int64()).fill_null(0).to_numpy() / per_day
        signs = pc.if_else(values.is_valid(), pa.array(np.where(days < 0, "-", "")), None)
        return joined(signs, shown_numbers(np.abs(days), "[h]"))
    if (types.is_list(kind) or types.is_large_list(kind)) and not types.is_nested(kind.value_type):
        offsets = pc.subtract(values.offsets, values.offsets[0]).cast(pa.int32())
        items = pa.ListArray.from_arrays(offsets, _texts(values.flatten()).fill_null(""))
        return pc.binary_join(items, ITEM_JOINER)
    if types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array(map(as_text, values.to_pylist(maps_as_pydicts="lossy")), pa.string())
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:  # bytes that are not text
        return pa.array([value and value.hex() for value in values.to_pylist()], pa.string())
