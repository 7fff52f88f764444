"""What the menus, Home and a dropped file can ask for, from any page."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from rowlift_core.errors import RowliftError
from rowlift_gui.file_dialogs import DATA_FILES, RECIPES_AND_WORKFLOWS
from rowlift_gui.notices import AboutDialog
from rowlift_gui.page import Page
from rowlift_gui.session import OpenFile, OpenRecipe, PasteCells, Session, Source


class Commands:
    def __init__(self, session: Session, page: Callable[[], Page]) -> None:
        self._session = session
        self.page = page

    def choose_file(self) -> None:
        async def choose() -> None:
            if path := await self._session.files.open(self.page(), "Choose a file", DATA_FILES):
                await self.open(OpenFile(path))

        self.page().start(choose())

    def paste_cells(self) -> None:
        clipboard = QGuiApplication.clipboard()
        copied = clipboard.mimeData()
        if files := [Path(url.toLocalFile()) for url in (copied.urls() if copied else ()) if url.isLocalFile()]:
            self.drop(files)
        elif (text := clipboard.text()).strip():
            self.start_on(PasteCells(text))
        else:
            self.page().banner.say("There is nothing to paste. Copy some cells, with their headers, and try again.")

    def drop(self, paths: Sequence[Path]) -> None:
        if len(paths) > 1:
            self.page().banner.say("Rowlift takes one file at a time. Drop just one.")
        elif paths[0].suffix.lower() == ".toml":
            self.page().start(self._use_recipe(paths[0]))
        else:
            self.start_on(OpenFile(paths[0]))

    def start_on(self, source: Source) -> None:
        self.page().start(self.open(source))

    async def open(self, source: Source) -> None:
        session = self._session
        await self._ready_for_a_file()
        if await session.may_discard_work(self.page(), "Open the other file"):
            session.ask(source)

    def open_recipe(self) -> None:
        async def choose() -> None:
            if path := await self._session.files.open(self.page(), "Open a recipe", RECIPES_AND_WORKFLOWS):
                await self._use_recipe(path)

        self.page().start(choose())

    def save_recipe(self) -> None:
        from rowlift_gui.match.recipes import save_recipe

        self.page().start(save_recipe(self.page()))

    def manage_accounts(self) -> None:
        async def manage() -> None:
            await self._session.loaded.wait()
            from rowlift_gui.accounts.manager import AccountsDialog

            await AccountsDialog(self.page(), self._session).ask()

        self.page().start(manage())

    def about(self) -> None:
        self.page().start(AboutDialog(self.page()).ask())

    async def _ready_for_a_file(self) -> None:
        await self._session.loaded.wait()
        if self._session.running:
            raise RowliftError("An upload is running. Let it finish, or stop it, before you open another file.")

    async def _use_recipe(self, path: Path) -> None:
        await self._ready_for_a_file()
        if self._session.wizard.sheet is None:
            raise RowliftError(f"{path.name} is a recipe. Open the file with your rows first, then the recipe.")
        self._session.ask(OpenRecipe(path))
