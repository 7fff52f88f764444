"""Where a field's value comes from: a column, several columns joined, or a fixed value."""

from collections.abc import Sequence
from enum import Enum

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.rules import Rule
from rowlift_core.wizard.previews import allowed_values
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.text import named

_JOINS = {" ": "A space", ", ": "A comma", "; ": "A semicolon", "-": "A hyphen", "\n": "A new line", "": "Nothing"}
_YES_NO = {"true": "Yes", "false": "No"}


class Source(Enum):
    COLUMN = "A column"
    JOINED = "Several columns, joined"
    FIXED = "A fixed value"

    @classmethod
    def of(cls, rule: Rule) -> Source:
        return cls.FIXED if rule.value is not None else cls.JOINED if rule.columns else cls.COLUMN


def value_label(value: str) -> str:
    return _YES_NO.get(value, value)


def select_from[T](name: str, labels: dict[T, str], value: T) -> Select[T]:
    """A recipe may hold a value that the list lacks, and opening it must not lose that."""
    unlisted = [] if value in labels else [(f"“{value}”", value)]
    select = Select(name, [*((text, one) for one, text in labels.items()), *unlisted])
    select.set_value(value)
    return select


class SourceRows(QObject):
    """Adds its rows to a form."""

    changed = Signal()

    def __init__(
        self, form: QFormLayout, field: Field, columns: Sequence[str], rule: Rule | None, source: Source
    ) -> None:
        super().__init__(form)
        self._form = form
        self._ticked = list(rule.sources) if rule else []
        self._source = select_from("Fill it from", {one: one.value for one in Source}, source)
        self._column = Select("Column", [(name, name) for name in columns])
        self._column.setPlaceholderText("Choose a column")
        self._column.set_value(self._ticked[0] if self._ticked else None)
        self._columns = named(QListWidget(), "Columns, in the order ticked")
        self._columns.setObjectName("ticks")
        self._columns.setFixedHeight(132)
        self._columns.setUniformItemSizes(True)
        self._columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name in dict.fromkeys([*self._ticked, *columns]):
            item = QListWidgetItem(name, self._columns)
            item.setCheckState(Qt.CheckState.Checked if name in self._ticked else Qt.CheckState.Unchecked)
        self._join = select_from("Between them", _JOINS, rule.join if rule else " ")
        self._value = self._value_box(field, (rule and rule.value) or "")
        for control in (self._source, self._column, self._columns, self._join, self._value):
            form.addRow(control.accessibleName().replace(", in", ",\nin"), control)
        for select in (self._source, self._column, self._join):
            select.currentIndexChanged.connect(self._show_rows)
        self._columns.itemChanged.connect(self._tick)
        self._show_rows()
        self.first = {Source.FIXED: self._value, Source.JOINED: self._columns, Source.COLUMN: self._column}[source]

    @property
    def is_fixed(self) -> bool:
        return self._source.value is Source.FIXED

    def keys(self) -> dict[str, object] | None:
        """The part of a rule that these rows decide, or None while it is incomplete."""
        blank: dict[str, object] = {"column": None, "columns": (), "value": None, "join": " "}
        if self.is_fixed:
            value = self._fixed_value().strip()
            return blank | {"value": value} if value else None
        if self._source.value is Source.COLUMN:
            return None if self._column.value is None else blank | {"column": self._column.value}
        return blank | {"columns": self._ticked, "join": self._join.value} if len(self._ticked) > 1 else None

    def _value_box(self, field: Field, value: str) -> QLineEdit | Select[str]:
        if not (allowed := allowed_values(field)):
            box = named(QLineEdit(value), "Value")
            box.textChanged.connect(self.changed)
            return box
        select = select_from("Value", {one: value_label(one) for one in allowed}, value or allowed[0])
        if field.can_create:
            select.setEditable(True)
            select.setInsertPolicy(Select.InsertPolicy.NoInsert)
            select.setEditText(value or allowed[0])
        select.currentTextChanged.connect(self.changed)
        return select

    def _fixed_value(self) -> str:
        if isinstance(self._value, QLineEdit):
            return self._value.text()
        return self._value.currentText() if self._value.isEditable() else self._value.value or ""

    def _tick(self, item: QListWidgetItem) -> None:
        self._ticked = [name for name in self._ticked if name != item.text()]
        if item.checkState() is Qt.CheckState.Checked:
            self._ticked.append(item.text())
        self.changed.emit()

    def _show_rows(self) -> None:
        owners = {self._column: Source.COLUMN, self._columns: Source.JOINED, self._join: Source.JOINED}
        for control, source in (*owners.items(), (self._value, Source.FIXED)):
            self._form.setRowVisible(control, source is self._source.value)
        self.changed.emit()
