"""JSON Lines, and files that are one JSON list of records."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain

import numpy as np
import pyarrow as pa

from rowlift_core.reading import limits
from rowlift_core.reading.cleaning import SPACES, cleaned
from rowlift_core.reading.flaws import Cause, Flaw
from rowlift_core.reading.grid import Block, Grid, positions
from rowlift_core.reading.numbers import in_full
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.text import UNDECODED, with_undecoded_flagged

ITEM_JOINER = "; "
_BATCH_ROWS = 10_000
_BETWEEN_RECORDS = re.compile(r"[\s,]*")

type _Line = tuple[int, dict[str, object] | str]  # its number, and its record or else its text


def read_json(pieces: Iterator[bytes], options: ReadOptions) -> Grid:
    opening = next(pieces, b"")
    is_list = opening.lstrip().startswith(b"[")
    lines = (_listed_records if is_list else _line_records)(chain([opening], pieces))
    header: dict[int, str] = {}
    found = ReadOptions(encoding=options.encoding)
    return Grid("JSON" if is_list else "JSON Lines", header, _blocks(lines, header), found, laid_out=False)


def as_text(value: object) -> str:
    """A JSON value as a cell. A list of plain values is joined; anything deeper stays JSON."""
    if isinstance(value, list) and not any(isinstance(item, list | dict | tuple) for item in value):
        return ITEM_JOINER.join(as_text(item) for item in value if item is not None)
    if isinstance(value, list | dict | tuple | bool):
        return _as_json(value)
    return "" if value is None else value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_json(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    return as_text(value) if isinstance(value, bytes) else json.dumps(value, ensure_ascii=False, default=str)


def _decoder() -> json.JSONDecoder:
    # A number keeps every digit as the file spells it. As bytes, it can still be told from text.
    return json.JSONDecoder(
        parse_int=str.encode,
        parse_float=str.encode,
        parse_constant=lambda name: None if name == "NaN" else name,
        strict=False,
    )


def _line_records(pieces: Iterable[bytes]) -> Iterator[_Line]:
    decode = _decoder().raw_decode
    number = 0
    rest = b""
    for piece in chain(pieces, [b"\n"]):
        lines = (rest + piece).splitlines(keepends=True)
        rest = b"" if not lines or lines[-1].endswith(b"\n") else lines.pop()
        limits.check_row_bytes(len(rest))
        for line in lines:
            number += 1
            if text := line.decode().strip(SPACES):
                try:
                    record, end = decode(text)
                except ValueError, RecursionError:
                    record, end = None, 0
                yield number, record if isinstance(record, dict) and text[end:] in ("", ",") else text


def _listed_records(pieces: Iterator[bytes]) -> Iterator[_Line]:
    decode = _decoder().raw_decode
    text, at, number = next(pieces).decode().lstrip(), 1, 0
    while True:
        at = gap.end() if (gap := _BETWEEN_RECORDS.match(text, at)) else at
        if text.startswith("]", at):
            if text[at + 1 :].strip() or any(map(bytes.strip, pieces)):
                raise ValueError("there is more after the list")
            return
        try:
            record, at = decode(text, at)
        except ValueError:
            if len(text) - at > limits.MAX_ROW_BYTES or (piece := next(pieces, None)) is None:
                raise
            text, at = text[at:] + piece.decode(), 0
            continue
        number += 1
        yield number, record if isinstance(record, dict) else _as_json(record)


def _blocks(lines: Iterable[_Line], header: dict[int, str]) -> Iterator[Block]:
    indices: dict[tuple[str, ...], int] = {}
    for batch in batched(lines, _BATCH_ROWS, strict=False):
        numbers = positions(number for number, _ in batch)
        columns, numeric, typed = {}, set(), set()
        for path, values in _fields([line for _, line in batch]):
            index = indices.setdefault(path, len(indices))
            limits.check_columns(len(indices))
            header[index] = _encodable(".".join(path)).strip(SPACES)
            kinds = set(map(type, values))
            columns[index] = _texts(values, kinds)
            if bytes in kinds:
                numeric.add(index)
            if str in kinds:
                typed.add(index)
        invalid = np.array([isinstance(line, str) for _, line in batch])
        if invalid.any():
            firsts = columns[0].to_pylist() if 0 in columns else [""] * len(batch)
            shown = [line if isinstance(line, str) else first for (_, line), first in zip(batch, firsts, strict=True)]
            columns[0] = _texts(list(shown), {str})
        flaws = [Flaw(Cause.NOT_JSON, numbers[invalid])]
        yield with_undecoded_flagged(
            Block(columns, numbers, flaws, stored_numbers=frozenset(numeric), typed_numbers=frozenset(typed))
        )


def _fields(values: list[object], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[object]]]:
    """The values under each key. Those of an object within a record are named like `address.city`."""
    records = [value if isinstance(value, dict) else {} for value in values]
    for key in dict.fromkeys(chain.from_iterable(records)):
        column = [record.get(key) for record in records]
        if dict in set(map(type, column)):
            yield from _fields(column, (*path, key))
            column = [None if isinstance(value, dict) else value for value in column]
            if column.count(None) == len(column):
                continue
        yield (*path, key), column


def _texts(values: list[object], kinds: set[type]) -> pa.Array:
    if kinds <= {bytes, type(None)}:
        return in_full(pa.array(values, pa.string()).fill_null(""))
    if not kinds <= {str, bytes, type(None)}:
        values = list(map(as_text, values))
    try:
        return cleaned(pa.array(values, pa.string()))
    except UnicodeEncodeError:
        return cleaned(pa.array([_encodable(as_text(value)) for value in values]))


def _encodable(text: str) -> str:
    """JSON can spell half of a character, which no text can hold."""
    return re.sub("[\ud800-\udfff]", UNDECODED, text)
