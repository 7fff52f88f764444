"""Lists, programs and custom objects, and undoing uploads to each."""

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.practice.marketo.envelope import failure
from rowlift_core.practice.server import Fault, FaultKind
from tests.support.marketo import (
    DECLAN,
    IMPORT,
    MARISOL,
    PRIYANKA,
    SYNC,
    TOBIAS,
    held_once,
    intercept,
    members,
    people,
    recipe,
    strike,
    writes,
)

PROGRAM = "Spring expo 2027"
TICKETS = recipe("eventCode", "ticketNo", "price", seat='write = "clear"', target='custom_object = "Ticket"')


@pytest.fixture
def marketo(lab):
    return lab.server.marketo


def statuses(marketo):
    return {member["email"]: member["statusName"] for member in marketo.program_members(PROGRAM)}


def tickets(marketo):
    return {
        (row["eventCode"], row["ticketNo"]): (row.get("price"), row.get("seat"))
        for row in marketo.object_rows("ticket_c")
    }


def test_every_row_joins_the_list_whichever_way_it_travels(lab, marketo):
    untouched = marketo.lead(PRIYANKA)
    rows = [
        *people(1),
        {"email": "null@example.com", "lastName": "Null"},
        {"email": PRIYANKA.upper(), "lastName": "Oyelaran"},
        {"email": MARISOL, "lastName": "Achterberg"},
    ]
    ended = lab.upload(rows, recipe("email", "lastName", target='list = "spring expo"'))

    assert ended.totals == {"uploaded": 2, "unchanged": 2}
    assert members(lab, "Spring expo") == {rows[0]["email"], "null@example.com", PRIYANKA, MARISOL, TOBIAS}
    assert marketo.lead(PRIYANKA) == untouched
    assert held_once(lab, rows[:2])


def test_many_unchanged_rows_join_by_one_file_of_their_keys(lab, marketo):
    rows = people(2000)
    for row in rows:
        marketo.add_lead(**row)
    lab.server.keep_bodies = True
    ended = lab.upload(rows, recipe("email", "lastName", target='list = "Newsletter"'))

    assert ended.totals == {"unchanged": 2000}
    assert writes(lab) == [IMPORT]
    assert b"Name1" not in lab.server.calls.writes()[0].body
    assert len(members(lab, "Newsletter")) == 2006


def test_files_go_into_a_list_one_at_a_time(lab, marketo):
    marketo.max_file_bytes, rows = 2000, people(200)
    lab.upload(rows, recipe("email", "lastName", target='list = "Newsletter"'))

    assert len(marketo.imports) > 2
    assert not any(call.code for call in lab.server.calls)
    assert len(members(lab, "Newsletter")) == 206


@pytest.mark.parametrize("fault", [None, Fault(FaultKind.RESET), Fault(FaultKind.CUT_OFF, after=True)])
@pytest.mark.parametrize(("choice", "folder"), [("", "Group Lists"), ('folder = "Events"', "Events")])
def test_a_list_is_created_once_and_only_by_the_upload(lab, marketo, choice, folder, fault):
    creating = recipe("email", "lastName", target=f'list = "Fair, 2027"\ncreate_list = true\n{choice}')
    lab.wizard(people(2), creating).compare()
    assert not writes(lab)

    strike(lab, fault, "staticLists.json")
    lab.upload(people(2), creating)
    lab.upload(people(3), creating)
    assert [one.parent.name for one in marketo.lists.values() if one.name == "Fair, 2027"] == [folder]
    assert len(members(lab, "Fair, 2027")) == 3


