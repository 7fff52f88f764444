"""A column cut into blocks that are read one at a time, with the repeats in each read only once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, lowered, nulled, picked, text_chunks
from rowlift_core.columns import CHUNK_ROWS, Column, Positions, flagged, joined, take
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.mapping.values.batch import FIRST_PROBLEM, GOOD, UNDECIDED, Batch, Problem
from rowlift_core.mapping.values.items import flattened, has_items, rejoined
from rowlift_core.mapping.values.outcome import Cause, Fault

_POOLED_ROWS = 16 * CHUNK_ROWS  # how far apart two cells may be and still be read as one
_SAMPLE_ROWS = 4096
_SEVERAL = Problem(Cause.SEVERAL, "holds more than one value, and this field takes one. Keep one of them.")


@dataclass(frozen=True, eq=False)
class Block:
    chunks: Sequence[pa.Array]  # the rows
    cells: pa.Array  # what is read: the rows themselves, or the different ones among them
    indices: Sequence[pa.Array] | None = None  # in the second case, each row's place in `cells`
    countries: pa.Array | None = None  # one for each of `cells`

    @cached_property
    def _items(self) -> tuple[pa.Array, Numbers | None]:
        if has_items(self.cells):
            return flattened(pc.split_pattern(self.cells, ITEM_SEPARATOR))
        return self.cells, None

    @property
    def texts(self) -> pa.Array:
        """The items of all the cells."""
        return self._items[0]

    def weights(self) -> Numbers:
        """How many rows each of `texts` stands for."""
        if self.indices is None:
            return np.ones(len(self.texts), np.int64)
        counts = np.zeros(len(self.cells), np.int64)
        for indices in self.indices:
            counts += np.bincount(indices.to_numpy(), minlength=len(counts))
        parents = self._items[1]
        return counts if parents is None else counts[parents]

    def read(self, read: Callable[[Batch], None], *, several: bool, ignore_case: bool) -> Batch:
        """The verdict on each of `cells`."""
        texts, parents = self._items
        countries = self.countries
        items = Batch(texts, countries if countries is None or parents is None else countries.take(parents))
        read(items)
        if parents is None:
            return items
        kept = np.flatnonzero(items.good)
        keys = pc.dictionary_encode(lowered(items.values) if ignore_case else items.values).indices.to_numpy()
        kept = kept[np.sort(np.unique(parents[kept] * len(keys) + keys[kept], return_index=True)[1])]
        length = len(self.cells)
        cells = Batch(rejoined(items.values.take(kept), parents[kept], length))
        cells.state[parents[items.state >= FIRST_PROBLEM]] = GOOD  # not blank, though no item is left
        for state, problem in enumerate(items.problems, FIRST_PROBLEM):
            cells.reject(flagged(parents[items.state == state], length), problem)
        if not several:
            cells.reject(np.bincount(parents[kept], minlength=length) > 1, _SEVERAL)
        cells.withhold(flagged(parents[items.state == UNDECIDED], length))
        return cells


def blocks_of(texts: Column, countries: Column | None = None, *, pool: bool = True) -> Iterator[Block]:
    """`countries` holds two letters for each row. Without `pool`, repeats are not looked for."""
    for start in range(0, len(texts), _POOLED_ROWS):
        chunks = list(text_chunks(texts.slice(start, _POOLED_ROWS)))
        places = None if countries is None else list(_cut_like(chunks, countries.slice(start)))
        if pool and _repeats_often(chunks) and (block := _pooled(chunks, places)):
            yield block
        else:
            for index, chunk in enumerate(chunks):
                yield Block([chunk], chunk, countries=places[index] if places else None)


def read_blocks(
    blocks: Iterable[Block], read: Callable[[Batch], None], *, several: bool = True, ignore_case: bool = False
) -> tuple[Column, tuple[Fault, ...]]:
    """Every row's value, in the memory of its text where reading changed nothing, and the faults."""
    values = []
    faulty: defaultdict[Problem, list[Positions]] = defaultdict(list)
    start = 0
    for block in blocks:
        batch = block.read(read, several=several, ignore_case=ignore_case)
        good = batch.good
        same = batch.values is block.cells or picked(batch.values, good).equals(picked(block.cells, good))
        all_good = good.all()
        for number, chunk in enumerate(block.chunks):
            indices = None if block.indices is None else block.indices[number]
            rows = chunk if same else batch.values
            if not same and indices is not None:
                rows = rows.take(indices)
            if not all_good:
                states = batch.state if indices is None else batch.state.take(indices.to_numpy())
                rows = nulled(rows, states == GOOD)
                for state, problem in enumerate(batch.problems, FIRST_PROBLEM):
                    if len(found := np.flatnonzero(states == state)):
                        faulty[problem].append(found + start)
            values.append(rows)
            start += len(chunk)
    faults = [Fault(problem.cause, problem.message, np.concatenate(rows)) for problem, rows in faulty.items()]
    return pa.chunked_array(values, pa.string()), tuple(sorted(faults, key=lambda fault: int(fault.rows[0])))


def rewritten(texts: Column, rewrite: Callable[[pa.Array], pa.Array]) -> Column:
    """`rewrite` applied to whole cells, blank ones included."""
    chunks: list[pa.Array] = []
    for block in blocks_of(texts):
        cells = rewrite(block.cells)
        if cells.equals(block.cells):
            chunks.extend(block.chunks)
        else:
            chunks.extend([cells] if block.indices is None else map(cells.take, block.indices))
    return pa.chunked_array(chunks, pa.string())


def _cut_like(chunks: Sequence[pa.Array], column: Column) -> Iterator[pa.Array]:
    start = 0
    for chunk in chunks:
        yield column.slice(start, len(chunk)).combine_chunks()
        start += len(chunk)


def _repeats_often(chunks: Sequence[pa.Array]) -> bool:
    column = pa.chunked_array(chunks)
    if len(column) <= _SAMPLE_ROWS:
        return True
    # Random rows, since evenly spaced ones would miss the repeats of a sorted column.
    rows = np.sort(np.random.default_rng(0).choice(len(column), _SAMPLE_ROWS, replace=False, shuffle=False))
    counts = pc.value_counts(take(column, rows)).field("counts").to_numpy()
    # One very common value, such as the blank, says nothing of the rest.
    return bool(len(counts) - 1 <= 0.98 * (_SAMPLE_ROWS - counts.max()))


def _pooled(chunks: Sequence[pa.Array], countries: Sequence[pa.Array] | None) -> Block | None:
    keys = pa.chunked_array(chunks)
    if countries:
        keys = joined(pa.chunked_array(countries), keys)
    encoded = pc.dictionary_encode(keys).chunks
    cells, indices = encoded[-1].dictionary, [chunk.indices for chunk in encoded]
    if len(cells) > 4 * CHUNK_ROWS:
        return None
    if not countries:
        return Block(chunks, cells, indices)
    return Block(chunks, pc.utf8_slice_codeunits(cells, 2), indices, pc.utf8_slice_codeunits(cells, 0, 2))
