import numpy as np
import pytest

from rowlift_core.services.connector import NEW_RECORD
from rowlift_core.wizard import launching
from tests.support.action_builder import add_crowd, send, tag_names, wizard_for

ROSALIND = {"First": "Rosalind", "Last": "Achebe"}
INES = {"First": "Ines", "Last": "Okafor"}


@pytest.fixture(params=["by listing", "row by row"])
def account(request, account):
    if request.param == "row by row":
        account.page_size = 2
        add_crowd(account, 40)
    return account


def decide(lab, rows, decision):
    wizard = wizard_for(lab, rows)
    candidates = wizard.compare().candidates[0]
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.deciding({0: decision})))
    return candidates, lab.finish(launching.start(wizard))


def test_each_kind_of_clue_finds_its_record(lab, account):
    nobody = account.add_entity(given_name="Noor", family_name="Haddad", phones=["3125550147"])
    rows = [
        {"ID": f"action_builder:{account.entity('Rosalind Achebe').id.upper()}"},
        {"Badge": "EMP-0002"},
        {"First": "thandiwe", "Last": "Bergström", "Work email": "Thandiwe.Bergstrom@example.org"},
        {"Badge": "NEW-1", "First": "Noor", "Last": "Haddad", "Landline": "(312) 555-0147"},
    ]
    if account.page_size == 2:
        nobody.phone_numbers[0]["number"] = "13125550147"
        account.changed(nobody)
    before = len(account.people())
    ended = send(lab, [{**row, "Department": "Surgery"} for row in rows])
    assert ended.totals == {"uploaded": 4}
    assert len(account.people()) == before
    for name in ("Rosalind Achebe", "Mateo Kowalczyk", "Thandiwe Bergstrom", "Noor Haddad"):
        assert "Surgery" in tag_names(account, name)
    assert (nobody.identifiers, len(nobody.phones)) == (["custom_id_1:NEW-1"], 1)
    assert len(ended.record.results.urls) == 4


def test_a_household_stays_several_people_however_often_it_is_uploaded(lab, account):
    rows = [
        {"First": "Tobias", "Last": "Achebe", "Cell": "773-555-0101"},
        {"First": "Uma", "Last": "Achebe", "Cell": "773-555-0101"},
        {"Badge": "SR", "First": "Jon", "Last": "Vale", "Cell": "312-555-0188"},
        {"Badge": "JR", "First": "Jon", "Last": "Vale", "Cell": "312-555-0188"},
        {"First": "Ed", "Middle": "A", "Last": "Roe", "Cell": "312-555-0189"},
        {"First": "Ed", "Middle": "B", "Last": "Roe", "Cell": "312-555-0189"},
    ]
    assert send(lab, rows).totals == {"uploaded": 6}
    assert send(lab, rows).totals == {"unchanged": 6}


def test_doubtful_rows_are_held_for_the_user(lab, account):
    for _ in range(2):
        account.add_entity(given_name="Twin", identifiers=["custom_id_1:TWICE"])
    account.edit_entity("Alder General", identifiers=["custom_id_1:100"])
    rows = [
        {"Badge": "TWICE"},
        {**ROSALIND, "Badge": "OTHER", "Cell": "773-555-0101"},
        {"ID": account.entity("Mateo Kowalczyk").id, "Voter": "V1", "Badge": "EMP-0003"},
        {**INES, "Badge": "100"},
        {"ID": "00000000-0000-4000-8000-000000000000", **INES},
        {"ID": account.entity("Alder General").id},
        {"Badge": "NAMELESS"},
        {"Email": "nobody@example.org"},
        {"Badge": "no spaces", **INES},
    ]
    ended = send(lab, rows)
    assert (ended.totals, lab.server.calls.writes()) == ({"rejected": 9}, [])
    phrases = [
        "2 records",
        "EMP-0001",
        "EMP-0002",
        "Alder General",
        "No record",
        "Worksite",
        "needs",
        "nor an ID",
        "only",
    ]
    for phrase, reason in zip(phrases, ended.reasons.values(), strict=True):
        assert phrase in reason


def test_a_bare_namesake_is_whoever_the_user_says(lab, account):
    rows, rosalind = [{**ROSALIND, "Department": "Surgery"}], account.entity("Rosalind Achebe")
    candidates, _ = decide(lab, rows, rosalind.id)
    assert [one.id for one in candidates] == [rosalind.id]
    assert "Surgery" in tag_names(account, rosalind)
    decide(lab, rows, NEW_RECORD)
    assert len(account.find("Rosalind Achebe")) == 2


def test_a_new_record_never_overwrites_the_holder_of_its_id(lab, account):
    account.edit_entity("Alder General", identifiers=["custom_id_1:100"])
    rows = [{**INES, "Badge": "100", "Cell": "312-555-0147"}]
    _, ended = decide(lab, rows, NEW_RECORD)
    assert (ended.totals, account.entity("Alder General").phones) == ({"uploaded": 1}, [])
    assert account.entity("Ines Okafor").identifiers == ["custom_id_1:100"]
    assert send(lab, rows).totals == {"unchanged": 1}


