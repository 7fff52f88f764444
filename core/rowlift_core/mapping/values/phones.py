"""Phone numbers as digits with their country code.

The phonenumbers library takes half a minute over a million numbers. So its tables are applied here in bulk,
and it is asked only about the numbers that they leave in doubt.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, byte_at, matching, picked, replaced, sizes_of
from rowlift_core.columns import Mask, joined, mask
from rowlift_core.mapping.values.batch import Batch, Problem
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.mapping.values.patterns import Patterns

if TYPE_CHECKING:
    from phonenumbers import PhoneMetadata

_NOT_A_PHONE = Problem(
    Cause.INVALID,
    "is not a full phone number. Give its area code, and + and the country code if it is from abroad, "
    "or empty the cell.",
)
_HAS_EXTENSION = Problem(Cause.INVALID, "has an extension, which this field cannot hold. Remove the extension.")

_GAP = r"\s.()\[\]/\-\u2010-\u2015\u2212\u200e\u200f\u202a-\u202e"
_NUMBER = rf"'?(?:tel[:.]*)?[{_GAP}]*(?P<plus>[+＋][{_GAP}]*)?9[9{_GAP}]*"
_PLAIN = re.compile(_NUMBER, re.IGNORECASE)
_EXTENDED = re.compile(
    rf"{_NUMBER}[,;]*\s*(?:x|ext|extn|extension|poste|dw|[#,;*])[\s.:=]*9{{1,6}}[#)]?", re.IGNORECASE
)
_FLOAT = re.compile(r"9{7,}\.9")  # 3125550101.0, from a program that took it for a number
_LONGEST = 60
_NORTH_AMERICA = 1
_SURELY_FOREIGN = 12  # digits: more than a North American number with one slip


class _Form(IntEnum):
    NONE = auto()
    EXTENDED = auto()
    INTERNATIONAL = auto()
    NATIONAL = auto()
    BARE = auto()  # digits and nothing else
    FLOAT = auto()


def read_phones(batch: Batch) -> None:
    patterns = Patterns(batch.values)
    form = patterns.spread([_form_of(pattern) for pattern in patterns.distinct])
    batch.reject(form == _Form.EXTENDED, _HAS_EXTENSION)
    batch.reject(form == _Form.NONE, _NOT_A_PHONE)
    if (is_float := form == _Form.FLOAT).any():
        batch.reject(is_float & ~mask(pc.ends_with(batch.values, ".0")), _NOT_A_PHONE)
    batch.values = patterns.digits(0, patterns.counts - is_float)

    # Each group is worked on alone, so that many countries cost no more than one.
    international = batch.good & (form == _Form.INTERNATIONAL)
    countries = pc.dictionary_encode(batch.countries)
    places = np.where(international, -1, countries.indices.to_numpy())
    bare = form >= _Form.BARE
    groups = [
        (
            rows,
            _international(digits)
            if place < 0
            else _dialled_in(countries.dictionary[place].as_py(), digits, bare[rows]),
        )
        for place, rows, digits in _grouped(batch.values, places, batch.good)
    ]
    batch.values = _gathered(groups, len(form))
    batch.reject(sizes_of(batch.values) == 0, _NOT_A_PHONE)


@lru_cache(maxsize=4096)
def _form_of(pattern: str) -> _Form:
    if len(pattern) > _LONGEST:
        return _Form.NONE
    if _FLOAT.fullmatch(pattern):
        return _Form.FLOAT
    if plain := _PLAIN.fullmatch(pattern):
        if plain["plus"]:
            return _Form.INTERNATIONAL
        return _Form.NATIONAL if pattern.strip("9") else _Form.BARE
    return _Form.EXTENDED if _EXTENDED.fullmatch(pattern) else _Form.NONE


def _grouped(texts: pa.Array, keys: Numbers, among: Mask) -> Iterator[tuple[int, Numbers, pa.Array]]:
    """Each key, with its rows and their texts."""
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(keys[rows].astype(np.int16), kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1):
        if len(group):
            yield int(keys[group[0]]), group, texts.take(group)


def _gathered(groups: Iterable[tuple[Numbers, pa.Array]], length: int) -> pa.Array:
    """The groups' texts back in their rows, with "" in every other."""
    pieces, order, start = [pa.array([""])], np.zeros(length, np.int64), 1
    for rows, texts in groups:
        order[rows] = np.arange(start, start + len(rows))
        pieces.append(texts)
        start += len(rows)
    return pa.concat_arrays(pieces).take(order)


# The functions below take digits, and give the full numbers, with "" for those that cannot be one.


