import pyarrow as pa
import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import NewField
from rowlift_core.services.marketing_cloud.new_fields import check_new_fields, propose_fields


def propose(*columns):
    names = [name for name, _ in columns]
    return propose_fields(pa.table([pa.array(values, pa.string()) for _, values in columns], names=names))


@pytest.mark.parametrize(
    ("heading", "values", "expected"),
    [
        ("Tickets", ["1", " 20 ", "", None, "-3"], ("Number", None, None)),
        ("Number of seats", ["1", "2"], ("Number", None, None)),
        ("Tickets", ["1"] * 3000 + ["007"], ("Text", 50, None)),
        ("Card", ["4111111111111111"], ("Text", 50, None)),
        ("Paid", ["12.5", "3", "0.125"], ("Decimal", 18, 3)),
        ("Mobile", ["31255501"], ("Text", 50, None)),
        ("Contact", ["+1 312 555 0147"], ("Text", 50, None)),
        ("ZIP", ["60614"], ("Text", 50, None)),
        ("CustomerID", ["1", "1"], ("Text", 50, None)),
        ("Member", ["Yes", "no"], ("Boolean", None, None)),
        ("Joined", ["2026-05-04", "5/4/2026 8:30 AM", "4 May 2026"], ("Date", None, None)),
        ("Joined", ["2026-05-04", "soon"], ("Text", 50, None)),
        ("Mail", ["a@example.org"] * 19 + ["a@"], ("EmailAddress", 254, None)),
        ("Note", ["a"] * 3000 + ["x" * 90], ("Text", 254, None)),
        ("Note", ["😀" * 30], ("Text", 100, None)),
        ("Note", ["x" * 5000], ("Text", None, None)),
        ("Empty", ["", None], ("Text", 254, None)),
    ],
)
def test_types_are_judged_on_the_whole_column(heading, values, expected):
    (field,) = propose((heading, values))
    assert (field.type, field.length, field.scale) == expected


def test_names_are_legal_and_all_different():
    headings = ["E-mail", "email", "_hidden", "Paid [$]", "", "Order #", "Año", "x" * 300]
    fields = propose(*((heading, ["a"]) for heading in headings))
    assert [one.name for one in fields][:7] == ["Email", "email 2", "hidden", "Paid", "Field 5", "Order No", "Año"]
    check_new_fields(fields)


@pytest.mark.parametrize(
    ("ids", "emails", "key"),
    [
        (["007", "8"], ["a@example.org", "b@example.org"], ["Customer no"]),
        (["a", "A"], ["a@example.org", "b@example.org"], ["Email"]),
        (["1", ""], ["a@example.org", "b@example.org"], ["Email"]),
        (["1", "1"], ["a@example.org", "A@example.org"], []),
    ],
)
def test_the_key_is_an_identity_that_every_row_has_to_itself(ids, emails, key):
    fields = propose(("Surname", ["Ames", "Bell"]), ("Email", emails), ("Customer no", ids))
    assert [one.name for one in fields if one.primary_key] == key


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ([NewField(name="Town"), NewField(name="TOWN")], "Two of the new fields"),
        ([NewField(name="_Town")], "needs another name"),
        ([NewField(name="Town", length=4001)], "at most 4,000"),
        ([NewField(name="Paid", type="Decimal", length=4, scale=5)], "decimal places"),
    ],
)
def test_fields_that_the_service_would_refuse_are_explained(fields, words):
    with pytest.raises(RowliftError, match=words):
        check_new_fields(fields)
