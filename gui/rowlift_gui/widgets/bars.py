"""Bars that show a share of a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from rowlift_gui.theme import Tone, colors

_THINNEST = 6  # one failed row in a million must still be seen


def paint_bar(painter: QPainter, area: QRect | QRectF, fraction: float, tone: Tone = Tone.INFO) -> None:
    """For delegates and headers, which draw a bar without a widget."""
    track, radius = QRectF(area), area.height() / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colors().border))
    painter.drawRoundedRect(track, radius, radius)
    if fraction > 0:
        track.setWidth(max(track.width() * min(fraction, 1), track.height()))
        painter.setBrush(QColor(colors().strong(tone)))
        painter.drawRoundedRect(track, radius, radius)
    painter.restore()


class Meter(QWidget):
    """Put the figure beside it in words: the bar alone says nothing to a screen reader."""

    def __init__(self, fraction: float = 0, tone: Tone = Tone.INFO, height: int = 6) -> None:
        super().__init__()
        self.fraction, self._tone = fraction, tone
        self.setFixedHeight(height)
        self.setMinimumWidth(40)

    def set_fraction(self, fraction: float, tone: Tone | None = None) -> None:
        self.fraction, self._tone = fraction, tone or self._tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_bar(painter, self.rect(), self.fraction, self._tone)


@dataclass(frozen=True)
class Segment:
    key: str
    count: int
    color: str  # the name of a theme token


class StackedBar(QWidget):
    """Counts side by side. `picked` gives the key of a segment that is clicked; give the keyboard buttons too."""

    picked = Signal(str)

    def __init__(self, height: int = 14) -> None:
        super().__init__()
        self._segments: Sequence[Segment] = ()
        self._chosen: Sequence[str] = ()
        self.setFixedHeight(height)

    def set_segments(self, segments: Sequence[Segment], chosen: Sequence[str] = ()) -> None:
        """The segments that are not `chosen` fade, if any is."""
        self._segments, self._chosen = [one for one in segments if one.count], chosen
        self.update()

    def places(self) -> list[tuple[Segment, QRectF]]:
        total = sum(one.count for one in self._segments)
        spare, x, places = self.width() - _THINNEST * len(self._segments), 0.0, []
        for segment in self._segments:
            width = _THINNEST + spare * segment.count / total
            places.append((segment, QRectF(x, 0, width, self.height())))
            x += width
        return places

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        radius = min(self.height() / 2, 7)
        outline.addRoundedRect(QRectF(self.rect()), radius, radius)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._segments:
                painter.fillPath(outline, QColor(colors().border))
            for segment, place in self.places():
                piece = QPainterPath()
                piece.addRect(place.adjusted(2 if place.x() else 0, 0, 0, 0))
                painter.setOpacity(0.35 if self._chosen and segment.key not in self._chosen else 1)
                painter.fillPath(piece.intersected(outline), QColor(getattr(colors(), segment.color)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for segment, place in self.places():
            if place.contains(event.position()):
                self.picked.emit(segment.key)
                return
