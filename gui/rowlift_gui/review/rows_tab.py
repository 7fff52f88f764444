"""The problems beside the grid, and every way of fixing them."""

import textwrap
from collections.abc import Callable, Hashable

import numpy as np
import pyarrow as pa
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from rowlift_core.columns import Positions
from rowlift_core.wizard.reviewing import Review, RowState, putting_back
from rowlift_core.words import counted
from rowlift_gui.match.editing import Change
from rowlift_gui.page import Page
from rowlift_gui.review.fix_bar import FixBar
from rowlift_gui.review.grid import Grid
from rowlift_gui.review.marks import Marks
from rowlift_gui.review.replacing import ReplaceDialog
from rowlift_gui.review.views import ALL_ROWS, View, views_of
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, WIDE
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.entries import EntryTable
from rowlift_gui.widgets.inputs import SearchBox, Select
from rowlift_gui.widgets.layout import column, row
from rowlift_gui.widgets.text import Label, tooltip

_LONGEST_NOTE = 180


class RowsTab(QWidget):
    def __init__(self, page: Page, change: Callable[[Change], None], save_problems: Callable[[], object]) -> None:
        super().__init__()
        self._page, self._change = page, change
        self._review: Review | None = None
        self._views: list[View] = []
        self._chosen: Hashable = None  # None follows the worst problem
        self._shown: Hashable = None
        self._held = False  # rows that are being edited stay on screen, though they no longer fit the view
        self._found: tuple[pa.Table, str, Positions] | None = None

        self._list, self._bar, self.grid = EntryTable("Problems"), FixBar(page, self._fix), Grid()
        self._search = SearchBox("Search the rows", 250)
        values = [("Values in the file", False), ("Values as they will be sent", True)]
        self._as_sent = Select("Show", values, lambda _: self._draw_grid(self.grid.rows.only))
        self._as_sent.setMinimumContentsLength(20)
        self._note = Label(role="small", wrap=True)
        self._note.setFixedHeight(2 * self.fontMetrics().height() + 2)
        self._leave = Button("Leave out", self._leave_or_put_back, "quiet", "skip")
        self._save = Button("Save problem rows…", save_problems, "quiet", "save")
        replace = Button("Replace…", lambda: page.start(self._replace()), "quiet", "edit")
        self._list.setFixedWidth(self.fontMetrics().averageCharWidth() * 41)
        tools = row((self._search, 1), self._as_sent, replace)
        right = column(self._bar, tools, (self.grid, 1), row((self._note, 1), self._leave), gap=GAP - 2)
        self.setLayout(row(column((self._list, 1), self._save, gap=GAP - 2), (right, 1), gap=WIDE - 4))

        self._list.moved.connect(self._choose_current)
        self._list.clicked.connect(self._choose_current)
        self._list.opened.connect(lambda: self.grid.setFocus())
        self._search.searched.connect(self._search_again)
        self.grid.rows.edited.connect(self._edit)
        self.grid.selectionModel().currentChanged.connect(self._draw_note)
        self.grid.selectionModel().selectionChanged.connect(self._draw_note)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._search.setFocus)
        QShortcut(QKeySequence("Ctrl+H"), self).activated.connect(replace.click)

    def reset(self) -> None:
        self._review = self._chosen = self._shown = self._found = None
        self._held = False
        self._search.clear()
        self._search.pause.stop()

    def focus(self) -> None:
        (self._list if self._review and self._review.groups else self.grid).setFocus()

    def draw(self, review: Review) -> None:
        self._review, self._views = review, views_of(review)
        self._save.setEnabled(bool(review.problems or review.totals[RowState.LEFT_OUT]))
        if self.grid.is_editing:
            self._hold()
        self._draw_view()

    def show_view(self, key: Hashable) -> None:
        self._chosen, self._held = key, False
        self._draw_view()

    def _draw_view(self) -> None:
        views, review = self._views, self._review
        if review is None:
            return
        view = next((one for one in views if one.key == self._chosen), None)
        if view is None and not self._held:
            self._chosen, view = None, next((one for one in views if one.group), views[0])
        self._list.fill(len(views), lambda at, _: views[at].entry, views.index(view) if view else None)
        if view and view.group:
            self._bar.draw(review, view.group)
        elif view is None and isinstance(self._chosen, tuple):
            self._bar.draw_done(self._move_on, more=bool(review.groups))
        else:
            self._bar.hide()
        text, cells = self._search.text().strip(), review.answers.edits.cells
        if view is None or self._held:
            self._draw_grid(self.grid.rows.only)
        elif text and not (self._found and self._found[0] is cells and self._found[1] == text):
            if self.grid.rows.marks and self.grid.rows.marks.review.sheet is review.sheet:
                self._draw_grid(self.grid.rows.only)
            self._page.start(self._find(review, text))
        else:
            rows = view.rows()
            if text and self._found:
                rows = self._found[2] if rows is None else rows[np.isin(rows, self._found[2], kind="table")]
            self._draw_grid(rows)
            if (view.key, text) != self._shown:
                self._shown = view.key, text
                self.grid.go_to_top(view.group.field if view.group else None)

    def _draw_grid(self, rows: Positions | None) -> None:
        if self._review:
            self.grid.draw(Marks(self._review, as_sent=bool(self._as_sent.value)), rows)
            self._draw_note()

    def _draw_note(self) -> None:
        marks, position = self.grid.rows.marks, self.grid.current_position
        selected = self.grid.selected_positions()
        is_out = marks is not None and bool(len(selected)) and bool(marks.review.checked.left_out[selected].all())
        which = "this row" if len(selected) < 2 else counted(len(selected), "row")
        self._leave.setText(f"Put {which} back" if is_out else f"Leave {which} out")
        self._leave.setEnabled(bool(len(selected)))
        if marks is None or position is None:
            note = "Double-click a cell to edit it." if self.grid.rows.rowCount() else "No row here has that text."
        else:
            mark = marks.at(position, self.grid.currentIndex().column())
            note = mark.text if mark else marks.about_row(position)
        self._note.setText(textwrap.shorten(note[: 2 * _LONGEST_NOTE], _LONGEST_NOTE, placeholder="…"))
        self._note.setToolTip(tooltip(note))

    async def _find(self, review: Review, text: str) -> None:
        edits = review.answers.edits
        rows = await self._page.work(lambda _: edits.find(text), "Searching", key="search", lane=Lane.SIDE)
        self._found = edits.cells, text, rows
        self._draw_view()

    def _search_again(self) -> None:
        """A search covers the whole file, unless the user has chosen a view."""
        self.show_view(ALL_ROWS if self._chosen is None and self._search.text().strip() else self._chosen)

    def _choose_current(self) -> None:
        if self._list.row is not None:
            self.show_view(self._views[self._list.row].key)

    def _move_on(self) -> None:
        self.show_view(None)
        self.grid.setFocus()

    def _hold(self) -> None:
        if self._chosen is None and self._list.row is not None:
            self._chosen = self._views[self._list.row].key
        self._held = True

    def _fix(self, change: Change) -> None:
        self._held = False
        self._list.setFocus()
        self._change(change)

    def _edit(self, position: int, name: str, text: str) -> None:
        self._hold()
        self._change(lambda now: now.with_edits(now.edits.with_cells(name, np.array([position]), text)))

    def _leave_or_put_back(self) -> None:
        rows, review = self.grid.selected_positions(), self._review
        if review is None:
            return
        self._hold()
        if review.checked.left_out[rows].all():
            self._change(lambda now: putting_back(now, rows, review.sheet))
        else:
            self._change(lambda now: now.with_edits(now.edits.leaving_out(rows)))

    async def _replace(self) -> None:
        if (review := self._review) is None:
            return
        view = self._views[self._list.row or 0]
        facts = review.answers.edits, self._search.text(), view.group.column if view.group else None
        dialog = ReplaceDialog(self._page, self._page.session.runner, *facts)
        if await dialog.ask():
            self._fix(dialog.change)
