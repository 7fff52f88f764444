"""Matching the values in a file to those that a field allows."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.wizard.previews import ValueLine
from rowlift_core.words import counted
from rowlift_gui.match.picker import Option, Picker
from rowlift_gui.match.source import value_label
from rowlift_gui.tasks import Runner
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.entries import Entry, EntryTable
from rowlift_gui.widgets.text import Label

_LEFT_OUT, _AS_TYPED = "Leave this value out", "As it is in the file"


class ValuesDialog(Dialog):
    """`chosen` gives what to send in the place of each value that the user decided on, or None for the value itself."""

    def __init__(
        self,
        parent: QWidget,
        runner: Runner,
        field: Field,
        lines: Sequence[ValueLine],
        known: Sequence[str],
        *,
        create: bool,
    ) -> None:
        super().__init__(parent, f"What should each value be in {field.label}?", "Apply", runner=runner, width=760)
        self.chosen: dict[str, str | None] = {}
        self._field, self._lines, self._known = field, lines, known
        self._most = max((line.count for line in lines), default=1)
        self._table = EntryTable("Values", ["In your file", "Send as"])
        self._table.setMinimumHeight(330)
        self._create = QCheckBox("Create the values that do not exist yet")
        self._create.setChecked(create)
        self._use_all = Button("Accept every suggestion", self._accept_all, "quiet", "spark")
        about = "Capitals and spacing do not matter. Rowlift remembers your choices for next time."
        self.body.addWidget(Label(about, "muted", wrap=True))
        self.body.addWidget(self._table, 1)
        self.body.addWidget(self._create)
        self.footer.addWidget(self._use_all)
        self._create.setVisible(field.can_create)
        self._create.toggled.connect(self._draw)
        self._table.opened.connect(lambda at: self.activity.start(self._pick(lines[at])))
        self._table.pushed.connect(lambda at, _: self._choose({lines[at].typed: lines[at].suggestion}))
        self._draw()
        self._table.setFocus()

    @property
    def creates(self) -> bool:
        return self._create.isChecked()

    def _suggested(self) -> dict[str, str | None]:
        return {one.typed: one.suggestion for one in self._lines if one.suggestion and one.typed not in self.chosen}

    def _accept_all(self) -> None:
        self._choose(self._suggested())
        self.primary.setFocus()

    def _choose(self, choices: dict[str, str | None]) -> None:
        self.chosen |= choices
        self._draw()

    def _draw(self) -> None:
        self._use_all.setEnabled(bool(self._suggested()))
        self._table.fill(len(self._lines), self._entry, self._table.row or 0)

    def _entry(self, at: int, side: int) -> Entry:
        line = self._lines[at]
        if not side:
            return Entry(
                line.typed, figure=counted(line.count, "row"), fraction=line.count / self._most, tone=Tone.INFO
            )
        sent = self.chosen.get(line.typed, line.sent_as)
        if sent:
            return Entry(value_label(sent), icon="check", tone=Tone.SUCCESS, opens=True)
        if sent == "":
            return Entry(_LEFT_OUT, "The rest of the row is sent", "skip", faint=True, opens=True)
        if line.sent_as is not None:
            return Entry(_AS_TYPED, opens=True)
        suggestion = None if line.typed in self.chosen else line.suggestion
        if self.creates:
            detail = f"Or did you mean {suggestion}?" if suggestion else ""
            return Entry("Create it", detail, "plus", Tone.INFO, button="Use that" if suggestion else "", opens=True)
        if suggestion:
            return Entry(
                f"{value_label(suggestion)}?", "Suggested", "question", Tone.WARNING, button="Accept", opens=True
            )
        return Entry(
            "Choose a value", "Until then, its rows are rejected", "error", Tone.DANGER, faint=True, opens=True
        )

    async def _pick(self, line: ValueLine) -> None:
        field = self._field
        options = [Option[str | None](one, Entry(value_label(one))) for one in self._known]
        options.append(Option("", Entry(_LEFT_OUT, "Send the rest of the row", "skip")))
        options.append(Option(None, Entry(_AS_TYPED, line.typed, "undo")))
        takes_any = field.can_create or not (field.allowed or field.kind is Kind.BOOLEAN)

        def typed(text: str) -> Option[str | None] | None:
            return Option(text, Entry(text, "As you typed it", "edit")) if takes_any else None

        current = self.chosen.get(line.typed) or line.sent_as or line.suggestion or next(iter(self._known), None)
        title = f"Send “{line.typed[:80]}” as" + (" (choose or type a value)" if takes_any else "")
        if option := await Picker(self, title, options, current, typed).choose():
            self._choose({line.typed: option.value})
