"""The system's Open and Save dialogs, behind one object that tests replace."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from rowlift_gui.widgets.dialog import answered

DATA_FILES = (
    "Spreadsheets and exports (*.csv *.tsv *.txt *.xlsx *.xlsm *.xlsb *.xls *.ods *.jsonl *.ndjson *.parquet *.gz)",
    "All files (*)",
)
EXPORTS = ("Excel workbook (*.xlsx)", "CSV (*.csv)")
RECIPES = ("Recipes (*.toml)",)
RECIPES_AND_WORKFLOWS = ("Recipes and workflows (*.toml *.json)", "All files (*)")


class FileDialogs:
    """Both give None if the user cancels."""

    def __init__(self) -> None:
        self.last_file: Path | None = None

    @property
    def folder(self) -> str:
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        wanted = self.last_file.parent if self.last_file else documents
        return str(wanted if wanted.is_dir() else Path.home())

    async def open(self, parent: QWidget, title: str, kinds: tuple[str, ...]) -> Path | None:
        dialog = QFileDialog(parent.window(), title, self.folder, ";;".join(kinds))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        return await self._chosen(dialog)

    async def save(self, parent: QWidget, title: str, name: str, kinds: tuple[str, ...] = EXPORTS) -> Path | None:
        """`name` is suggested without its ending, which comes from the kind that is chosen."""
        dialog = QFileDialog(parent.window(), title, self.folder, ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(_ending(kinds[0]))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_ending(kind)))
        plain = "".join(" " if letter in '<>:"/\\|?*' else letter for letter in name)
        dialog.selectFile(f"{plain}.{_ending(kinds[0])}")
        return await self._chosen(dialog)

    async def _chosen(self, dialog: QFileDialog) -> Path | None:
        path = Path(dialog.selectedFiles()[0]) if await answered(dialog) else None
        dialog.deleteLater()
        self.last_file = path or self.last_file
        return path


def _ending(kind: str) -> str:
    return kind.rpartition("*.")[2].rstrip(")")
