"""Capitals as names and titles have them: McDonald, O'Brien, van der Berg, VP of Sales."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Mask, mask
from rowlift_core.mapping.values.items import flattened, rejoined

_PARTICLES = "van von der den ter ten de del della di da do dos das du la las los le zu y"
_LINKS = "of and the for at in on und et"
_SMALL_WORDS = f"{_PARTICLES} {_LINKS}".split()
_CAPITALS = "II III IV VII VIII CEO CFO CIO CMO COO CTO VP SVP EVP HR RN LPN CNA MD PhD LLC LLP GmbH USA UK PO NE NW SW"
_FIXED = {word.lower(): word for word in _CAPITALS.split()}

_RUN = re.compile(r"\w[\w\u0300-\u036f]*(?:['’]\w+)*")
_PREFIX = re.compile(r"(?:mc|[odl]['’])(?=\w\w)")


def title_case(texts: pa.Array) -> pa.Array:
    words, parents = flattened(pc.split_pattern(texts, " "))
    encoded = pc.dictionary_encode(words)
    titled = pa.array([_RUN.sub(_capitalised, word) for word in encoded.dictionary.to_pylist()], pa.string())
    lower, indices = pc.utf8_lower(encoded.dictionary), encoded.indices.to_numpy()

    def is_among(listed: list[str]) -> Mask:
        return mask(pc.is_in(lower, pa.array(listed)).take(indices))

    first, last = np.diff(parents, prepend=-1) > 0, np.diff(parents, append=len(texts)) > 0
    small = is_among(_SMALL_WORDS) & ~last
    # A first word keeps its capital (Van Morrison, La Crosse) unless it can only start a surname.
    starts_surname = is_among(["von"]) | (is_among(["van"]) & np.roll(small, -1))
    small &= ~first | starts_surname
    cased = pa.concat_arrays([titled, lower]).take(indices + small * len(titled))
    return rejoined(cased, parents, len(texts), " ")


def _capitalised(run: re.Match[str]) -> str:
    word = run[0]
    if any(before.islower() and after.isupper() for before, after in pairwise(word)) and not word[1:].isupper():
        return word  # typed with care: DeShawn, MacLeod, eBay
    word = word.lower()
    prefix = _PREFIX.match(word)
    cut = prefix.end() if prefix else 0
    return _FIXED.get(word) or word[:cut].capitalize() + word[cut:].capitalize()
