"""The window: its start, and whole jobs. Without a display it runs off screen."""

import os
import sys
import tempfile

from tests.benchmarks.harness import measure, median_of, services, show
from tests.benchmarks.inputs import SIGNUPS, contacts

_SCREEN = {"WAKEPY_FAKE_SUCCESS": "yes"} | ({} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"})
# Each ends as soon as the event loop is back from the first paint.
_EMPTY = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Empty(QMainWindow):
    def paintEvent(self, event):
        QTimer.singleShot(0, lambda: os._exit(0))
app, window = QApplication([]), Empty()
window.resize(1280, 720)
window.show()
app.exec()
"""
_ROWLIFT = """
import os
from rowlift_gui import app, window
window.MainWindow.load = lambda *_: os._exit(0)
app.main()
"""


def first_paint():
    with tempfile.TemporaryDirectory() as home:
        environ = _SCREEN | {"ROWLIFT_HOME": home}
        runs = (lambda script=script: measure([sys.executable, "-c", script], environ) for script in (_ROWLIFT, _EMPTY))
        ours, empty = median_of(15, *runs)
    show(
        "Start to first paint",
        f"{ours.seconds:.3f} s",
        f"an empty window {empty.seconds:.3f} s",
        f"{ours.seconds / empty.seconds:.2f}x",
    )


def window(sizes=((1_000_000, {}),)):
    for rows, shape in sizes:
        with services() as practice:
            command = [sys.executable, "-m", "tests.benchmarks.window_job", contacts(rows, SIGNUPS, **shape)]
            job = measure(command, practice.environment("marketing-cloud") | _SCREEN, expect=(0,))
        show(f"The window, {rows:,} rows {shape or ''}", *job.out.splitlines(), f"in all {job}")


def window_shapes():
    awkward = ({"extra": 188}, {"notes": 2000}, {"bad": 0.5}, {"repeats": 0.5}, {"foreign": True})
    window([(100, {"bad": 0.2}), *((20_000, shape) for shape in awkward)])


BENCHMARKS = [first_paint, window, window_shapes]
