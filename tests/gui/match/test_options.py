from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget

from rowlift_gui.session import Step
from tests.support.grids import (
    LEADS,
    PROGRAM,
    ROSTER,
    click_entry,
    entries,
    fields,
    line,
    match_column,
    open_options,
    pick,
    recipe,
    upload,
)

DECLAN = "declan.varga@example.org"


def finish(ui):
    ui.proceed()
    return upload(ui)


def test_a_fixed_value_and_joined_columns(ui):
    ui.start_at(Step.MATCH, "Email,Street,No\nada@example.org,Elm St,12\n", recipe(LEADS, email="Email"))
    ui.click("Fixed value")
    pick(ui, "Lead Source")
    ui.type("Value", "Trade show")
    ui.proceed()

    ui.click("Join columns")
    pick(ui, "address")
    columns = ui.find("Columns, in", QListWidget)
    for at in (2, 1):
        assert not ui.dialog.primary.isEnabled()
        columns.item(at).setCheckState(Qt.CheckState.Checked)
    ui.choose("Between them", "A comma")
    assert ui.cells("Examples") == [["12 + Elm St", "12, Elm St"]]
    ui.proceed()
    assert fields(ui)[1:] == [("Street", "Address"), ("No", "Address"), ("Fixed value", "Lead Source")]
    finish(ui)
    lead = ui.lab.server.marketo.lead("ada@example.org")
    assert (lead["address"], lead["leadSource"]) == ("12, Elm St", "Trade show")


def test_one_column_into_several_fields_by_name_part_case_and_item(ui):
    rows = "Email,Who,Where\nada@example.org,DR ADA LOVELACE,Ames / IA\n"
    ui.start_at(Step.MATCH, rows, recipe(LEADS, email="Email", firstName="Who", state="Where"))
    open_options(ui, "Who")
    ui.choose("From a full name", "The first name")
    ui.choose("Letter case", "Title")
    ui.proceed()
    ui.click("Also send to…")
    pick(ui, "Last Name")
    open_options(ui, "Who, again")
    ui.choose("From a full name", "The last name")
    ui.proceed()
    open_options(ui, "Where")
    ui.choose("Split a list at", "Slashes")
    ui.choose("From the list", "Item 2")
    ui.proceed()
    finish(ui)
    lead = ui.lab.server.marketo.lead("ada@example.org")
    assert (lead["firstName"], lead["lastName"], lead["state"]) == ("Ada", "LOVELACE", "IA")


def test_date_order_decimal_mark_and_time_zone(ui):
    rows = 'Email,Seen,Worth\nada@example.org,03/04/2026 09:30,"1,250"\n'
    ui.start_at(Step.MATCH, rows, recipe(LEADS, email="Email", lastVisitAt="Seen", lifetimeValue="Worth"))
    open_options(ui, "Seen")
    ui.choose("Date order", "Day first")
    ui.choose("Time zone", "Europe/Berlin")
    ui.proceed()
    open_options(ui, "Worth")
    ui.choose("Decimal mark", "Comma")
    ui.proceed()
    assert [line(ui, name)[2].title for name in ("Seen", "Worth")] == ["2026-04-03T09:30:00+02:00", "1.25"]


def test_filling_blanks_clearing_and_lifting_an_opt_out(ui):
    rows = f"Email,Job,Town,Stop\n{DECLAN},Pilot,,no\n"
    ui.start_at(Step.MATCH, rows, recipe(LEADS, email="Email", title="Job", city="Town", unsubscribed="Stop"))
    assert "never lifts" in line(ui, "Stop")[2].detail
    for column, option in (("Job", "Keep it"), ("Town", "Replace it, and clear")):
        open_options(ui, column)
        ui.choose("A stored value", option)
        ui.proceed()
    open_options(ui, "Stop")
    ui.click("Let a “no” lift")
    ui.proceed()
    assert line(ui, "Town")[2].title == "Cleared"
    finish(ui)
    lead = ui.lab.server.marketo.lead(DECLAN)
    assert (lead["title"], lead.get("city"), lead["unsubscribed"]) == ("Facilities Lead", None, False)


