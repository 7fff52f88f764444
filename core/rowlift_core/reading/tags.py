"""Finding the elements of a worksheet's XML a few megabytes at a time, with array operations.

A worksheet is millions of tiny elements of half a dozen kinds, and an XML parser would call Python for each.
"""

import html
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import byte_set, bytes_of, cut, matching, redone
from rowlift_core.columns import Positions
from rowlift_core.reading import limits

_ENDS_NAME = byte_set(b" \t\r\n/>")
_SPECIAL = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_ESCAPE = re.compile(r"&#x([0-9a-fA-F]+);|&#(\d+);|&(?:amp|lt|gt|quot|apos);")
_EXCEL_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*["']([^"']*)["']""")


def whole_elements(pieces: Iterable[bytes], root: bytes, name: bytes) -> Iterator[Tags]:
    """The document in stretches that never split an element called `name`."""
    data = b""
    prefix = None
    for piece in pieces:
        data += piece
        if prefix is None:
            found = re.search(rb"<(\w+:|)%s\b" % root, data)
            if not found:
                raise ValueError("not the expected XML")
            prefix = found[1]
        closing = b"</%s%s>" % (prefix, name)
        end = data.rfind(closing) + len(closing)
        if end < len(closing):
            end = max(0, data.rfind(b"<%s%s " % (prefix, name)))  # a long run of empty elements
        if end:
            yield Tags(data[:end], prefix)
            data = data[end:]
        if b"<%s%s" % (prefix, name) in data[:100]:
            limits.check_row_bytes(len(data) // 2)
        elif len(data) > limits.MAX_ROW_BYTES:
            data = data[-limits.MAX_ROW_BYTES // 2 :]  # past the last element: links, merges and the like
    if not re.search(rb"</(\w+:)?%s>|<(\w+:)?%s\b[^>]*/>" % (root, root), data):
        raise ValueError("the XML is cut short")


class Tags:
    """Tags are referred to by their index in the text."""

    def __init__(self, data: bytes, prefix: bytes = b"") -> None:
        if b"!" in data and b"<!" in data:
            data = _SPECIAL.sub(lambda found: (found[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;"), data)
        if prefix:
            data = data.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
        self._data = data + b"<>" + b" " * 16  # so that looking ahead never runs off the end
        self.codes = np.frombuffer(self._data, np.uint8)
        self.starts = np.flatnonzero(self.codes == ord("<"))
        ends = np.flatnonzero(self.codes == ord(">"))
        self.ends = ends if len(ends) == len(self.starts) else ends[np.searchsorted(ends, self.starts)]
        self._initials = self.codes[self.starts + 1]

    def named(self, name: bytes) -> Positions:
        found = np.flatnonzero(self._initials == name[0])
        for offset, code in enumerate(name[1:], 2):
            found = found[self.codes[self.starts[found] + offset] == code]
        return found[_ENDS_NAME[self.codes[self.starts[found] + len(name) + 1]]]

    def between(self, starts: Positions, ends: Positions) -> pa.Array:
        if not len(starts):
            return pa.array([], pa.string())
        bounds = np.column_stack([starts, ends]).ravel()
        if (bounds[1:] < bounds[:-1]).any():
            raise ValueError("malformed XML")
        return cut(self._data, bounds, binary=True).take(np.arange(0, len(bounds), 2)).cast(pa.string())

    def attributes(self, starts: Positions, tags: Positions) -> tuple[list[dict[str, str]], Positions]:
        """The different sets of attributes from `starts` to the end of each tag, and which set each has."""
        encoded = self.between(starts, self.ends[tags]).dictionary_encode()
        sets = [dict(_ATTRIBUTE.findall(text)) for text in encoded.dictionary.to_pylist()]
        return sets, encoded.indices.to_numpy()

    def contents(self, tags: Positions) -> pa.Array:
        """The text that directly follows each tag."""
        starts = self.ends[tags] + 1
        is_empty = self.codes[starts - 2] == ord("/")
        return _unescaped(self.between(starts, np.where(is_empty, starts, self.starts[tags + 1])))

    def strings(self, owners: Positions) -> pa.Array:
        """The `<t>` runs within each owner, joined, without the pronunciation guides of Japanese text."""
        runs = self.named(b"t")
        if len(guides := self.named(b"rPh")):
            runs = runs[~np.isin(runs - 1, guides)]
        offsets = np.append(np.searchsorted(runs, owners), len(runs)).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, self.contents(runs)), "")


def _unescaped(texts: pa.Array) -> pa.Array:
    data = bytes_of(texts).tobytes()
    if b"\r" in data:
        texts = pc.replace_substring_regex(texts, "\r\n?", "\n")
    if b"&#" in data or b"_x" in data:
        return redone(texts, matching(texts, "&|_x"), _unescape)
    if b"&" in data:
        for name in ("lt", "gt", "quot", "apos", "amp"):
            texts = pc.replace_substring(texts, f"&{name};", html.unescape(f"&{name};"))
    return texts


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1], 16) if found[1] else int(found[2])) if found.lastindex else html.unescape(found[0])

    def characters(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("_x", "").replace("_", "")).decode("utf-16-be", "replace")

    return _EXCEL_ESCAPES.sub(characters, _ESCAPE.sub(character, text))
