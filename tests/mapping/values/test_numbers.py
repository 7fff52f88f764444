import random
from decimal import Decimal

import pytest

from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.values.outcome import Cause


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, "1250.5") for text in ("1,250.50", "1.250,50 €", "1 250,5", "1\u202f250,50", "CHF 1'250.50")),
        *((text, "-1250.5") for text in ("($1,250.50)", "$(1,250.50)", "-$1250.5", "1250.50-", "−1250,5 EUR")),
        *((text, "1250") for text in ("$1,250", "1.250 €", "1.250,- €", "Rs.1250", "US$ 1,250", "+1250.", "1.25E3")),
        *((text, "0") for text in ("0", "-0.00", "000", "$ -")),
        ("12,34,567", "1234567"),
        ("45%", "45"),
        ("12,5 %", "12.5"),
        (".5", "0.5"),
        ("0,125", "0.125"),
        ("1e-07", "0.0000001"),
        ("1.23456789012E+11", "123456789012"),
        ("12345678901234567890.123456789012345678", "12345678901234567890.123456789012345678"),
    ],
)
def test_usual_spellings(converting, text, value):
    assert converting(Kind.DECIMAL, [text]).cells == [value]


@pytest.mark.parametrize(
    "text",
    [
        "ten",
        "-",
        "1,2,3",
        "1.2.3",
        "12 34",
        "5-10",
        "1/2",
        "$5M",
        "5k",
        "500+",
        "<5",
        "(5",
        "--5",
        "50¢",
        "NaN",
        "5 kg",
        "$5%",
        "12E345",
    ],
)
def test_anything_else_is_rejected(converting, text):
    assert converting(Kind.DECIMAL, [text]).cells == [Cause.INVALID]


@pytest.mark.parametrize(
    ("kind", "texts", "mark", "first"),
    [
        (Kind.DECIMAL, ["1.250", "99,5"], ",", "1250"),
        (Kind.DECIMAL, ["1.250", "99.5"], ".", "1.25"),
        (Kind.DECIMAL, ["1,234", "1,000,000"], ".", "1234"),
        (Kind.DECIMAL, ["1,234", "0,125"], ",", "1.234"),
        (Kind.DECIMAL, ["1,250", "300"], ".", "1250"),
        (Kind.DECIMAL, ["12", "1 000"], None, "12"),
        (Kind.INTEGER, ["1,250"], ".", "1250"),
        (Kind.INTEGER, ["1.250", "300"], ",", "1250"),
    ],
)
def test_the_column_settles_the_mark(converting, kind, texts, mark, first):
    result = converting(kind, texts)
    assert (result.converted.question, result.converted.rule.decimal, result.cells[0]) == (None, mark, first)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Kind.DECIMAL, ["1.234"]),
        (Kind.DECIMAL, ["1,234"]),
        (Kind.DECIMAL, ["$3.459"]),
        (Kind.DECIMAL, ["1,659 €"]),
        (Kind.DECIMAL, ["1,250.50", "99,5"]),
        (Kind.DECIMAL, ["$1,250", "12,5"]),
        (Kind.DECIMAL, ["1,250"] * 60 + ["12,5"]),
        (Kind.INTEGER, ["2.000"]),
        (Kind.INTEGER, ["1,000", "12,5"]),
    ],
)
def test_two_readings_are_asked_about(converting, kind, texts):
    result = converting(kind, texts)
    assert result.cells == [None] * len(texts)
    assert result.converted.question.key == "decimal"
    assert texts[0] in result.converted.question.text


def test_the_question_shows_both_readings_and_spares_other_cells(converting):
    result = converting(Kind.DECIMAL, ["1.234", "7", "x"])
    assert result.cells == [None, "7", Cause.INVALID]
    assert result.converted.question.answers == (
        ("Decimal point: 1.234 is 1.234", "."),
        ("Decimal comma: 1.234 is 1234", ","),
    )


def test_an_answer_is_obeyed(converting):
    assert converting(Kind.DECIMAL, ["1.234", "1.5"], decimal=",").cells == ["1234", Cause.INVALID]


@pytest.mark.parametrize("answer", [None, ","])
def test_a_stored_number_has_a_decimal_point(converting, answer):
    assert converting(Kind.DECIMAL, ["1.234"], numeric=True, decimal=answer).cells == ["1.234"]


def test_extra_places_are_rejected_or_rounded(converting):
    texts = ["12.0", "12.5", "-0.4"]
    assert converting(Kind.INTEGER, texts).cells == ["12", Cause.TOO_PRECISE, Cause.TOO_PRECISE]
    assert converting(Kind.INTEGER, texts, shorten=True).cells == ["12", "13", "0"]


def test_digits_are_counted_after_rounding(converting):
    texts = ["999.99", "999.995", "1000", "-0.005"]
    cells = converting(Kind.DECIMAL, texts, length=5, scale=2, shorten=True).cells
    assert cells == ["999.99", Cause.OUT_OF_RANGE, Cause.OUT_OF_RANGE, "-0.01"]
    assert converting(Kind.DECIMAL, ["12.3456", "0.1234"], length=4).cells == [Cause.TOO_PRECISE, "0.1234"]
    assert converting(Kind.DECIMAL, ["12.3456"], length=4, shorten=True).cells == ["12.35"]


def test_limits_are_exact(converting):
    most = 2**63 - 1
    texts = [str(number) for number in (most, most + 1, -most - 1, -most - 2, 10**30)]
    cells = converting(Kind.INTEGER, texts, minimum=-most - 1, maximum=most).cells
    assert cells == [texts[0], Cause.OUT_OF_RANGE, texts[2], Cause.OUT_OF_RANGE, Cause.OUT_OF_RANGE]


@pytest.mark.parametrize(("mark", "groups"), [(".", ["", ",", " ", "'"]), (",", ["", ".", "\u00a0", "’"])])
def test_random_spellings_read_back_equal(converting, mark, groups):
    chance = random.Random(3)
    numbers, texts = [], []
    for _ in range(6000):
        number = Decimal(chance.randrange(10 ** chance.randint(1, 24))).scaleb(-chance.randint(0, 5))
        text = f"{number:,f}".translate({ord(","): chance.choice(groups), ord("."): mark})
        text = chance.choice(["{}", "${}", "{} €", "GBP {}", "{}%"]).format(text)
        negative = chance.random() < 0.3
        texts.append(chance.choice(["-{}", "({})"]).format(text) if negative else text)
        numbers.append(-number if negative else +number)
    assert converting(Kind.DECIMAL, texts).cells == [f"{number.normalize():f}" for number in numbers]
