import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from rowlift_core.columns import CHUNK_ROWS, text_column
from rowlift_core.mapping.fields import ITEM_SEPARATOR, Field, Holds, Kind, Unit
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.convert import convert
from rowlift_core.mapping.values.outcome import Cause, Hints
from rowlift_core.mapping.values.stored import comparable, from_service


def items(*texts):
    return ITEM_SEPARATOR.join(texts)


def test_text_stays_as_typed(converting):
    texts = ["00417", "NA", "None", "1E5", "12E345", "447700900123456789012", "a  b\nc", "3.5E2 kit"]
    assert converting(Kind.TEXT, [*texts, ""]).cells == [*texts, None]


@pytest.mark.parametrize("kind", Kind)
def test_a_ruined_number_is_rejected_in_any_field(converting, kind):
    texts = ["4.47701E+11", "4,47701E+11", "-1.2e+15", "1E+11"]
    assert converting(kind, texts, decimal=".").cells == [Cause.LOST_DIGITS] * 4


@pytest.mark.parametrize(
    ("unit", "fits", "shortened"),
    [(Unit.CHARACTERS, "é😀éé", "aé😀b"), (Unit.UTF16, "é😀é", "aé😀"), (Unit.BYTES, "éé", "aé")],
)
def test_length_is_counted_in_the_fields_unit(converting, unit, fits, shortened):
    assert converting(Kind.TEXT, [fits, fits + "a"], length=4, unit=unit).cells == [fits, Cause.TOO_LONG]
    assert converting(Kind.TEXT, ["aé😀bc"], length=4, unit=unit, shorten=True).cells == [shortened]


def test_an_email_is_never_shortened(converting):
    assert converting(Kind.EMAIL, ["ana@example.com"], length=14, shorten=True).cells == [Cause.TOO_LONG]


def test_emoji_are_rejected_or_removed(converting):
    texts = ["Acme 🚀 Ltd", "👩‍⚕️ Nurse", "🎉", "Café ☕"]
    assert converting(Kind.TEXT, texts, no_emoji=True).cells == [Cause.EMOJI] * 3 + ["Café ☕"]
    cleaned = converting(Kind.TEXT, texts, no_emoji=True, remove_emoji=True)
    assert cleaned.cells == ["Acme Ltd", "Nurse", None, "Café ☕"]


def test_pattern_and_plain_letters(converting):
    result = converting(Kind.TEXT, ["ab", "ab!", "é"], pattern=r"\pL+", pattern_help="letters", ascii_only=True)
    assert result.cells == ["ab", Cause.INVALID, Cause.INVALID]
    assert result.converted.faults[0].message.endswith("It may hold only letters.")


def test_allowed_values_forgive_case_and_spacing(converting):
    texts = ["noshow", "NO  SHOW", "vip", "Vip", "Gone"]
    cells = converting(Kind.CHOICE, texts, allowed=("No Show", "VIP", "vip"), create=True).cells
    assert cells == ["No Show", "No Show", "vip", Cause.NOT_ALLOWED, Cause.NOT_ALLOWED]
    assert converting(Kind.COUNTRY, ["Canada", "Peru"], allowed=("US", "CA")).cells == ["CA", Cause.NOT_ALLOWED]


def test_a_value_to_create_is_spelt_one_way(converting):
    texts = ["Night shift", "NIGHT SHIFT", "day"]
    assert converting(Kind.CHOICE, texts, allowed=("Day",), can_create=True).cells[0] == Cause.NOT_ALLOWED
    cells = converting(Kind.CHOICE, texts, allowed=("Day",), can_create=True, create=True).cells
    assert cells == ["Night shift", "Night shift", "Day"]


def test_each_item_is_converted_and_repeats_are_dropped(converting):
    texts = [
        items("b@x.org", "a@x.org", "B@x.org"),
        items("a@x.org", "A@x.org"),
        items("a@x.org", "no"),
        items("no", "x"),
        "",
    ]
    rest = ["a@x.org", Cause.INVALID, Cause.INVALID, None]
    assert converting(Kind.EMAIL, texts, holds=Holds.SEVERAL).cells == [items("b@x.org", "a@x.org"), *rest]
    assert converting(Kind.EMAIL, texts).cells == [Cause.SEVERAL, *rest]


