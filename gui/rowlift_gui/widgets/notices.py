"""Banners, and what an empty area says."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from rowlift_gui.icons import TONE_ICONS
from rowlift_gui.theme import GAP, MARGIN, Tone
from rowlift_gui.widgets.layout import add, clear, column, row
from rowlift_gui.widgets.text import Glyph, Label, restyle


class Banner(QFrame):
    """A message in place, with an icon and optional buttons. It is hidden while it has no text."""

    def __init__(self, text: str = "", tone: Tone = Tone.INFO, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._glyph, self._label, self._buttons = Glyph("info"), Label(wrap=True), row()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        inside = row(self._glyph, (self._label, 1), self._buttons, gap=GAP + 2)
        inside.setContentsMargins(12, GAP, 12, GAP)
        self.setLayout(inside)
        self.say(text, tone, *buttons)

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tone: Tone = Tone.INFO, *buttons: QWidget) -> None:
        """Replace the message. The earlier buttons are deleted, so pass new ones."""
        self._label.setText(text)
        self._glyph.set_icon(TONE_ICONS[tone], tone)
        self.setAccessibleName(text)
        restyle(self, tone=str(tone))
        clear(self._buttons)
        add(self._buttons, *buttons)
        if not text or self.parentWidget():
            self.setHidden(not text)

    def clear(self) -> None:
        self.say("")


class EmptyState(QWidget):
    """Stands in for content that is absent or still on its way."""

    def __init__(self, icon: str, title: str, text: str = "", *buttons: QWidget, tone: Tone = Tone.NEUTRAL) -> None:
        super().__init__()
        self.glyph = Glyph(icon, tone, 36)
        self.title, self.text = Label(title, "heading", wrap=True), Label(text, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = (row(None, self.glyph, None), self.title, self.text, row(None, *buttons, None))
        self.setLayout(column(None, *middle, None, margin=MARGIN))

    def say(self, title: str, text: str = "") -> None:
        self.title.setText(title)
        self.text.setText(text)
