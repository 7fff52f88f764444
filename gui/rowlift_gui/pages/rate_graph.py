"""The pace of calls to the service, drawn against the limit that Rowlift keeps to."""

from collections import deque

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from rowlift_core.services.limiter import Limits
from rowlift_core.words import counted, duration
from rowlift_gui.theme import colors

_LEAST_SHOWN, _SHOWN_SECONDS = 10, 60
_LEAST_WINDOW = 5  # a shorter one jumps with every call
_HEADROOM = 1.2


class RateGraph(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Calls against the limit")
        self.setMinimumSize(200, 110)
        self.reset(Limits(1, 1, 1))

    def reset(self, limits: Limits) -> None:
        self._limits = limits
        self._calls: deque[tuple[float, int]] = deque()
        self._shares: deque[tuple[float, float]] = deque()
        self.update()

    @property
    def limit_in_words(self) -> str:
        period = "a second" if self._limits.seconds == 1 else f"in {duration(self._limits.seconds)}"
        return f"Limit: {counted(self._limits.calls, 'call')} {period}"

    def add(self, seconds: float, calls: int) -> None:
        """`calls` is a running total."""
        window = max(self._limits.seconds, _LEAST_WINDOW)
        self._calls.append((seconds, calls))
        while self._calls[0][0] < seconds - window:
            self._calls.popleft()
        since, before = self._calls[0]
        share = (calls - before) / max(seconds - since, self._limits.seconds) / self._limits.per_second
        self._shares.append((seconds, share))
        while self._shares[0][0] < seconds - _SHOWN_SECONDS:
            self._shares.popleft()
        self.setAccessibleDescription(f"{share:.0%} of the limit")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        tokens, line = colors(), self.fontMetrics().height()
        plot = QRectF(self.rect()).adjusted(2, 2, -4, -line - 6)
        now = self._shares[-1][0] if self._shares else 0
        start = max(now - _SHOWN_SECONDS, 0)
        span = max(now - start, _LEAST_SHOWN)

        def height(share: float) -> float:
            return plot.bottom() - min(share / _HEADROOM, 1) * plot.height()

        points = [
            QPointF(plot.left() + (at - start) / span * plot.width(), height(share)) for at, share in self._shares
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(tokens.border))
            for share in (0, 0.5):
                painter.drawLine(QPointF(plot.left(), height(share)), QPointF(plot.right(), height(share)))
            if points:
                floor = [QPointF(points[-1].x(), plot.bottom()), QPointF(points[0].x(), plot.bottom())]
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(tokens.info_soft))
                painter.drawPolygon(QPolygonF([*points, *floor]))
                painter.setPen(QPen(QColor(tokens.info), 2))
                painter.drawPolyline(QPolygonF(points))
                painter.drawEllipse(points[-1], 2, 2)
            painter.setPen(QPen(QColor(tokens.warning), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(plot.left(), height(1)), QPointF(plot.right(), height(1)))
            painter.drawText(QPointF(plot.left(), height(1) - 5), self.limit_in_words)
            painter.setPen(QColor(tokens.muted))
            axis = QRectF(plot.left(), plot.bottom() + 4, plot.width(), line)
            painter.drawText(axis, Qt.AlignmentFlag.AlignLeft, "A minute ago" if start else "Start")
            painter.drawText(axis, Qt.AlignmentFlag.AlignRight, "Now" if now >= _LEAST_SHOWN else duration(span))
