import csv

from PySide6.QtCore import Qt

from rowlift_gui.session import Step
from tests.support.grids import (
    LEADS,
    PROGRAM,
    ROSTER,
    click_entry,
    edit,
    entries,
    numbers,
    pick,
    problems,
    recipe,
    show,
    standing,
    upload,
)

STAFF = recipe(LEADS, email="Email", numberOfEmployees="Staff")
MISFITS = "Email,Staff\na@example.org,lots\nb@example.org,7\nc@example.org,few\nnope,1\n"


def test_problems_are_grouped_and_a_group_filters_the_grid(ui):
    ui.start_at(Step.REVIEW, MISFITS, STAFF)
    assert problems(ui) == {
        ("All rows", ""): 4,
        ("Only problem rows", ""): 3,
        ("Staff", "Does not fit the field"): 2,
        ("Email", "Does not fit the field"): 1,
    }
    assert [one.fraction for (one,) in entries(ui, "Problems")[2:]] == [1, 0.5]
    assert numbers(ui) == [2, 4]
    assert "“lots” and “few”" in ui.text
    ui.press(Qt.Key.Key_Down)
    assert numbers(ui) == [5]
    show(ui, "Only problem rows")
    assert numbers(ui) == [2, 4, 5]


def test_each_click_fixes_a_group_and_brings_up_the_next(ui):
    ui.start_at(Step.REVIEW, MISFITS, STAFF)
    ui.click("Send without this value")
    ui.click("Leave it out")
    assert upload(ui).results == {2: "uploaded", 3: "uploaded", 4: "uploaded", 5: "not_sent"}
    assert ui.lab.server.marketo.lead("a@example.org").get("numberOfEmployees") is None


def test_one_value_can_be_typed_for_a_whole_group(ui):
    ui.start_at(Step.REVIEW, MISFITS, STAFF)
    ui.click("Type a value…")
    ui.type("Staff", "12")
    ui.proceed()
    upload(ui)
    assert [ui.lab.server.marketo.lead(f"{who}@example.org")["numberOfEmployees"] for who in "abc"] == [12, 7, 12]


def test_one_key_is_not_offered_for_several_people(ui):
    ui.start_at(Step.REVIEW, "Email,Staff\nnope,1\nneither,1\n", STAFF)
    assert "Leave them out" in ui.text
    assert "Type a value" not in ui.text


def test_a_slip_in_a_domain_is_offered_and_not_applied(ui):
    ui.start_at(Step.REVIEW, "Email,Staff\nada@gmial.com,1\n", STAFF)
    assert ui.cells("Rows") == [["ada@gmial.com", "1"]]
    ui.click("Change to gmail.com")
    upload(ui)
    assert ui.lab.server.marketo.find_leads("ada@gmail.com")


def test_missing_worksites_are_matched_to_others_or_created(ui):
    service = ui.lab.server.action_builder
    toml = recipe(ROSTER, given_name="First") + '[[connections]]\nentity_type = "Worksite"\ncolumn = "Site"\n'
    ui.start_at(Step.REVIEW, "First,Site\nAda,Alder Genral\nBo,The annex\nCy,Dogwood Hospice\n", toml)
    ui.click("Match values…")
    click_entry(ui, "Values", "Alder Genral", 1, button=True)
    click_entry(ui, "Values", "The annex", 1)
    pick(ui, "birch")
    ui.proceed()
    assert numbers(ui) == [4]
    ui.click("Create them")
    assert upload(ui).totals == {"uploaded": 3}
    assert len(service.entities("Worksite")) == 4
    for who, site in (("Ada", "Alder General"), ("Bo", "Birchwood Clinic"), ("Cy", "Dogwood Hospice")):
        assert service.connections(who)[0] in service.connections(site)


def test_rows_that_disagree_are_shown_side_by_side(ui):
    rows = "Email,Staff\na@example.org,1\nb@example.org,3\nA@example.org,2\nb@example.org,4\n"
    ui.start_at(Step.REVIEW, rows, STAFF)
    ui.click("Compare them…")
    assert ui.cells("Rows for one record")[1] == ["Num Employees", "1", "2"]
    assert not ui.dialog.primary.isEnabled()
    ui.click("Use row 4")
    ui.click("Use row 3")
    ui.proceed()
    assert upload(ui).results == {2: "merged", 3: "uploaded", 4: "uploaded", 5: "merged"}
    assert [ui.lab.server.marketo.lead(f"{who}@example.org")["numberOfEmployees"] for who in "ab"] == [2, 3]


