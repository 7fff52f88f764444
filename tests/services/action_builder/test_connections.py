import pytest

from rowlift_core.wizard import launching
from rowlift_core.wizard.fixes import problem_groups
from tests.support.action_builder import send, sites, wizard_for

ROSALIND = {"Badge": "EMP-0001"}


def test_connections_and_their_tags_go_in_the_records_one_write(lab, account):
    rows = [
        {**ROSALIND, "Site": "alder general; Birchwood Clinic", "Role": "Member"},
        {"Badge": "N1", "First": "Ines", "Site": "Cedar Point Hospital", "Role": "Steward"},
        {"Badge": "EMP-0002", "Site": "", "Role": "Steward"},
    ]
    ended = send(lab, rows)
    assert (ended.totals, set(ended.reasons.values())) == ({"uploaded": 2, "unchanged": 1}, {None})
    assert sites(account, "Rosalind Achebe") == {"Alder General": ["Member"], "Birchwood Clinic": ["Member"]}
    assert sites(account, "Ines") == {"Cedar Point Hospital": ["Steward"]}
    assert send(lab, rows).totals == {"unchanged": 3}
    assert len(lab.server.calls.writes()) == 2


def test_each_connection_has_its_own_way_of_matching_and_its_own_tags(lab, account):
    account.edit_entity("Birchwood Clinic", identifiers=["custom_id:S2"])
    more = "\n".join(
        f'[[connections]]\nentity_type = "worksites"\nmatch = "{match}"\nvalue = "{value}"\n'
        f'tags = [{{ section = "Site link", field = "Role", value = "{role}" }}]'
        for match, value, role in [
            ("name", "Alder General", "Member"),
            ("custom_id", "S2", "Steward"),
            ("action_builder", account.entity("Cedar Point Hospital").id, "Member"),
        ]
    )
    send(lab, [{"First": "Ines"}], more=more)
    assert sites(account, "Ines") == {
        "Alder General": ["Member"],
        "Birchwood Clinic": ["Steward"],
        "Cedar Point Hospital": ["Member"],
    }


def test_missing_worksites_are_offered_then_created_first_and_once(lab, account):
    names = ["Dogwood Annex", "dogwood  annex", "Alder Genral", "Ward 3", "Ward 4"]
    wizard = wizard_for(lab, [{"First": f"New{number}", "Site": name} for number, name in enumerate(names)])
    checked = wizard.compare().checked
    assert 'Did you mean "Alder General"?' in checked.reasons()[2].as_py()
    [group] = problem_groups(checked, wizard.answers)
    wizard.change(next(fix for fix in group.fixes if fix.label == "Create them").apply(wizard.answers))
    ended = lab.finish(launching.start(wizard))
    assert ended.totals == {"uploaded": 5}
    assert [number for number, reason in ended.reasons.items() if reason] == [4]
    assert len(account.entities("Worksite")) == 7
    assert sites(account, "New1") == {"Dogwood Annex": []}


def test_a_name_that_fits_two_worksites_rejects_its_row(lab, account):
    account.add_entity("Worksite", name="Birchwood Clinic")
    ended = send(lab, [{**ROSALIND, "Site": "Birchwood Clinic"}], Site="create = true")
    assert (ended.totals, lab.server.calls.writes()) == ({"rejected": 1}, [])


def test_an_inactive_connection_is_revived_with_its_tags(lab, account):
    account.connections("Rosalind Achebe")[0].inactive = True
    assert send(lab, [{**ROSALIND, "Site": "Alder General", "Role": "Member"}]).reasons == {2: None}
    assert sites(account, "Rosalind Achebe") == {"Alder General": ["Member"]}
    assert len(lab.server.calls.writes()) == 1


def test_a_connection_that_does_not_stick_is_reported(lab, account):
    run = launching.start(wizard_for(lab, [{**ROSALIND, "Site": "Birchwood Clinic", "Role": "Member"}]))
    account.remove_entity("Birchwood Clinic")
    assert 'did not keep the connection to "Birchwood Clinic".' in lab.finish(run).reasons[2]


def test_people_connect_to_others_who_are_new_in_the_same_file(lab, account):
    account.add_connection_type("Person", "Person")
    links = {"A": "B", "B": "C", "C": "C", "D": "E", "E": "D", "F": "EMP-0001", "G": "NOBODY"}
    rows = [{"Badge": one, "First": one, "Lead": lead} for one, lead in links.items()]
    more = '[[connections]]\nentity_type = "Person"\nmatch = "custom_id_1"\ncolumn = "Lead"'
    ended = send(lab, rows, more=more)
    assert ended.totals == {"uploaded": 6, "rejected": 1}
    assert [number for number, reason in ended.reasons.items() if reason] == [4, 8]
    assert [sorted(sites(account, one)) for one in "BDF"] == [["A", "C"], ["E"], ["Rosalind Achebe"]]
    assert send(lab, rows, more=more).totals == {"unchanged": 6, "rejected": 1}


@pytest.mark.parametrize(
    ("role", "top", "expected"),
    [
        ("Steward", "", {"Alder General": ["Steward"], "Birchwood Clinic": ["Steward"]}),
        ("Member", 'duplicates = "last"', {"Birchwood Clinic": ["Member"]}),
        ("", "", None),
    ],
)
def test_one_rows_role_never_lands_on_another_rows_worksite(lab, account, role, top, expected):
    ines = {"Badge": "N1", "First": "Ines"}
    rows = [{**ines, "Site": "Alder General", "Role": "Steward"}, {**ines, "Site": "Birchwood Clinic", "Role": role}]
    send(lab, rows, top=top)
    assert (sites(account, "Ines") if account.find("Ines") else None) == expected
