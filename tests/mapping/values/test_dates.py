import random
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.values.outcome import Cause

CHICAGO = "America/Chicago"


@pytest.mark.parametrize(
    "text",
    [
        *("2026-05-04", "2026/5/4", "2026.05.04", "20260504", "46146", "46146.99", "2026年5月4日"),
        *("May 4, 2026", "MAY 4TH 2026", "4 May 2026", "04-May-26", "04MAY2026", "2026-May-04", "May 4 '26"),
        *("Monday, the 4th of May, 2026", "lunes, 4 de mayo de 2026", "lundi 4 mai 2026", "Mo., 4. Mai 2026"),
        *("2026-05-04T23:59:59-11:00", "2026-05-04 00:00:01 UTC", "2026-05-04T00:30:00+14:00", "04.05.2026"),
    ],
)
def test_usual_spellings_give_the_date_as_written(converting, text):
    assert converting(Kind.DATE, [text]).cells == ["2026-05-04"]


@pytest.mark.parametrize(
    "text",
    [
        *("2026", "May 2026", "4 May", "5/4", "2026-02-30", "2025-02-29", "31/31/2026", "0000-00-00", "soon"),
        *("12", "9999", "123456", "12051990", "312-555-0101", "2026-05-04 25:00", "2026-05-04 13:00 AM"),
        *("May 4-6, 2026", "2026-05-04 9:00-10:00", "4 May June 2026", "2026-05-04?", "14:30", "5/4/202"),
    ],
)
def test_anything_else_is_rejected(converting, text):
    assert converting(Kind.DATE, [text]).cells == [Cause.INVALID]


def test_mar_is_tuesday_before_a_month(converting):
    assert converting(Kind.DATE, ["mar. 5 mai 2026", "5 mar 2026"]).cells == ["2026-05-05", "2026-03-05"]


@pytest.mark.parametrize(
    ("texts", "day_first", "first"),
    [
        (["04/03/1990", "25/03/1990"], True, "1990-03-04"),
        (["04/03/1990", "03/25/1990"], False, "1990-04-03"),
        (["04/03/1990"] * 5000 + ["25/03/1990"], True, "1990-03-04"),
        (["04.03.1990", "05.11.1988"], True, "1990-03-04"),
        (["04.03.1990", "03.25.1990"], False, "1990-04-03"),
        (["01/01/1990", "02/02/1990", "1990-03-04", "31/02/1990"], None, "1990-01-01"),
    ],
)
def test_the_column_settles_the_order(converting, texts, day_first, first):
    result = converting(Kind.DATE, texts)
    assert (result.converted.question, result.converted.rule.day_first) == (None, day_first)
    assert result.cells[0] == first


def test_a_column_that_cannot_tell_is_asked_about(converting):
    result = converting(Kind.DATE, ["03/04/2026", "01/01/2026", "2026-05-04", "never"])
    assert result.cells == [None, "2026-01-01", "2026-05-04", Cause.INVALID]
    question = result.converted.question
    assert question.key == "day_first"
    assert "03/04/2026" in question.text
    assert question.answers == (
        ("Day first: 03/04/2026 is 3 April 2026", True),
        ("Month first: 03/04/2026 is 4 March 2026", False),
    )


@pytest.mark.parametrize(
    "texts", [["25/03/2026", "03/25/2026"], ["03.04.2026", "03/25/2026"], ["03.04.2026", "03/04/2026"]]
)
def test_a_mixed_column_is_never_split_between_readings(converting, texts):
    result = converting(Kind.DATE, texts)
    assert result.cells == [None, None]
    assert result.converted.question.key == "day_first"


def test_a_lone_slip_is_rejected_without_stopping_the_rest(converting):
    result = converting(Kind.DATE, ["25/03/2026", "03/04/2026"] + ["03/25/2026"] * 60)
    assert result.cells[:3] == [Cause.INVALID, "2026-03-04", "2026-03-25"]
    assert "month first" in result.converted.faults[0].message


def test_an_answer_is_obeyed(converting):
    assert converting(Kind.DATE, ["03/04/2026", "03/25/2026"], day_first=True).cells == ["2026-04-03", Cause.INVALID]


def test_a_birth_is_never_in_the_future(converting):
    soon = date.today().year + 5
    texts = [f"4 May {soon % 100:02}", "4 May 05", "4 May 99"]
    assert converting(Kind.DATE, texts).cells == [f"{soon}-05-04", "2005-05-04", "1999-05-04"]
    assert converting(Kind.DATE, texts, name="dateOfBirth").cells == [f"{soon - 100}-05-04", "2005-05-04", "1999-05-04"]


