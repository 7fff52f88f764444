"""The jobs that Rowlift is for, each from a first start to what the service then holds."""

import csv

import openpyxl
from PySide6.QtCore import Qt

from rowlift_gui.session import Step
from tests.support.grids import click_entry, fields, pick, problems
from tests.support.jobs import Gate, hires

SCANS = """Order #,First Name,Last Name,Email,Ticket Type,Attendee Status,Home Zip,Job Title
9001,Ana,Adler,ana@example.org,VIP,Checked In,00417,Nurse
9002,Ben,Cruz,ben@example.org,General,Attending,55802,Analyst
9003,Cy,Diaz,cy at example.org,General,Checked In,80302,Director
9004,Dee,Eng,dee@example.org,General,no show,80302,Nurse
9005,Eli,Fox,eli@example.org,VIP,Checked In,55802,Buyer
"""
JANUARY = """Badge ID,First Name,Last Name,Email,Shift,Site,Role
B-1,Ida,Brandt,ida@example.org,Day shift,Alder General,Steward
B-2,Jon,Okafor,jon@example.org,Nights,Birchwood Clinic,Member
B-3,Kim,Lund,kim@example.org,Day shift,Alder General,Member
"""
FEBRUARY = """Staff No.,Given name,Surname,Email,Shift,Site,Role
B-1,Ida,Brandt,ida@example.org,Nights,Alder General,Steward
B-2,Jon,Okafor,jon@example.org,Nights,Birchwood Clinic,Member
B-3,Kim,Lund,kim@example.org,Day shift,Alder General,Member
B-4,Lev,Moss,lev@example.org,Weekend shift,Birchwood Clinic,Steward
"""


def add_account(ui, service, name):
    account = ui.lab.account(service)
    ui.click(account.service.label)
    ui.click("Add an account")
    ui.type("Address", account.url + "/pasted/path")
    if account.client_id:
        ui.type("Client ID", account.client_id)
    ui.type("Client secret" if account.client_id else "API key", account.secret)
    ui.type("Name", name)
    ui.proceed()
    assert ui.dialog is None, ui.text


def test_badge_scans_into_a_marketo_program_by_keyboard_alone(ui, lab, tmp_path):
    def enter(name, text=""):
        ui.tab_to(name)
        ui.write(text)
        ui.press(Qt.Key.Key_Return)

    account = lab.account("marketo")
    ui.files.answers += [lab.file(SCANS), report := tmp_path / "errors.csv"]
    for name in ("Choose a file", "Next"):
        enter(name)
    ui.tab_to("Marketo")
    for key, service in ((Qt.Key.Key_Right, "Marketing Cloud"), (Qt.Key.Key_Left, "Marketo")):
        ui.press(key)
        assert f"Connect to {service}" in ui.text
    enter("Add an account")
    for name, text in (("Address", account.url), ("Client ID", account.client_id)):
        ui.tab_to(name)
        ui.write(text)
    enter("Client secret", account.secret)
    enter("Program")
    enter("Search programs", "spring")
    enter("Next")

    enter("Fill Program status")
    ui.tab_to("Column")
    for _ in range(6):
        ui.press(Qt.Key.Key_Down)
    enter("Apply")
    assert ui.find("Columns").line.column == "Attendee Status"
    enter("Match values")
    enter("Accept every suggestion")
    ui.tab_to("Values")
    ui.press(Qt.Key.Key_Down)
    ui.press(Qt.Key.Key_Return)
    enter("Search", "regis")
    enter("Apply")
    assert "has values that" not in ui.text
    enter("Next")
    assert list(problems(ui).values()) == [5, 1, 1]
    assert "undo never deletes" in ui.text
    assert "You can undo" not in ui.text
    for name in ("Upload", "Save error report"):
        enter(name)

    assert "4 of 5 rows are in Marketo" in ui.text
    marketo = lab.server.marketo
    statuses = {lead["email"]: lead["statusName"] for lead in marketo.program_members("Spring expo 2027")}
    wanted = {"ana": "Attended", "ben": "Registered", "dee": "No Show", "eli": "Attended"}
    assert {name: statuses.get(f"{name}@example.org") for name in wanted} == wanted
    assert (len(marketo.leads()), marketo.lead("ana@example.org")["postalCode"]) == (12 + 4, "00417")
    lines = csv.DictReader(report.read_text(encoding="utf-8-sig").splitlines())
    assert [(line["Rowlift row"], line["First Name"]) for line in lines] == [("4", "Cy")]


