"""The line icons in `rowlift_resources/icons`, drawn in any colour."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from rowlift_gui.theme import Tone, colors
from rowlift_resources import resource

TONE_ICONS = {
    Tone.NEUTRAL: "info",
    Tone.INFO: "info",
    Tone.SUCCESS: "success",
    Tone.WARNING: "warning",
    Tone.DANGER: "error",
}


def drawing(name: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(_source(name).replace(b"currentColor", color.encode())))


@cache
def _source(name: str) -> bytes:
    return resource("icons", f"{name}.svg").read_bytes()


def icon(name: str, tone: Tone = Tone.NEUTRAL) -> QIcon:
    """In the current theme's colour. It is cached, so a model may ask for it on every paint."""
    return colored(name, colors().strong(tone))


@cache
def colored(name: str, color: str, sizes: tuple[int, ...] = (16, 32, 48)) -> QIcon:
    result, renderer = QIcon(), drawing(name, color)
    for size in sizes:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result


def application_icon() -> QIcon:
    return colored("rowlift", "", (32, 64, 128))