def test_two_lists_of_one_name_are_told_apart_by_id(lab, marketo):
    second = marketo.add_list("Newsletter", program=PROGRAM)
    with pytest.raises(RowliftError, match=f"More than one list.*{second}"):
        lab.upload(people(1), recipe("email", target='list = "Newsletter"'))

    lab.upload(people(1), recipe("email", target=f"list = {second}"))
    assert members(lab, second) == {"person0@example.com"}


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (Target(list="Nowsletter"), 'Did you mean "Newsletter"'),
        (Target(program=PROGRAM, list="Newsletter"), "not both"),
        (Target(program=PROGRAM, lookup_field="id"), "by email alone"),
        (Target(program=PROGRAM, status="Not in Program"), "Choose from Invited, Registered"),
        (Target(status="Invited"), "Choose the program"),
        (Target(custom_object="ticket_c", list="Newsletter"), "either it or list"),
        (Target(create_list=True), "name"),
        (Target(list="New", create_list=True, folder="Nowhere"), 'no folder "Nowhere"'),
    ],
)
def test_an_impossible_target_says_what_to_choose(lab, target, words):
    with pytest.raises(RowliftError, match=words):
        lab.context.connect(lab.account("marketo")).open(target)


@pytest.mark.parametrize(
    ("key", "search", "names"),
    [
        ("list", "news", ["Newsletter"]),
        ("folder", "", ["Group Lists", "Events"]),
        ("partition", "", ["Default"]),
        ("program", "", [PROGRAM]),
        ("status", "", ["Invited", "Registered", "No Show", "Attended"]),
        ("custom_object", "", ["Ticket"]),
    ],
)
def test_targets_are_picked_from_what_the_account_holds(lab, key, search, names):
    choices = lab.context.connect(lab.account("marketo")).choices(key, Target(program=PROGRAM), search)
    assert [one.name for one in choices][: len(names) + bool(search)] == names


def test_one_status_for_all_never_moves_anyone_back(lab, marketo):
    marketo.import_lowers_status = True
    rows = [
        *people(1),
        {"email": "null@example.com", "lastName": "Null"},
        {"email": MARISOL, "lastName": "Married"},
        {"email": TOBIAS, "lastName": "Nakagawa"},
    ]
    ended = lab.upload(rows, recipe("email", "lastName", target=f'program = "{PROGRAM}"\nstatus = "Registered"'))

    assert ended.totals == {"uploaded": 3, "unchanged": 1}
    assert statuses(marketo) == {row["email"]: "Registered" for row in rows} | {MARISOL: "Attended"}
    assert marketo.lead(MARISOL)["lastName"] == "Married"


def test_a_status_for_each_row(lab, marketo):
    given = ["invited", "Attended", "Not in Program", "", "Attended"]
    rows = [row | {"Came": status} for row, status in zip(people(5), given, strict=True)]
    rows += [{"email": PRIYANKA, "Came": "No Show"}, {"email": DECLAN, "Came": "Invited"}]
    ended = lab.upload(rows, recipe("email", target=f'program = "{PROGRAM}"\nstatus = {{ column = "Came" }}'))

    assert ended.rows("rejected") == [4, 5]
    expected = ["Invited", "Attended", None, None, "Attended", "No Show", "Invited"]
    assert [statuses(marketo).get(row["email"]) for row in rows] == expected


def test_someone_who_moves_on_after_review_is_not_an_error(lab, marketo):
    run = lab.start([{"email": TOBIAS}], recipe("email", target=f'program = "{PROGRAM}"\nstatus = "Registered"'))
    marketo.set_member_status(PROGRAM, TOBIAS, "Attended")

    assert lab.finish(run).totals == {"unchanged": 1}
    assert statuses(marketo)[TOBIAS] == "Attended"


def test_custom_objects_are_matched_by_their_whole_key_and_can_be_undone(lab, marketo):
    marketo.put_object("ticket_c", eventCode="A,B", ticketNo="1", price=5.0, seat="C4")
    before = tickets(marketo)
    rows = 'eventCode,ticketNo,price,seat\nEXPO26,00417,50,A1\nEXPO27,00417,60,null\n"A,B",1,,\nEXPO27,,1,\n'
    ended = lab.upload(rows, TICKETS)

    assert ended.results == {2: "uploaded", 3: "uploaded", 4: "uploaded", 5: "rejected"}
    created = {("EXPO27", "00417"): (60, "null")}
    assert tickets(marketo) == {("EXPO26", "00417"): (50, "A1"), ("A,B", "1"): (5, None), **created}
    lab.undo()
    assert tickets(marketo) == before | created


