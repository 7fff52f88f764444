"""One part of each full name.

nameparser takes two minutes over a million names. To it one ordinary word is like another, so those are
swapped for stand-ins, which leaves few different names to parse: `Dr. <1> de la <4> Jr.`
"""

from functools import cache
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, matching
from rowlift_core.columns import joined, mask
from rowlift_core.mapping.values.items import flattened, rejoined

_ROLES = {"prefix": "title", "first": "given", "middle": "middle", "last": "family", "suffix": "suffix"}
_SPECIAL_KINDS = (
    *("title", "suffix", "particle", "conjunction", "name"),
    *("bound_given", "bound_second", "familiar", "relation", "spelling"),
)
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
_WORD = rf"^(?:{_LETTER}['’])?{_LETTER}{{2,}}(?:-{_LETTER}{{2,}})?$"
_ROMAN_NUMERAL = r"^[ivxlc]+$"

# By case, then by place in the name.
_STAND_INS = [case(f"zqzqa{letter}a") for case in (str.title, str.lower, str.upper) for letter in ascii_lowercase]


def name_part(names: pa.Array, part: str) -> pa.Array:
    from nameparser import parse

    typed, parents = flattened(pc.split_pattern(names, " "))
    starts = np.searchsorted(parents, np.arange(len(names)))
    words = pc.utf8_rtrim(typed, ",")
    outlines = pc.dictionary_encode(_outlines(names, typed, words, parents, starts))
    answers = [getattr(parse(outline), _ROLES[part]).split() for outline in outlines.dictionary.to_pylist()]
    pieces, rows = flattened(pa.array(answers, pa.list_(pa.string())).take(outlines.indices))
    index = pc.index_in(pieces, pa.array(_STAND_INS))
    places = pc.fill_null(index, 0).to_numpy() % len(ascii_lowercase)
    meant = pc.if_else(pc.is_valid(index), words.take(starts[rows] + places), pieces)
    return rejoined(meant, rows, len(names), " ")


def _outlines(names: pa.Array, typed: pa.Array, words: pa.Array, parents: Numbers, starts: Numbers) -> pa.Array:
    encoded = pc.dictionary_encode(words)
    distinct, indices = encoded.dictionary, encoded.indices.to_numpy()
    lower = pc.utf8_lower(distinct)
    is_lower, is_upper = mask(pc.utf8_is_lower(distinct)), mask(pc.utf8_is_upper(distinct))
    ordinary = matching(distinct, _WORD) & ~matching(lower, _ROMAN_NUMERAL)
    ordinary &= ~mask(pc.is_in(lower, _special_words()))
    places = np.arange(len(words)) - starts[parents]
    # Capitals in a name that is not all capitals may be a qualification.
    swapped = ordinary[indices] & (~is_upper[indices] | mask(pc.utf8_is_upper(names))[parents])
    swapped &= places < len(ascii_lowercase)
    chosen = (is_lower + 2 * is_upper)[indices] * len(ascii_lowercase) + places
    commas = pc.if_else(pc.ends_with(typed, ","), ",", "")
    stand_ins = joined(pa.array(_STAND_INS).take(chosen * swapped), commas)
    return rejoined(pc.if_else(swapped, stand_ins, typed), parents, len(names), " ")


@cache
def _special_words() -> pa.Array:
    """Every word that nameparser knows something about."""
    from nameparser import Lexicon

    entries = (entry for kind in _SPECIAL_KINDS for entry in Lexicon.default().words(kind=kind))
    return pa.array(sorted({word for entry in entries for word in entry.split()}))
