"""The one sentence about what Upload will do, and what else to know before pressing it."""

from PySide6.QtWidgets import QSizePolicy

from rowlift_core.wizard.outlook import Outlook
from rowlift_gui.theme import GAP, WIDE, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import Card, add, clear, column, row
from rowlift_gui.widgets.text import Glyph, Label


class Summary(Card):
    def __init__(self) -> None:
        super().__init__(margin=GAP + 2)
        self._glyph = Glyph("upload", Tone.INFO, 22)
        self._sentence = Label(role="strong", wrap=True)
        self._cautions, self._notes = Label(wrap=True), Label(role="small", wrap=True)
        self._buttons = column()
        words = column(self._sentence, self._cautions, self._notes, gap=3)
        add(self.body, row(self._glyph, (words, 1), self._buttons, gap=WIDE - 4))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def draw(self, ahead: Outlook, *buttons: Button, warns: bool) -> None:
        notes = [ahead.undo, *ahead.notices] if ahead.rows_to_send else []
        self.say(ahead.sentence, " ".join(notes), *buttons)
        self._cautions.say(" ".join(ahead.cautions))
        self._cautions.set_tone(Tone.WARNING if warns else None)
        self._glyph.set_icon(*(("warning", Tone.WARNING) if warns or ahead.rows_replaced else ("upload", Tone.INFO)))

    def say(self, sentence: str, notes: str = "", *buttons: Button) -> None:
        self._sentence.setText(sentence)
        self._cautions.say("")
        self._notes.say(notes)
        self._glyph.set_icon("info", Tone.NEUTRAL)
        clear(self._buttons)
        add(self._buttons, *buttons)
        self.setEnabled(True)
