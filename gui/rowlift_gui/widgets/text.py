"""Labels, and the escaping that keeps text from a user or a service as text."""

import html
import re
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from rowlift_gui.icons import drawing
from rowlift_gui.theme import Tone, colors

type Role = Literal["body", "title", "heading", "strong", "muted", "small", "figure", "pill"]

_LONGEST_TIP = 1000
_UNBROKEN = re.compile(r"\S{60}(?=\S)")


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like HTML, so every one goes through here."""
    shown = text if len(text) <= _LONGEST_TIP else text[:_LONGEST_TIP] + "…"
    return f"<qt>{html.escape(shown).replace('\n', '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, **properties: object) -> None:
    """Change properties that the style sheet selects on."""
    if any(widget.property(name) != value for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
            widget.update()


def named[W: QWidget](widget: W, name: str) -> W:
    """Give a control the name that a screen reader says, and that tests find it by."""
    widget.setAccessibleName(name)
    return widget


class Label(QLabel):
    """Always plain text. With `wrap`, it takes the width that it is given."""

    def __init__(self, text: str = "", role: Role = "body", tone: Tone | None = None, *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setProperty("tone", str(tone or ""))
        self.setWordWrap(wrap)
        self.setText(text)
        if role == "pill":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        # A long path or address has nowhere to wrap, and would widen the window.
        super().setText(_UNBROKEN.sub("\\g<0>\u200b", text) if self.wordWrap() else text)

    def set_tone(self, tone: Tone | None) -> None:
        restyle(self, tone=str(tone or ""))

    def say(self, text: str) -> None:
        """Show the text, or take no room when there is none."""
        self.setText(text)
        self.setHidden(not text)


class Elided(Label):
    """One line that ends in "…" where it does not fit, with the whole text as its tooltip."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
            painter.drawText(area, int(self.alignment()), text)


class Glyph(QWidget):
    """An icon by itself."""

    def __init__(self, name: str, tone: Tone = Tone.NEUTRAL, size: int = 18) -> None:
        super().__init__()
        self._name, self._tone = name, tone
        self.setFixedSize(size, size)

    def set_icon(self, name: str, tone: Tone) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            drawing(self._name, colors().strong(self._tone)).render(painter)
