"""Marketo's targets: people, a static list, a program or a custom object."""

from contextlib import suppress
from enum import StrEnum

from PySide6.QtWidgets import QLineEdit

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.mapping.rules import Rule
from rowlift_core.services.connector import Choice
from rowlift_core.wizard.targets import meant, reference
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.destination.form import TargetForm, needed
from rowlift_gui.destination.picker import Picker
from rowlift_gui.page import Page
from rowlift_gui.theme import GAP, WIDE
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import column, labelled, row
from rowlift_gui.widgets.notices import EmptyState


class _Kind(StrEnum):
    PEOPLE = "People only"
    LIST = "Static list"
    NEW_LIST = "New list"
    PROGRAM = "Program"
    OBJECT = "Custom object"


_LISTS = {
    _Kind.LIST: ("list", "lists"),
    _Kind.NEW_LIST: ("folder", "folders"),
    _Kind.PROGRAM: ("program", "programs"),
    _Kind.OBJECT: ("custom_object", "custom objects"),
}


class MarketoForm(TargetForm):
    def __init__(self, page: Page, scout: Wizard, start: Target) -> None:
        super().__init__(page, scout, start)
        self._kind = _kind_of(start)
        self._partitions: list[Choice] = []
        self._pickers = {kind: Picker(things) for kind, (_, things) in _LISTS.items()}
        self._people = EmptyState(
            "people", "Add and update people", "They go into the database, and join no list or program."
        )
        self._name = QLineEdit(start.list or "" if start.create_list else "")
        self._lookup = Select[str]("", (), lambda _: self.edited.emit())
        self._partition = Select[Choice]("", (), lambda _: self.edited.emit())
        self._status = Select[str | None]("", (), lambda _: self.edited.emit())
        self._name_box = labelled("Name of the new list", self._name, "It is created when you upload, in this folder:")
        self._lookup_box = labelled("Recognize people by", self._lookup)
        self._partition_box = labelled("Partition for new people", self._partition)
        self._status.setEnabled(False)  # until a program is chosen
        self._status_box = labelled("Status in the program", self._status)
        lists = ((part, 1) for part in (self._people, *self._pickers.values()))
        settings = row((self._lookup_box, 1), (self._partition_box, 1), (self._status_box, 1), gap=WIDE)
        self.setLayout(
            column(self.chips(_Kind, self._kind, self._switch), self._name_box, *lists, settings, gap=GAP + 4)
        )
        self._name.textChanged.connect(self.edited)
        for picker in self._pickers.values():
            picker.changed.connect(self.edited)
        self._pickers[_Kind.PROGRAM].changed.connect(lambda: page.start(self._load_statuses()))
        self._draw()

    async def load(self) -> None:
        if not self._lookup.count():
            await self._load_settings()
        await self._load_list()

    async def _load_settings(self) -> None:
        fields = await self.choices("lookup_field")
        with suppress(RowliftError):  # many API users may not list them, and most accounts have one
            self._partitions = await self.choices("partition")
        self._lookup.set_options((one.name, one.id) for one in fields)
        lookup = meant(self.start.lookup_field or "email", fields)
        self._lookup.set_value(lookup.id if lookup else None)
        self._partition.set_options((one.name, one) for one in self._partitions)
        self._partition.set_value(meant(self.start.partition, self._partitions))
        self._draw()
        self.loaded.emit()

    def target(self) -> Target:
        picked = self._pickers[self._kind].reference if self._kind in _LISTS else None
        match self._kind:
            case _Kind.OBJECT:
                return Target(custom_object=needed(picked, "Choose a custom object."))
            case _Kind.PROGRAM:
                program = needed(picked, "Choose a program.")
                needed(self._status.count(), "Choose a program that has statuses.")
                rule = self.start.status if isinstance(self.start.status, Rule) else None
                return Target(program=program, status=self._status.value or rule)
            case _Kind.LIST:
                joined = Target(list=needed(picked, "Choose a list."))
            case _Kind.NEW_LIST:
                name = needed(self._name.text().strip(), "Give the new list a name.")
                joined = Target(list=name, create_list=True, folder=needed(picked, "Choose the new list's folder."))
            case _Kind.PEOPLE:
                joined = Target()
        partition = self._partition.value
        if len(self._partitions) > 1:
            needed(partition, "Choose the partition for new people.")
        return joined.changed(
            lookup_field=needed(self._lookup.value, "Choose how to recognize people."),
            partition=reference(partition, self._partitions) if partition else None,
        )

    def _switch(self, label: str) -> None:
        self._kind = _Kind(label)
        self._draw()
        self.edited.emit()
        self.page.start(self.load())

    async def _load_list(self) -> None:
        kind = self._kind
        if kind not in _LISTS or (picker := self._pickers[kind]).choices is not None:
            return
        key = _LISTS[kind][0]
        await self.fill(picker, key, getattr(self.start, key) if kind is _kind_of(self.start) else None)
        if kind is _Kind.NEW_LIST and picker.choices and not picker.choice:
            picker.offer(picker.choices, picker.choices[0].id)
        if kind is _Kind.PROGRAM:
            await self._load_statuses()
        self.loaded.emit()

    async def _load_statuses(self) -> None:
        if program := self._pickers[_Kind.PROGRAM].choice:
            earlier = self._status.value if self._status.count() else self.start.status
            self._status.set_options(())
            self.loaded.emit()
            statuses = await self.choices("status", Target(program=program.id))
            self._status.set_options(
                [("From a column, chosen on the next page", None), *((one.name, one.name) for one in statuses)]
            )
            status = meant(earlier, statuses) if isinstance(earlier, str) else None
            self._status.setEnabled(True)
            self._status.set_value(status.name if status else None)
            self.loaded.emit()

    def _draw(self) -> None:
        is_people = self._kind in (_Kind.PEOPLE, _Kind.LIST, _Kind.NEW_LIST)
        for kind, picker in self._pickers.items():
            picker.setVisible(kind is self._kind)
        self._people.setVisible(self._kind is _Kind.PEOPLE)
        self._name_box.setVisible(self._kind is _Kind.NEW_LIST)
        self._lookup_box.setVisible(is_people)
        self._partition_box.setVisible(is_people and len(self._partitions) > 1)
        self._status_box.setVisible(self._kind is _Kind.PROGRAM)


def _kind_of(target: Target) -> _Kind:
    if target.custom_object:
        return _Kind.OBJECT
    if target.program:
        return _Kind.PROGRAM
    return _Kind.NEW_LIST if target.create_list else _Kind.LIST if target.list else _Kind.PEOPLE
