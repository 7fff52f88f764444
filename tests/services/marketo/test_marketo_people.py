import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.practice.marketo.fields import Field
from rowlift_core.services.connector import NEW_RECORD
from tests.support.marketo import (
    DECLAN,
    IMPORT,
    MARISOL,
    SYNC,
    TOBIAS,
    held_once,
    people,
    recipe,
    start_deciding,
    writes,
)


@pytest.fixture
def marketo(lab):
    return lab.server.marketo


@pytest.mark.parametrize("file_format", ["csv", "tsv"])
@pytest.mark.parametrize("surname", ["O'Brien", 'Says "hi",\tthen\nleaves'])
def test_every_kind_of_value_arrives_by_import(lab, marketo, file_format, surname):
    row = {
        "email": "zoe@example.com",
        "firstName": "Zoë",
        "boothNotes": surname,
        "postalCode": "00417",
        "leadScore": "1,250",
        "lifetimeValue": "99.50",
        "wantsDemo": "yes",
        "dateOfBirth": "May 4, 1990",
        "phone": "(312) 555-0147 x2",
        "country": "NA",
        "lastVisitAt": "2026-05-04 09:12:44",
    }
    ended = lab.upload([row], recipe(*row, advanced=f'format = "{file_format}"'))

    assert ended.totals == {"uploaded": 1}
    assert writes(lab) == [IMPORT]
    assert f"format={file_format}" in lab.server.calls.writes()[0].query
    converted = {"leadScore": 1250, "lifetimeValue": 99.5, "wantsDemo": True, "dateOfBirth": "1990-05-04"}
    expected = row | converted | {"lastVisitAt": "2026-05-04T14:12:44Z"}
    assert {name: marketo.lead("zoe@example.com")[name] for name in row} == expected
    assert lab.upload([row], recipe(*row)).totals == {"unchanged": 1}


def test_a_blank_keeps_the_stored_value_unless_the_field_is_cleared(lab, marketo):
    rows = [{"email": MARISOL, "title": "", "city": "", "leadScore": "7"}, {"email": TOBIAS, "title": "Chief"}]
    lab.upload(rows, recipe("email", "title", "leadScore", city='write = "clear"'))

    marisol, tobias = marketo.lead(MARISOL), marketo.lead(TOBIAS)
    assert (marisol["title"], marisol["leadScore"], marisol.get("city")) == ("Operations Manager", 7, None)
    assert (tobias["title"], tobias["leadScore"], tobias.get("city")) == ("Chief", 12, None)


def test_the_surname_null_arrives_as_text_and_only_those_rows_leave_the_import(lab, marketo):
    rows = people(5)
    for row, surname in zip(rows, ("Null", "NULL", "nUlL", "Nullah"), strict=False):
        row["lastName"] = surname
    ended = lab.upload([*rows, {"email": MARISOL, "lastName": "Null"}], recipe("email", "lastName"))

    assert ended.totals == {"uploaded": 6}
    assert [marketo.lead(row["email"])["lastName"] for row in rows] == [row["lastName"] for row in rows]
    assert marketo.lead(MARISOL)["lastName"] == "Null"
    assert [job.total for job in marketo.imports.values()] == [2]


def test_what_marketo_would_cut_off_is_caught_first(lab):
    rows = people(5)
    rows[0]["lastName"], rows[1]["lastName"], rows[2]["boothNotes"] = "Sun 🌞 shine", "x" * 256, "é" * 15_001
    rows[3]["email"] = "zoë@example.com"
    ended = lab.upload(rows, recipe("email", "lastName", "boothNotes"))

    assert ended.rows("rejected") == [2, 3, 4, 5]
    assert held_once(lab, rows[4:])


