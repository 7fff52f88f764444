from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication

from rowlift_gui.session import Step
from tests.support.jobs import LEADS_RECIPE, leads, save_account

AWKWARD = Path(__file__).parents[1] / "fixtures" / "awkward"
ROWS = "The file's rows"


def test_the_header_and_separator_can_be_changed(ui):
    ui.open("Name;Town\nAna;Ames\nBo;\n")
    assert ui.cells(ROWS) == [["Ana", "Ames"], ["Bo", ""]]
    assert "50% filled" in ui.find(ROWS).model().headerData(1, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    ui.find("Header row").setValue(0)
    ui.settle()
    ui.choose("Separator", "Comma")
    assert ui.cells(ROWS) == [["Name;Town"], ["Ana;Ames"], ["Bo;"]]
    assert (ui.wizard.recipe.file.header_row, ui.wizard.recipe.file.separator) == (0, ",")


def test_the_encoding_can_be_changed(ui, tmp_path):
    (path := tmp_path / "names.csv").write_bytes("Name,Town\nAna,Łódź\n".encode("cp1250"))
    ui.open(path)
    ui.choose("Encoding", "Central European (Windows)")
    assert ui.cells(ROWS) == [["Ana", "Łódź"]]


def test_damaged_rows_are_marked_and_can_be_shown_alone(ui):
    ui.open("Name,Town\nAna,Ames\nBo,Gary,extra\nCy,Niles\n")
    ui.click("Show only these rows")
    model = ui.find(ROWS).model()
    assert (model.rowCount(), model.headerData(0, Qt.Orientation.Vertical)) == (1, "3")
    assert model.index(0, 0).data(Qt.ItemDataRole.DecorationRole)


def test_hidden_rows_are_asked_about(ui):
    ui.open(AWKWARD / "hidden-row.xlsx")
    assert not ui.page.primary.isEnabled()
    ui.click("Leave them out")
    assert ui.page.primary.isEnabled()
    assert ui.wizard.recipe.file.hidden_rows == "skip"


def test_a_bad_file_leaves_the_open_one_alone(ui, tmp_path):
    ui.open(leads(2))
    ui.open(tmp_path / "gone.csv")
    assert "gone.csv" in ui.page.banner.text
    assert len(ui.cells(ROWS)) == 2


def test_pasting_dropping_and_recent_files(ui, lab):
    QGuiApplication.clipboard().setText("Name\tTown\nAna\tAmes\n")
    ui.click("Paste cells")
    assert ui.cells(ROWS) == [["Ana", "Ames"]]
    QGuiApplication.clipboard().clear()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(lab.file(leads(3), "R&D.csv"))])
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    ui.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))
    ui.settle()
    ui.restart()
    ui.click("R&D.csv")
    assert len(ui.cells(ROWS)) == 3


def test_an_earlier_recipe_is_offered_with_what_changed(ui, lab):
    save_account(lab, "marketo")
    lab.upload(leads(1), LEADS_RECIPE + '[target]\nlist = "Newsletter"')
    ui.open("Email,JOB TITLE,Shoe size\nzed@example.org,Chef,9\n")
    assert "New: Shoe size. Renamed: Job title → JOB TITLE." in ui.text
    ui.click("Use the same recipe")
    ui.proceed()
    ui.proceed()
    assert ui.step is Step.MATCH
    assert (ui.wizard.destination.title, ui.wizard.account.name) == ('the list "Newsletter"', "Test account")
    assert ui.wizard.recipe.fields["title"].column == "JOB TITLE"


def test_a_recipe_names_the_columns_that_the_file_lacks(ui, lab):
    ui.open("Email\nzed@example.org\n")
    ui.files.answers.append(lab.file(LEADS_RECIPE, "leads.toml"))
    ui.click("Open a recipe")
    assert '"Job title"' in ui.page.banner.text
    assert list(ui.wizard.recipe.fields) == ["email"]


def test_a_real_file_does_not_inherit_a_samples_account(ui):
    ui.click("Try Marketo")
    ui.open(leads(1))
    assert ui.wizard.account is None
    assert "Practice mode" not in ui.text
