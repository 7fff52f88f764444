"""Reading one sheet out of a document that holds them all, as OpenDocument, Excel's XML and HTML do."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from html import unescape
from itertools import chain
from xml.etree.ElementTree import Element, XMLPullParser

type Pieces = Callable[[], Iterator[bytes]]

_TAG_BYTES = 4096
# A parser keeps other threads waiting for as long as it takes over each feed.
_FEED_BYTES = 64 * 1024


def find_tags(pieces: Pieces, name: bytes) -> dict[int, bytes]:
    """The opening tags with this name, by their place in the document."""
    pattern = re.compile(rb"""<(?:\w+:)?%s(?:\s(?:[^<>"]|"[^"<]*")*+)?>""" % name, re.IGNORECASE)
    found: dict[int, bytes] = {}
    rest, start = b"", 0
    for piece in pieces():
        for at in range(0, len(piece), _FEED_BYTES * 4):
            data = rest + piece[at : at + _FEED_BYTES * 4]
            found |= {start + tag.start(): tag[0] for tag in pattern.finditer(data)}
            rest = data[-_TAG_BYTES:]
            start += len(data) - len(rest)
    return found


def stretch(pieces: Pieces, start: int, stop: int | None = None) -> Iterator[str]:
    """The text between two places."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    at = 0
    for piece in pieces():
        wanted = piece[max(0, start - at) : None if stop is None else stop - at]
        for feed in range(0, len(wanted), _FEED_BYTES):
            yield decoder.decode(wanted[feed : feed + _FEED_BYTES])
        at += len(piece)
        if stop is not None and at >= stop:
            return


def closed_elements(texts: Iterable[str]) -> Iterator[Element]:
    parser: XMLPullParser[Element] = XMLPullParser()
    for text in texts:
        parser.feed(text)
        for *_, element in parser.read_events():
            if isinstance(element, Element):
                yield element


def sheet_rows(prologue: str, texts: Iterable[str], sheet: str, row: str) -> Iterator[Element]:
    """The `row` elements up to the end of the first `sheet`. Each is emptied once it has been used."""
    for element in closed_elements(chain([prologue], texts)):
        if element.tag == row:
            yield element
            element.clear()
        elif element.tag == sheet:
            return
    raise ValueError("the XML is cut short")


def tag_attribute(tag: bytes, name: str) -> str:
    found = re.search(rf"""\s(?:\w+:)?{name}\s*=\s*(["'])(.*?)\1""", tag.decode())
    return unescape(found[2]) if found else ""
