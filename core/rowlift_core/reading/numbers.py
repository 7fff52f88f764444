"""A workbook's numbers and dates as text: as they are shown, but never rounded or localised."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from types import MappingProxyType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rowlift_core.buffers import matching, redone, sizes_of
from rowlift_core.columns import Mask, joined

type Floats = NDArray[np.float64]

# Formats that workbooks give by number alone. All that matters of a date's is which parts it shows.
BUILT_IN_FORMATS = MappingProxyType(
    {1: "0", 2: "0.00", 3: "#,##0", 9: "0%", 10: "0.00%", 22: "ymd h", 46: "[h]"}
    | dict.fromkeys([4, 7, 8, 39, 40, 43, 44], "#,##0.00")
    | dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 59)], "ymd")
    | dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47], "h")
)

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|standard|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARE: Mapping[str, np.ufunc] = MappingProxyType(
    {
        "<": np.less,
        "<=": np.less_equal,
        ">": np.greater,
        ">=": np.greater_equal,
        "=": np.equal,
        "<>": np.not_equal,
    }
)
_DAY = 86_400_000
_LAST_DAY = 2_958_465  # 9999-12-31
_EXACT = 1e15


def shown_numbers(values: Floats, code: str, from_1904: bool = False) -> pa.Array:
    """`values` under the number format `code`."""
    texts = None
    for tokens, applies in reversed(_sections(code, values)):
        shown = _shown(values, tokens, from_1904)
        texts = shown if texts is None else pc.if_else(applies, shown, texts)
    return texts


def is_date_format(code: str) -> bool:
    return _is_date(_symbols(_TOKEN.findall(code)))


def has_lost_digits(values: Floats) -> Mask:
    """Excel turns the digits after the fifteenth into zeros, and past 2**53 the file itself cannot hold them."""
    size = np.abs(values)
    return np.asarray((size > 2**53) | ((size >= _EXACT) & (size % 10 == 0)))


def in_full(texts: pa.Array) -> pa.Array:
    """Numbers without exponents."""
    return redone(texts, matching(texts, r"^-?[\d.]+[eE][+-]?\d{1,3}$"), lambda text: f"{Decimal(text):f}")


def _sections(code: str, values: Floats) -> list[tuple[list[str], Mask]]:
    """The parts of a format up to its first without a condition, as in `[<=9999999]###-####;(###) ###-####`."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    chosen: list[tuple[list[str], Mask]] = []
    for tokens in sections[:3]:
        condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if condition is None:
            return [*chosen, (tokens, np.ones(len(values), np.bool_))]
        chosen.append((tokens, _COMPARE[condition[1]](values, float(condition[2]))))
    return [*chosen, ([], np.ones(len(values), np.bool_))]


def _symbols(tokens: list[str]) -> str:
    return "".join(each for each in tokens if len(each) == 1 or re.fullmatch(r"(?i)\[[hms]+\]", each)).lower()


def _is_date(symbols: str) -> bool:
    """Some programs leave the unit in `0.00 USD` unquoted, but no date has digit places before its first part."""
    return bool(re.match("[^0#]*[dmyhs]", symbols))


def _shown(values: Floats, tokens: list[str], from_1904: bool) -> pa.Array:
    symbols = _symbols(tokens)
    if _is_date(symbols):
        valid = (values >= 0) & (values <= _LAST_DAY - 1462 * from_1904)
        moments = _moments(np.where(valid, values, 0), symbols, from_1904)
        return moments if valid.all() else pc.if_else(valid, moments, _plain(values))
    if re.search(r"e[+-]|[?#]/", symbols):
        return _plain(values)
    whole, point, fraction = symbols.partition(".")
    if "%" in symbols:
        return joined(_padded(_plain(values * 100), 1, fraction.count("0")), "%")
    literals = "".join(map(_literal, tokens))
    is_amount = point or "," in whole or any(unicodedata.category(each) == "Sc" for each in literals)
    if literals and not is_amount and re.search("[0#]", whole):
        texts = _plain(values)
        return redone(texts, matching(texts, r"^\d+$"), partial(_masked, tokens))
    return _padded(_plain(values), whole.count("0"), fraction.count("0"))


