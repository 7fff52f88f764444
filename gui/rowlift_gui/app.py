"""`rowlift [FILE]`. The window paints before the core, and the libraries under it, are imported."""

import argparse
import asyncio
import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from rowlift_core import __version__
from rowlift_gui import theme
from rowlift_gui.icons import application_icon
from rowlift_gui.session import OpenFile
from rowlift_gui.window import MainWindow

if TYPE_CHECKING:
    from rowlift_core.wizard.context import Context

_NO_DISPLAY = (
    "Rowlift cannot open its window, because there is no display that it can use. Run it on a desktop, or use "
    "rowlift-cli, which does the same work in a terminal."
)
# Painting a table calls Python for each cell, and each call waits this long for a busy worker to give way.
SWITCH_SECONDS = 0.0002


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="rowlift", description="Move a spreadsheet into Marketo, Marketing Cloud or Action Builder."
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a spreadsheet to open")
    parser.add_argument("--version", action="version", version=f"Rowlift {__version__}")
    path = parser.parse_args().file
    app = _application()
    sys.setswitchinterval(SWITCH_SECONDS)
    # Qt's loop would swallow Ctrl-C. An upload is safe to end at any moment, and can be continued.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with asyncio.Runner(loop_factory=lambda: QEventLoop(app)) as runner:
        loop = runner.get_loop()
        running = loop.create_task(_run(app, path))
        running.add_done_callback(lambda _: loop.stop())
        while not running.done():  # the system's own Quit ends Qt's loop before the workers have
            loop.run_forever()
        running.result()
    return 0


def _application() -> QApplication:
    said: list[str] = []

    def explain(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        if kind is QtMsgType.QtFatalMsg:  # Qt would abort, with advice meant for programmers
            has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            print(_NO_DISPLAY, *(said if has_display else ()), sep="\n", file=sys.stderr, flush=True)
            os._exit(2)
        said.append(message)

    earlier = qInstallMessageHandler(explain)
    app = QApplication([*sys.argv[:1], *theme.QT_ARGUMENTS])
    qInstallMessageHandler(earlier)
    app.setApplicationName("Rowlift")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("rowlift")
    app.setWindowIcon(application_icon())
    app.setQuitOnLastWindowClosed(False)  # `_run` ends the loop, once the workers have
    theme.set_font(app)
    return app


async def _run(app: QApplication, path: Path | None) -> None:
    window = MainWindow()
    theme.follow_system(app)  # afterwards, so that each widget is styled once and not at every change of parent
    sys.excepthook = lambda _kind, error, _trace: window.failed.emit(error)
    threading.excepthook = lambda thrown: window.failed.emit(thrown.exc_value)
    asyncio.get_running_loop().set_exception_handler(
        lambda _, about: window.failed.emit(about["exception"]) if "exception" in about else None
    )
    window.restore_size()
    window.show()
    window.session.runner.spawn(_start(window, path))
    if report := os.environ.get("ROWLIFT_SELF_TEST"):
        from rowlift_gui.self_test import prove

        window.session.runner.spawn(prove(window, Path(report)))
    await window.closed.wait()
    window.session.runner.close()
    if window.session.loaded.is_set():
        window.session.context.close()


async def _start(window: MainWindow, path: Path | None) -> None:
    await window.painted.wait()
    await window.load(_context)
    gc.freeze()  # so that later collections, which stop every thread, skip the libraries' own objects
    if path:
        await window.commands.open(OpenFile(path))


def _context() -> Context:
    from rowlift_core.wizard.context import Context

    return Context()
