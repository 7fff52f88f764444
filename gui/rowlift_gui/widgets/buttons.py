"""Buttons, which show any text as it is and redraw their icons when the theme changes."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from rowlift_gui.icons import colored
from rowlift_gui.theme import GAP, Tone, colors
from rowlift_gui.widgets.layout import column, row
from rowlift_gui.widgets.text import Elided, Glyph, literal, restyle, tooltip

type Kind = Literal["normal", "primary", "danger", "quiet", "chip", "tile", "step"]


class Button(QPushButton):
    """With an `icon` and `icon_only`, the text becomes its tooltip and accessible name."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        kind: Kind = "normal",
        icon: str = "",
        *,
        icon_only: bool = False,
        widest: int = 340,
    ) -> None:
        super().__init__()
        self._icon_name, self._icon_only, self._icon_color = icon, icon_only, ""
        self._widest = widest
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setText(text)
        self._draw_icon()
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        shown = (
            "" if self._icon_only else self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self._widest)
        )
        super().setText(literal(f" {shown}" if shown and self._icon_name else shown))
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text) if shown != text else "")

    def set_icon(self, name: str, color: str = "") -> None:
        """`color` names a theme token; left out, the icon matches the text."""
        self._icon_name, self._icon_color = name, color
        self.setText(self.accessibleName())
        self._draw_icon()

    def set_kind(self, kind: Kind) -> None:
        restyle(self, kind=kind)
        self._draw_icon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.EnabledChange):
            self._draw_icon()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.click()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have put another button here, such as Upload in the place of Review.
        if self.property("kind") == "quiet":
            super().mouseDoubleClickEvent(event)

    def _draw_icon(self) -> None:
        if self._icon_name:
            token = {"primary": "on_accent", "danger": "danger", "quiet": "info"}.get(self.property("kind"), "muted")
            token = (self._icon_color or token) if self.isEnabled() else "muted"
            self.setIcon(colored(self._icon_name, getattr(colors(), token)))


class Tile(Button):
    """A large choice: an icon, a name and a line about it."""

    def __init__(self, title: str, about: str, icon: str, on_click: Callable[[], object] | None = None) -> None:
        super().__init__(title, on_click, "tile", icon_only=True)
        self.setToolTip("")
        self.setAccessibleDescription(about)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        words = column(Elided(title, "strong"), Elided(about, "small"), gap=2)
        self._inside = row(Glyph(icon, Tone.INFO, 24), words, gap=GAP + 4, margin=GAP + 4)
        self._inside.setStretch(1, 1)
        self.setLayout(self._inside)

    def sizeHint(self) -> QSize:
        return self._inside.sizeHint()
