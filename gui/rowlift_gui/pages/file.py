"""File: the table as read, and everything about reading it that the user may change."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QRadioButton

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Recipe, Service
from rowlift_core.mapping.recipe_file import load_recipe
from rowlift_core.practice.samples import SAMPLES
from rowlift_core.reading.sheet import Sheet
from rowlift_core.watch import Watch
from rowlift_core.wizard.memory import Offer
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted, listed
from rowlift_gui.commands import Commands
from rowlift_gui.page import Page
from rowlift_gui.pages.reading_options import ReadingOptions
from rowlift_gui.pages.sheet_view import SheetView, Survey
from rowlift_gui.session import OpenFile, OpenRecipe, PasteCells, Session, Source, Step, TrySample
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import confirm
from rowlift_gui.widgets.layout import add
from rowlift_gui.widgets.notices import Banner, EmptyState


class FilePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Does this look right?", "Next: destination", Step.HOME)
        commands = Commands(session, lambda: self)
        self._survey: Survey | None = None
        self._reads = 0
        self._sample: Wizard | None = None
        self._options = ReadingOptions()
        self._options.changed.connect(lambda changes: self.start(self._read_again(changes)))
        self._offer, self._hidden, self._damage = Banner(), Banner(), Banner()
        self._view, self._empty = SheetView(), EmptyState("file", "")
        self._open_recipe = Button("Open a recipe…", commands.open_recipe, "quiet")
        self._open_recipe.setToolTip("A recipe is a saved destination, with its column matches.")
        add(self.tools, self._open_recipe, Button("Choose another file…", commands.choose_file, icon="folder"))
        add(self.body, self._offer, self._hidden, self._damage, self._options, (self._view, 1), (self._empty, 1))

    @property
    def holds_back(self) -> bool:
        return self._reads > 0

    def enter(self) -> None:
        request = self.session.take_request()
        if isinstance(request, OpenFile | PasteCells | TrySample):
            self.start(self._open(request))
        elif isinstance(request, OpenRecipe):
            self.start(self._use_recipe(lambda: load_recipe(request.path), request.path.name))
        elif not self._reads:
            self.start(self._refresh())

    def proceed(self) -> None:
        self.session.go(Step.DESTINATION)

    async def _open(self, source: Source) -> None:
        session, loop = self.session, asyncio.get_running_loop()
        # A real file must not inherit a sample's practice account.
        is_fresh = isinstance(source, TrySample) or session.wizard is self._sample
        wizard = Wizard(session.context) if is_fresh else session.wizard
        name = source.path.name if isinstance(source, OpenFile) else "the rows"

        def show_early(sheet: Sheet) -> None:
            loop.call_soon_threadsafe(self._draw_early, sheet)

        def read(watch: Watch) -> None:
            _read(wizard, source, watch, show_early)
            session.wizard, session.job_upload, session.account_hint = wizard, None, ""
            self._sample = wizard if isinstance(source, TrySample) else None

        self._draw_empty(f"Reading {name}…", "")
        await self._reading(read, f"Reading {name}")
        if isinstance(source, OpenFile):
            await self.work(lambda _: _note_file(wizard, source.path))
        await self._look_for_recipe(wizard)

    async def _look_for_recipe(self, wizard: Wizard) -> None:
        is_unmatched = wizard.destination is None and not wizard.answers.matches
        if is_unmatched and (offer := await self.work(lambda _: wizard.offer(), key="read")):
            self._draw_offer(offer)

    async def _read_again(self, changes: Mapping[str, object]) -> None:
        wizard = self.session.wizard
        if not await self._may_lose_edits():
            await self._refresh()
            return
        self.banner.clear()
        await self._reading(
            lambda watch: wizard.read_again(wizard.recipe.file.model_copy(update=changes), watch), "Reading again"
        )
        await self._look_for_recipe(wizard)

    async def _use_recipe(self, load: Callable[[], Recipe], name: str, offer: Offer | None = None) -> None:
        wizard = self.session.wizard
        recipe = await self.work(lambda _: load(), "Opening the recipe")
        if recipe.file != wizard.recipe.file and not await self._may_lose_edits():
            return
        complaints = await self._reading(lambda watch: wizard.use_recipe(recipe, watch, offer), "Applying the recipe")
        self.session.account_hint = offer.account_name if offer else ""
        self._offer.clear()
        if complaints:
            more = f" {counted(len(complaints) - 3, 'other column')} cannot be found either." * (len(complaints) > 3)
            self.banner.say(" ".join(complaints[-3:]) + more, Tone.WARNING)
        else:
            self.banner.say(f"The destination and matches of {name} are filled in.", Tone.SUCCESS)

    async def _may_lose_edits(self) -> bool:
        text = "Reading the file another way discards the corrections that you made to its rows on the Review page."
        edits = self.session.wizard.answers.edits
        has_edits = edits.edited or edits.decisions or len(edits.left_out)
        return not has_edits or await confirm(self, "Read the file again?", text, "Read again", danger=True)

    async def _reading[T](self, read: Callable[[Watch], T], doing: str) -> T:
        """However it ends, draw the sheet that the wizard is left with."""
        self._reads += 1
        self._draw_buttons()
        try:
            return await self.work(read, doing, key="read")
        finally:
            self._reads -= 1
            if not self._reads:
                self.start(self._refresh())

    async def _refresh(self) -> None:
        sheet = self.session.wizard.sheet
        if sheet is None:
            self._draw_empty("No file is open", "Choose a file, or drop one here.")
            return
        if self._survey is None or self._survey.sheet is not sheet:
            self._survey = None
            self._offer.clear()
            self._draw(sheet)
            self._survey = await self.work(lambda _: Survey.of(sheet), "Looking at the columns", key="survey")
        if not self._reads:
            self._draw(sheet)

    def _draw_empty(self, title: str, text: str) -> None:
        for part in (self._view, self._options):
            part.hide()
        for banner in (self._offer, self._hidden, self._damage):
            banner.clear()
        self.subtitle.setText("")
        self._empty.say(title, text)
        self._empty.show()
        self._draw_buttons()

    def _draw_early(self, sheet: Sheet) -> None:
        if self._reads:
            self._draw_table(sheet, None)
            self.subtitle.setText(f"{sheet.name}: these are its first rows. The rest are still being read.")

    def _draw_table(self, sheet: Sheet, survey: Survey | None) -> None:
        self._view.show_sheet(sheet, survey)
        self._empty.hide()
        self._view.show()

    def _draw(self, sheet: Sheet) -> None:
        self._draw_table(sheet, self._survey)
        size = f"{counted(len(sheet), 'row')} and {counted(len(sheet.columns), 'column')}"
        self.subtitle.setText("  ·  ".join(dict.fromkeys((size, sheet.format, sheet.name))))
        self._options.show_found(sheet)
        self._options.setVisible(self.session.wizard.can_read_again)
        self._draw_damage(sheet)
        self._draw_hidden(sheet)
        self._draw_buttons()
        if self.isVisible() and self.hasFocus():
            self.primary.setFocus()

    def _draw_buttons(self) -> None:
        wizard = self.session.wizard
        sheet = None if self._reads else wizard.sheet
        asking = sheet is not None and len(sheet.hidden) > 0 and wizard.recipe.file.hidden_rows is None
        self.primary.setEnabled(sheet is not None and not asking)
        self._open_recipe.setEnabled(sheet is not None)
        self.hint.setText("Say whether hidden rows should be sent." if asking else "")
        self.session.changed.emit()

    def _draw_damage(self, sheet: Sheet) -> None:
        if not self._survey or not len(damaged := self._survey.damaged):
            self._damage.clear()
            return
        causes = listed(dict.fromkeys(one.title.lower() for one in sheet.damage if len(one.rows)), most=3)
        only = QCheckBox("Show only these rows")
        only.toggled.connect(lambda on: self._view.source.set_filter(damaged if on else None))
        text = f"{counted(len(damaged), 'row')} could not be read faithfully: {causes}. You can fix that on Review."
        self._damage.say(text, Tone.WARNING, only)

    def _draw_hidden(self, sheet: Sheet) -> None:
        if not len(sheet.hidden):
            self._hidden.clear()
            return
        buttons = []
        for label, answer in (("Leave them out", "skip"), ("Send them too", "include")):
            buttons.append(button := QRadioButton(label))
            button.setChecked(self.session.wizard.recipe.file.hidden_rows == answer)
            button.clicked.connect(lambda _=False, answer=answer: self.start(self._answer_hidden(answer)))
        first = sheet.row_numbers[sheet.hidden[0]]
        text = f"The sheet has {counted(len(sheet.hidden), 'hidden row')}, from row {first}. Should those be sent?"
        self._hidden.say(text, Tone.WARNING, *buttons)

    async def _answer_hidden(self, answer: str) -> None:
        wizard = self.session.wizard
        options = wizard.recipe.file.model_copy(update={"hidden_rows": answer})
        await self.work(lambda _: wizard.change(wizard.answers.with_recipe(file=options)))
        self._draw_buttons()

    def _draw_offer(self, offer: Offer) -> None:
        change = offer.change
        columns = {
            "New": change.new,
            "Renamed": [f"{old} → {new}" for old, new in change.renamed.items()],
            "Gone": change.gone,
        }
        differences = " ".join(f"{what}: {listed(names, most=4)}." for what, names in columns.items() if names)
        text = (
            f'This looks like {offer.file_name}, which went to {offer.title} in "{offer.account_name}".\n'
            f"{differences or 'It has the same columns.'}"
        )
        use = partial(self._use_recipe, lambda: offer.recipe, offer.file_name, offer)
        self._offer.say(
            text,
            Tone.INFO,
            Button("Use the same recipe", lambda: self.start(use())),
            Button("No thanks", self._offer.clear, "quiet"),
        )
        self.session.changed.emit()


def _read(wizard: Wizard, source: Source, watch: Watch, first_rows: Callable[[Sheet], None]) -> None:
    match source:
        case OpenFile(path):
            wizard.open_file(path, watch, first_rows)
        case PasteCells(text):
            wizard.paste(text)
        case TrySample(service):
            wizard.open_file(SAMPLES[service].file, watch)
            recipe = load_recipe(SAMPLES[service].recipe)
            wizard.use_recipe(recipe, watch)
            wizard.use_account(wizard.context.practice_account(Service(service)))
            wizard.set_target(recipe.target, watch)


def _note_file(wizard: Wizard, path: Path) -> None:
    with suppress(RowliftError, OSError):  # a courtesy, never worth failing for
        wizard.context.memory.note_file(path)