def test_contacts_into_a_new_data_extension_with_a_stop_and_a_restart(ui, lab, tmp_path):
    contacts = [{"Id": f"{n:05}", "Email": f"person{n}@example.org", "City": "Duluth"} for n in range(300)]
    contacts[7]["Email"] = "no address"
    ui.open(contacts, "contacts.csv")
    ui.proceed()
    add_account(ui, "marketing-cloud", "Box office")
    ui.click("New data extension")
    ui.type("Job name", "Season mailing")
    ui.proceed()
    ui.proceed()
    gate = Gate(lab.server, after=1)  # the first write makes the data extension
    ui.proceed(wait=False)
    ui.until(lambda: gate.reached.is_set() and ui.step is Step.UPLOAD)
    ui.click("Stop", wait=False)
    gate.open()
    ui.settle()
    assert ui.page.title.text() == "The upload is stopped"

    ui.restart()
    assert '"Season mailing" has not finished' in ui.text
    ui.click("Continue")
    assert "299 of 300 rows are in Marketing Cloud" in ui.text
    held = [(row["Id"], row["Email"]) for row in lab.server.marketing_cloud.rows("contacts")]
    assert sorted(held) == [(one["Id"], one["Email"]) for one in contacts if "@" in one["Email"]]
    ui.files.answers.append(report := tmp_path / "errors.xlsx")
    ui.click("Save error report")
    header, line = openpyxl.load_workbook(report).active.values
    assert {"Id": "00007", "Rowlift result": "rejected"}.items() <= dict(zip(header, line, strict=True)).items()


def test_two_months_of_a_roster_into_action_builder_then_undo(ui, lab):
    service = lab.server.action_builder

    def held(badge):
        """The shift, and the role on each active connection."""
        who = f"custom_id_1:{badge}"
        links = [one for one in service.connections(who) if not one.inactive]
        return [tag.name for owner in (who, *links) for tag in service.tags(owner)]

    def accept(*columns):
        for column in columns:
            click_entry(ui, "Columns", column, 1, button=True)

    ui.open(JANUARY, "January.csv")
    ui.proceed()
    add_account(ui, "action-builder", "Local 12")
    ui.pick("Campaigns", "Northside")
    ui.proceed()
    assert {("Badge ID", "Custom ID 1?"), ("Site", "Worksite (by name)?")} <= set(fields(ui))
    accept("Badge ID", "Shift", "Site")
    assert "Is “Role” about the connection" in ui.text
    ui.click("The connection")
    ui.click("Match values")
    click_entry(ui, "Values", "Nights", 1)
    pick(ui, "Night shift")
    for _ in range(3):
        ui.proceed()
    assert ui.page.title.text() == "All 3 rows are in Action Builder"
    january = {"B-1": ["Day shift", "Steward"], "B-2": ["Night shift", "Member"], "B-3": ["Day shift", "Member"]}
    assert {badge: held(badge) for badge in january} == january
    assert service.connections("Jon Okafor")[0] in service.connections("Birchwood Clinic")

    ui.open(FEBRUARY, "February.csv")
    assert "This looks like January.csv" in ui.text
    ui.click("Use the same recipe")
    ui.proceed()
    ui.proceed()
    accept("Staff No.")  # no synonym of its old name, but offered as the same ID
    ui.proceed()
    assert "add 1 new record and change 1 record" in ui.text
    ui.proceed()
    assert (ui.ended.totals, hires(lab)) == ({"uploaded": 2, "unchanged": 2}, 4)
    assert (held("B-1"), held("B-4")) == (["Night shift", "Steward"], ["Weekend shift", "Steward"])

    ui.click("Undo")
    assert ["2", "Job › Rota", "Night shift", "Day shift"] in ui.cells("Values to put back")
    ui.proceed()
    assert {badge: held(badge) for badge in january} == january
    assert (held("B-4"), hires(lab)) == ([], 4)
