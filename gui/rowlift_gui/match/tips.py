"""The next thing worth doing on the Match page. Unlike its needs, a tip never holds Review back."""

from collections.abc import Callable, Collection
from functools import partial

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.rules import Match
from rowlift_core.wizard import matching
from rowlift_core.wizard.matching import Line, Matching
from rowlift_core.wizard.roster import Doubt, doubts
from rowlift_gui.match.editing import Change
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.notices import Banner

_MOST_CONNECTIONS = 2


class Tips(Banner):
    def __init__(
        self, change: Callable[[Change], None], match_values: Callable[[Line], None], done: Callable[[], None]
    ) -> None:
        """`done` takes the focus from a button that is about to go."""
        super().__init__()
        self._change, self._match_values, self._done = change, match_values, done
        self._settled: set[str | None] = set()  # tags that the user has said are the record's own
        self._shown: Doubt | Line | None = None
        self._drawn: tuple[Matching | None, Collection[str]] = None, ()

    def draw(self, state: Matching | None, with_unknown_values: Collection[str] = ()) -> None:
        self._drawn = state, with_unknown_values
        tip: Doubt | Line | None = None
        if state:
            asking = (one for one in doubts(state) if _name(one.line) not in self._settled)
            unknown = (line for line in state.lines if line.column and _name(line) in with_unknown_values)
            tip = next(asking, None) or next(unknown, None)
        if tip == self._shown:
            return
        self._shown = tip
        match tip:
            case Doubt(Line(column, field=Field(label=label)) as line, elsewhere):
                text = (
                    f"Is “{column or label}” about the connection, or about the row's own record? "
                    "Action Builder does not say, and drops a tag that is put on the wrong one."
                )
                moves = (
                    self._button("The connection" if len(elsewhere) == 1 else end, partial(self._move, line, field))
                    for end, field in elsewhere[:_MOST_CONNECTIONS]
                )
                stays = self._button("The record", partial(self._keep, line))
                self.say(text, Tone.INFO, *moves, stays)
            case Line(column, field=Field(label=label)):
                text = f"“{column}” has values that {label} does not have. Say what each should be sent as."
                self.say(text, Tone.WARNING, self._button("Match values…", partial(self._match_values, tip)))
            case _:
                self.clear()

    def _button(self, label: str, act: Callable[[], None]) -> Button:
        def press() -> None:
            self._done()
            act()

        return Button(label, press)

    def _move(self, line: Line, field: Field) -> None:
        if old := line.match:
            self._change(lambda now: matching.putting(now, old, Match(field.name, old.rule), field))

    def _keep(self, line: Line) -> None:
        self._settled.add(_name(line))
        self.draw(*self._drawn)


def _name(line: Line) -> str | None:
    return line.field.name if line.field else None
