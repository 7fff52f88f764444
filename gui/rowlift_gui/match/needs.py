"""What stands between the matches and Review: questions about a column, and required fields."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from rowlift_core.checking.filling import Query
from rowlift_core.mapping.fields import Field
from rowlift_core.words import counted, listed
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import column
from rowlift_gui.widgets.notices import Banner

_MOST_BUTTONS = 3


class Needs(QWidget):
    def __init__(self, answer: Callable[[Query, bool | str], None], fill: Callable[[Field], None]) -> None:
        super().__init__()
        self._answer, self._fill = answer, fill
        self._question, self._missing = Banner(), Banner()
        self._shown: tuple[Sequence[Query], Sequence[Field]] = (), ()
        self.setLayout(column(self._missing, self._question))
        self.hide()

    def draw(self, queries: Sequence[Query], missing: Sequence[Field]) -> None:
        if (tuple(queries), tuple(missing)) == self._shown:
            return
        self._shown = tuple(queries), tuple(missing)
        self._question.clear()
        self._missing.clear()
        if queries:
            query, more = queries[0], len(queries) - 1
            answers = (Button(label, partial(self._answer, query, value)) for label, value in query.question.answers)
            text = f"{query.text} ({counted(more, 'more question')} after this.)" if more else query.text
            self._question.say(text, Tone.WARNING, *answers)
        if missing:
            buttons = (Button(f"Fill {field.label}…", partial(self._fill, field)) for field in missing[:_MOST_BUTTONS])
            verb = "is" if len(missing) == 1 else "are"
            text = f"{listed(field.label for field in missing)} {verb} required. Match a column, or give a fixed value."
            self._missing.say(text, Tone.WARNING, *buttons)
        self.setVisible(bool(queries or missing))
