"""One line for each column: what it holds, the field that it fills, and a row's value as it will be sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.rules import Match
from rowlift_core.wizard.matching import Line
from rowlift_core.wizard.previews import ColumnProfile, SentValue, allowed_values
from rowlift_core.words import counted, loose
from rowlift_gui.match.field_picker import NOT_SENT
from rowlift_gui.match.wording import about_field, about_rule
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.entries import Entry, EntryTable

FIELD, SENT = 1, 2


@dataclass(frozen=True, eq=False)
class Preview:
    """One row as it will be sent."""

    cells: pa.Table  # that row alone
    values: Mapping[str, SentValue]  # by field
    misfits: Mapping[str, int]
    asked: frozenset[str | None] = field(default_factory=frozenset)  # fields that wait for an answer


class LinesTable(EntryTable):
    def __init__(self) -> None:
        super().__init__("Columns", ["Your column", "Field", "As it will be sent"])
        self.lines: Sequence[Line] = ()
        self._profiles: Mapping[str, ColumnProfile] = {}
        self._preview: Preview | None = None

    @property
    def line(self) -> Line | None:
        return None if self.row is None else self.lines[self.row]

    def draw(
        self, lines: Sequence[Line], search: str, profiles: Mapping[str, ColumnProfile], preview: Preview | None
    ) -> None:
        def fits(line: Line) -> bool:
            return loose(search) in loose(f"{line.column or ''} {line.field.label if line.field else ''}")

        was, row = self.line, self.row or 0
        self.lines, self._profiles, self._preview = list(filter(fits, lines)), profiles, preview
        same = [at for at, line in enumerate(self.lines) if was and line.column == was.column]
        self.fill(len(self.lines), self._entry, min(same, key=lambda at: abs(at - row), default=row))

    def reveal(self, match: Match) -> None:
        rows = [at for at, line in enumerate(self.lines) if line.match == match]
        if rows and self.row not in rows:
            self.go_to(rows[0])

    def _entry(self, row: int, column: int) -> Entry:
        return (self._column, _field, self._sent)[column](self.lines[row])

    def _column(self, line: Line) -> Entry:
        if line.column is None:
            return Entry("Fixed value", (line.match and line.match.rule.value) or "", "flag", Tone.INFO)
        if line.repeats:
            return Entry(f"{line.column}, again", icon="arrow-right", faint=True)
        if (profile := self._profiles.get(line.column)) is None:
            return Entry(line.column)
        # Rounding must not call a column full, or empty, when it is not.
        percent = min(max(round(profile.filled * 100), profile.filled > 0), 100 - (profile.filled < 1))
        samples = ", ".join(profile.samples) or "Empty"
        return Entry(line.column, samples, tone=Tone.INFO, figure=f"{percent:d}% full", fraction=profile.filled)

    def _sent(self, line: Line) -> Entry:
        preview = self._preview
        if line.field is None or line.match is None:
            return Entry("")
        if preview is None or (value := preview.values.get(line.field.name)) is None:
            return Entry("…", faint=True)
        if line.field.name in preview.asked:
            return Entry("Waiting for your answer above", icon="question", tone=Tone.WARNING, faint=True)
        misfits = preview.misfits.get(line.field.name, 0)
        button = "Match values" if misfits and allowed_values(line.field) and line.column else ""
        if value.problem:
            title = value.text or "Not sent"
            tone = Tone.DANGER if value.rejects else Tone.WARNING
            return Entry(title, value.problem, "error" if value.rejects else "warning", tone, button=button)
        sources = value.binding.sources
        typed = preview.cells[sources[0]][0].as_py() if len(sources) == 1 else ""
        title = "Cleared" if value.text == "" else value.text or "Nothing"
        if misfits:
            detail = f"{counted(misfits, 'other row')} to fix"
            return Entry(title, detail, "warning", Tone.WARNING, faint=not value.text, button=button)
        if typed and not value.text and line.field.opt_out and line.field.kind is Kind.BOOLEAN:
            return Entry(title, "A “no” never lifts an opt-out", faint=True)
        return Entry(title, f"From “{typed}”" if typed and typed != value.text else "", faint=not value.text)


def _field(line: Line) -> Entry:
    if line.field and line.match:
        detail = about_rule(line.match.rule) or line.reason or about_field(line.field)
        return Entry(line.field.label, detail, "check", Tone.SUCCESS, opens=True)
    if line.offers:
        suggestion, offered = line.offers[0]
        return Entry(f"{offered.label}?", suggestion.reason, "question", Tone.WARNING, opens=True, button="Accept")
    return Entry(NOT_SENT, icon="skip", faint=True, opens=True)
