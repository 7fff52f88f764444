"""The editable fields of a data extension that the upload will create."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from rowlift_core.mapping.recipe import NewField, NewFieldType
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.wizard.answers import Answers
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.table import EDIT, Index, TableModel, TableView

_HEADINGS = ("Column", "Field name", "Type", "Length", "Decimals", "Primary key")
_COLUMN, _NAME, _TYPE, _LENGTH, _SCALE, _KEY = range(len(_HEADINGS))
_TICK = int(Qt.ItemDataRole.CheckStateRole)
_TYPES: dict[NewFieldType, str] = {
    "Text": "Text",
    "Number": "Whole number",
    "Decimal": "Decimal",
    "Date": "Date",
    "Boolean": "Yes or no",
    "EmailAddress": "Email address",
    "Phone": "Phone",
    "Locale": "Locale",
}


@dataclass(frozen=True)
class Line:
    column: str | None
    field: NewField
    included: bool = True


class _Model(TableModel):
    edited = Signal()
    lines: Sequence[Line] = ()

    def set_lines(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.set_table(pa.table({heading: pa.nulls(len(lines)) for heading in _HEADINGS}))

    def text(self, position: int, column: int) -> str:
        line = self.lines[position]
        field = line.field
        length = field.length or ("No limit" if field.type == "Text" else "")
        return str((line.column or "", field.name, _TYPES[field.type], length, field.scale, "")[column] or "")

    def decorate(self, position: int, column: int, role: int) -> object:
        if role != _TICK or column not in (_COLUMN, _KEY):
            return None
        line = self.lines[position]
        ticked = line.included if column == _COLUMN else line.field.primary_key
        return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked

    def flags(self, index: Index) -> Qt.ItemFlag:
        line, column, flags = self.lines[index.row()], index.column(), super().flags(index)
        if column != _COLUMN and not line.included:
            return Qt.ItemFlag.NoItemFlags
        if column in (_COLUMN, _KEY):
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        sized = {_LENGTH: ("Text", "Decimal"), _SCALE: ("Decimal",)}.get(column, _TYPES)
        return flags | Qt.ItemFlag.ItemIsEditable if line.field.type in sized else flags

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        line, column = self.lines[index.row()], index.column()
        if column == _COLUMN:
            line = replace(line, included=Qt.CheckState(value) is Qt.CheckState.Checked)
        elif (field := _edited(line.field, column, value)) is not None:
            line = replace(line, field=field)
        else:
            return False
        self.set_lines([*self.lines[: index.row()], line, *self.lines[index.row() + 1 :]])
        self.edited.emit()
        return True


def _edited(field: NewField, column: int, value: Any) -> NewField | None:
    if column == _KEY:
        return field.changed(primary_key=Qt.CheckState(value) is Qt.CheckState.Checked)
    text = str(value).strip()
    if column == _NAME:
        return field.changed(name=text) if text else None
    if column == _TYPE:
        length, scale = {"Text": (254, None), "Decimal": (18, 2)}.get(text, (None, None))
        return field if text == field.type else field.changed(type=text, length=length, scale=scale)
    if text and not text.isdecimal():
        return None
    return field.changed(length=int(text or 0) or None) if column == _LENGTH else field.changed(scale=int(text or 0))


class _TypeDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = Select("Type", [(label, kind) for kind, label in _TYPES.items()])
        editor.setParent(parent)
        editor.activated.connect(lambda: self.commitData.emit(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, Select)
        editor.setCurrentText(index.data())

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, Select)
        model.setData(index, editor.value)


class FieldsTable(TableView):
    edited = Signal()

    def __init__(self) -> None:
        self._model = _Model()
        super().__init__("New fields", self._model)
        self.verticalHeader().hide()
        self.setItemDelegateForColumn(_TYPE, _TypeDelegate(self))
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.EditKeyPressed | triggers.AnyKeyPressed | triggers.DoubleClicked)
        self.clicked.connect(self._edit_at)
        self._model.edited.connect(self.edited)

    @property
    def lines(self) -> Sequence[Line]:
        return self._model.lines

    @property
    def fields(self) -> tuple[NewField, ...]:
        return tuple(line.field for line in self.lines if line.included)

    def set_lines(self, lines: Sequence[Line]) -> None:
        self._model.set_lines(lines)
        letter = self.fontMetrics().averageCharWidth()
        for column, letters in enumerate((19, 17, 15, 10, 12, 8)):
            self.setColumnWidth(column, letters * letter)

    def matcher(self) -> Callable[[Answers], Answers]:
        """Each new field takes its own column, unless the user has already matched it another way."""
        lines = [line for line in self.lines if line.included]

        def match(answers: Answers) -> Answers:
            earlier = {one.field: one for one in answers.matches}
            own = {line.field.name: Match(line.field.name, Rule(column=line.column)) for line in lines if line.column}
            found = (earlier.get(line.field.name) or own.get(line.field.name) for line in lines)
            return answers.with_matches(filter(None, found))

        return match

    def _edit_at(self, index: Index) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and self.state() is not QAbstractItemView.State.EditingState:
            self.edit(index)