def _dialled_in(country: str, digits: pa.Array, bare: Mask) -> pa.Array:
    from phonenumbers import PhoneMetadata

    plan = PhoneMetadata.metadata_for_region(country)
    if plan is None:
        return pa.repeat("", len(digits))
    sizes = sizes_of(digits)
    if plan.country_code == _NORTH_AMERICA:
        exit_code, abroad = "^(?:011|00)", byte_at(digits, 0) == ord("0")
        has_code = bare & (sizes >= _SURELY_FOREIGN) & ~abroad
    else:
        exit_code = f"^(?:{plan.international_prefix})"
        abroad = matching(digits, exit_code)
        has_code = mask(pc.starts_with(digits, str(plan.country_code))) & (sizes > max(_lengths(plan))) & ~abroad
    at_home = ~abroad & ~has_code
    numbers = replaced(digits, at_home, _national(plan, picked(digits, at_home), country))
    if abroad.any():
        dialled = pc.replace_substring_regex(picked(digits, abroad), exit_code, "", max_replacements=1)
        numbers = replaced(numbers, abroad, _international(dialled))
    if has_code.any():
        only_mobile = plan.country_code == _NORTH_AMERICA
        numbers = replaced(numbers, has_code, _international(picked(digits, has_code), only_mobile=only_mobile))
    return numbers


def _international(digits: pa.Array, *, only_mobile: bool = False) -> pa.Array:
    """`only_mobile` asks for a mobile number's length, where no + vouches for the country code."""
    starts = pc.ascii_rpad(pc.utf8_slice_codeunits(digits, 0, 3), 3, "0").cast(pa.int32()).to_numpy()
    codes = _calling_codes()[starts]
    groups = []
    for code, rows, group in _grouped(digits, codes, codes > 0):
        plan = _main_plan(code)
        national = pc.binary_replace_slice(group, 0, len(str(code)), "")
        numbers = _national(plan, national, None)
        if only_mobile:
            lengths = plan.mobile.possible_length if plan.mobile else ()
            numbers = pc.if_else(np.isin(sizes_of(national), lengths or _lengths(plan)), numbers, "")
        groups.append((rows, numbers))
    return _gathered(groups, len(digits))


def _national(plan: PhoneMetadata, digits: pa.Array, country: str | None) -> pa.Array:
    """`digits` as dialled in `country` or, without one, as they follow the country code."""
    code, sizes = str(plan.country_code), sizes_of(digits)
    if plan.country_code == _NORTH_AMERICA:
        # Seven digits lack their area code, and no area code starts with 0 or 1.
        with_one = (sizes == 11) & (byte_at(digits, 0) == ord("1")) & (country is not None)
        fits = np.where(with_one, byte_at(digits, 1), byte_at(digits, 0) * (sizes == 10)) >= ord("2")
        numbers = pc.if_else(with_one, digits, joined(code, digits))
        return numbers if fits.all() else pc.if_else(fits, numbers, "")

    national, in_doubt = _without_trunk_prefix(plan, digits)
    main_lengths = _lengths(_main_plan(int(code)))
    fits = np.isin(sizes_of(national), main_lengths)
    in_doubt |= (sizes_of(national) < sizes) & ~(fits & np.isin(sizes_of(national), _lengths(plan)))
    if country:
        in_doubt |= mask(pc.starts_with(digits, code))
    numbers = pc.if_else(fits, joined(code, national), "")
    prefix = "" if country else f"+{code}"
    asked = [_from_library(prefix + each, country) for each in picked(digits, in_doubt).to_pylist()]
    return replaced(numbers, in_doubt, pa.array(asked, pa.string()))


def _without_trunk_prefix(plan: PhoneMetadata, digits: pa.Array) -> tuple[pa.Array, Mask]:
    """The digits without the 0 that is dialled at home, and where it is not as simple as that."""
    if not plan.national_prefix_for_parsing or not plan.general_desc:
        return digits, np.zeros(len(digits), np.bool_)
    prefix = f"^(?:{plan.national_prefix_for_parsing})"
    prefixed = matching(digits, prefix)
    if not prefixed.any():
        return digits, prefixed
    stripped = pc.replace_substring_regex(picked(digits, prefixed), prefix, "", max_replacements=1)
    national = replaced(digits, prefixed, stripped)
    only_trunk = prefixed & (sizes_of(digits) - sizes_of(national) == len(plan.national_prefix or ""))
    is_usual = matching(national, f"^(?:{plan.general_desc.national_number_pattern})$", only_trunk)
    return national, prefixed & ~is_usual


@lru_cache(maxsize=4096)
def _from_library(text: str, country: str | None) -> str:
    import phonenumbers

    try:
        number = phonenumbers.parse(text, country)
    except phonenumbers.NumberParseException:
        return ""
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return ""
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164).removeprefix("+")


def _lengths(plan: PhoneMetadata) -> tuple[int, ...]:
    return tuple(plan.general_desc.possible_length) if plan.general_desc else ()


def _main_plan(code: int) -> PhoneMetadata:
    import phonenumbers

    region = phonenumbers.region_code_for_country_code(code)
    plan = phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(code, region)
    assert plan is not None
    return plan


@cache
def _calling_codes() -> Numbers:
    """The country code that each three digits start with, or 0."""
    import phonenumbers

    codes = np.zeros(1000, np.int64)
    for code in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
        width = 10 ** (3 - len(str(code)))
        codes[code * width : (code + 1) * width] = code
    return codes
