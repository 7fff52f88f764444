from dataclasses import replace

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from tests.support.action_builder import SERVICE, recipe_for

CAMPAIGN = Target(campaign="northside hospitals")


@pytest.fixture
def connector(lab, account):
    return lab.context.connect(lab.account(SERVICE))


def test_choices_leave_out_archived_campaigns_and_put_the_default_type_first(connector, account):
    assert "2 active campaigns" in connector.test()
    assert [one.name for one in connector.choices("campaign", Target())] == ["Lakeshore schools", "Northside hospitals"]
    account.campaign().entity_types.reverse()
    assert [one.id for one in connector.choices("entity_type", CAMPAIGN)] == ["Worksite", "Person"]
    assert connector.open(CAMPAIGN).pinned == Target(campaign=account.campaign().id, entity_type="Worksite")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (Target(), "Choose a campaign"),
        (Target(campaign="Contract vote 2024"), "is archived"),
        (Target(campaign="Northside hospital"), 'Did you mean "Northside hospitals"'),
        (CAMPAIGN.changed(entity_type="Shop"), 'no entity type "Shop"'),
    ],
)
def test_a_target_that_cannot_be_opened_is_explained(connector, target, words):
    with pytest.raises(RowliftError, match=words):
        connector.open(target)


@pytest.mark.parametrize("status", [401, 403, 404, 302])
def test_a_wrong_key_is_reported_after_one_call(lab, account, status):
    account.wrong_key_status = status
    with pytest.raises(RowliftError, match="API key"):
        lab.context.connect(replace(lab.account(SERVICE), secret="wrong")).test()
    assert len(lab.server.calls) == 1


def test_another_organizations_recipe_is_refused_before_any_call(lab, account):
    known = lab.account(SERVICE)
    named = replace(known, url=known.url.replace("127.0.0.1", "ours.localhost"))
    with pytest.raises(RowliftError, match='organization "theirs"'):
        lab.context.connect(named).open(CAMPAIGN.changed(subdomain="theirs"))
    assert not lab.server.calls
    assert lab.context.connect(known).open(CAMPAIGN.changed(subdomain="theirs")).fields
    with pytest.raises(RowliftError, match="organization"):
        lab.context.connect(known).open(CAMPAIGN.changed(subdomain="theirs.localhost"))


def test_fields_follow_the_entity_type(connector):
    people = {one.label for one in connector.open(CAMPAIGN).fields}
    assert {"First name", "Date of birth", "Job › Rota", "Job › Pay › Hourly pay", "Worksite (by name)"} <= people
    assert not {"Name", "Person (by name)"} & people
    worksites = {one.label for one in connector.open(CAMPAIGN.changed(entity_type="worksites")).fields}
    assert {"Name", "City", "Person (by Custom ID 1)"} <= worksites
    assert not {"First name", "Date of birth", "Pronouns"} & worksites


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('[[tags]]\nsection = "Jobs"\nfield = "Rota"', 'no section "Jobs". Did you mean "Job"'),
        ('[[tags]]\nsection = "Job"\nfield = "Grade"', 'has no field "Grade"'),
        ('[[tags]]\nsection = "Job"\nfield = "Pay"', "several labels"),
        ('[[tags]]\nsection = "Job"\nfield = "Pay"\nname = "Tips"', 'no label "Tips"'),
        ('[[tags]]\nsection = "Job"\nfield = "Rota"\nname = "Day shift"', 'Take "name" out'),
        ('[[connections]]\nentity_type = "Person"', "does not allow connections between People and People"),
        ('[[connections]]\nentity_type = "Shop"', 'no entity type "Shop"'),
        ('[[connections]]\nentity_type = "Worksite"\nmatch = "phone"', 'cannot be matched by "phone"'),
    ],
)
def test_a_recipe_that_does_not_fit_the_campaign_stops_before_any_write(lab, account, more, words):
    account.add_field("Job", "Pay", ["Overtime"])
    rows = [{"First": "Ines", "Other": "5"}]
    printed = lab.cli("upload", lab.file(rows), recipe=recipe_for(rows, more=f'{more}\ncolumn = "Other"'))
    assert (printed.status, lab.server.calls.writes()) == (2, [])
    assert words in printed.err


def test_a_name_or_an_id_must_be_matched(lab, account):
    rows = [{"Email": "ines@example.org"}]
    printed = lab.cli("upload", lab.file(rows), recipe=recipe_for(rows))
    assert printed.status == 2
    assert "given_name" in printed.err
