"""A table of values before and after a write."""

from PySide6.QtGui import QColor

from rowlift_gui.theme import colors
from rowlift_gui.widgets.table import FOREGROUND, TableModel


class ChangesModel(TableModel):
    def text(self, position: int, column: int) -> str:
        return super().text(position, column) or "(blank)"

    def decorate(self, position: int, column: int, role: int) -> object:
        is_faint = role == FOREGROUND and (self.names[column] == "Now" or not super().text(position, column))
        return QColor(colors().muted) if is_faint else None