@pytest.mark.parametrize(
    ("text", "zoneless", "zoned"),
    [
        ("2026-05-04", "2026-05-04", "2026-05-04T00:00:00-05:00"),
        ("Jan 4, 2026 at 12:05am", "2026-01-04T00:05:00", "2026-01-04T00:05:00-06:00"),
        ("4 May 2026 3 p.m.", "2026-05-04T15:00:00", "2026-05-04T15:00:00-05:00"),
        ("4. Mai 2026 um 14.30 Uhr", "2026-05-04T14:30:00", "2026-05-04T14:30:00-05:00"),
        ("1er mai 2026 à 9h05", "2026-05-01T09:05:00", "2026-05-01T09:05:00-05:00"),
        ("2026-05-04T23:12:44.987Z", "2026-05-04T23:12:44", "2026-05-04T23:12:44+00:00"),
        ("2026-05-04 23:12:44+0530", "2026-05-04T23:12:44", "2026-05-04T23:12:44+05:30"),
        ("2026-05-04T23:12-07", "2026-05-04T23:12:00", "2026-05-04T23:12:00-07:00"),
        ("Mon May 4 09:12:44 PDT 2026", "2026-05-04T09:12:44", "2026-05-04T09:12:44-07:00"),
        ("20260504T091244Z", "2026-05-04T09:12:44", "2026-05-04T09:12:44+00:00"),
        ("46146.3838425926", "2026-05-04T09:12:44", "2026-05-04T09:12:44-05:00"),
        ("2026-03-08 02:30", "2026-03-08T02:30:00", "2026-03-08T02:30:00-06:00"),
        ("2026-11-01 01:30", "2026-11-01T01:30:00", "2026-11-01T01:30:00-05:00"),
        ("9999-12-31 23:59:59", "9999-12-31T23:59:59", "9999-12-31T23:59:59-06:00"),
    ],
)
def test_the_clock_time_stays_as_written(converting, text, zoneless, zoned):
    assert converting(Kind.DATETIME, [text]).cells == [zoneless]
    assert converting(Kind.DATETIME, [text], zone=CHICAGO).cells == [zoned]


def test_the_rule_names_the_zone_of_times_without_one(converting):
    result = converting(
        Kind.DATETIME, ["2026-05-04 09:00", "2026-05-04 09:00Z"], zone=CHICAGO, time_zone="Europe/Berlin"
    )
    assert result.cells == ["2026-05-04T09:00:00+02:00", "2026-05-04T09:00:00+00:00"]
    with pytest.raises(RowliftError, match="not a time zone"):
        converting(Kind.DATETIME, ["2026-05-04 09:00"], zone=CHICAGO, time_zone="Mars")


def test_years_outside_the_field_are_rejected(converting):
    texts = ["1752-12-31", "1753-01-01", "2100-12-31", "2101-01-01"]
    cells = converting(Kind.DATE, texts, minimum=1753, maximum=2100).cells
    assert cells == [Cause.OUT_OF_RANGE, *texts[1:3], Cause.OUT_OF_RANGE]


@pytest.mark.parametrize("zone", [CHICAGO, "Australia/Lord_Howe", "Asia/Kathmandu"])
@pytest.mark.parametrize("numeric", ["{d}/{m}/{y}", "{m:02}-{d:02}-{y}", "{d:02}.{m:02}.{y}"])
def test_random_spellings_read_back_equal(converting, zone, numeric):
    chance = random.Random(7)
    dates = [numeric, "{y}-{m:02}-{d:02}", "{t:%A, %B} {d}, {y}", "{d} {t:%b} {y}", "{t:%a %d-%b-%Y}"]
    times = [" {t:%H:%M:%S}", ", {t:%I:%M:%S %p}", " at {t.hour}:{t:%M:%S}.000"]
    moments = [datetime(1930, 1, 1) + timedelta(seconds=chance.randrange(4 * 10**9)) for _ in range(5000)]
    texts = [
        chance.choice([str, str.upper, str.lower])(
            (chance.choice(dates) + chance.choice(times)).format(t=t, y=t.year, m=t.month, d=t.day)
        )
        for t in moments
    ]
    expected = [t.replace(tzinfo=ZoneInfo(zone)).isoformat() for t in moments]
    assert converting(Kind.DATETIME, texts, zone=zone).cells == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["26-03-25", "26-03-27"],
        ["15-02-13", "90-03-25"],
        ["26/03/25", "25/04/01", "26/12/13"],
        ["26.03.02 09:30", "26.04.11 14:00"],
    ],
)
def test_dates_that_may_start_with_the_year_are_asked_about(converting, texts):
    question = converting(Kind.DATE, texts).converted.question
    assert f'"{texts[0]}" may start with the year' in question.text
    assert [answer for _, answer in question.answers] == [True]
    assert converting(Kind.DATE, texts, day_first=True).converted.question is None


@pytest.mark.parametrize(
    "texts",
    [
        ["25-03-26"],
        ["25-03-26", "01-04-26"],
        ["25/03/26", "25/12/24"],
        ["25-03-26", "25-03-90"],
        ["25/03/26", "32/01/26"],
    ],
)
def test_short_years_that_come_last_are_not_asked_about(converting, texts):
    result = converting(Kind.DATE, texts)
    assert (result.converted.question, result.cells[0]) == (None, "2026-03-25")
