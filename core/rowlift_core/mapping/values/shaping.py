"""The text that a rule draws from each row, before it is converted for a field."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import filled, picked
from rowlift_core.columns import Column, map_distinct, repeated
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.blocks import rewritten
from rowlift_core.mapping.values.choices import Spellings
from rowlift_core.mapping.values.items import flattened, rejoined
from rowlift_core.mapping.values.names import name_part
from rowlift_core.mapping.values.title_case import title_case

_CASES = {"upper": pc.utf8_upper, "lower": pc.utf8_lower, "title": title_case}


def shape(cells: pa.Table, rule: Rule) -> Column:
    """Never null: "" is blank. The items of a split cell are joined by ITEM_SEPARATOR."""
    if rule.value is not None:
        return repeated(_shaped(pa.array([rule.value.strip()]), rule)[0].as_py(), cells.num_rows)
    for name in rule.sources:
        if name not in cells.column_names:
            raise RowliftError(f'The file has no column "{name}". Match another column to that field.')
    source, *others = (cells[name] for name in rule.sources)
    for other in others:
        both = pc.and_(pc.not_equal(source, ""), pc.not_equal(other, ""))
        source = pc.binary_join_element_wise(source, other, pc.if_else(both, rule.join, ""))
    if rule.part or rule.split or rule.case or rule.map:
        return rewritten(source, partial(_shaped, rule=rule))
    return source


def _shaped(texts: pa.Array, rule: Rule) -> pa.Array:
    if rule.part:
        texts = name_part(texts, rule.part)
    if not rule.split:
        return _respelt(texts, rule)
    items, parents = flattened(pc.split_pattern(texts, rule.split))
    items = pc.utf8_trim_whitespace(items)
    wanted = filled(items)
    if rule.item is not None:
        # An empty item keeps its place between commas, but a run of spaces is one gap.
        counted = wanted if rule.split == " " else np.ones_like(wanted)
        before = np.cumsum(counted) - counted
        wanted &= before - before[np.searchsorted(parents, parents)] == rule.item - 1
    items, parents = picked(items, wanted), parents[wanted]
    was_blank = np.bincount(parents, minlength=len(texts)) == 0
    if len(items):
        items = _respelt(items, rule)
    kept = filled(items)
    joined = rejoined(picked(items, kept), parents[kept], len(texts))
    return pc.if_else(was_blank, _respelt(pa.array([""]), rule)[0], joined)


def _respelt(texts: pa.Array, rule: Rule) -> pa.Array:
    if rule.case:
        texts = _CASES[rule.case](texts)
    return _mapped(texts, rule.map) if rule.map else texts


def _mapped(texts: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    keys = Spellings(replacements)

    def replacement(text: str) -> str:
        key = keys.find(text)
        return text if key is None else replacements[key].strip()

    return map_distinct(pa.chunked_array([texts]), replacement).chunk(0)
