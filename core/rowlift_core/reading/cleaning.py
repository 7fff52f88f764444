"""Texts as a sheet holds them, without copying those that need no change."""

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import byte_set, bytes_of, offsets_of

SPACES = " \t\n\r\v\f\x1c\x1d\x1e\x85\xa0\xad\u1680\u180e\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, [*range(0x2000, 0x2010), *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
)
# No service stores a NUL, and Rowlift itself puts U+001F between the items of a list.
UNWANTED = "\x00\x1f"
# Exports write ="00417" so that a spreadsheet shows 00417.
TEXT_AS_FORMULA = '^="([^"]*)"$'

_STARTS_SPACE = byte_set(bytes(space.encode()[0] for space in SPACES))
_ENDS_SPACE = byte_set(bytes(space.encode()[-1] for space in SPACES))


def trimmed(texts: pa.Array) -> pa.Array:
    data = bytes_of(texts)
    if not len(data):
        return texts
    offsets = offsets_of(texts) - offsets_of(texts)[0]
    # An empty string borrows a neighbour's bytes here, which at worst causes a needless trim.
    first, last = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")
    if _STARTS_SPACE.take(first).any() or _ENDS_SPACE.take(last).any():
        return pc.utf8_trim(texts, SPACES)
    return texts


def cleaned(texts: pa.Array) -> pa.Array:
    """Never null, trimmed, and free of unwanted characters."""
    texts = texts.fill_null("")
    data = bytes_of(texts).tobytes()
    for character in UNWANTED:
        if character.encode() in data:
            texts = pc.replace_substring(texts, character, "")
    return trimmed(texts)
