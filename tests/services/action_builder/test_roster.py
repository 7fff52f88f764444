"""A month's roster, and what it costs in calls."""

from tests.support.action_builder import add_crowd, recipe_for, send, sites, tag_names

SHIFTS = ["Day shift", "Night shift", "Weekend shift"]
DEPARTMENTS = ["Emergency", "Maternity", "Radiology", "Surgery"]


def worker(number):
    return {
        "Badge": f"W{number}",
        "First": f"Given{number}",
        "Last": f"Family{number}",
        "Cell": f"312-555-01{number:02}",
        "Shift": SHIFTS[number % 3],
        "Issues": "Pay;Safety",
        "Site": ["Alder General", "Dogwood Annex", "Elm Street Lab"][number % 3],
        "Role": "Member",
    }


def crowd_row(number):
    return {"Badge": f"C{number}", "Shift": SHIFTS[number % 3], "Department": DEPARTMENTS[number % 4]}


def test_three_months_of_one_roster(lab, account):
    first = [worker(number) for number in range(12)]
    assert send(lab, first, Site="create = true").totals == {"uploaded": 12}

    second = [worker(number) for number in range(15)]
    second[0]["Shift"], second[1]["Cell"], second[2]["Role"] = "Night shift", "773-555-0199", "Steward"
    recipe = recipe_for(second).replace('column = "Cell"', 'column = "Mobile"')
    renamed = [{key.replace("Cell", "Mobile"): value for key, value in row.items()} for row in second]
    assert lab.upload(renamed, recipe).totals == {"uploaded": 6, "unchanged": 9}

    writes = len(lab.server.calls.writes())
    assert lab.upload(renamed, recipe).totals == {"unchanged": 15}
    assert len(lab.server.calls.writes()) == writes == 2 + 12 + 6
    assert {call.status for call in lab.server.calls} == {200}
    assert (len(account.people()), len(account.entities("Worksite"))) == (6 + 15, 3 + 2)
    for row in second:
        who = f"custom_id_1:{row['Badge']}"
        assert tag_names(account, who) == sorted([row["Shift"], "Pay", "Safety"])
        assert sites(account, who) == {row["Site"]: [row["Role"]]}
    assert account.entity("custom_id_1:W1").phones == ["13125550101", "17735550199"]


def test_a_mostly_unchanged_roster_takes_a_fifth_of_a_call_a_row(lab, account):
    add_crowd(account, 1000, SHIFTS, DEPARTMENTS)
    rows = [crowd_row(number) for number in range(1000)]
    for number in range(0, 1000, 20):
        rows[number] |= {"Shift": SHIFTS[(number + 1) % 3], "Department": DEPARTMENTS[1 + number % 3]}
    run = lab.start(rows, recipe_for(rows))
    lab.server.after = lambda call: call.write and account.untag("custom_id_1:C0", "Job", "Rota", "Night shift")
    ended = lab.finish(run)
    assert ended.totals == {"uploaded": 50, "unchanged": 950}
    assert [number for number, reason in ended.reasons.items() if reason] == [2]
    assert len(lab.server.calls) <= 200


def test_a_few_rows_do_not_read_a_large_campaign(lab, account):
    add_crowd(account, 1000, SHIFTS, DEPARTMENTS)
    rows = [crowd_row(5), crowd_row(900), {**crowd_row(2000), "First": "Ines", "Email": "ines@example.org"}]
    assert send(lab, rows).totals == {"unchanged": 2, "uploaded": 1}
    assert len(lab.server.calls) <= 15


def test_many_new_ids_are_not_searched_for_one_by_one(lab, account):
    add_crowd(account, 2000)
    rows = [{**worker(number), "Email": f"w{number}@example.org"} for number in range(60)]
    lab.wizard(rows, recipe_for([dict.fromkeys(("Badge", "First", "Cell", "Email"), "")])).compare()
    assert len(lab.server.calls) < 130  # 180 searches, or 81 pages


def test_nothing_is_read_for_new_records_until_they_are_read_back(lab, account):
    send(lab, [worker(number * 3) for number in range(30)])
    assert len(lab.server.calls) - len(lab.server.calls.writes()) <= 16
