import pyarrow as pa
import pytest

from rowlift_core.mapping.recipe import Recipe, Target
from rowlift_core.practice.marketing_cloud.columns import Column
from tests.support.marketing_cloud import SERVICE, calls, guests, held, make_guests, on_nth, recipe

RECIPE = Recipe(service=SERVICE)


def open_guests(lab):
    destination = lab.context.connect(lab.account(SERVICE)).open(Target(data_extension="guests"))
    lab.server.calls.clear()
    return destination


def towns(destination, *ids):
    values = pa.table({"Id": list(ids), "Town": ["?"] * len(ids)})
    return destination.look_up(values, {}, RECIPE).stored["Town"].to_pylist()


def test_an_empty_data_extension_costs_one_call(lab):
    make_guests(lab)
    assert towns(open_guests(lab), "a", "b") == [None, None]
    assert len(lab.server.calls) == 1


def test_few_rows_are_filtered_and_many_are_paged_and_remembered(lab):
    make_guests(lab, [*guests(10_100), {"Id": "O'Brien", "Town": "Cork"}, {"Id": "'t Hart", "Town": "Delft"}])
    destination = open_guests(lab)
    assert towns(destination, "g-00007", "o'brien", "nobody") == ["Ames", "Cork", None]
    assert len(lab.server.calls) == 1 + 3
    assert towns(destination, "'t Hart") == ["Delft"]
    assert len(lab.server.calls) == 1 + 3 + 5
    assert towns(destination, *(row["Id"] for row in guests(50, start=10_075))) == ["Ames"] * 25 + [None] * 25
    assert len(lab.server.calls) == 1 + 3 + 5


def test_short_pages_and_a_deletion_in_mid_read_lose_no_row(lab):
    cloud = make_guests(lab, guests(35))
    cloud.rowset_page_cap = 10
    destination = open_guests(lab)
    lab.server.after = on_nth("GET", "/rowset", 1, lambda: cloud.delete_row("guests", "G-00000"))
    assert sorted(destination.copy_everything().to_pylist(), key=str) == guests(34, start=1)


def test_a_sample_keeps_to_its_calls_and_scales_up(lab):
    make_guests(lab, guests(2000)).rowset_page_cap = 20
    sample = open_guests(lab).sample(pa.Table.from_pylist(guests(4000)), 10, RECIPE)
    assert len(lab.server.calls) <= 10
    assert len(sample.positions) * sample.scale == pytest.approx(2000)
    assert sample.found.stored["Id"].to_pylist() == [f"G-{n:05}" for n in sample.positions]


def test_every_type_arrives_and_then_compares_as_unchanged(lab):
    row = {
        "SubscriberKey": "00417",
        "EmailAddress": "ines@example.org",
        "Phone": "+1 312 555 0147",
        "Tickets": "2",
        "AmountPaid": "99.5",
        "SignupDate": "2026-05-04",
        "OptedIn": "yes",
        "Locale": "en-US",
        "Notes": 'Say "hi"\\\n😀',
    }
    text = 'service = "marketing-cloud"\n[target]\ndata_extension = "concert-signups"\n[fields]\n'
    text += "\n".join(f'{name} = {{ column = "{name}" }}' for name in row)
    faults = [{"SubscriberKey": ""}, {"EmailAddress": ""}, {"AmountPaid": "1.239"}, {"Tickets": "3000000000"}]
    bad = [{**row, "SubscriberKey": f"bad-{n}", **fault} for n, fault in enumerate(faults)]
    assert lab.upload([row, *bad], text).totals == {"uploaded": 1, "rejected": 4}
    stored = lab.server.marketing_cloud.row("concert-signups", "00417")
    expected = {"Phone": "13125550147", "AmountPaid": "99.50", "SignupDate": "5/4/2026 12:00:00 AM", "OptedIn": "True"}
    assert {name: stored[name] for name in row} == row | expected
    assert lab.upload([row], text).totals == {"unchanged": 1}
    assert len(calls(lab, "PUT", "/rows")) == 1


def test_a_compound_key_needs_all_its_parts(lab):
    cloud = lab.server.marketing_cloud
    columns = [Column("Id", key=True, length=9), Column("Town", key=True, length=9), Column("Seats", "Number")]
    cloud.add_data_extension("guests", columns)
    cloud.put_rows("guests", [{"Id": "a", "Town": "Ames", "Seats": 1}, {"Id": "a", "Town": "Cork", "Seats": 1}])
    ended = lab.upload("Id,Town,Seats\na,Ames,1\nA,cork,2\na,Delft,3\na,,4\n", recipe())
    assert list(ended.results.values()) == ["unchanged", "uploaded", "uploaded", "rejected"]
    assert [(row["Town"], row["Seats"]) for row in held(cloud)] == [("Ames", "1"), ("Cork", "2"), ("Delft", "3")]


def test_a_key_in_another_case_updates_its_row_even_where_case_matters(lab):
    lab.server.marketing_cloud.keys_ignore_case = False
    cloud = make_guests(lab, guests(1))
    lab.upload("Id,Town,Seats\ng-00000,Cork,0\n", recipe())
    assert held(cloud) == guests(1, "Cork")


def test_undo_restores_values_keeps_later_edits_and_creates_nothing(lab):
    before = [*guests(3), {"Id": "G-00003", "Town": None, "Seats": "3"}]
    cloud = make_guests(lab, before)
    lab.upload(guests(5, "Cork"), recipe())
    cloud.put_rows("guests", [{"Id": "G-00001", "Town": "Delft"}])
    preview_then_delete = on_nth("GET", "/rowset", 4, lambda: cloud.delete_row("guests", "G-00002"))
    lab.server.interfere = preview_then_delete
    lab.undo()
    assert [(row["Id"][-1], row["Town"]) for row in held(cloud)] == [
        ("0", "Ames"),
        ("1", "Delft"),
        ("3", None),
        ("4", "Cork"),
    ]
