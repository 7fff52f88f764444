"""Everything about how one field is filled, beside examples that follow each choice."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from rowlift_core.mapping.fields import Field, Holds, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.wizard.previews import Example, examples, time_zones
from rowlift_gui.match.source import Source, SourceRows, select_from
from rowlift_gui.match.wording import CASES, PARTS, about_field, need, write_options
from rowlift_gui.tasks import Lane, Runner
from rowlift_gui.theme import GAP, MARGIN, Tone
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.entries import Entry, EntryTable
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import column, row
from rowlift_gui.widgets.pause import Pause
from rowlift_gui.widgets.text import Label

_SPLITS = {",": "Commas", ";": "Semicolons", "|": "Bars", "/": "Slashes", " ": "Spaces", "\n": "New lines"}
_LISTED_ITEMS = 9
_FROM_COLUMN = "As the column's values show"

type _Labels = dict[Any, str]


class OptionsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        runner: Runner,
        cells: pa.Table,
        phone_country: str,
        field: Field,
        rule: Rule | None,
        source: Source = Source.COLUMN,
    ) -> None:
        super().__init__(parent, f"How should {field.label} be filled?", "Apply", runner=runner, width=900)
        self._cells, self._phone_country, self._field = cells, phone_country, field
        self._start = rule or Rule(value="")
        self._form = form = QFormLayout()
        form.setSpacing(GAP)
        form.setHorizontalSpacing(GAP + 4)
        self._source = SourceRows(form, field, cells.column_names, rule, Source.of(rule) if rule else source)
        self._selects: dict[str, Select[object]] = {}
        self._checks: dict[str, QCheckBox] = {}
        for key, name, labels in self._choices():
            value = getattr(self._start, key)
            self._selects[key] = select = select_from(
                name, labels, "replace" if key == "write" and value not in labels else value
            )
            select.currentIndexChanged.connect(self._changed)
            form.addRow(name, select)
        for key, text, applies in self._consents():
            if applies or getattr(self._start, key):
                self._checks[key] = box = QCheckBox(text)
                box.setChecked(getattr(self._start, key))
                box.toggled.connect(self._changed)
                form.addRow(box)
        self._examples = EntryTable("Examples", ["In your file", "As it will be sent"])
        self._examples.setMinimumHeight(330)
        self.body.addWidget(Label(" · ".join(filter(None, (about_field(field), need(field)))), "muted", wrap=True))
        self.body.addLayout(row((column(form, None), 5), (self._examples, 4), gap=MARGIN), 1)
        self._pause = Pause(self, 80, lambda: self.activity.start(self._show_examples()))
        self.finished.connect(self._pause.stop)
        self._source.changed.connect(self._changed)
        self._changed()
        self._source.first.setFocus()

    @property
    def rule(self) -> Rule | None:
        """None while no source is chosen."""
        if (keys := self._source.keys()) is None:
            return None
        keys |= {key: select.value for key, select in self._selects.items()}
        keys |= {key: box.isChecked() for key, box in self._checks.items()}
        if not keys["split"]:
            keys["item"] = None
        if self._source.is_fixed and self._start.value is None:
            keys |= {"part": None, "split": None, "item": None, "case": None, "map": {}}
        return self._start.changed(**keys)

    def _choices(self) -> Iterator[tuple[str, str, _Labels]]:
        field, start = self._field, self._start
        if field.kind is Kind.TEXT or start.part:
            yield "part", "From a full name", {None: "Everything", **PARTS}
        if field.kind in (Kind.TEXT, Kind.EMAIL, Kind.CHOICE) or start.case:
            yield "case", "Letter case", {None: "As it is", **CASES}
        yield "split", "Split a list at", {None: "Do not split", **_SPLITS}
        every = "Every item" if field.holds is Holds.SEVERAL else "Its only item"
        yield "item", "From the list, send", {None: every, **{n: f"Item {n}" for n in range(1, _LISTED_ITEMS + 1)}}
        if field.kind in (Kind.DATE, Kind.DATETIME):
            yield "day_first", "Date order", {None: _FROM_COLUMN, True: "Day first", False: "Month first"}
        if field.kind in (Kind.INTEGER, Kind.DECIMAL):
            yield "decimal", "Decimal mark", {None: _FROM_COLUMN, ".": "Point: 1,250.50", ",": "Comma: 1.250,50"}
        if field.zone:
            zones = {name: name.replace("_", " ") for name in time_zones()}
            yield "time_zone", "Time zone", {None: f"The service's own ({field.zone})", **zones}
        if writes := write_options(field):
            yield "write", "A stored value", {write: text for text, write in writes}

    def _consents(self) -> Iterator[tuple[str, str, bool]]:
        field = self._field
        is_text, is_number = field.kind is Kind.TEXT, field.kind in (Kind.INTEGER, Kind.DECIMAL)
        can_round = field.kind is Kind.INTEGER or field.scale is not None
        fitting = "Round numbers to fit" if is_number else "Shorten text to fit"
        yield "lift_opt_out", "Let a “no” lift a stored opt-out", field.opt_out
        yield "create", "Create values that do not exist yet", field.can_create
        yield "shorten", fitting, not field.key and (can_round or (is_text and field.length is not None))
        yield "remove_emoji", "Remove emoji", field.no_emoji and not field.key
        yield "skip_invalid", "If a value does not fit, send the row without it", not (field.required or field.key)

    def _changed(self) -> None:
        for key in ("part", "case", "split", "item"):
            if select := self._selects.get(key):
                applies = key != "item" or self._selects["split"].value is not None
                self._form.setRowVisible(select, applies and not self._source.is_fixed)
        self.primary.setEnabled(self.rule is not None)
        self._pause.start()

    async def _show_examples(self) -> None:
        rule, found = self.rule, list[Example]()
        self.banner.clear()
        if rule:
            facts = self._cells, self._field, rule, self._phone_country
            found = await self.activity.work(lambda _: examples(*facts), "Trying it", key="examples", lane=Lane.SIDE)
        self._examples.fill(len(found), lambda at, side: _sent(found[at]) if side else Entry(found[at].typed))


def _sent(example: Example) -> Entry:
    if example.problem:
        return Entry("Not sent", example.problem, "warning", Tone.WARNING, faint=True)
    return Entry(example.sent or "Nothing", faint=not example.sent)