def test_every_row_of_a_much_repeated_record_can_be_chosen(ui):
    ui.start_at(Step.REVIEW, "Email,Staff\n" + "".join(f"a@example.org,{n}\n" for n in range(6)), STAFF)
    ui.click("Compare them…")
    ui.click("Other rows")
    ui.click("Use row 7")
    ui.proceed()
    assert standing(ui, 2) == "Row 2: merged. It is merged into row 7, which is the same record."


def test_an_ambiguous_row_is_shown_beside_its_candidates(ui):
    marketo = ui.lab.server.marketo
    first, second = (marketo.add_lead(email="twin@example.org", firstName=name) for name in ("Castor", "Pollux"))
    ui.start_at(Step.REVIEW, "Email,Staff\ntwin@example.org,9\n", STAFF)
    ui.click("Choose each record…")
    assert ui.cells("The row") == [["twin@example.org"], ["9"]]
    assert ui.cells("Records") == [["Castor"], ["Pollux"], ["A new record"]]
    click_entry(ui, "Records", "Pollux", button=True)
    ui.proceed()
    upload(ui)
    assert [marketo.lead(one).get("numberOfEmployees") for one in (first, second)] == [None, 9]


def test_an_ambiguous_row_can_be_a_new_record(ui):
    ui.start_at(Step.REVIEW, "First,Last\nMateo,Kowalczyk\n", recipe(ROSTER, given_name="First", family_name="Last"))
    ui.click("Choose each record…")
    click_entry(ui, "Records", "A new record", button=True)
    ui.proceed()
    upload(ui)
    assert len(ui.lab.server.action_builder.find("Mateo Kowalczyk")) == 2
    ui.go(Step.REVIEW)
    assert "nothing to send" in ui.text  # going back must not make a third


def test_problem_rows_can_be_saved_before_uploading_but_not_over_the_file(ui, tmp_path):
    file = ui.lab.file(MISFITS)
    ui.start_at(Step.REVIEW, file, STAFF)
    ui.files.answers += [file, report := tmp_path / "problems.csv"]
    ui.click("Save problem rows…")
    assert "never changes it" in ui.page.banner.text
    assert file.read_text() == MISFITS
    ui.click("Save problem rows…")
    saved = list(csv.DictReader(report.read_text("utf-8-sig").splitlines()))
    assert [(one["Rowlift row"], one["Rowlift result"]) for one in saved] == [(n, "rejected") for n in "245"]


EVENT_LIST = """Spring gala: badge scans
Exported by the front desk

Attendee name,E-mail,Company,State,Status
Dr Ada Lovelace,ada@example.org,Engines Ltd,Illinois,Attended
"Okafor, Bo",bo@example.org,,New York,attended
Cy Young,cy at example.org,Pitch Inc,Ohio,No-show
Dr Ada Lovelace,ADA@example.org,Engines Ltd,Illinois,Attended
"Okafor, Bo",bo@example.org,Okafor & Co,New York,Attended
Di Prince,di@gmial.com,Museum,Texas,Showed up
Ed Stark,ed@example.org,North,Maine,Registered
Ed Stark,ed@example.org,North,Maine,Attended
"""


def test_a_messy_event_list_reaches_a_clean_upload(ui):
    marketo = ui.lab.server.marketo
    marketo.add_program("Spring gala")
    ui.start_at(Step.MATCH, EVENT_LIST, PROGRAM)
    ui.proceed()
    show(ui, "Status", "Not an allowed")
    ui.click("Use the closest values")
    show(ui, "E-mail", "Does not fit")
    edit(ui, 7, "E-mail", "cy@example.org")
    ui.click("Next problem")
    ui.click("Keep each record's last row")
    ui.click("Change to gmail.com")
    assert "8 rows: 5 ready and 3 merged." in ui.text
    assert upload(ui).totals == {"uploaded": 5, "merged": 3}
    members = {one["email"].lower(): one["statusName"] for one in marketo.program_members("Spring gala")}
    assert members == dict.fromkeys(
        ["ada@example.org", "bo@example.org", "di@gmail.com", "ed@example.org"], "Attended"
    ) | {"cy@example.org": "No Show"}
    bo = marketo.lead("bo@example.org")
    assert (bo["firstName"], bo["lastName"], bo["company"], bo["state"]) == ("Bo", "Okafor", "Okafor & Co", "New York")