def test_a_chosen_record_keeps_its_own_id(lab, account):
    rosalind = account.entity("Rosalind Achebe")
    _, ended = decide(lab, [{**ROSALIND, "Badge": "X9", "Cell": "773-555-0101", "Assessment": "2"}], rosalind.id)
    assert (rosalind.identifiers, account.assessment(rosalind)) == (["custom_id_1:EMP-0001"], 2)
    assert "EMP-0001" in ended.reasons[2]


def test_rows_that_name_one_record_in_different_ways_are_written_once(lab, account):
    rows = [{"Badge": "EMP-0001", "Issues": "Pay"}, {**ROSALIND, "Cell": "773-555-0101", "Issues": "Pay;Safety"}]
    assert send(lab, rows).totals == {"uploaded": 1, "merged": 1}
    assert tag_names(account, "Rosalind Achebe") == ["Day shift", "Pay", "Safety"]


def test_two_ids_cannot_both_claim_a_record_that_has_none(lab, account):
    account.add_entity(given_name="Jon", family_name="Vale", phones=["13125550188"])
    rows = [{"Badge": badge, "First": "Jon", "Last": "Vale", "Cell": "312-555-0188"} for badge in ("SR", "JR")]
    assert send(lab, rows, top='duplicates = "last"').totals == {"rejected": 2}


def test_a_new_person_listed_with_and_without_an_id_is_created_once(lab, account):
    rows = [{**INES, "Cell": "312-555-0147"}, {**INES, "Badge": "N1", "Landline": "312-555-0147"}]
    assert send(lab, rows).results == {2: "uploaded", 3: "merged"}
    assert send(lab, rows).totals == {"unchanged": 1, "merged": 1}
    assert send(lab, [{**INES, "Badge": "N1"}]).totals == {"unchanged": 1}
    assert len(account.find("Ines Okafor")) == 1


def test_new_rows_stay_merged_when_they_are_compared_again(lab, account):
    email = {**INES, "Email": "ines@example.org"}
    wizard = wizard_for(lab, [{**email, "Badge": "N1"}, {**email, "Shift": "Night shift"}, {"First": "Bo"}])
    wizard.compare()
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.with_cells("First", np.array([2]), "Bob")))
    assert lab.finish(launching.start(wizard)).results == {2: "uploaded", 3: "merged", 4: "uploaded"}
    assert tag_names(account, "Ines Okafor") == ["Night shift"]


def test_a_row_that_fits_two_new_people_is_held(lab, account):
    home = {**INES, "Landline": "312-555-0147"}
    ended = send(lab, [{**home, "Badge": "N1"}, {**home, "Badge": "N2"}, home])
    assert ended.results == {2: "uploaded", 3: "uploaded", 4: "rejected"}


def test_an_edit_that_makes_a_row_repeat_another_creates_no_duplicate(lab, account):
    wizard = wizard_for(lab, [{**INES, "Cell": "bad"}, {**INES, "Badge": "N1", "Cell": "312-555-0147"}])
    wizard.compare()
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.with_cells("Cell", np.array([0]), "312-555-0147")))
    assert wizard.compare().counts.new == 2
    assert lab.finish(launching.start(wizard)).results == {2: "not_sent", 3: "uploaded"}
    assert len(account.find("Ines Okafor")) == 1


def test_custom_entities_match_by_name(lab, account):
    rows = [{"Name": name, "Kind": "Clinic"} for name in ("birchwood  clinic", "Dogwood Annex", "DOGWOOD ANNEX")]
    assert send(lab, rows, entity_type="Worksite").totals == {"uploaded": 2, "merged": 1}
    assert send(lab, rows, entity_type="Worksite").totals == {"unchanged": 2, "merged": 1}
    assert len(account.entities("Worksite")) == 4


@pytest.mark.parametrize("way", ["refused", "ignored", "finds nothing", "misses hand-made"])
def test_a_failed_search_is_never_taken_for_no_match(lab, account, way):
    account.identifier_filter, account.list_order = way, "oldest first"
    account.campaign().entities = dict(reversed(account.campaign().entities.items()))
    account.add_entity(given_name="Ines", identifiers=["custom_id_1:HAND"])
    for person in account.people():
        person.hand_made = True
    assert send(lab, [{"Badge": "HAND", "First": "Ines", "Assessment": "3"}]).totals == {"uploaded": 1}
    assert account.assessment("Ines") == 3


def test_matching_says_that_it_stops_at_the_campaign(lab, account):
    wizard = wizard_for(lab, [{"Badge": "EDU-0001", "First": "Winifred"}])
    assert wizard.compare().counts.new == 1
    assert "this campaign only" in wizard.destination.notices[0]
