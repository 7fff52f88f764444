"""Values as a service returns them, and whether two values mean the same."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import lowered, matching, nulled, text_chunks
from rowlift_core.columns import Column, joined, mask, repeated
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.batch import BLANK, GOOD, Batch
from rowlift_core.mapping.values.blocks import blocks_of, read_blocks
from rowlift_core.mapping.values.choices import Spellings, read_named
from rowlift_core.mapping.values.convert import ignores_case
from rowlift_core.mapping.values.dates import read_dates
from rowlift_core.mapping.values.items import flattened, has_items, rejoined
from rowlift_core.mapping.values.moments import DAY, Moments, time_texts
from rowlift_core.mapping.values.numbers import read_numbers

_AS_SERVICES_WRITE = Rule(value="", day_first=False)
_MIDNIGHT = "T00:00:00"


def from_service(texts: Column, field: Field) -> Column:
    """Stored values in their kind's form, with null for empty. One that cannot be read stays as it is."""
    unlimited = Field(name=field.name, label=field.label, kind=field.kind, zone=field.zone)
    allowed = Spellings(field.allowed)

    def read(batch: Batch) -> None:
        stored = batch.values
        _read_kind(batch, unlimited)
        if field.allowed:
            batch.revise(batch.good, lambda text: allowed.find(text) or text)
        if (unreadable := batch.state > BLANK).any():
            batch.values = pc.if_else(unreadable, stored, batch.values)
            batch.state[unreadable] = GOOD

    countries = repeated("US", len(texts)) if field.kind is Kind.STATE else None
    pool = field.kind not in {Kind.TEXT, Kind.EMAIL}
    return read_blocks(blocks_of(texts, countries, pool=pool), read)[0]


def comparable(values: Column, field: Field) -> Column:
    """Text that is equal exactly when two values in their kind's form mean the same. Null stays null."""
    chunks, start = [], 0
    for chunk in text_chunks(values):
        present = mask(pc.is_valid(values.slice(start, len(chunk))))
        start += len(chunk)
        if has_items(chunk):
            items, parents = flattened(pc.split_pattern(chunk, ITEM_SEPARATOR))
            items = _meaning(items, field)
            order = np.lexsort((pc.rank(items).to_numpy(), parents))
            chunks.append(nulled(rejoined(items.take(order), parents, len(chunk)), present))
        else:
            chunks.append(nulled(_meaning(chunk, field), present))
    return pa.chunked_array(chunks, pa.string())


def _read_kind(batch: Batch, field: Field) -> None:
    match field.kind:
        case Kind.TEXT | Kind.EMAIL | Kind.CHOICE:
            pass
        case Kind.PHONE:
            # No country code is added: the service does not hold one, and undo must put back what it held.
            punctuated = matching(batch.values, r"^\+?[-\d ().]*\d$", ~mask(pc.ascii_is_decimal(batch.values)))
            batch.change(punctuated, lambda texts: pc.replace_substring_regex(texts, r"\D+", ""))
        case Kind.INTEGER | Kind.DECIMAL:
            read_numbers(batch, ".")
        case Kind.DATE | Kind.DATETIME:
            read_dates(batch, field, _AS_SERVICES_WRITE)
            batch.values = _without_midnight(batch.values)
        case _:
            read_named(batch, field.kind)


def _meaning(values: pa.Array, field: Field) -> pa.Array:
    if field.kind is Kind.DATETIME:
        return _in_utc(values) if field.zone else _without_midnight(values)
    return lowered(values) if ignores_case(field) else values


def _without_midnight(values: pa.Array) -> pa.Array:
    at_midnight = pc.ends_with(values, _MIDNIGHT)
    if not at_midnight.true_count:
        return values
    return pc.if_else(at_midnight, pc.utf8_slice_codeunits(values, 0, -len(_MIDNIGHT)), values)


def _in_utc(values: pa.Array) -> pa.Array:
    moments = Moments(values)
    days, real = moments.days(day_first=False)
    instants = time_texts(days * DAY + moments.seconds - moments.offsets * 60)
    return pc.if_else(real & moments.has_offset, joined(instants, "Z"), values)
