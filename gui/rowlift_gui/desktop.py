"""What a long upload asks of the desktop: to stay awake, and to say when it has ended."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from rowlift_gui.icons import application_icon

_SHOWN_MS = 15_000


@contextmanager
def staying_awake() -> Iterator[None]:
    """Where the system cannot be kept awake the upload still runs, and survives a sleep."""
    held = ExitStack()
    with suppress(Exception):  # each desktop fails in its own way
        from wakepy import keep

        held.enter_context(keep.running(on_fail="pass"))
    try:
        yield
    finally:
        with suppress(Exception):
            held.close()


def notify(window: QWidget, text: str) -> None:
    """`text` must be Rowlift's own words: desktops read markup in it, and show it on the lock screen."""
    QApplication.alert(window)
    if QSystemTrayIcon.isSystemTrayAvailable():
        tray = QSystemTrayIcon(application_icon(), window)
        tray.messageClicked.connect(window.activateWindow)
        tray.show()
        tray.showMessage("Rowlift", text, application_icon(), _SHOWN_MS)
        QTimer.singleShot(_SHOWN_MS, tray, tray.deleteLater)