@pytest.mark.parametrize("fault", [None, Fault(FaultKind.RESET, after=True)])
def test_custom_objects_are_imported_even_where_they_cannot_be_read(lab, marketo, monkeypatch, fault):
    intercept(monkeypatch, lambda request: request.path.endswith("/ticket_c.json") and failure(610, "Not found"))
    strike(lab, fault, "import.json")
    rows = "eventCode,ticketNo,price,seat\nEXPO26,00417,50,\nEXPO27,1,60,Null\n"
    ended = lab.upload(rows, recipe("eventCode", "ticketNo", "price", "seat", target='custom_object = "ticket_c"'))

    assert ended.results == {2: "uploaded", 3: "rejected"}
    assert tickets(marketo) == {("EXPO26", "00417"): (50, None)}


def test_a_custom_objects_failures_are_traced_by_its_compound_key(lab, marketo):
    marketo.needs_linked_person = True
    rows = f"eventCode,ticketNo,holderEmail\nA,1,{MARISOL}\nB,1,nobody@example.com\nB,2,{TOBIAS}\n"
    ended = lab.upload(rows, recipe("eventCode", "ticketNo", "holderEmail", target='custom_object = "ticket_c"'))

    assert ended.results == {2: "uploaded", 3: "rejected", 4: "uploaded"}
    assert "Lead not found" in ended.reasons[3]


def test_undo_restores_values_and_the_list_and_keeps_a_later_edit(lab, marketo):
    before = {email: marketo.lead(email) for email in (MARISOL, PRIYANKA, DECLAN)}
    rows = [{"email": email, "title": "Wrong", "department": "Wrong", "leadScore": "1"} for email in before]
    lab.upload([*rows, *people(1)], recipe(*rows[0], target='list = "Spring expo"'))
    marketo.edit_lead(DECLAN, title="Promoted")
    lab.server.calls.clear()
    lab.undo()

    before[DECLAN]["title"] = "Promoted"
    for email, lead in before.items():
        assert marketo.lead(email) | {"updatedAt": ""} == lead | {"updatedAt": ""}
    assert members(lab, "Spring expo") == {MARISOL, TOBIAS}
    assert held_once(lab, people(1))
    assert IMPORT not in writes(lab)


def test_undo_empties_a_list_that_the_upload_made_and_recreates_nobody(lab, marketo):
    rows = [{"email": email, "title": "Wrong"} for email in (MARISOL, TOBIAS)]
    lab.upload(rows, recipe("email", "title", target='list = "New"\ncreate_list = true'))
    lab.server.interfere = lambda call: marketo.delete_lead(TOBIAS) if call.write and call.path == SYNC else None
    lab.undo()

    assert marketo.lead(MARISOL)["title"] == "Operations Manager"
    assert not marketo.find_leads(TOBIAS)
    assert not members(lab, "New")


def test_undo_leaves_program_progress(lab, marketo):
    rows = [{"email": TOBIAS, "title": "Wrong"}]
    lab.upload(rows, recipe("email", "title", target=f'program = "{PROGRAM}"\nstatus = "Attended"'))
    lab.undo()

    assert (marketo.lead(TOBIAS)["title"], statuses(marketo)[TOBIAS]) == ("Buyer", "Attended")


@pytest.mark.parametrize(("already", "asks_about_each"), [(400, False), (1000, True)])
def test_a_short_list_is_read_whole_and_a_long_one_person_by_person(lab, marketo, already, asks_about_each):
    rows = people(1200)
    ids = [marketo.add_lead(**row) for row in rows]
    marketo.add_list("Big", ids[:already])
    lab.upload(rows, recipe("email", "lastName", target='list = "Big"'))
    assert len(members(lab, "Big")) == 1200
    assert any("ismember" in call.path for call in lab.server.calls) == asks_about_each

    lab.undo()
    assert members(lab, "Big") == {row["email"] for row in rows[:already]}
