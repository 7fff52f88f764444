import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.wizard.outlook import outlook
from tests.support.action_builder import add_crowd, send, tag_names, wizard_for

ROSALIND = {"Badge": "EMP-0001"}
TAGGED = {
    "Shift": "night shift",
    "Issues": "Pay; safety",
    "Pay": "23.50",
    "Hired": "2021-08-30",
    "Note": "Met at the gate, will call",
    "Status": "Member",
}


@pytest.mark.parametrize("spelling", ["as recorded", "as documented"])
def test_every_type_of_tag_is_written_once(lab, account, spelling):
    if spelling == "as documented":
        account.tagging_name_key, account.notes_spelling = "name", "note"
    rows = [{**ROSALIND, **TAGGED}, {"Badge": "N1", "First": "Ines", **TAGGED}]
    assert send(lab, rows).reasons == {2: None, 3: None}
    assert send(lab, rows).totals == {"unchanged": 2}
    for who in ("Rosalind Achebe", "Ines"):
        assert sorted(tag[2:] for tag in account.tags(who)) == [
            ("Conversation", "Met at the gate, will call"),
            ("Hired on", "2021-08-30"),
            ("Hourly pay", 23.5),
            ("Member", None),
            ("Night shift", None),
            ("Pay", None),
            ("Safety", None),
        ]


def test_responses_and_notes_are_added_beside_those_held(lab, account):
    send(lab, [{**ROSALIND, "Issues": "Pay", "Note": "First"}])
    send(lab, [{**ROSALIND, "Issues": "Pay;Staffing", "Note": "Second"}])
    assert tag_names(account, "Rosalind Achebe") == ["Conversation", "Conversation", "Day shift", "Pay", "Staffing"]


def test_recipes_may_misspell_case_and_spacing_and_give_fixed_values(lab, account):
    more = "\n".join(
        f'[[tags]]\nsection = "{section}"\nfield = "{field}"\n{source}'
        for section, field, source in [
            ("organizing", " ISSUES", 'value = "pay"'),
            ("Organizing", "Issues", 'value = "Safety"'),
            ("job", "pay", 'name = "hourlypay"\nvalue = 20'),
        ]
    )
    assert send(lab, [ROSALIND], more=more).reasons == {2: None}
    assert tag_names(account, "Rosalind Achebe") == ["Day shift", "Hourly pay", "Pay", "Safety"]


def test_an_unknown_response_rejects_its_row_unless_it_is_mapped(lab, account):
    rows = [{**ROSALIND, "Shift": "Nights"}, {"Badge": "EMP-0003", "Shift": "Night shift"}]
    assert send(lab, rows).results == {2: "rejected", 3: "uploaded"}
    assert send(lab, rows, Shift='map = { Nights = "Night shift" }').results == {2: "uploaded", 3: "unchanged"}


def test_agreed_responses_are_created_or_switched_on_first_and_once(lab, account):
    shifts = ["On call", "on  call", "Swing shift", "On call"]
    rows = [{"Badge": f"EMP-000{number}", "Shift": shift} for number, shift in enumerate(shifts, 1)]
    wizard = wizard_for(lab, rows, Shift="create = true")
    notice = outlook(wizard, wizard.compare()).notices[0]
    assert 'the response "On call" in Job › Rota and the response "Swing shift"' in notice
    assert set(send(lab, rows, Shift="create = true").reasons.values()) == {None}
    assert [call.path.rpartition("/")[2] for call in lab.server.calls.writes()] == ["tags"] * 2 + ["people"] * 4
    assert tag_names(account, "Mateo Kowalczyk") == ["On call"]
    assert send(lab, rows).totals == {"unchanged": 4}


def test_a_tag_that_does_not_stick_is_reported(lab, account):
    account.keeps_decimals = False
    ended = send(lab, [{**ROSALIND, "Kind": "Clinic", "Pay": "23.5", "Shift": "Night shift"}])
    assert ended.totals == {"uploaded": 1}
    assert 'Site › Kind "Clinic" and the tag Job › Pay › Hourly pay "23.5".' in ended.reasons[2]
    assert "Rota" not in ended.reasons[2]


def test_a_number_that_displaces_another_label_says_so(lab, account):
    account.add_field("Job", "Pay", ["Salary"])
    account.tag("Rosalind Achebe", "Job", "Pay", "Salary", 50000)
    ended = send(lab, [{**ROSALIND, "Pay": "20"}], Pay='name = "Hourly pay"')
    assert 'Salary "50000"' in ended.reasons[2]


def test_universal_tags_are_read_person_by_person(lab, account):
    add_crowd(account, 12)
    rows = [{"Badge": f"C{number}", "Status": "Member"} for number in range(12)]
    assert set(send(lab, rows).reasons.values()) == {None}
    assert send(lab, rows).totals == {"unchanged": 12}


def test_the_response_being_replaced_is_shown_though_the_file_never_names_it(lab, account):
    add_crowd(account, 30, shifts=["Day shift", "Weekend shift"])
    comparison = wizard_for(lab, [{"Badge": f"C{number}", "Shift": "Night shift"} for number in range(30)]).compare()
    assert comparison.rows.stored["tag/Job/Rota"].to_pylist() == ["Day shift", "Weekend shift"] * 15
    assert len(lab.server.calls) < 12


def test_tags_that_could_not_be_read_are_never_taken_for_none(lab, account):
    rows = [{"Badge": f"EMP-000{number}", "Issues": "Pay"} for number in (1, 2, 3)]
    send(lab, rows)
    wizard = wizard_for(lab, rows)
    lab.server.interfere = lambda call: Fault(FaultKind.BAD_GATEWAY) if call.path.endswith("taggings") else None
    with pytest.raises(RowliftError):
        wizard.compare()
    lab.server.interfere = None
    assert wizard.compare().counts.unchanged == 3


def test_a_read_back_that_fails_says_that_it_could_not_confirm(lab, account):
    lab.server.interfere = lambda call: Fault(FaultKind.BAD_GATEWAY) if call.path.endswith("taggings") else None
    ended = send(lab, [{"First": "Ines", "Shift": "Night shift"}])
    assert (ended.totals, tag_names(account, "Ines")) == ({"uploaded": 1}, ["Night shift"])
    assert "could not read back" in ended.reasons[2]