@pytest.mark.parametrize(("rule", "stays"), [('write = "replace"', True), ("lift_opt_out = true", False)])
def test_a_no_lifts_an_opt_out_only_on_request(lab, marketo, rule, stays):
    marketo.edit_lead(DECLAN, doNotCall=True)
    rows = [{"email": DECLAN, "title": "Chief", "unsubscribed": "no", "doNotCall": "no"}]
    lab.upload(rows, recipe("email", "title", unsubscribed=rule, doNotCall=rule))

    declan = marketo.lead(DECLAN)
    assert (declan["title"], declan["unsubscribed"], declan["doNotCall"]) == ("Chief", stays, stays)


def test_people_are_found_by_another_field(lab, marketo):
    rows = [{"customerNumber": "00401", "email": "new.address@example.org"}, {"customerNumber": "00999", "email": ""}]
    ended = lab.upload(rows, recipe("customerNumber", "email", target='lookup_field = "customerNumber"'))

    assert ended.totals == {"uploaded": 2}
    assert marketo.lead("new.address@example.org")["firstName"] == "Marisol"
    assert len(marketo.find_leads("00999", "customerNumber")) == 1


def test_by_id_the_upload_only_updates(lab, marketo):
    before, marisol, tobias = marketo.counts()["leads"], marketo.lead(MARISOL)["id"], marketo.lead(TOBIAS)["id"]
    rows = [{"id": marisol, "title": "Chief"}, {"id": 999_999, "title": "Nobody"}, {"id": tobias, "title": "null"}]
    ended = lab.upload(rows, recipe("id", "title", target='lookup_field = "id"'))

    assert ended.results == {2: "uploaded", 3: "rejected", 4: "uploaded"}
    assert [marketo.lead(one)["title"] for one in (marisol, tobias)] == ["Chief", "null"]
    assert marketo.counts()["leads"] == before


def test_only_searchable_fields_are_lookup_fields_and_only_writable_ones_are_offered(lab):
    connector = lab.context.connect(lab.account("marketo"))

    assert [one.id for one in connector.choices("lookup_field", Target())][:3] == ["email", "id", "customerNumber"]
    with pytest.raises(RowliftError, match='no lookup field "lastName"'):
        connector.open(Target(lookup_field="lastName"))
    destination = connector.open(Target())
    assert not {"id", "createdAt", "greetingLine"} & {field.name for field in destination.fields}
    assert "smart campaigns" in destination.notices[0]


def test_with_several_partitions_one_must_be_chosen(lab, marketo):
    emea = marketo.add_partition("EMEA")
    rows = [*people(1), {"email": "null@example.com", "lastName": "Null"}]
    with pytest.raises(RowliftError, match=r'several partitions.*"EMEA"'):
        lab.upload(rows, recipe("email", "lastName"))

    lab.upload(rows, recipe("email", "lastName", target='partition = "EMEA"'))
    assert [marketo.lead(row["email"])["leadPartitionId"] for row in rows] == [emea, emea]


def test_a_row_that_fits_two_people_is_held(lab, marketo):
    marketo.add_lead(email=MARISOL.upper(), title="Twin")
    ended = lab.upload([{"email": MARISOL, "title": "Chief"}], recipe("email", "title"))

    assert "More than one person" in ended.reasons[2]
    assert [lead["title"] for lead in marketo.find_leads(MARISOL)] == ["Operations Manager", "Twin"]


@pytest.mark.parametrize(
    ("choice", "titles"), [(0, ["Chief", "Twin"]), (NEW_RECORD, ["Operations Manager", "Twin", "Chief"])]
)
def test_the_users_choice_among_duplicates_is_the_one_written(lab, marketo, choice, titles):
    marketo.add_lead(email=MARISOL, title="Twin")
    wizard = lab.wizard([{"email": MARISOL, "title": "Chief"}], recipe("email", "title", target='list = "Newsletter"'))
    candidates = wizard.compare().candidates[0]
    assert candidates[0].name == "Marisol Achterberg"

    lab.finish(start_deciding(lab, wizard, {0: choice or candidates[choice].id}))
    assert [lead["title"] for lead in marketo.find_leads(MARISOL)] == titles
    assert [lead["title"] for lead in marketo.list_members("Newsletter") if lead["email"] == MARISOL] == ["Chief"]


