import numpy as np
import pytest

from rowlift_core.comparing import comparer
from rowlift_core.errors import RowliftError
from rowlift_core.wizard import launching
from rowlift_core.wizard.outlook import outlook
from tests.support.sites import ActionBuilder, MarketingCloud, Marketo


@pytest.fixture
def slow_to_compare(lab, monkeypatch):
    """Six thousand leads, a third of them already held, when no comparison counts as affordable."""
    monkeypatch.setattr(comparer, "AFFORDABLE_SECONDS", 0)
    site = Marketo(lab.server)
    for number in range(0, 6000, 3):
        site.seed(number)
    return site, site.file(*(site.row(number, number % 2) for number in range(6000)))


def test_a_costly_comparison_is_a_sample_of_ten_calls_without_undo(lab, slow_to_compare):
    site, rows = slow_to_compare
    wizard = lab.wizard(rows, site.recipe())
    lab.server.calls.clear()
    comparison = wizard.compare()

    assert not comparison.complete
    assert len(lab.server.calls) <= 10
    assert comparison.counts.new == pytest.approx(4000, rel=0.15)
    assert comparison.counts.changed == pytest.approx(1000, rel=0.25)
    assert "estimates" in outlook(wizard, comparison).undo
    assert lab.finish(launching.start(wizard)).totals == {"uploaded": 6000}
    with pytest.raises(RowliftError, match="cannot be undone"):
        lab.preview_undo()


@pytest.mark.parametrize(
    "choice", [{"top": 'compare = "all"'}, {"top": 'only = "update"'}, {"trait": 'write = "fill-blanks"'}]
)
def test_some_choices_compare_every_row_whatever_it_costs(lab, slow_to_compare, choice):
    site, rows = slow_to_compare
    comparison = lab.wizard(rows, site.recipe(**choice)).compare()
    assert comparison.complete
    assert comparison.counts.changed + comparison.counts.unchanged == 2000


def test_an_edit_costs_only_that_rows_lookup(lab):
    site = Marketo(lab.server)
    site.seed(5000)
    wizard = lab.wizard(site.file(*map(site.row, range(1000))), site.recipe())
    assert wizard.compare().counts.changed == 0
    lab.server.calls.clear()
    wizard.change(
        wizard.answers.with_edits(wizard.answers.edits.with_cells("Email", np.array([7]), "person5000@example.org"))
    )
    assert wizard.compare().counts.changed == 1
    assert len(lab.server.calls) == 1


def test_values_compare_as_the_service_stores_them(lab):
    stored = {"SubscriberKey": "K1", "EmailAddress": "a@example.org", "AmountPaid": "99.5", "SignupDate": "2026-05-04"}
    lab.server.marketing_cloud.put_rows("concert-signups", [stored | {"OptedIn": True}])
    row = stored | {"SubscriberKey": "k1", "AmountPaid": "$99.50", "SignupDate": "4 May 2026", "OptedIn": "Yes"}
    recipe = 'service = "marketing-cloud"\n[target]\ndata_extension = "concert-signups"\n[fields]\n'
    recipe += "".join(f'{name} = {{ column = "{name}" }}\n' for name in row)
    assert lab.upload([row], recipe).totals == {"unchanged": 1}


def test_a_stale_comparison_is_made_again_before_anything_is_sent(lab):
    site = MarketingCloud(lab.server)
    site.seed(1)
    wizard = lab.wizard(site.file(site.row(1)), site.recipe())
    assert wizard.compare().counts.unchanged == 1
    site.edit(1, trait=2)
    lab.clock.advance(3600)
    with pytest.raises(RowliftError, match="changed since you reviewed"):
        launching.start(wizard)
    assert lab.finish(launching.start(wizard)).totals == {"uploaded": 1}


def test_rows_that_name_one_record_in_different_ways_are_merged(lab):
    site = ActionBuilder(lab.server)
    site.seed(1)
    by_id, by_email = site.row(1, 1), site.row(1, 1, "Surgery")
    by_id[1] = by_email[0] = ""
    assert lab.upload(site.file(by_id, by_email), site.recipe()).results == {2: "uploaded", 3: "merged"}
    assert site.records(1) == [{"trait": "Night shift", "spare": "Surgery"}]
    assert len(lab.server.calls.writes()) == 1


def test_undoing_an_overwrite_loads_the_copy_and_keeps_later_work(lab):
    site, cloud = MarketingCloud(lab.server), lab.server.marketing_cloud
    site.seed(1)
    site.seed(2)
    before = {row["SubscriberKey"]: row for row in cloud.rows("concert-signups")}
    rows = site.file(site.row(1, 1), site.row(2, 1), site.row(3))
    lab.upload(rows, site.recipe(target='mode = "overwrite"'), rows_replaced=len(before))
    assert cloud.row_count("concert-signups") == 3
    site.edit(2, trait=2)
    site.seed(9)
    added = cloud.row("concert-signups", "K0009")

    lab.undo()

    before["K0002"]["LastName"] = site.traits[2]
    assert {row["SubscriberKey"]: row for row in cloud.rows("concert-signups")} == before | {"K0009": added}
