"""Marketing Cloud's target: a data extension, found or made from the file's columns, and the mode."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath

from PySide6.QtWidgets import QLineEdit

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Mode, Target
from rowlift_core.services.connector import Choice
from rowlift_core.services.marketing_cloud.new_fields import propose_fields
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.targets import meant, reference
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.destination.form import TargetForm, needed
from rowlift_gui.destination.new_fields import FieldsTable, Line
from rowlift_gui.destination.picker import Picker
from rowlift_gui.page import Page
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, TIGHT, WIDE, Tone
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import boxed, column, labelled, row
from rowlift_gui.widgets.text import Label

_EXISTING, _NEW = "Existing data extension", "New data extension"
_MODES: dict[Mode, tuple[str, str]] = {
    "add-and-update": ("Add and update", "New rows are added, and rows that are already there are updated."),
    "add-only": ("Add only", "New rows are added. Rows that are already there are left as they are."),
    "update-only": ("Update only", "Rows that are already there are updated. No row is added."),
    "overwrite": ("Overwrite", "Every row there now is replaced by this file. You will be asked to confirm."),
}


class MarketingCloudForm(TargetForm):
    def __init__(self, page: Page, scout: Wizard, start: Target) -> None:
        super().__init__(page, scout, start)
        wizard = page.session.wizard
        assert wizard.sheet is not None
        self._sheet, self._matches = wizard.sheet, wizard.answers.matches
        self._is_new = bool(start.new_fields)
        self._folders: list[Choice] = []
        self._extensions = Picker("data extensions", remote=True)
        is_whole_file = wizard.can_read_again and not wizard.sheet.is_report
        modes = [(label, mode) for mode, (label, _) in _MODES.items() if is_whole_file or mode != "overwrite"]
        self._mode = Select[Mode]("", modes, lambda _: self._changed())
        self._mode.set_value(start.mode)
        self._about_mode = Label(role="small", wrap=True)
        mode = column(labelled("What to do with the rows", self._mode), self._about_mode, gap=TIGHT)
        self._existing = boxed(column((self._extensions, 1), mode, gap=GAP + 4))

        self._name = QLineEdit(start.data_extension or "" if self._is_new else PurePath(self._sheet.name).stem)
        self._folder = Select[Choice | None]("", [("The top folder", None)], lambda _: self.edited.emit())
        self._fields = FieldsTable()
        self._about_key = Label(role="small", wrap=True)
        naming = row((labelled("Name", self._name), 1), (labelled("Folder", self._folder), 1), gap=WIDE)
        self._new = boxed(column(naming, (self._fields, 1), self._about_key))
        chips = self.chips((_EXISTING, _NEW), _NEW if self._is_new else _EXISTING, self._switch)
        self.setLayout(column(chips, (self._existing, 1), (self._new, 1), gap=GAP + 4))
        self._extensions.changed.connect(self.edited)
        self._extensions.search.searched.connect(self._search)
        self._name.textChanged.connect(self.edited)
        self._fields.edited.connect(self._changed)
        self._draw()

    async def load(self) -> None:
        if self._is_new and not self._fields.lines:
            await self._load_new()
        elif not self._is_new and self._extensions.choices is None:
            await self._load_existing()
        self._draw()
        self.loaded.emit()

    def target(self) -> Target:
        if not self._is_new:
            extension = needed(self._extensions.choice, "Choose a data extension.")
            return Target(
                data_extension=extension.id, mode=needed(self._mode.value, "Choose what to do with the rows.")
            )
        folder = self._folder.value
        return Target(
            data_extension=needed(self._name.text().strip(), "Give the new data extension a name."),
            folder=reference(folder, self._folders) if folder else None,
            new_fields=needed(self._fields.fields, "Tick at least one column."),
        )

    def matcher(self) -> Callable[[Answers], Answers]:
        return self._fields.matcher() if self._is_new else super().matcher()

    def _switch(self, label: str) -> None:
        self._is_new = label == _NEW
        self._changed()
        self.page.start(self.load())

    def _search(self, text: str) -> None:
        self.page.start(self.fill(self._extensions, "data_extension", None, text))

    async def _load_existing(self) -> None:
        wanted = None if self.start.new_fields else self.start.data_extension
        await self.fill(self._extensions, "data_extension", None)
        listed = list(self._extensions.choices or ())
        if wanted and not meant(wanted, listed):  # a large account lists only its first pages
            found = await self.choices("data_extension", search=wanted)
            if not (choice := meant(wanted, found) or (found[0] if len(found) == 1 and _is_id(wanted) else None)):
                self.say_not_found(wanted)
                return
            wanted, listed = choice.id, [choice, *(one for one in listed if one.id != choice.id)]
        self._extensions.offer(listed, wanted)

    async def _load_new(self) -> None:
        if self.start.new_fields:
            sources = {match.field: match.rule.column for match in self._matches}
            lines = [Line(sources.get(one.name), one) for one in self.start.new_fields]
        else:
            cells = self._sheet.cells
            proposed = await self.page.work(lambda _: propose_fields(cells), "Looking at the columns", lane=Lane.SIDE)
            lines = [Line(name, field) for name, field in zip(cells.column_names, proposed, strict=True)]
        with suppress(RowliftError):  # without the list, the top folder is used
            self._folders = await self.choices("folder")
        self._fields.set_lines(lines)
        self._folder.set_options([("The top folder", None), *((one.name, one) for one in self._folders)])
        self._folder.set_value(meant(self.start.folder, self._folders))

    def _changed(self) -> None:
        self._draw()
        self.edited.emit()

    def _draw(self) -> None:
        self._existing.setVisible(not self._is_new)
        self._new.setVisible(self._is_new)
        mode = self._mode.value
        self._about_mode.setText(_MODES[mode][1] if mode else "")
        self._about_mode.set_tone(Tone.DANGER if mode == "overwrite" else None)
        fields = self._fields.fields  # none, while the columns are being looked at
        has_key = not fields or any(one.primary_key for one in fields)
        self._about_key.setText(
            "It is created when you upload. Click a name, type or length to change it."
            if has_key
            else "With no primary key, every upload adds its rows again, and none can be updated or undone."
        )
        self._about_key.set_tone(None if has_key else Tone.WARNING)


def _is_id(text: str) -> bool:
    """A reopened upload names its data extension by an ID that the list does not show."""
    return len(text) == 36 and text.count("-") == 4
