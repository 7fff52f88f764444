import pyarrow as pa
import pytest

from rowlift_core.columns import text_column
from rowlift_core.mapping.values.advice import closest_allowed, email_slips

STATUSES = ["Invited", "Registered", "Attended", "Attended On-demand", "No Show", "Waitlisted"]


@pytest.mark.parametrize(
    ("value", "allowed", "expected"),
    [
        ("no-show", STATUSES, "No Show"),
        ("Atended", STATUSES, "Attended"),
        ("Yes", STATUSES, "Attended"),
        ("Checked in", STATUSES, "Attended"),
        ("Did not attend", STATUSES, "No Show"),
        ("Unregistered", STATUSES, None),
        ("Purple", STATUSES, None),
        ("", STATUSES, None),
        ("Not attended", ["Attended"], None),
        ("Inactive", ["Active"], None),
        ("Level 2", ["Level 3"], None),
        ("Y", ["No", "Yes", "Attended"], "Yes"),
        ("Night", ["Day shift", "Night shift"], "Night shift"),
        ("Shift", ["Day shift", "Night shift"], None),
        ("Anything", [], None),
    ],
)
def test_closest_allowed(value, allowed, expected):
    assert closest_allowed(value, allowed) == expected


@pytest.mark.parametrize(
    ("typed", "likely"),
    [
        *((typed, "gmail.com") for typed in ("gmial.com", "gmai.com", "gamil.con", "gmail.co", "gnail.com")),
        ("hotmial.fr", "hotmail.fr"),
        ("yaho.co.uk", "yahoo.co.uk"),
        ("example.con", "example.com"),
        ("mail.union.ogr", "mail.union.org"),
    ],
)
def test_slips_are_noticed(typed, likely):
    assert [(slip.typed, slip.likely) for slip in email_slips(text_column([f"a@{typed}"]))] == [(typed, likely)]


def test_real_domains_are_left_alone():
    domains = ["gmail.com", "ymail.com", "mail.com", "email.com", "gmx.de", "hotmail.fr", "yahoo.co.uk", "acme.co"]
    domains += ["cloud.com", "outlook.de", "aon.com", "love.com", "yahoo.com.co", "protonmail.ch", "x.cm"]
    assert email_slips(text_column([f"a@{domain}" for domain in domains])) == ()


def test_slips_name_their_rows():
    chunks = [["a@GMIAL.com", None, "b@x.con"], [None], ["no address", "c@x.org\x1fd@gmial.com"]]
    slips = email_slips(pa.chunked_array(chunks, pa.string()))
    assert [(slip.typed, slip.rows.tolist()) for slip in slips] == [("gmial.com", [0, 5]), ("x.con", [2])]


def test_a_plural_or_a_plan_to_come_is_understood():
    assert closest_allowed("Nights", ["Day shift", "Night shift"]) == "Night shift"
    assert closest_allowed("Attending", ["Registered", "Attended"]) == "Registered"
