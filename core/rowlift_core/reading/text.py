"""A text file, compressed or not, as pieces of valid UTF-8."""

import codecs
import gzip
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.grid import Block
from rowlift_core.reading.strings import UNWANTED, cut, matching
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

PIECE_BYTES = 4 * 1024**2
OPENING_BYTES = 256 * 1024
_SAMPLE_BYTES = 64 * 1024
_LEAD_BYTES = 1024

# Stands for bytes that did not decode until their cell is known. Unicode reserves it for such private use,
# whereas U+FFFD may be in the file already.
_UNDECODED = "\ufdd0"
_MARK = "rowlift-mark"
codecs.register_error(_MARK, lambda error: (_UNDECODED, getattr(error, "end", 0)))


@dataclass(frozen=True)
class Source:
    """Bytes that can be read more than once."""

    open: Callable[[], IO[bytes]]
    size: int
    watch: Watch
    gzipped: bool = False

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
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
        compat_names=False,
        include_encodings=[*ENCODINGS, "utf-8-sig"],
    )["encoding"]
    if found is None:
        raise RowliftError(
            "This file is not a spreadsheet or a text table, or it is damaged. "
            "Open it in the program that made it and save it as .xlsx or .csv."
        )
    return codecs.lookup(found).name.removesuffix("-sig")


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
    mark = _UNDECODED.encode()
    return mark[:1] in data and mark in data  # one byte is found much faster than three


def shown(text: str) -> str:
    return text.replace(_UNDECODED, "\ufffd")


def with_undecoded_flagged(block: Block) -> Block:
    columns, flaws = dict(block.columns), list(block.flaws)
    for index, texts in block.columns.items():
        if (marked := matching(texts, _UNDECODED)).any():
            flaws.append(Flaw(Cause.UNDECODABLE, block.numbers[marked], index))
            columns[index] = pc.replace_substring(texts, _UNDECODED, "\ufffd")
    return replace(block, columns=columns, flaws=flaws)


def _is_utf8(piece: bytes) -> bool:
    try:
        return piece.isascii() or bool(cut(piece, np.array([0, len(piece)])).cast(pa.string()))
    except pa.ArrowInvalid:
        return False


def _sample(source: Source) -> bytes:
    """The opening, and the stretches beyond it that are not plain ASCII: only those tell encodings apart."""
    parts: list[bytes] = []
    size = 0
    rest = b""
    for piece in source.pieces("Looking through the file"):
        if not parts:
            lead = re.match(rb"(?s).{0,%d}(?:.{0,%d}?\n\0*)?" % (_LEAD_BYTES, _LEAD_BYTES), piece)
            end = lead.end() if lead else 0
            if end < len(piece) and b"\0" in piece[:end]:
                parts, size = [piece[:_SAMPLE_BYTES]], _SAMPLE_BYTES
            else:
                parts, piece = [piece[:end]], piece[end:]
        if size < _SAMPLE_BYTES:
            data = rest + piece
            end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 or len(data)
            rest = data[end:]
            for line in _lines_beyond_ascii(data, end, _SAMPLE_BYTES - size):
                parts.append(line)
                size += len(line)
        elif not source.gzipped:  # a compressed file is measured to its end before any of it is kept
            break
    return b"".join(parts) + (rest if size < _SAMPLE_BYTES else b"")


def _lines_beyond_ascii(data: bytes, end: int, wanted: int) -> Iterator[bytes]:
    if data.isascii():
        return
    codes = np.frombuffer(data, np.uint8, end)
    bounds = np.concatenate([[0], np.flatnonzero((codes == 10) | (codes == 13)) + 1, [end]])
    for line in np.unique(np.searchsorted(bounds, np.flatnonzero(codes > 127)[:wanted], "right")).tolist():
        yield data[bounds[line - 1] : bounds[line]]
        wanted -= bounds[line] - bounds[line - 1]
        if wanted <= 0:
            return
