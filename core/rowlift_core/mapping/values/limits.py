"""What a field asks of any text: its length, its characters and its pattern."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import Numbers, byte_at, byte_set, bytes_of, matching, picked, sizes_of
from rowlift_core.columns import mask
from rowlift_core.mapping.fields import Field, Kind, Unit
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.batch import Batch, Problem
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.words import counted

_LOST_DIGITS = Problem(
    Cause.LOST_DIGITS,
    "is a long number whose last digits a spreadsheet has dropped. Type the full number, or export the file "
    "again with this column as text.",
)
_HAS_EMOJI = Problem(
    Cause.EMOJI, "has an emoji or other rare character, where the service would cut the text off. Remove it."
)
_NOT_ASCII = Problem(
    Cause.INVALID, "has an accent or other character that this field cannot hold. Use plain letters and digits."
)

# Without a point or a plus it is a code, such as 1E5.
_SCIENTIFIC = r"^[-+]?[1-9](?:[.,](?P<places>\d+)[eE]\+?|[eE]\+)(?P<power>\d{1,3})$"
_LEAST_POWER = 6  # below this no program abbreviates unasked
_ASTRAL = r"[\x{10000}-\x{10FFFF}]"
_FIRST_ASTRAL_BYTE = 0xF0
# With the joiners and selectors that would be left behind, and the signs that they join on.
_EMOJI = rf"(?:\x{{200D}}?{_ASTRAL}(?:\x{{FE0F}}|\x{{200D}}[\x{{2600}}-\x{{2BFF}}]?)*)+"
_ENCODINGS = {Unit.CHARACTERS: ("utf-32-le", 4), Unit.UTF16: ("utf-16-le", 2), Unit.BYTES: ("utf-8", 1)}

_FOLLOWS_DIGIT = byte_set(b".,eE")


def reject_lost_digits(batch: Batch) -> None:
    texts = batch.values
    first = byte_at(texts, 0)
    suspect = first <= ord("9")
    if not suspect.any():
        return
    suspect &= _FOLLOWS_DIGIT[byte_at(texts, 1)] | ((first < ord("0")) & _FOLLOWS_DIGIT[byte_at(texts, 2)])
    if (lost := matching(texts, _SCIENTIFIC, suspect)).any():
        parts = pc.extract_regex(picked(texts, lost), _SCIENTIFIC)
        powers = parts.field("power").cast(pa.int32()).to_numpy()
        lost[lost.copy()] = (powers >= _LEAST_POWER) & (powers > sizes_of(parts.field("places")))
        batch.reject(lost, _LOST_DIGITS)


def fit_characters(batch: Batch, field: Field, rule: Rule) -> None:
    if not (field.no_emoji or field.ascii_only or rule.remove_emoji):
        return
    highest = bytes_of(batch.values).max(initial=0)
    if highest >= _FIRST_ASTRAL_BYTE:
        has_emoji = matching(batch.values, _ASTRAL, ~mask(pc.string_is_ascii(batch.values)))
        if rule.remove_emoji:
            batch.change(has_emoji, _without_emoji)
            batch.drop_emptied()
        elif field.no_emoji:
            batch.reject(has_emoji, _HAS_EMOJI)
    if field.ascii_only and highest >= 0x80:
        batch.reject(~mask(pc.string_is_ascii(batch.values)), _NOT_ASCII)


def fit_length(batch: Batch, field: Field, rule: Rule) -> None:
    most, unit = field.length, field.unit
    if most is None or field.kind is Kind.DECIMAL:
        return
    too_long = sizes_of(batch.values) > most  # no text has more characters than bytes
    if not too_long.any():
        return
    too_long[too_long.copy()] = _lengths(picked(batch.values, too_long), unit) > most
    # Part of an email address, a phone or a code would be somebody else's.
    if rule.shorten and field.kind in {Kind.TEXT, Kind.CHOICE}:
        batch.revise(too_long, lambda text: _shortened(text, most, unit))
        batch.drop_emptied()
    else:
        note = " (accents and other scripts count for more)" if unit is Unit.BYTES else ""
        message = f"is longer than the {counted(most, 'character')} that this field takes{note}. Shorten it."
        batch.reject(too_long, Problem(Cause.TOO_LONG, message))


def fit_pattern(batch: Batch, field: Field) -> None:
    if field.pattern is not None:
        advice = f"It may hold only {field.pattern_help.rstrip('.')}." if field.pattern_help else "Correct it."
        problem = Problem(Cause.INVALID, f"is not in the form that this field takes. {advice}")
        batch.reject(~matching(batch.values, f"^(?:{field.pattern})$"), problem)


def _without_emoji(texts: pa.Array) -> pa.Array:
    between_words = pc.replace_substring_regex(texts, f"(?: {_EMOJI})+ ", " ")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(between_words, _EMOJI, ""))


def _lengths(texts: pa.Array, unit: Unit) -> Numbers:
    lengths = pc.binary_length(texts) if unit is Unit.BYTES else pc.utf8_length(texts)
    if unit is Unit.UTF16 and bytes_of(texts).max(initial=0) >= _FIRST_ASTRAL_BYTE:
        lengths = pc.add(lengths, pc.count_substring_regex(texts, _ASTRAL))
    return np.asarray(lengths, np.int64)


def _shortened(text: str, most: int, unit: Unit) -> str:
    encoding, width = _ENCODINGS[unit]
    return text[:most].encode(encoding)[: most * width].decode(encoding, "ignore").rstrip().rstrip("\u200d")
