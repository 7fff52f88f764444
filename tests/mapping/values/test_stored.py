import pytest

from rowlift_core.columns import text_column
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.values.stored import comparable, from_service

CHICAGO = {"zone": "America/Chicago"}


@pytest.mark.parametrize(
    ("kind", "options", "stored", "value"),
    [
        (Kind.DATE, {}, "5/4/2026 12:00:00 AM", "2026-05-04"),
        (Kind.DATETIME, {}, "5/4/2026 12:00:00 AM", "2026-05-04"),
        (Kind.DATETIME, {}, "5/4/2026 2:30:00 PM", "2026-05-04T14:30:00"),
        (Kind.DATETIME, CHICAGO, "2026-05-04T14:12:44Z", "2026-05-04T14:12:44+00:00"),
        (Kind.BOOLEAN, {}, "True", "true"),
        (Kind.DECIMAL, {"scale": 1}, "99.5500", "99.55"),
        (Kind.DECIMAL, {}, "1.25E7", "12500000"),
        (Kind.DECIMAL, {}, "1.234", "1.234"),
        (Kind.INTEGER, {"maximum": 5}, "1250.0", "1250"),
        (Kind.PHONE, {}, "+1 312-555-0101", "13125550101"),
        (Kind.PHONE, {}, "3125550101", "3125550101"),
        (Kind.STATE, {}, "Illinois", "IL"),
        (Kind.CHOICE, {"allowed": ("No Show",)}, "no show", "No Show"),
        (Kind.TEXT, {"length": 3}, " 4.47701E+11 ", " 4.47701E+11 "),
    ],
)
def test_stored_values_take_their_kinds_form(kind, options, stored, value):
    field = Field(name="f", label="F", kind=kind, **options)
    values = from_service(text_column([stored, "", None, "un readable"]), field)
    assert values.to_pylist() == [value, None, None, "un readable"]


@pytest.mark.parametrize(
    ("kind", "options", "one", "same", "other"),
    [
        (Kind.DATETIME, CHICAGO, "2026-05-04T21:12:44-05:00", "2026-05-05T02:12:44+00:00", "2026-05-04T21:12:44+00:00"),
        (Kind.DATETIME, {}, "2026-05-04", "2026-05-04T00:00:00", "2026-05-04T00:00:01"),
        (Kind.EMAIL, {}, "Émile@Example.org", "émile@example.org", "emile@example.org"),
        (Kind.TEXT, {"key": True}, "AB-1", "ab-1", "ab-01"),
        (Kind.TEXT, {}, "Ana", "Ana", "ana"),
        (Kind.EMAIL, {}, "a@x.org\x1fB@x.org", "b@x.org\x1fa@x.org", "a@x.org"),
    ],
)
def test_values_compare_by_meaning(kind, options, one, same, other):
    field = Field(name="f", label="F", kind=kind, **options)
    first, second, third, blank = comparable(text_column([one, same, other, None]), field).to_pylist()
    assert first == second != third
    assert blank is None
