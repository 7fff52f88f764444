"""Waiting for the user to stop typing."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Pause(QTimer):
    """Calls `then` once `start` has not been called for a while."""

    def __init__(self, parent: QObject, milliseconds: int, then: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setObjectName("debounce")
        self.setSingleShot(True)
        self.setInterval(milliseconds)
        self.timeout.connect(then)
