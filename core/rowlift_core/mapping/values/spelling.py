"""Forgiving the ways in which one word is typed."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")


def unaccented(text: str) -> str:
    """`text` in lower case, without accents."""
    lowered = text.casefold()
    return lowered if lowered.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", lowered))
