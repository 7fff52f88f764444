"""The menu bar and its shortcuts."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from rowlift_core.errors import RowliftError
from rowlift_gui.commands import Commands
from rowlift_gui.page import Page
from rowlift_gui.session import OpenFile, Session, Step
from rowlift_gui.widgets.text import literal

_Key = QKeySequence.StandardKey


class Menus:
    def __init__(self, bar: QMenuBar, session: Session, commands: Commands) -> None:
        self._session, self._commands = session, commands
        file, edit, go, about = (QMenu(name, bar) for name in ("&File", "&Edit", "&Go", "&Help"))
        for menu in (file, edit, go, about):
            bar.addMenu(menu)
        self._open = _action(file, "&Open…", commands.choose_file, _Key.Open)
        self._recent = QMenu("Open &recent", file)
        self._recent.aboutToShow.connect(self._list_recent)
        file.addMenu(self._recent)
        self._paste = _action(file, "&Paste cells", commands.paste_cells, "Ctrl+Shift+V")
        file.addSeparator()
        self._open_recipe = _action(file, "Open r&ecipe…", commands.open_recipe, "Ctrl+Shift+O")
        self._save_recipe = _action(file, "&Save recipe…", commands.save_recipe, _Key.Save)
        file.addSeparator()
        _action(file, "&Quit", bar.window().close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        self._undo = _action(edit, "&Undo", lambda: commands.page().undo(), _Key.Undo)
        self._redo = _action(edit, "&Redo", lambda: commands.page().redo(), _Key.Redo)
        self._back = _action(go, "&Back", lambda: commands.page().go_back(), "Alt+Left")
        _action(go, "H&ome", partial(session.go, Step.HOME), "Alt+Home")
        self._history = _action(go, "&History", partial(session.go, Step.HISTORY), "Ctrl+Shift+H")
        _action(go, "&Accounts…", commands.manage_accounts, "Ctrl+Shift+A")
        _action(about, "&About Rowlift", commands.about).setMenuRole(QAction.MenuRole.AboutRole)

    def draw(self, page: Page) -> None:
        session = self._session
        loaded, idle = session.loaded.is_set(), session.running is None
        self._open.setEnabled(idle)
        self._paste.setEnabled(idle)
        self._recent.setEnabled(loaded and idle)
        self._open_recipe.setEnabled(loaded and idle and session.wizard.sheet is not None)
        self._save_recipe.setEnabled(loaded and session.wizard.destination is not None)
        self._undo.setEnabled(page.can_undo)
        self._redo.setEnabled(page.can_redo)
        self._back.setEnabled(page.back_step is not None)
        self._history.setEnabled(loaded)

    def _list_recent(self) -> None:
        self._recent.clear()
        with suppress(RowliftError):
            for path in self._session.context.memory.recent_files():
                _action(self._recent, literal(path.name), partial(self._commands.start_on, OpenFile(path)))
        if self._recent.isEmpty():
            self._recent.addAction("No files yet").setEnabled(False)


def _action(menu: QMenu, text: str, act: Callable[[], object], keys: str | QKeySequence.StandardKey = "") -> QAction:
    action = QAction(text, menu)
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    else:
        action.setShortcuts(keys)
    action.triggered.connect(lambda: act())
    menu.addAction(action)
    return action
