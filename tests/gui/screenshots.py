"""Regenerates the pictures in docs/images from the sample data: `python -m tests.gui.screenshots [FOLDER]`.

The clock is fake and the window is drawn off screen, so the pictures differ only with the computer's fonts.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import qasync
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from rowlift_core.practice.server import PracticeServer
from rowlift_gui import theme
from tests.support.clock import FakeClock
from tests.support.grids import show_tab
from tests.support.lab import Lab
from tests.support.window import Driver

IMAGES = Path(__file__).parents[2] / "docs" / "images"
COLORS = 256


def tour(ui):
    """Yields a picture's name whenever the window is ready for it."""
    yield "home"
    ui.click("Try Marketo")
    for name in ("file", "destination", "match"):
        yield name
        ui.proceed()
    yield "review"
    show_tab(ui, 1)
    yield "changes"
    ui.click("Send the first")
    ui.click("Send the rest")
    yield "results"
    ui.click("Home")
    ui.click("Try Action Builder")
    ui.proceed()
    ui.proceed()
    yield "roster-dark"


def palette_for(pixels):
    """The commonest colour of each rough shade, so that a small icon keeps its own, then the commonest others."""
    colors, counts = np.unique(pixels, return_counts=True)
    ranked = colors[np.argsort(-counts, kind="stable")]
    _, firsts = np.unique(ranked & 0xE0E0E0, return_index=True)
    return list(dict.fromkeys([*ranked[np.sort(firsts)].tolist(), *ranked.tolist()]))[:COLORS]


def save(ui, path):
    ui.page.setFocus()  # no focus ring, and no blinking cursor
    ui.shot(path, dark=path.stem.endswith("-dark"))
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB32)
    palette = palette_for(np.frombuffer(image.constBits(), np.uint32))
    image.convertToFormat(QImage.Format.Format_Indexed8, palette).save(str(path), quality=0)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, PracticeServer(clock=FakeClock()) as server:
        os.environ.update(QT_QPA_PLATFORM="offscreen", ROWLIFT_HOME=scratch, WAKEPY_FAKE_SUCCESS="yes")
        app = QApplication(["rowlift", *theme.QT_ARGUMENTS])
        theme.apply(app, theme.LIGHT)
        asyncio.set_event_loop(qasync.QEventLoop(app, already_running=True))
        ui = Driver(Lab(Path(scratch), server))
        try:
            for name in tour(ui):
                save(ui, folder / f"{name}.png")
        finally:
            ui.close()
            ui.lab.context.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else IMAGES)
