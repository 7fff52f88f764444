"""What the upload would change: the counts, each field's share, and old beside new."""

from collections.abc import Callable
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QWidget

from rowlift_core.columns import Positions, where
from rowlift_core.comparing.comparison import Comparison, FieldChanges
from rowlift_core.exporting import save_table
from rowlift_core.upload.report import check_export_path
from rowlift_core.watch import Watch
from rowlift_core.wizard.reviewing import Review
from rowlift_core.words import counted
from rowlift_gui.match.editing import Change
from rowlift_gui.match.wording import write_options
from rowlift_gui.page import Page
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, MARGIN, WIDE, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.changes import ChangesModel
from rowlift_gui.widgets.entries import Entry, EntryTable
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import boxed, column, row
from rowlift_gui.widgets.notices import Banner, EmptyState
from rowlift_gui.widgets.table import TableView
from rowlift_gui.widgets.text import Label

_ONLY = [("Add and update records", None), ("Only add new records", "create"), ("Only update records", "update")]
_FIGURES = {"new": Tone.SUCCESS, "changed": Tone.INFO, "unchanged": None, "ambiguous": Tone.WARNING}


class ChangesTab(QWidget):
    def __init__(self, page: Page, change: Callable[[Change], None]) -> None:
        super().__init__()
        self._page, self._change = page, change
        self._review: Review | None = None
        self._listed: object = None
        self._kept: FieldChanges | None = None  # the chosen field, while the rows are compared again
        self._figures = {name: Label(role="figure", tone=tone) for name, tone in _FIGURES.items()}
        self._estimated = Label(role="pill", tone=Tone.WARNING)
        self._only = Select("Records", _ONLY, lambda only: change(lambda now: now.with_recipe(only=only)))
        self._only.setMinimumContentsLength(18)
        self._fields, self._listing = EntryTable("Changes by field"), ChangesModel()
        self._fields.setFixedWidth(self.fontMetrics().averageCharWidth() * 41)
        self._table = TableView("Changes", self._listing, rows=True)
        self._table.horizontalHeader().setStretchLastSection(False)
        self._write = Select[str]("A stored value", on_choice=self._set_write)
        self._write.setMinimumContentsLength(28)
        self._writing = boxed(row(Label("A stored value", "muted"), self._write))
        self._with_new = QCheckBox("List new records too")
        self._export = Button("Export…", lambda: page.start(self._save()), "quiet", "save")
        self._caution = Banner()
        self._empty = EmptyState("equal", "")

        figures = (row(figure, Label(name, "muted"), gap=GAP - 2) for name, figure in self._figures.items())
        self._counts = boxed(row(*figures, self._estimated, gap=MARGIN - 4))
        below = row(self._writing, None, self._with_new, self._export)
        right = column(self._caution, (self._table, 1), (self._empty, 1), below, gap=GAP - 2)
        self.setLayout(column(row(self._counts, None, self._only), (row(self._fields, (right, 1), gap=WIDE - 4), 1)))
        self._fields.moved.connect(self._draw_field)
        self._with_new.toggled.connect(self._list_changes)

    @property
    def _comparison(self) -> Comparison | None:
        return self._review.comparison if self._review else None

    @property
    def _field(self) -> FieldChanges | None:
        return self._comparison.by_field[self._fields.row - 1] if self._comparison and self._fields.row else None

    def reset(self) -> None:
        self._review = self._listed = self._kept = None
        self._fields.fill(0, lambda _row, _column: Entry(""))
        self._listing.set_table(pa.table({}))
        self._estimated.hide()
        for figure in self._figures.values():
            figure.setText("–")

    def draw(self, review: Review) -> None:
        was = self._field or self._kept
        self._review, self._kept, comparison = review, was, review.comparison
        self._only.set_value(review.answers.recipe.only)
        self._only.setVisible(review.can_limit or review.answers.recipe.only is not None)
        for part in (self._counts, self._export):
            part.setEnabled(comparison is not None)
        if comparison is None:
            self._listed = None
            self._say_empty("Not compared yet", review.obstacle or "The changes appear once the service has been read.")
            return
        about = "" if comparison.complete else "~"
        for name, figure in self._figures.items():
            figure.setText(f"{about}{getattr(comparison.counts, name):,}")
        self._estimated.say("" if comparison.complete else "Estimates")
        fields = comparison.by_field
        most = max((_total(one) for one in fields), default=1)
        listed = "" if comparison.complete else "The list is of the sample only"
        entries = [Entry("Every field", listed, "table", figure=f"{about}{sum(map(_total, fields)):,}")]
        entries += (_entry(one, most, about) for one in fields)
        current = next((at for at, one in enumerate(fields, 1) if was and one.field == was.field), 0)
        self._kept = None
        self._fields.fill(len(entries), lambda at, _: entries[at], current)
        self._list_changes()

    def showEvent(self, event: QShowEvent) -> None:
        self._list_changes()

    def _list_changes(self) -> None:
        """Only while it can be seen, as a long file's list takes a while."""
        comparison, with_new = self._comparison, self._with_new.isChecked()
        if comparison and self.isVisible() and self._listed != (comparison, with_new):
            self._page.start(self._load(comparison, with_new))
        else:
            self._draw_field()

    async def _load(self, comparison: Comparison, with_new: bool) -> None:
        work = self._page.work
        table = await work(lambda _: comparison.listing(with_new=with_new), "Listing", key="listing", lane=Lane.SIDE)
        if comparison is self._comparison:
            self._listed = comparison, with_new
            self._listing.set_table(table)
            self._fit_columns(table.column_names, with_new)
            self._draw_field()

    def _fit_columns(self, names: list[str], with_new: bool) -> None:
        self._table.fit_columns(widest=170)
        self._table.setColumnHidden(names.index("Action"), not with_new)
        for name in ("Now", "Will be"):
            self._table.horizontalHeader().setSectionResizeMode(names.index(name), QHeaderView.ResizeMode.Stretch)

    def _draw_field(self) -> None:
        comparison, changes = self._comparison, self._field
        if comparison is None or self._listed != (comparison, self._with_new.isChecked()):
            return
        self._page.start(self._filter(self._listing.table, changes))
        self._caution.say(changes.caution if changes and changes.looks_wrong else "")
        options = write_options(changes.field) if changes else []
        self._writing.setVisible(bool(options))
        self._write.set_options(options)
        if changes:
            self._write.set_value(comparison.checked.binding(changes.field.name).rules[0].write)
        if len(self._listing.table):
            self._table.show()
            self._empty.hide()
        else:
            where_ = "" if comparison.complete else " in the sample"
            self._say_empty("No stored value changes", f"No record that exists already{where_} would be altered.")

    async def _filter(self, table: pa.Table, changes: FieldChanges | None) -> None:
        def rows(_: Watch) -> Positions | None:
            return where(pc.equal(table["Field"], changes.field.label)) if changes else None

        only = await self._page.work(rows, "Listing", key="field", lane=Lane.SIDE)
        if table is self._listing.table:
            self._listing.set_filter(only)

    def _say_empty(self, title: str, text: str) -> None:
        self._empty.say(title, text)
        self._empty.show()
        self._table.hide()
        self._caution.clear()
        self._writing.hide()

    def _set_write(self, write: str) -> None:
        if changes := self._field:
            self._fields.setFocus()
            self._change(lambda now: now.with_rule(changes.field.name, write=write))

    async def _save(self) -> None:
        page, comparison, with_new = self._page, self._comparison, self._with_new.isChecked()
        if comparison is None or self._review is None:
            return
        source, name = page.session.wizard.path, f"{PurePath(self._review.sheet.name).stem} changes"
        if (path := await page.session.files.save(page, "Export the changes", name)) is None:
            return

        def save(watch: Watch) -> int:
            check_export_path(path, [source])
            save_table(path, table := comparison.listing(with_new=with_new), watch)
            return len(table)

        count = await page.work(save, "Saving the changes", lane=Lane.SIDE)
        sample = "" if comparison.complete else " They are from the sample only."
        page.banner.say(f"Saved {counted(count, 'change')} in {path.name}.{sample}", Tone.SUCCESS)


def _total(changes: FieldChanges) -> int:
    return changes.replaced + changes.filled + changes.cleared


def _entry(changes: FieldChanges, most: int, about: str) -> Entry:
    label, count = changes.field.label, _total(changes)
    icon, tone = ("warning", Tone.WARNING) if changes.looks_wrong else ("edit", Tone.INFO)
    return Entry(label, str(changes).removeprefix(f"{label}: "), icon, tone, f"{about}{count:,}", count / most)
