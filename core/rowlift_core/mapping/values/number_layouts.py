"""What a pattern such as `($9,999.99)` means, under each decimal mark."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

type Mark = Literal[".", ","]

_PARTS = re.compile(
    r"""
    (?P<before>[^9]*?)
    (?P<body>(?:(?<![^\W\d])[.,])?9(?:[9.,'\ ]*9)?)
    (?P<no_cents>[.,]-{0,2})?
    (?:[eE](?P<exponent>[+-]?99?))?
    (?P<after>[^9]*)
    """,
    re.VERBOSE,
)
# In threes, or the Indian way.
_GROUPED = re.compile(r"9{1,3}(?P<group>[., ']999)(?P=group)*|99?(?:,99)+,999")
_PLAIN_MARKS = str.maketrans("−–—’\u00a0\u202f\u2009", "---'   ")
_SIGNS = {("", ""): False, ("+", ""): False, ("-", ""): True, ("", "-"): True, ("(", ")"): True}
_CURRENCY_WORDS = frozenset(
    {"usd", "eur", "gbp", "cad", "aud", "chf", "euro", "euros", "dollar", "dollars", "pesos"}
    | {"kr", "kr.", "zł", "kč", "fr", "fr.", "sfr", "sfr.", "rs", "rs.", "円", "元"}
)
_DOLLARS = re.compile(r"(?:[ACRS]|US|CA|AU|NZ|HK|MX|SG|NT)D? ?\$|\$ ?(?:US|CA|AU)D?|(?:JP|CN)¥")
_EUROS = frozenset({"€", "eur", "euro", "euros"})
_LONGEST = 400


@dataclass(frozen=True)
class Layout:
    is_number: bool = False
    negative: bool = False
    whole: int = 0  # digits before the decimal mark
    places: int = 0  # digits after it; any others are the exponent
    negative_exponent: bool = False
    grouped: bool = False
    # It is money written as those who use this decimal mark write it, so $1,250 is no dollar and a quarter.
    usual_price: bool = False


_NO_NUMBER = Layout()


@lru_cache(maxsize=8192)
def layout_of(pattern: str, mark: Mark) -> Layout:
    if len(pattern) > _LONGEST:
        return _NO_NUMBER
    text = pattern.translate(_PLAIN_MARKS)
    parts = _PARTS.fullmatch(text)
    if not parts:
        is_accounting_zero = text.count("-") == 1 and _is_currency(text.strip(" -"))
        return Layout(is_number=True) if is_accounting_zero else _NO_NUMBER

    sides = parts["before"], parts["after"]
    before, after = (side.strip(" ()+-") for side in sides)
    opening, closing = ("".join(filter("()+-".__contains__, side)) for side in sides)
    is_percent = before + after == "%"
    if (opening, closing) not in _SIGNS or not (is_percent or all(map(_is_currency, filter(None, (before, after))))):
        return _NO_NUMBER

    whole, marked, fraction = parts["body"].partition(mark)
    grouped = bool(whole.strip("9"))
    if fraction.strip("9") or (grouped and not _GROUPED.fullmatch(whole)):
        return _NO_NUMBER
    if parts["no_cents"] and (marked or parts["no_cents"][0] != mark):
        return _NO_NUMBER
    if mark == ",":
        usual_price = bool(_EUROS & {before.casefold(), after.casefold()})
    else:
        usual_price = bool(before or after) and not is_percent and after != "€"
    return Layout(
        is_number=True,
        negative=_SIGNS[opening, closing],
        whole=whole.count("9"),
        places=len(fraction),
        negative_exponent="-" in (parts["exponent"] or ""),
        grouped=grouped,
        usual_price=usual_price,
    )


def _is_currency(unit: str) -> bool:
    if unit.casefold() in _CURRENCY_WORDS:
        return True
    if len(unit) == 1:
        return unicodedata.category(unit) == "Sc" and unit != "¢"
    if _DOLLARS.fullmatch(unit):
        return True
    return len(unit) == 3 and unit.isupper() and unit in _currency_codes()


@cache
def _currency_codes() -> frozenset[str]:
    import pycountry

    return frozenset(currency.alpha_3 for currency in pycountry.currencies)
