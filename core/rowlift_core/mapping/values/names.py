"""One part of each full name."""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Mask, mask
from rowlift_core.mapping.values.batch import Batch
from rowlift_core.mapping.values.buffers import matching, picked, replaced

_ROLES = {"prefix": "title", "first": "given", "middle": "middle", "last": "family", "suffix": "suffix"}
_WORD = r"(?:\p{Latin}['’])?\p{Latin}{2,}(?:-\p{Latin}{2,})?"
_MIDDLE = rf"(?: (?P<middle>[A-Z]\.|{_WORD}))?"
_PLAIN_FORMS = (
    rf"^(?P<first>{_WORD}){_MIDDLE} (?P<last>{_WORD})$",
    rf"^(?P<last>{_WORD}), (?P<first>{_WORD})(?P<middle>)$",
)
_SPECIAL_KINDS = ("title", "suffix", "particle", "conjunction")


def name_part(names: pa.Array, part: str) -> pa.Array:
    """Names made of ordinary words are split in bulk, since nameparser takes two minutes over a million."""
    batch = Batch(names)
    remaining = batch.good
    for form in _PLAIN_FORMS:
        if not (plain := matching(names, form, remaining)).any():
            continue
        words = pc.extract_regex(picked(names, plain), form)
        ordinary = ~(
            _is_special(words.field("first")) | _is_special(words.field("middle")) | _is_special(words.field("last"))
        )
        parts = pa.repeat("", len(words)) if part in {"prefix", "suffix"} else words.field(part)
        plain[plain.copy()] = ordinary
        batch.values = replaced(batch.values, plain, picked(parts, ordinary))
        remaining &= ~plain
    batch.revise(remaining, lambda name: _from_library(name, part))
    return batch.values


def _is_special(words: pa.Array) -> Mask:
    return mask(pc.is_in(pc.utf8_lower(words), _special_words()))


@cache
def _special_words() -> pa.Array:
    """Every word that nameparser might read as something other than a name."""
    from nameparser import Lexicon

    entries = (entry for kind in _SPECIAL_KINDS for entry in Lexicon.default().words(kind=kind))
    return pa.array(sorted({word for entry in entries for word in entry.split()}))


def _from_library(name: str, part: str) -> str:
    from nameparser import parse

    return str(getattr(parse(name), _ROLES[part]))
