import pytest

from tests.support.action_builder import bodies, send

INES = {"Badge": "N1", "First": "Ines", "Last": "Okafor"}
HOME = {"Street": "18 Alder Row", "Flat": "Apt 3", "City": "Joliet", "State": "Illinois", "Zip": "60431"}
EVERYTHING = {
    **INES,
    **HOME,
    "Voter": "V-7",
    "Middle": "Ada",
    "Cell": "(312) 555-0147",
    "Landline": "312.555.0148",
    "Email": "ines@example.org",
    "Work email": "I.Okafor@example.com",
    "Pronouns": "she/her",
    "Born": "1984-07-19",
    "Language": "Spanish",
    "Assessment": "2",
}


@pytest.mark.parametrize("wrapped", [False, True])
def test_every_field_arrives_in_one_write_and_is_not_sent_again(lab, account, wrapped):
    account.wraps_replies, account.created_status = wrapped, 200 + wrapped
    ended = send(lab, [EVERYTHING])
    assert (ended.results, ended.reasons) == ({2: "uploaded"}, {2: None})
    ines = account.entity("Ines Okafor")
    assert ines.identifiers == ["custom_id_1:N1", "voterbase_id:V-7"]
    assert ines.details == {
        "given_name": "Ines",
        "additional_name": "Ada",
        "family_name": "Okafor",
        "action_builder:pronouns": "she/her",
        "birthdate": {"year": 1984, "month": 7, "day": 19},
        "preferred_language": "es",
    }
    assert {(one["number"], one["number_type"]) for one in ines.phone_numbers} == {
        ("13125550147", "Mobile"),
        ("13125550148", "Home"),
    }
    assert (ines.emails, account.assessment(ines)) == (["ines@example.org", "I.Okafor@example.com"], 2)
    [address] = ines.postal_addresses
    assert (address["address_lines"], address["region"], address["country"]) == (["18 Alder Row Apt 3"], "IL", "US")
    assert send(lab, [EVERYTHING]).totals == {"unchanged": 1}
    assert len(lab.server.calls.writes()) == 1


def test_only_what_is_new_is_sent(lab, account):
    row = {"Badge": "EMP-0001", "First": "ROSALIND", "Landline": "773-555-0101", "Cell": "312-555-0147"}
    ended = send(lab, [{**row, "Work email": "Rosalind.Achebe@example.org", "Shift": "day  SHIFT"}])
    assert ended.reasons == {2: None}
    [body] = bodies(lab)
    assert body["person"].pop("identifiers") == [f"action_builder:{account.entity('Rosalind Achebe').id}"]
    phones = [{"number": "13125550147", "number_type": "Mobile"}]
    assert body == {"person": {"action_builder:entity_type": "Person", "phone_numbers": phones}}


def test_a_different_name_is_a_warning_and_no_write(lab, account):
    ended = send(lab, [{"Badge": "EMP-0001", "First": "Roz"}])
    assert (ended.totals, lab.server.calls.writes()) == ({"unchanged": 1}, [])
    assert '"Rosalind"' in ended.reasons[2]


@pytest.mark.parametrize(
    ("address", "words"),
    [({"City": "Joliet", "Country": "US"}, "without a state"), ({"State": "Jalisco", "Country": "Mexico"}, "Canada")],
)
def test_an_address_that_would_be_refused_is_left_out(lab, account, address, words):
    ended = send(lab, [{**INES, **address}])
    assert (ended.totals, account.entity("Ines Okafor").postal_addresses) == ({"uploaded": 1}, [])
    assert words in ended.reasons[2]


def test_a_state_alone_is_an_address_in_its_own_country(lab, account):
    send(lab, [{"First": "Ines", "State": "DC"}, {"First": "Jo", "State": "Ontario"}])
    assert [account.entity(name).postal_addresses[0]["country"] for name in ("Ines", "Jo")] == ["US", "CA"]


def test_an_address_is_recognised_among_several_and_a_new_one_goes_whole(lab, account):
    send(lab, [{**INES, **HOME}])
    assert send(lab, [{**INES, **HOME, "Street": "9 Oak Street", "Flat": ""}]).totals == {"uploaded": 1}
    assert account.entity("Ines Okafor").postal_addresses[1]["locality"] == "Joliet"
    for again in ({"Street": "18 ALDER ROW, apartment 3", "Flat": ""}, {"Street": "9 Oak St.", "Flat": ""}):
        assert send(lab, [{**INES, **HOME, **again, "Zip": "60431-1234"}]).totals == {"unchanged": 1}


def test_filling_blanks_never_mixes_two_addresses(lab, account):
    send(lab, [{**INES, **HOME, "Zip": ""}])
    blanks = dict.fromkeys(HOME, 'write = "fill-blanks"')
    assert send(lab, [{**INES, **HOME, "Street": "9 Oak St"}], **blanks).totals == {"unchanged": 1}
    assert send(lab, [{**INES, **HOME}], **blanks).totals == {"uploaded": 1}
    address = account.entity("Ines Okafor").postal_addresses[-1]
    assert (address["address_lines"], address["postal_code"]) == (["18 Alder Row Apt 3"], "60431")


def test_the_winning_row_gives_the_whole_address(lab, account):
    send(lab, [{**INES, **HOME}, {**INES, **HOME, "Street": "9 Oak St", "Flat": ""}], top='duplicates = "last"')
    assert account.entity("Ines Okafor").postal_addresses[0]["address_lines"] == ["9 Oak St"]


def test_an_overwritten_address_is_reported(lab, account):
    account.addresses_match_loosely = True
    send(lab, [{**INES, **HOME}])
    assert "18 Alder Row Apt 3" in send(lab, [{**INES, **HOME, "Street": "9 Oak St"}]).reasons[2]


def test_what_the_reply_lacks_is_reported(lab, account):
    account.dropped_keys = frozenset({"birthdate"})
    ended = send(lab, [{**INES, "Born": "1984-07-19", "Assessment": "9", "Pronouns": "she/her"}])
    assert ended.totals == {"uploaded": 1}
    assert 'did not keep birthdate "1984-07-19" and assessment "9".' in ended.reasons[2]


def test_blank_cells_erase_only_when_asked(lab, account):
    account.assess("Rosalind Achebe", 4)
    rows = [{"Badge": "EMP-0001", "Assessment": "", "Shift": ""}]
    assert send(lab, rows).totals == {"unchanged": 1}
    assert send(lab, rows, Assessment='write = "clear"', Shift='write = "clear"').reasons == {2: None}
    assert (account.assessment("Rosalind Achebe"), account.tags("Rosalind Achebe")) == (None, [])


def test_an_ignored_id_prefix_stops_the_upload_until_it_is_switched_on(lab, account):
    prefixes, account.prefixes = account.prefixes, frozenset()
    ended = send(lab, [{"Badge": f"N{number}", "First": f"New{number}"} for number in range(12)])
    assert "custom_id_1" in ended.halt.message
    assert ended.totals["not_sent"] >= 4
    assert "did not keep Custom ID 1" in ended.reasons[ended.rows("uploaded")[0]]
    account.prefixes = prefixes
    assert lab.resume().totals == {"uploaded": 12}


def test_a_prefix_that_an_administrator_added_matches_like_the_others(lab, account):
    account.prefixes |= {"payroll"}
    rows, more = [{"First": "Ines", "Payroll": "P1"}], '"id:payroll" = { column = "Payroll" }'
    send(lab, rows, more=more)
    assert account.entity("Ines").identifiers == ["payroll:P1"]
    assert send(lab, rows, more=more).totals == {"unchanged": 1}