def test_consent_to_clear_does_not_follow_a_column_to_another_field(ui):
    toml = recipe(LEADS, email="Email") + 'city = { column = "Town", write = "clear", case = "upper" }'
    ui.start_at(Step.MATCH, f"Email,Town\n{DECLAN},\n", toml)
    match_column(ui, "Town", "Company Name")
    assert ui.wizard.recipe.fields["company"].model_dump(exclude_defaults=True) == {"column": "Town", "case": "upper"}


def test_clearing_is_not_offered_where_it_cannot_be_done(ui):
    ui.start_at(Step.MATCH, "First,Town\nAda,Ames\n", recipe(ROSTER, given_name="First", locality="Town"))
    open_options(ui, "Town")
    box = ui.find("A stored value", QComboBox)
    assert [box.itemText(at) for at in range(box.count()) if "clear" in box.itemText(at)] == []


def test_a_fix_from_review_is_shown_and_can_be_taken_back(ui):
    rows = f"Email,No\nada@example.org,{'x' * 25}\n"
    ui.start_at(Step.REVIEW, rows, recipe(LEADS, email="Email", customerNumber="No"))
    ui.click("Shorten to fit")
    ui.click("Back")
    assert [one.title for one in line(ui, "No")[2:]] == ["x" * 20]
    assert line(ui, "No")[1].detail == "Made to fit"
    open_options(ui, "No")
    ui.click("Shorten text to fit")
    ui.proceed()
    assert line(ui, "No")[2].icon == "error"


def test_values_are_matched_to_the_allowed_ones_with_counts_and_suggestions(ui):
    ui.lab.server.marketo.add_program("Spring gala")
    came = ["Showed up", "Showed up", "ATTENDED", "Dunno"]
    rows = [{"Email": f"p{at}@example.org", "Came": text} for at, text in enumerate(came)]
    ui.start_at(Step.MATCH, rows, recipe(PROGRAM + 'status = { column = "Came" }\n', email="Email"))
    click_entry(ui, "Columns", "Came", 2, button=True)
    assert [(one.title, one.figure, sent.title) for one, sent in entries(ui, "Values")] == [
        ("Showed up", "2 rows", "Attended?"),
        ("Dunno", "1 row", "Choose a value"),
        ("ATTENDED", "1 row", "Attended"),
    ]
    ui.click("Accept every suggestion")
    click_entry(ui, "Values", "Dunno", 1)
    pick(ui, "invited")
    ui.proceed()
    assert ui.wizard.recipe.target.status.map == {"Showed up": "Attended", "Dunno": "Invited"}

    ui.click("Values…")
    click_entry(ui, "Values", "Dunno", 1)
    pick(ui, "As it is")
    ui.proceed()
    assert finish(ui).totals == {"uploaded": 3, "rejected": 1}
    assert {one["statusName"] for one in ui.lab.server.marketo.program_members("Spring gala")} == {"Attended"}


def test_odd_words_for_yes_and_no(ui):
    ui.start_at(Step.MATCH, "Email,Demo\nada@example.org,keen\n", recipe(LEADS, email="Email", wantsDemo="Demo"))
    click_entry(ui, "Columns", "Demo", 2, button=True)
    ui.press(Qt.Key.Key_Return)
    pick(ui, "Yes")
    ui.proceed()
    assert line(ui, "Demo")[2].title == "true"


def test_the_country_for_phones_is_shown_only_where_it_matters(ui):
    ui.start_at(Step.MATCH, "First,Cell\nAda,07400 123456\n", recipe(ROSTER, given_name="First"))
    assert "Phones are in" not in ui.text
    match_column(ui, "Cell", "Mobile phone")
    assert ui.find("Country for phones").currentText() == "United States"
    ui.choose("Country for phones", "United Kingdom")
    assert line(ui, "Cell")[2].title == "447400123456"
