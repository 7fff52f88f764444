"""What a user does on the Match and Review pages, on top of `Driver`."""

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from rowlift_gui.widgets.entries import EntryTable

LEADS = 'service = "marketo"\n'
PROGRAM = 'service = "marketo"\n[target]\nprogram = "Spring gala"\n'
SIGNUPS = 'service = "marketing-cloud"\n[target]\ndata_extension = "concert-signups"\n'
ROSTER = 'service = "action-builder"\n[target]\ncampaign = "Northside hospitals"\nentity_type = "Person"\n'


def recipe(target, **columns):
    return target + "[fields]\n" + "".join(f'{field} = {{ column = "{name}" }}\n' for field, name in columns.items())


def entries(ui, name):
    """Each row of a list or table of two-line cells, as `Entry`s."""
    table = ui.find(name, EntryTable)
    model = table.model()
    return [[table.entry(row, column) for column in range(model.columnCount())] for row in range(model.rowCount())]


def row_of(ui, name, title, detail=""):
    rows = entries(ui, name)
    found = [at for at, (first, *_) in enumerate(rows) if first.title == title and first.detail.startswith(detail)]
    assert found, f"No {title!r} among {[str(first) for first, *_ in rows]}"
    return found[0]


def click_entry(ui, name, title, column=0, detail="", button=False):
    table, row = ui.find(name, EntryTable), row_of(ui, name, title, detail)
    index = table.model().index(row, column)
    table.scrollTo(index)
    area = table.visualRect(index)
    if button:
        assert table.entry(row, column).button
    point = table.button_area(area, table.entry(row, column)).center() if button else area.center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    ui.settle()


def pick(ui, text):
    """In an open picker."""
    ui.type("Search", text)
    ui.press(Qt.Key.Key_Return)


def match_column(ui, column, field):
    click_entry(ui, "Columns", column, 1)
    pick(ui, field)


def line(ui, column):
    return entries(ui, "Columns")[row_of(ui, "Columns", column)]


def fields(ui):
    return [(column.title, field.title) for column, field, _ in entries(ui, "Columns")]


def open_options(ui, column):
    click_entry(ui, "Columns", column)
    ui.click("Options…")


def problems(ui):
    return {(one.title, one.detail): int(one.figure.replace(",", "")) for (one,) in entries(ui, "Problems")}


def show(ui, title, detail=""):
    click_entry(ui, "Problems", title, detail=detail)


def show_tab(ui, index):
    tabs = ui.find("Rows or changes")
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())
    ui.settle()


def numbers(ui):
    model = ui.find("Rows").model()
    return [int(model.headerData(row, Qt.Orientation.Vertical)) for row in range(model.rowCount())]


def standing(ui, number):
    """What a screen reader says of a row."""
    model = ui.find("Rows").model()
    return model.headerData(numbers(ui).index(number), Qt.Orientation.Vertical, Qt.ItemDataRole.AccessibleTextRole)


def cell(ui, number, column):
    model = ui.find("Rows").model()
    return model.index(numbers(ui).index(number), model.names.index(column))


def go_to_cell(ui, number, column):
    grid = ui.find("Rows")
    grid.setFocus()
    grid.selectionModel().setCurrentIndex(cell(ui, number, column), QItemSelectionModel.SelectionFlag.ClearAndSelect)
    return grid


def edit(ui, number, column, text, wait=True):
    grid = go_to_cell(ui, number, column)
    QTest.keyClick(grid, Qt.Key.Key_Return)
    editor = ui.find("Cell", QLineEdit)
    editor.insert(text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    ui.settle() if wait else ui.pump()


def upload(ui, button=None):
    """Press the button, and wait for the upload's end."""
    earlier = ui.session.upload
    ui.click(button or (ui.dialog or ui.page).primary)
    ui.until(lambda: ui.session.upload is not earlier and not ui.session.running)
    ui.settle()
    return ui.ended
