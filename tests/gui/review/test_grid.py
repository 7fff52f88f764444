import threading
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from rowlift_gui.session import Step
from tests.support.grids import (
    LEADS,
    cell,
    click_entry,
    edit,
    go_to_cell,
    numbers,
    problems,
    recipe,
    show,
    standing,
    upload,
)

FIELDS = recipe(LEADS, email="Email", wantsDemo="Demo", city="Town")
ROWS = (
    "Email,Demo,Town,Note\n"
    "a@example.org,Y,St. Paul,x\n"
    "nope,N,Ames,x\n"
    "declan.varga@example.org,,st. louis,x\n"
    "hollis.abernathy@example.org,,Ames,x\n"
)


class Watched:
    def __init__(self, real, asked):
        self._real, self._asked = real, asked

    def __getattr__(self, name):
        self._asked.append(name)
        return getattr(self._real, name)


def spoken(ui, number, column):
    return cell(ui, number, column).data(Qt.ItemDataRole.AccessibleTextRole)


def start(ui, rows=ROWS):
    ui.start_at(Step.REVIEW, rows, FIELDS)
    show(ui, "All rows")


def test_each_row_has_its_standing_and_a_problem_cell_its_reason(ui):
    start(ui)
    assert [standing(ui, n).split(": ")[1].split(".")[0] for n in numbers(ui)] == [
        "new",
        "rejected",
        "changed",
        "unchanged",
    ]
    assert "is not an email address" in spoken(ui, 3, "Email")
    assert spoken(ui, 3, "Town") is None
    go_to_cell(ui, 3, "Email")
    assert "is not an email address" in ui.text


def test_an_edit_is_checked_marked_undone_and_never_touches_the_file(ui):
    file = ui.lab.file(ROWS)
    ui.start_at(Step.REVIEW, file, FIELDS)
    edit(ui, 3, "Email", "b@example.org")
    assert numbers(ui) == [3]  # it stays in view, though it has left its group
    assert standing(ui, 3) == "Row 3: new."
    assert "The file has “nope”" in spoken(ui, 3, "Email")
    ui.click("Undo")
    assert standing(ui, 3).startswith("Row 3: rejected")
    ui.click("Redo")
    assert upload(ui).results[3] == "uploaded"
    assert file.read_text() == ROWS


def test_values_as_they_will_be_sent_show_what_was_converted(ui):
    start(ui)
    ui.choose("Show", "Values as they will be sent")
    assert ui.cells("Rows")[0] == ["a@example.org", "true", "St. Paul"]
    assert spoken(ui, 2, "Wants Demo") == "true. Converted from “Y”."
    assert spoken(ui, 2, "City") is None
    edit(ui, 2, "Wants Demo", "no")
    assert cell(ui, 2, "Wants Demo").data() == "false"


def test_search_then_replace(ui):
    start(ui)
    ui.type("Search the rows", "ST.")
    assert numbers(ui) == [2, 4]
    ui.click("Replace…")
    ui.type("Replace with", "Saint")
    ui.choose("In", "Town")
    assert "Found in 2 rows" in ui.text
    ui.proceed()
    assert "No row here has that text" in ui.text
    ui.type("Search the rows", "")
    assert [row[2] for row in ui.cells("Rows")] == ["Saint Paul", "Ames", "Saint louis", "Ames"]


def test_rows_are_left_out_and_put_back(ui):
    start(ui)
    go_to_cell(ui, 2, "Town")
    ui.press(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    ui.click("Leave 2 rows out")
    assert ("Email", "Does not fit the field") not in problems(ui)
    show(ui, "Left out")
    assert numbers(ui) == [2, 3]
    ui.click("Put this row back")
    assert upload(ui).results == {2: "uploaded", 3: "not_sent", 4: "uploaded", 5: "unchanged"}


def test_the_scroll_position_and_current_cell_survive_an_edit_and_a_switch(ui):
    start(ui, "Email,Demo,Town\n" + "".join(f"p{n}@example.org,Y,Ames\n" for n in range(200)))
    grid = go_to_cell(ui, 150, "Town")
    ui.settle()
    scrolled = grid.verticalScrollBar().value()
    assert scrolled > 100
    edit(ui, 150, "Town", "Boone")
    assert (grid.verticalScrollBar().value(), grid.currentIndex().data()) == (scrolled, "Boone")
    ui.choose("Show", "Values as they will be sent")
    assert (grid.verticalScrollBar().value(), grid.currentIndex().data()) == (scrolled, "Boone")


def test_edits_made_while_the_worker_is_busy_are_all_kept_and_upload_waits(ui):
    start(ui)
    gate = threading.Event()
    ui.session.runner.spawn(ui.session.runner.run(lambda _: gate.wait(30)))
    ui.pump()
    edit(ui, 2, "Town", "One", wait=False)
    edit(ui, 4, "Town", "Two", wait=False)
    assert cell(ui, 2, "Town").data() == "One"
    assert not ui.page.primary.isEnabled()

    QTest.keyClicks(go_to_cell(ui, 5, "Town"), "T")
    editor = ui.find("Cell", QLineEdit)
    QTest.keyClicks(editor, "hr")
    gate.set()
    ui.settle()
    QTest.keyClicks(editor, "ee")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    ui.settle()
    assert [row[2] for row in ui.cells("Rows")] == ["One", "Ames", "Two", "Three"]
    assert ui.page.primary.isEnabled()


def test_selecting_every_row_asks_only_about_those_on_screen(ui, monkeypatch):
    start(ui, "Email,Demo,Town\n" + "".join(f"p{n}@example.org,Y,Ames\n" for n in range(3000)))
    grid, asked = go_to_cell(ui, 2, "Town"), []
    model = grid.model()
    monkeypatch.setattr(model, "marks", Watched(model.marks, asked))
    ui.press(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    grid.grab()
    assert 0 < len(asked) < 3000
    assert ui.find("Leave 3,000 rows out").isEnabled()


def test_undoing_what_was_done_on_the_other_page_says_so(ui):
    ui.start_at(Step.MATCH, ROWS, FIELDS)
    click_entry(ui, "Columns", "Town")
    ui.click("Do not send")
    ui.proceed()
    ui.click("Undo")
    assert "made on the Match page" in ui.page.banner.text
    edit(ui, 3, "Email", "b@example.org")
    ui.click("Back")
    ui.page.undo()
    ui.settle()
    assert "made on the Review page" in ui.page.banner.text


def test_hidden_rows_are_asked_about_and_can_be_put_back(ui):
    ui.start_at(Step.MATCH, Path(__file__).parents[2] / "fixtures/awkward/hidden-row.xlsx", LEADS)
    assert not ui.page.primary.isEnabled()
    ui.click("Leave them out")
    ui.proceed()
    show(ui, "Left out")
    (number,) = numbers(ui)
    ui.click("Put this row back")
    assert standing(ui, number) == f"Row {number}: new."


def test_a_damaged_row_goes_only_once_it_is_corrected_and_vouched_for(ui):
    ui.start_at(
        Step.REVIEW,
        "Email,Demo,Town\na@example.org,Y,Ames\nb@example.org,Y,Paris,Texas\nc@example.org,N,Gary\n",
        FIELDS,
    )
    edit(ui, 3, "Town", "Paris, Texas")
    assert standing(ui, 3).startswith("Row 3: rejected")
    ui.click("Use the rows that I corrected")
    upload(ui)
    assert ui.lab.server.marketo.lead("b@example.org")["city"] == "Paris, Texas"
