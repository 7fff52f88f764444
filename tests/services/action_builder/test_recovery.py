import json

import pytest

from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.connector import NEW_RECORD
from rowlift_core.wizard import launching
from tests.support.action_builder import send, sites, spoil_writes, tag_names, wizard_for

EXTRAS = {"Issues": "Pay", "Note": "Keen", "Site": "Birchwood Clinic", "Role": "Member"}
ROWS = {
    "by ID": {"Badge": "N1", "First": "Ines", **EXTRAS},
    "by phone": {"First": "Ines", "Cell": "312-555-0147", **EXTRAS},
    "by name": {"First": "Ines", **EXTRAS},
}


def assert_ines_is_whole(account, ended):
    assert (ended.results, ended.reasons) == ({2: "uploaded"}, {2: None})
    assert tag_names(account, "Ines") == ["Conversation", "Pay"]
    assert sites(account, "Ines") == {"Birchwood Clinic": ["Member"]}


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("known", ROWS)
def test_a_lost_create_happens_exactly_once_though_it_shows_late(lab, account, known, after):
    account.read_delay_seconds = 4
    spoil_writes(lab, FaultKind.RESET, after=after)
    assert_ines_is_whole(account, send(lab, [ROWS[known]]))


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("kind", [FaultKind.SERVER_ERROR, FaultKind.HTML_PAGE, FaultKind.CUT_OFF, FaultKind.BLOCKED])
def test_a_lost_update_adds_no_second_note_or_phone(lab, account, kind, after):
    account.add_entity(given_name="Ines", identifiers=["custom_id_1:N1"])
    spoil_writes(lab, kind, after=after)
    assert_ines_is_whole(account, send(lab, [{**ROWS["by ID"], "Cell": "312-555-0147"}]))
    assert 422 not in [call.status for call in lab.server.calls]


def test_a_lost_create_is_found_when_the_id_search_finds_nothing(lab, account):
    account.identifier_filter = "finds nothing"
    spoil_writes(lab, FaultKind.RESET, after=True)
    assert_ines_is_whole(account, send(lab, [ROWS["by ID"]]))


@pytest.mark.parametrize("after", [False, True])
def test_lost_worksites_and_responses_are_created_once(lab, account, after):
    spoil_writes(lab, FaultKind.BAD_GATEWAY, after=after, numbers=(1, 2))
    rows = [{"First": "Ines", "Site": "Dogwood Annex", "Role": "Chair"}]
    assert send(lab, rows, Site="create = true", Role="create = true").reasons == {2: None}
    assert (len(account.entities("Worksite")), sites(account, "Ines")) == (4, {"Dogwood Annex": ["Chair"]})


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("lost", [(1,), (2,), (1, 2, 3, 4)])
def test_namesakes_in_one_file_are_told_apart(lab, account, lost, after):
    issues = ["Pay", "Safety", "Staffing", "Scheduling"]
    rows = [{"First": "Sam", "Last": "Lee", "Issues": issue} for issue in issues]
    rows[2]["Badge"], rows[3]["Cell"] = "N1", "312-555-0147"
    spoil_writes(lab, FaultKind.RESET, after=after, numbers=lost)
    assert send(lab, rows).totals == {"uploaded": 4}
    assert sorted(tag_names(account, one) for one in account.find("Sam Lee")) == [[one] for one in sorted(issues)]


def test_an_existing_namesake_is_not_mistaken_for_a_create_that_never_arrived(lab, account):
    old = account.add_entity(given_name="Ines")
    wizard = wizard_for(lab, [ROWS["by name"]])
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.deciding({0: NEW_RECORD})))
    spoil_writes(lab, FaultKind.RESET, after=False)
    assert lab.finish(launching.start(wizard)).totals == {"uploaded": 1}
    assert (len(account.find("Ines")), account.tags(old)) == (2, [])


def test_a_row_is_unknown_when_two_new_records_fit_it(lab, account):
    spoil_writes(lab, FaultKind.RESET, after=True)
    lab.server.after = lambda call: call.write and account.add_entity(given_name="Ines")
    assert send(lab, [ROWS["by name"]]).totals == {"unknown": 1}
    assert len(lab.server.calls.writes()) == 1


def test_a_row_that_always_draws_a_fault_fails_alone(lab, account):
    lab.server.interfere = lambda call: Fault(FaultKind.SERVER_ERROR) if b"Poison" in (call.body or b"") else None
    assert send(lab, [{"First": "Poison"}, {"First": "Ines"}]).results == {2: "rejected", 3: "uploaded"}


def test_a_refused_phone_does_not_cost_the_rest_of_the_row(lab, account):
    ended = send(lab, [{"Badge": "EMP-0001", "Cell": "+376 312 345", "Shift": "Night shift"}])
    assert (ended.totals, tag_names(account, "Rosalind Achebe")) == ({"uploaded": 1}, ["Night shift"])
    assert 'refused mobile phone "376312345"' in ended.reasons[2]


def test_a_phone_added_by_someone_else_meanwhile_is_no_failure(lab, account):
    run = launching.start(wizard_for(lab, [{"Badge": "EMP-0001", "Cell": "312-555-0147", "Shift": "Night shift"}]))
    account.edit_entity("Rosalind Achebe", phones=["13125550147"])
    assert (lab.finish(run).reasons, tag_names(account, "Rosalind Achebe")) == ({2: None}, ["Night shift"])


@pytest.mark.parametrize("known", ["by ID", "by phone"])
@pytest.mark.parametrize("partly", [False, True])
def test_a_refused_create_is_rejected_only_if_nothing_was_saved(lab, account, known, partly):
    account.refusal_writes_part = partly
    ended = send(lab, [{**ROWS[known], "Cell": "+376 312 345"}])
    assert ended.totals == {"uploaded" if partly else "rejected": 1}
    assert len(account.find("Ines")) == partly
    assert "number is invalid" in ended.reasons[2]


def test_a_stopped_upload_resumes_and_still_reads_back(lab, account):
    rows = [{"First": f"New{number}", "Site": "Dogwood Annex", "Kind": "Clinic"} for number in range(10)]
    run = launching.start(wizard_for(lab, rows, Site="create = true"))
    lab.server.after = lambda call: call.write and "New3" in json.dumps(json.loads(call.body)) and run.engine.stop()
    assert lab.finish(run).totals["not_sent"]
    lab.server.after = None
    ended = lab.resume()
    assert ended.totals == {"uploaded": 10}
    assert all("Site › Kind" in reason for reason in ended.reasons.values())
    assert len(account.connections("Dogwood Annex")) == 10


def test_a_partly_saved_record_is_not_taken_for_a_namesakes(lab, account):
    account.refusal_writes_part, account.read_delay_seconds = True, 3
    rows = [{"First": "Sam", "Cell": "+376 312 345", "Issues": "Pay"}, {"First": "Sam", "Issues": "Safety"}]
    assert send(lab, rows).totals == {"uploaded": 2}
    assert sorted(tag_names(account, one) for one in account.find("Sam")) == [["Pay"], ["Safety"]]