def test_a_key_with_a_comma_is_never_taken_for_new(lab, marketo):
    marketo.add_lead(customerNumber="A,1", title="Kept")
    rows = [{"customerNumber": "A,1", "title": "Lost"}, {"customerNumber": "B,2", "title": "New"}]
    by_number = recipe("customerNumber", "title", target='lookup_field = "customerNumber"')
    assert all("comma" in reason for reason in lab.upload(rows, by_number).reasons.values())

    ended = lab.finish(start_deciding(lab, lab.wizard(rows, by_number), {0: NEW_RECORD, 1: NEW_RECORD}))
    assert ended.results == {2: "rejected", 3: "uploaded"}
    assert [lead["title"] for key in ("A,1", "B,2") for lead in marketo.find_leads(key, "customerNumber")] == [
        "Kept",
        "New",
    ]


def test_lookups_survive_paging_absent_fields_and_too_many_matches(lab, marketo):
    marketo.lookup_omits_empty, rows = True, people(300)
    for row in rows:
        for _ in range(1 if row is rows[0] else 4):
            marketo.add_lead(**row)
    ended = lab.upload(rows, recipe("email", "lastName"))

    assert ended.totals == {"unchanged": 1, "rejected": 299}


def test_dropping_a_column_reads_nothing_again(lab):
    wizard = lab.wizard(people(3, title="Nurse"), recipe("email", "lastName", "title"))
    wizard.compare()
    calls = len(lab.server.calls)
    wizard.change(wizard.answers.with_matches(wizard.answers.matches[:2]))

    assert wizard.compare().new.sum() == 3
    assert len(lab.server.calls) == calls


@pytest.mark.parametrize("surname", ["Plain", "Null"], ids=["import", "sync"])
def test_a_change_that_marketo_ignores_is_a_warning(lab, marketo, surname):
    marketo.edit_lead(MARISOL, originalCampaign="First")
    rows = [{"email": email, "lastName": surname, "originalCampaign": "Second"} for email in (MARISOL, TOBIAS)]
    ended = lab.upload(rows, recipe(*rows[0]))

    assert ended.totals == {"uploaded": 2}
    assert "left Original Campaign as it was" in ended.reasons[2]
    assert ended.reasons[3] is None


def test_a_refused_company_does_not_cost_the_rest_of_the_row(lab, marketo):
    marketo.sync_refuses_company = True
    rows = [{"email": "a@example.com", "lastName": "Null", "company": "Acme"}, {"email": MARISOL, "company": "null"}]
    ended = lab.upload(rows, recipe(*rows[0]))

    assert ended.results == {2: "uploaded", 3: "rejected"}
    assert "Company Name" in ended.reasons[2]
    assert "Company update not allowed" in ended.reasons[3]
    assert marketo.lead("a@example.com")["lastName"] == "Null"


def test_long_rows_are_synced_within_the_size_of_a_call(lab, marketo):
    rows = people(60, boothNotes='"quoted" ' * 3000 + "end", title="null")
    assert lab.upload(rows, recipe(*rows[0])).totals == {"uploaded": 60}

    assert {(call.path, call.status) for call in lab.server.calls.writes()} == {(SYNC, 200)}
    assert marketo.lead(rows[-1]["email"])["boothNotes"] == rows[-1]["boothNotes"]


def test_custom_opt_out_fields_are_recognised(lab, marketo):
    marketo.add_field(Field("smsStop__c", "SMS Opt-Out", "boolean", custom=True))
    fields = lab.context.connect(lab.account("marketo")).open(Target()).fields

    assert {field.name for field in fields if field.opt_out} == {"unsubscribed", "doNotCall", "smsStop__c"}
