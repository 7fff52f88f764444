import pytest

from rowlift_core.practice.server import FaultKind
from tests.support.action_builder import send, sites, spoil_writes, tag_names

WRONG = {
    "Shift": "Weekend shift",
    "Department": "Surgery",
    "Issues": "Pay;Safety",
    "Pay": "9",
    "Note": "Oops",
    "Assessment": "1",
    "Site": "Alder General;Cedar Point Hospital",
    "Role": "Member",
}


def state(account, who):
    return sorted(account.tags(who)), sites(account, who), account.assessment(who)


@pytest.fixture
def before(account):
    account.tag("Rosalind Achebe", "Organizing", "Issues", "Pay")
    account.tag("Rosalind Achebe", "Organizing", "Notes", "Conversation", "Earlier")
    account.tag("Rosalind Achebe", "Job", "Pay", "Hourly pay", 31.25)
    account.assess("Rosalind Achebe", 4)
    return state(account, "Rosalind Achebe")


def test_undo_puts_back_all_but_a_later_edit_and_deletes_no_record(lab, account, before):
    rows = [{"Badge": badge, "First": "", **WRONG} for badge in ("EMP-0001", "EMP-0002")]
    send(lab, [*rows, {"Badge": "N1", "First": "Ines", **WRONG}])
    account.tag("Mateo Kowalczyk", "Job", "Rota", "Day shift")
    ended = lab.undo()
    assert (ended.totals, ended.reasons[2]) == ({"uploaded": 3}, None)
    assert state(account, "Rosalind Achebe") == before
    assert state(account, "Mateo Kowalczyk") == (
        [("Job", "Rota", "Day shift", None)],
        {"Alder General": ["Member"]},
        None,
    )
    assert "Day shift" in ended.reasons[3]
    assert (account.tags("Ines"), sites(account, "Ines")) == ([], {})


@pytest.mark.parametrize(
    ("kind", "after"), [(FaultKind.RESET, True), (FaultKind.SERVER_ERROR, False), (FaultKind.HTML_PAGE, False)]
)
def test_undo_survives_the_loss_of_each_kind_of_write(lab, account, before, kind, after):
    send(lab, [{"Badge": "EMP-0001", **WRONG}])
    spoil_writes(lab, kind, after=after, numbers=range(1, 30, 1 if after else 2))
    assert lab.undo().reasons == {2: None}
    assert state(account, "Rosalind Achebe") == before


def test_a_number_in_a_field_that_keeps_several_is_put_back_without_a_copy(lab, account):
    account.add_field("Job", "Hours", ["Weekly"], "number", multiple=True)
    account.tag("Rosalind Achebe", "Job", "Hours", "Weekly", 36)
    before = state(account, "Rosalind Achebe")
    send(lab, [{"Badge": "EMP-0001"}], more='[[tags]]\nsection = "Job"\nfield = "Hours"\nvalue = 40')
    lab.undo()
    assert state(account, "Rosalind Achebe") == before


def test_what_cannot_be_undone_is_named(lab, account):
    send(lab, [{"Badge": "EMP-0001", "Status": "Member", "Cell": "312-555-0147", "Pronouns": "she/her"}])
    reason = lab.undo().reasons[2]
    assert "Member" in tag_names(account, "Rosalind Achebe")
    for words in ("universal section", "Mobile phone cannot be taken back", "emptying of pronouns"):
        assert words in reason


def test_undo_does_not_bring_back_a_removed_record(lab, account):
    send(lab, [{"Badge": badge, "Shift": "Weekend shift"} for badge in ("EMP-0001", "EMP-0002")])
    account.remove_entity("Rosalind Achebe")
    assert "cannot be found" in lab.undo().reasons[2]
    assert (account.find("Rosalind Achebe"), tag_names(account, "Mateo Kowalczyk")) == ([], ["Night shift"])


def test_an_undone_upload_can_be_made_again(lab, account):
    rows = [{"Badge": "EMP-0001", **WRONG}]
    send(lab, rows)
    wanted = state(account, "Rosalind Achebe")
    lab.undo()
    assert send(lab, rows).reasons == {2: None}
    assert state(account, "Rosalind Achebe") == wanted
