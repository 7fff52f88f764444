"""The job's name, and the advanced settings that few need to touch."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from rowlift_core.mapping.recipe import Advanced, Recipe, Service
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import Card, add, boxed, column, labelled, row
from rowlift_gui.widgets.text import Label, named


class Settings(Card):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._name = QLineEdit()
        self._format = Select[str]("Send files as", [("CSV", "csv"), ("TSV", "tsv")], lambda _: self.edited.emit())
        self._numbers = {
            "time_limit_minutes": _number("Time limit for an import", " min", "None", 1),
            "retries": _number("Retries", "", "", 0),
            "retry_wait_seconds": _number("Least wait before a retry", " s", "", 2),
            "pause_after_refusals": _number("Pause after refusals in a row", "", "Never", 0),
        }
        self._lines: dict[str, QWidget] = {}
        for key, control in {"format": self._format, **self._numbers}.items():
            control.setFixedWidth(112)
            self._lines[key] = boxed(row((Label(control.accessibleName(), wrap=True), 1), control))
        self._advanced = boxed(column(*self._lines.values()))
        self._fold = Button("Advanced", self._toggle, "quiet", "chevron-right")
        add(self.body, labelled("Job name", self._name, "What History calls this upload."), self._fold, self._advanced)
        self._advanced.hide()
        self._name.textChanged.connect(self.edited)
        for box in self._numbers.values():
            box.valueChanged.connect(self.edited)

    @property
    def changes(self) -> dict[str, object]:
        """For `Recipe.changed`."""
        numbers = {key: box.value() for key, box in self._numbers.items()}
        advanced = Advanced.model_validate({"format": self._format.value, **numbers})
        return {"name": self._name.text().strip() or None, "advanced": advanced}

    def show_recipe(self, recipe: Recipe, file_name: str) -> None:
        with QSignalBlocker(self):
            self._name.setText(recipe.name or "")
            self._name.setPlaceholderText(file_name)
            self._format.set_value(recipe.advanced.format)
            for key, box in self._numbers.items():
                box.setValue(getattr(recipe.advanced, key))

    def show_service(self, service: Service) -> None:
        self._lines["format"].setVisible(service is Service.MARKETO)
        self._lines["time_limit_minutes"].setVisible(service is not Service.ACTION_BUILDER)
        self._lines["pause_after_refusals"].setVisible(service is Service.ACTION_BUILDER)

    def _toggle(self) -> None:
        opening = self._advanced.isHidden()
        self._advanced.setVisible(opening)
        self._fold.set_icon("chevron-down" if opening else "chevron-right")
        self._fold.setAccessibleDescription("Expanded" if opening else "Collapsed")


def _number(name: str, unit: str, at_zero: str, decimals: int) -> QDoubleSpinBox:
    box = named(QDoubleSpinBox(), name)
    box.setDecimals(decimals)
    box.setRange(0, 100_000)
    box.setSuffix(unit)
    box.setSpecialValueText(at_zero)
    return box
