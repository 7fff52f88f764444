from PySide6.QtCore import Qt

from rowlift_core.practice.samples import SAMPLES
from rowlift_gui.session import Step
from tests.support.grids import (
    LEADS,
    SIGNUPS,
    click_entry,
    entries,
    fields,
    line,
    match_column,
    pick,
    recipe,
    upload,
)

PEOPLE = "E-mail,First name,Wants demo,Mood\nada@example.org,Ada,Y,calm\n\nbo@example.org,,n,keen\n"


def test_a_usual_export_needs_no_clicks(ui):
    ui.start_at(Step.MATCH, SAMPLES["marketo"].file, LEADS)
    assert len(ui.wizard.recipe.fields) >= 10
    ui.proceed()
    upload(ui)
    assert ui.lab.server.marketo.lead("gustavo.novak@example.org")["postalCode"] == "55802"


def test_a_line_shows_fullness_samples_field_reason_and_any_rows_value(ui):
    ui.start_at(Step.MATCH, PEOPLE, LEADS)
    column, field, sent = line(ui, "First name")
    assert (column.figure, column.detail, field.title, sent.title) == ("50% full", "Ada", "First Name", "Ada")
    assert "name" in field.detail
    assert (line(ui, "Wants demo")[2].title, line(ui, "Wants demo")[2].detail) == ("true", "From “Y”")
    assert line(ui, "Mood")[1].title == "Not sent"

    ui.find("Preview row").setFocus()
    ui.press(Qt.Key.Key_Up)
    assert ui.find("Preview row").value() == 4  # the empty row 3 is passed over
    assert [one[2].title for one in entries(ui, "Columns")] == ["bo@example.org", "Nothing", "false", ""]


def test_an_unsure_suggestion_waits_for_one_click(ui):
    ui.start_at(Step.MATCH, "Customer no,Email\n00417,ada@example.org\n00418,bo@example.org\n", SIGNUPS)
    assert line(ui, "Customer no")[1].title == "SubscriberKey?"
    assert "SubscriberKey is required" in ui.text
    assert not ui.page.primary.isEnabled()
    click_entry(ui, "Columns", "Customer no", 1, button=True)
    assert line(ui, "Customer no")[2].title == "00417"
    assert ui.page.primary.isEnabled()


def test_a_missing_required_field_is_filled_from_its_notice(ui):
    ui.start_at(Step.MATCH, "Zork,Quux\nx,y\n", LEADS)
    ui.click("Fill Email Address…")
    assert not ui.dialog.primary.isEnabled()
    ui.choose("Column", "Quux")
    ui.proceed()
    assert fields(ui) == [("Zork", "Not sent"), ("Quux", "Email Address")]


def test_the_picker_searches_and_tells_type_length_and_need(ui):
    ui.start_at(Step.MATCH, "Zork\nx\n", SIGNUPS)
    ui.press(Qt.Key.Key_Return)
    (first,), *_ = entries(ui, "Choices")
    assert (first.title, first.figure) == ("SubscriberKey", "Required")
    ui.type("Search", "name")
    assert [(one.title, one.detail) for (one,) in entries(ui, "Choices")] == [
        ("FirstName", "Text · up to 50 characters"),
        ("LastName", "Text · up to 50 characters"),
    ]
    ui.press(Qt.Key.Key_Down)
    ui.press(Qt.Key.Key_Return)
    assert fields(ui) == [("Zork", "LastName")]

    ui.click("Field…")
    ui.type("Search", "no such thing")
    assert not ui.dialog.primary.isEnabled()
    pick(ui, "Not sent")
    assert fields(ui) == [("Zork", "Not sent")]


def test_a_field_that_holds_one_value_moves_to_the_new_column_and_undo_moves_it_back(ui):
    ui.start_at(Step.MATCH, PEOPLE, LEADS)
    match_column(ui, "Mood", "First Name")
    assert (line(ui, "Mood")[1].title, line(ui, "First name")[1].title) == ("First Name", "Not sent")
    ui.page.undo()
    ui.settle()
    assert (line(ui, "Mood")[1].title, line(ui, "First name")[1].title) == ("Not sent", "First Name")


def test_going_back_and_forth_does_not_suggest_again(ui):
    ui.start_at(Step.MATCH, PEOPLE, LEADS)
    click_entry(ui, "Columns", "Wants demo")
    ui.click("Do not send")
    ui.proceed()
    ui.wizard.set_target(ui.wizard.recipe.target)  # as the Destination page does
    ui.click("Back")
    assert list(ui.wizard.recipe.fields) == ["email", "firstName"]
    assert "name" in line(ui, "First name")[1].detail


def test_a_recipes_matches_are_only_added_to_on_request(ui):
    ui.start_at(Step.MATCH, PEOPLE, recipe(LEADS, email="E-mail"))
    assert list(ui.wizard.recipe.fields) == ["email"]
    ui.click("Accept 2 sure suggestions")
    assert list(ui.wizard.recipe.fields) == ["email", "firstName", "wantsDemo"]


def test_a_question_about_a_column_is_asked_in_place(ui):
    ui.start_at(Step.MATCH, "Email,Date of birth\nada@example.org,03/04/1990\n", LEADS)
    assert not ui.page.primary.isEnabled()
    ui.click("Day first")
    assert line(ui, "Date of birth")[2].title == "1990-04-03"
    assert ui.page.primary.isEnabled()


def test_columns_can_be_searched_and_their_names_stay_text(ui):
    ui.start_at(Step.MATCH, "Email,<b>R&D</b>\nada@example.org,<i>x\n", LEADS)
    ui.type("Find a column", "r&d")
    assert fields(ui) == [("<b>R&D</b>", "Not sent")]
    assert "&lt;b&gt;" in ui.find("Columns").model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