def test_items_share_their_rows_country_and_their_columns_order(converting):
    phones = converting(Kind.PHONE, ["", items("07700 900123", "+447700900123")], countries=["US", "GB"])
    assert phones.cells == [None, "447700900123"]
    dates = converting(Kind.DATE, [items("04/03/2026", "25/03/2026")], holds=Holds.SEVERAL)
    assert dates.cells == [items("2026-03-04", "2026-03-25")]


@pytest.mark.parametrize(("kind", "text"), [(Kind.TEXT, "a"), (Kind.EMAIL, "a@b.org"), (Kind.DATE, "2026-05-04")])
def test_an_unchanged_column_shares_its_memory(kind, text):
    texts = text_column([text, "", "4.47701E+11", text])[1:]
    converted = convert(texts, Field(name="f", label="F", kind=kind), Rule(column="c"), Hints())
    assert converted.values.to_pylist() == [None, None, text]
    assert converted.values.chunk(0).buffers()[2].address == texts.chunk(0).buffers()[2].address


@pytest.mark.parametrize("different", [7, 10**9])
def test_faults_keep_their_rows_across_chunks(different):
    length = 2 * CHUNK_ROWS + 5
    bad = [0, CHUNK_ROWS - 1, CHUNK_ROWS, length - 1]
    texts = [f"${row % different}.50" for row in range(length)]
    expected = [f"{row % different}.5" for row in range(length)]
    for row in bad:
        texts[row], expected[row] = "?", None
    column = pa.chunked_array([texts[:10], [], texts[10:]], pa.string())
    converted = convert(column, Field(name="f", label="F", kind=Kind.DECIMAL), Rule(column="c"), Hints())
    assert [fault.rows.tolist() for fault in converted.faults] == [bad]
    assert converted.values.to_pylist() == expected


def jumbles(seed, count):
    pieces = [
        *"0123456789" * 3,
        *"  --//..,,::+()$%@<>'eETZx",
        "2026",
        "25",
        "May",
        "pm",
        "UTC",
        "é",
        "😀",
        "٣",
        "²",
        "ß",
    ]
    pieces += ["\n", "\0", ITEM_SEPARATOR, "312555", "a@b.org", "yes", "€"]
    chance = random.Random(seed)
    return ["".join(chance.choices(pieces, k=chance.randrange(9))).strip(" \n") for _ in range(count)]


@pytest.mark.parametrize("kind", Kind)
def test_any_text_gets_a_verdict_that_holds_for_its_row_alone(converting, kind):
    texts = jumbles(1, 1500)
    options = {"zone": "America/Chicago", "length": 30, "scale": 2, "minimum": 1, "day_first": True, "decimal": "."}
    whole = converting(kind, texts, **options).cells
    assert all(cell is not None for text, cell in zip(texts, whole, strict=True) if text.strip(ITEM_SEPARATOR))
    for start in range(0, 150, 3):
        assert converting(kind, texts[start : start + 3], **options).cells == whole[start : start + 3]
    assert converting(kind, []).cells == []
    assert converting(kind, ["", ""], **options).cells == [None, None]


@pytest.mark.parametrize("kind", Kind)
def test_a_converted_value_equals_itself_when_the_service_returns_it(converting, kind):
    field = Field(name="f", label="F", kind=kind, zone="America/Chicago")
    values = converting(kind, jumbles(2, 1500), zone=field.zone).converted.values
    assert comparable(from_service(values, field), field).to_pylist() == comparable(values, field).to_pylist()


@pytest.mark.parametrize("kind", Kind)
def test_a_slice_of_a_column_converts_like_a_copy_of_it(kind):
    field, rule = Field(name="f", label="F", kind=kind, length=9), Rule(column="c")
    # Too many and too different to be pooled, which would copy them.
    texts = [f"{text}{row}" for row, text in enumerate(jumbles(4, 5000)) if ITEM_SEPARATOR not in text]
    sliced, copied = (
        convert(column, field, rule, Hints()) for column in (text_column(texts)[3:], text_column(texts[3:]))
    )
    assert sliced.values.equals(copied.values)
    assert [fault.rows.tolist() for fault in sliced.faults] == [fault.rows.tolist() for fault in copied.faults]


def test_threads_do_not_disturb_each_other(converting):
    texts = jumbles(3, 500)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda kind: converting(kind, texts).cells, Kind))
    assert together == [converting(kind, texts).cells for kind in Kind]


def test_every_cause_has_its_own_title():
    assert len({cause.title for cause in Cause}) == len(Cause)