def _plain(values: Floats) -> pa.Array:
    small_whole = (values == np.trunc(values)) & (np.abs(values) < _EXACT)
    texts = pa.array(np.where(small_whole, values, 0).astype(np.int64)).cast(pa.string())
    if small_whole.all():
        return texts
    texts = pc.if_else(small_whole, texts, pa.array(values).cast(pa.string()))
    # Digits after the fifteenth are the noise of binary arithmetic, which no spreadsheet shows.
    noisy = (sizes_of(texts) > 16) & (np.abs(values) < _EXACT)
    return in_full(redone(texts, noisy, lambda text: f"{float(text):.15g}"))


def _padded(texts: pa.Array, digits: int, decimals: int) -> pa.Array:
    if digits <= 1 and not decimals:
        return texts
    parts = pc.extract_regex(texts, r"^(?P<sign>-?)(?P<whole>[^.]*)\.?(?P<fraction>.*)")
    sign, whole, fraction = parts.flatten()
    whole = joined(sign, pc.ascii_lpad(whole, digits, "0"))
    return pc.ascii_rtrim(pc.binary_join_element_wise(whole, pc.ascii_rpad(fraction, decimals, "0"), "."), ".")


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return "¤" if token[2] != "-" else ""  # a currency, or only a language
    if len(token) == 1:
        return "" if token in "0#?@.," else token
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")


def _masked(tokens: list[str], digits: str) -> str:
    """Digits poured from the right into a pattern such as `000-00-0000`."""
    first = next(index for index, token in enumerate(tokens) if token in "0#?")
    parts = []
    for index, token in reversed(list(enumerate(tokens))):
        if token in "0#?":
            keep = 0 if index == first else -1
            parts.append(digits[keep:] or ("0" if token == "0" else ""))
            digits = digits[:keep]
        else:
            parts.append(_literal(token))
    return "".join(reversed(parts))


def _moments(days: Floats, symbols: str, from_1904: bool) -> pa.Array:
    elapsed = np.round(days * _DAY).astype(np.int64)
    has_time = "h" in symbols or "s" in symbols or "[" in symbols
    has_date = "d" in symbols or "y" in symbols or not has_time
    # Excel counts a 29 February 1900, so the days before it start one later.
    start = np.where(days < 60, -25_568, -25_569) if not from_1904 else -24_107
    stamps = pa.array(elapsed + start * _DAY, pa.timestamp("ms")).cast(pa.string())
    if not has_time:
        return pc.utf8_slice_codeunits(stamps, 0, 10)
    if has_date:
        return iso_moments(stamps)
    hours = pc.ascii_lpad(pa.array(elapsed // 3_600_000).cast(pa.string()), 2, "0")
    times = without_spare_zeros(joined(hours, pc.utf8_slice_codeunits(stamps, 13)))
    # A time of day on a real date keeps that date; a length of time is counted in hours.
    return times if "[" in symbols else pc.if_else(days < 366, times, iso_moments(stamps))


def iso_moments(stamps: pa.Array) -> pa.Array:
    """`2026-03-04 09:30:00.000` as `2026-03-04T09:30:00`, and midnight as the date alone."""
    stamps = pc.replace_substring(without_spare_zeros(stamps), " ", "T")
    return pc.if_else(pc.ends_with(stamps, "T00:00:00"), pc.utf8_slice_codeunits(stamps, 0, -9), stamps)


def without_spare_zeros(times: pa.Array) -> pa.Array:
    trimmed = pc.ascii_rtrim(pc.ascii_rtrim(times, "0"), ".")
    return pc.if_else(pc.match_substring(times, "."), trimmed, times)
