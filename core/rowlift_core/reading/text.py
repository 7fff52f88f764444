"""A text file, compressed or not, as pieces of valid UTF-8."""

import codecs
import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from types import MappingProxyType
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import byte_set, bytes_of, cut, matching
from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.cleaning import UNWANTED
from rowlift_core.reading.flaws import GARBLED_TEXT, Cause, Flaw
from rowlift_core.reading.grid import Block
from rowlift_core.reading.refusals import not_a_table
from rowlift_core.watch import Watch

ENCODINGS = MappingProxyType(
    {
        "utf-8": "Unicode (UTF-8)",
        "utf-16": "Unicode (UTF-16)",
        "utf-16-le": "Unicode (UTF-16, little-endian)",
        "utf-16-be": "Unicode (UTF-16, big-endian)",
        "utf-32": "Unicode (UTF-32)",
        "cp1252": "Western European (Windows)",
        "iso8859-15": "Western European (ISO)",
        "mac-roman": "Western European (Mac)",
        "cp850": "Western European (DOS)",
        "cp1250": "Central European (Windows)",
        "iso8859-2": "Central European (ISO)",
        "cp1257": "Baltic (Windows)",
        "cp1251": "Cyrillic (Windows)",
        "koi8-r": "Cyrillic (KOI8-R)",
        "cp1253": "Greek (Windows)",
        "cp1254": "Turkish (Windows)",
        "cp1255": "Hebrew (Windows)",
        "cp1256": "Arabic (Windows)",
        "cp1258": "Vietnamese (Windows)",
        "cp874": "Thai (Windows)",
        "cp932": "Japanese (Shift JIS)",
        "euc_jis_2004": "Japanese (EUC)",
        "gb18030": "Simplified Chinese (GB 18030)",
        "big5hkscs": "Traditional Chinese (Big5)",
        "cp949": "Korean (Windows)",
    }
)

# A list of names says little about its language, and Muñoz in one code page is Muńoz in the next. Close calls go
# to the one that most spreadsheets are saved in.
_COMMONEST, _HEAD_START = "cp1252", 1.5

PIECE_BYTES = 4 * 1024**2
OPENING_BYTES = 256 * 1024
_SAMPLE_BYTES = 16 * 1024
_ENDS_WORD = byte_set(b'\0\t\n\r ",;<>')

# Stands for bytes that did not decode until their cell is known. Unicode reserves it for such private use,
# whereas U+FFFD may be in the file already.
UNDECODED = "\ufdd0"
_MARK = "rowlift-mark"
codecs.register_error(_MARK, lambda error: (UNDECODED, getattr(error, "end", 0)))


@dataclass(frozen=True)
class Source:
    """Bytes that can be read more than once."""

    open: Callable[[], IO[bytes]]
    size: int
    watch: Watch
    gzipped: bool = False

    @classmethod
    def of(cls, data: bytes, watch: Watch) -> Source:
        return cls(lambda: io.BytesIO(data), len(data), watch)

    def pieces(self, doing: str | None = "Reading the file") -> Iterator[bytes]:
        with self.open() as stored:
            stream = gzip.GzipFile(fileobj=stored) if self.gzipped else stored
            total = 0
            while piece := stream.read(PIECE_BYTES if total else OPENING_BYTES):
                total += len(piece)
                limits.check_bytes(total)
                self.watch.check()
                if doing:
                    self.watch.report(doing, min(1, stored.tell() / max(1, self.size)))
                yield piece

    def opening(self) -> bytes:
        return next(self.pieces(None), b"")

    def measure(self) -> None:
        """Refuse a compressed file that unfolds past the limit, before any of it is kept."""
        for _ in self.pieces("Looking through the file") if self.gzipped else ():
            pass


def choose_encoding(source: Source, chosen: str | None) -> str:
    if chosen is not None:
        try:
            "".encode(chosen)
            return codecs.lookup(chosen).name
        except LookupError, ValueError:
            raise RowliftError(
                f'Rowlift does not know the encoding "{chosen}". Use one such as utf-8, utf-16 or cp1252, '
                "or leave it out to have it found."
            ) from None
    import chardet

    sample = _sample(source)
    guesses = chardet.detect_all(
        sample,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
        compat_names=False,
        include_encodings=[*ENCODINGS, "utf-8-sig", "iso8859-9"],
    )
    found = max(guesses, key=lambda one: one["confidence"] * (_HEAD_START if one["encoding"] == _COMMONEST else 1))
    if found["encoding"] is None:
        raise not_a_table()
    return codecs.lookup(found["encoding"]).name.removesuffix("-sig")


def utf8_pieces(source: Source, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(_MARK)
    for index, piece in enumerate(source.pieces()):
        if encoding != "utf-8" or decoder.getstate()[0] or not _is_utf8(piece):
            try:
                piece = decoder.decode(piece).encode(errors="replace")
            except UnicodeError:
                raise RowliftError(
                    f"This file is not in the encoding {encoding}. Choose another, or leave it to be found."
                ) from None
        for character in UNWANTED:
            piece = piece.replace(character.encode(), b"")
        # DOS programs end a file with Ctrl-Z.
        yield (piece if index else piece.removeprefix(codecs.BOM_UTF8)).removesuffix(b"\x1a")
    if rest := decoder.decode(b"", final=True):
        yield rest.encode(errors="replace")


def has_undecoded(data: bytes) -> bool:
    mark = UNDECODED.encode()
    return mark[:1] in data and mark in data  # one byte is found much faster than three


def shown(text: str) -> str:
    return text.replace(UNDECODED, "\ufffd")


def with_undecoded_flagged(block: Block) -> Block:
    columns, flaws = dict(block.columns), list(block.flaws)
    for index, texts in block.columns.items():
        if (marked := matching(texts, UNDECODED)).any():
            flaws.append(Flaw(Cause.UNDECODABLE, block.numbers[marked], index))
            columns[index] = pc.replace_substring(texts, UNDECODED, "\ufffd")
    return replace(block, columns=columns, flaws=flaws)


def with_garbled_flagged(block: Block) -> Block:
    flaws = [
        Flaw(Cause.GARBLED, block.numbers[matching(texts, GARBLED_TEXT)], index)
        for index, texts in block.columns.items()
        if bytes_of(texts).max(initial=0) > 127
    ]
    return replace(block, flaws=[*block.flaws, *flaws])


def _is_utf8(piece: bytes) -> bool:
    try:
        return piece.isascii() or bool(cut(piece, np.array([0, len(piece)]), binary=True).cast(pa.string()))
    except pa.ArrowInvalid:
        return False


def _sample(source: Source) -> bytes:
    """The part of a file that tells encodings apart: a few accents are drowned by the plain text around them."""
    opening = source.opening()
    if opening.startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in opening[:4]:
        return opening[:_SAMPLE_BYTES]
    words: list[bytes] = []
    room = _SAMPLE_BYTES
    rest = b""
    for piece in chain(source.pieces("Looking through the file"), [b"\n"]):
        data = rest + piece
        rest = b""
        if data.isascii():
            continue
        codes = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(_ENDS_WORD[codes])
        bounds = np.concatenate([[0], ends + 1])
        rest = data[bounds[-1] :]
        unusual = np.flatnonzero(codes[: bounds[-1]] > 127)[:room]
        for word in np.unique(np.searchsorted(ends, unusual)).tolist():
            words.append(data[bounds[word] : ends[word]])
            room -= len(words[-1])
            if room <= 0:
                return b" ".join(words)
        limits.check_row_bytes(len(rest))
    return b" ".join(words)
