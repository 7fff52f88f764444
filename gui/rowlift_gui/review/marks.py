"""What the grid says about a row or a cell."""

from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from rowlift_core.checking.filling import Binding
from rowlift_core.checking.problems import Problem
from rowlift_core.columns import NO_POSITIONS
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.wizard.reviewing import Review, RowState
from rowlift_gui.theme import Tone

_REMEMBERED_ROWS = 256
STATE_LOOKS = {
    RowState.READY: ("check", Tone.SUCCESS),
    RowState.NEW: ("plus", Tone.SUCCESS),
    RowState.CHANGED: ("edit", Tone.INFO),
    RowState.UNCHANGED: ("equal", Tone.NEUTRAL),
    RowState.MERGED: ("merge", Tone.NEUTRAL),
    RowState.REJECTED: ("error", Tone.DANGER),
    RowState.LEFT_OUT: ("skip", Tone.NEUTRAL),
}


@dataclass(frozen=True)
class Mark:
    icon: str
    tone: Tone
    text: str


@dataclass(frozen=True)
class GridColumn:
    fields: frozenset[str]  # those that it fills or shows
    source: str | None  # the file's column that an edit changes


class Marks:
    """One review, seen as the file's values or as those that will be sent."""

    def __init__(self, review: Review, *, as_sent: bool) -> None:
        self.review, self.as_sent = review, as_sent
        self._problems_at = lru_cache(_REMEMBERED_ROWS)(review.checked.problems_at)
        bindings = [one for one in review.checked.bindings if not one.field.hidden]
        self.table: pa.Table = review.answers.edits.cells
        if as_sent:
            self.table = review.sent.rename_columns([one.field.label for one in bindings])
            self.columns = [GridColumn(frozenset([one.field.name]), _only_source(one)) for one in bindings]
        else:
            fills: dict[str, set[str]] = {name: set() for name in self.table.column_names}
            for binding in bindings:
                for name in binding.sources:
                    fills[name].add(binding.field.name)
            self.columns = [GridColumn(frozenset(fields), name) for name, fields in fills.items()]

    def state(self, position: int) -> RowState:
        return RowState(int(self.review.states[position]))

    def typed(self, position: int, column: int) -> str:
        source = self.columns[column].source
        return "" if source is None else str(self.review.answers.edits.cells[source][position].as_py())

    def about_row(self, position: int) -> str:
        review, state = self.review, self.state(position)
        numbers, lead = review.checked.ranking.numbers, review.checked.leads[position]
        told = [sentence for _, sentence in self._problems(position)]
        if state is RowState.MERGED:
            told.insert(0, f"It is merged into row {numbers[lead]}, which is the same record.")
        elif state is RowState.REJECTED and not review.checked.faulty[position]:
            told.insert(0, f"It is the same record as row {numbers[lead]}, which is rejected.")
        if review.earlier_reasons is not None and (earlier := review.earlier_reasons[position].as_py()):
            told += [] if earlier in " ".join(told) else [f"Last time: {earlier}"]
        return " ".join([f"Row {numbers[position]}: {state.label.lower()}.", *told])

    def _problems(self, position: int) -> list[tuple[Problem, str]]:
        return [] if self.state(position) is RowState.LEFT_OUT else self._problems_at(position)

    def at(self, position: int, column: int) -> Mark | None:
        shown = self.columns[column]
        if found := [pair for pair in self._problems(position) if pair[0].field in shown.fields]:
            text = " ".join(dict.fromkeys(sentence for _, sentence in found))
            rejects = any(problem.rejects for problem, _ in found)
            return Mark("error", Tone.DANGER, text) if rejects else Mark("warning", Tone.WARNING, text)
        if shown.source is None:
            return None
        edited = self.review.answers.edits.edited.get(shown.source, NO_POSITIONS)
        index = int(edited.searchsorted(position))
        if index < len(edited) and edited[index] == position:
            original = self.review.sheet.cells[shown.source][position].as_py()
            return Mark("edit", Tone.INFO, f"Edited. The file has “{original}”, and is not changed.")
        if self.as_sent:
            sent, typed = self.table.column(column)[position].as_py() or "", self.typed(position, column)
            if sent != typed:
                return Mark(
                    "spark", Tone.NEUTRAL, f"Converted from “{typed}”." if typed else "Blank in this row of the file."
                )
        return None


def readable_text(text: str) -> str:
    return text.replace(ITEM_SEPARATOR, "; ")


def _only_source(binding: Binding) -> str | None:
    return binding.sources[0] if len(binding.sources) == 1 else None
