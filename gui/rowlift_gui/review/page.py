"""Is everything ready to upload?"""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtWidgets import QStackedWidget, QTabBar

from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.reading.sheet import Sheet
from rowlift_core.upload.run import Run
from rowlift_core.watch import Watch
from rowlift_core.wizard import launching, reviewing
from rowlift_core.wizard.launching import TRIAL_ROWS
from rowlift_core.wizard.reviewing import Review, RowState
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted, listed
from rowlift_gui.match.editing import Change
from rowlift_gui.page import Page
from rowlift_gui.review.changes_tab import ChangesTab
from rowlift_gui.review.overwrite import OverwriteDialog
from rowlift_gui.review.rows_tab import RowsTab
from rowlift_gui.review.summary import Summary
from rowlift_gui.session import Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.layout import add, boxed, column
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.pause import Pause
from rowlift_gui.widgets.text import named

# In a long file, comparing waits for a pause in the editing, so that the next edit does not queue behind it.
_LONG_FILE, _PAUSE_MS = 50_000, 700


class ReviewPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Ready to upload?", "Upload", Step.MATCH)
        self._review: Review | None = None
        self._is_current = False  # the comparison on screen is of the answers as they are now
        self._explained: Sheet | None = None  # the retry that has been introduced
        self._starting = False
        self._turn = 0  # counts changes and departures, so that what they overtook says nothing

        self._rows = RowsTab(self, self._change, lambda: self.start(self._save_problems()))
        self._changes, self._summary = ChangesTab(self, self._change), Summary()
        self._tabs, self._stack = named(QTabBar(), "Rows or changes"), QStackedWidget()
        for name, tab in (("Rows", self._rows), ("Changes", self._changes)):
            self._tabs.addTab(name)
            self._stack.addWidget(tab)
        self._tabs.setUsesScrollButtons(False)
        self._tabs.currentChanged.connect(self._show_tab)
        self._undo = Button("Undo", self.undo, "quiet", "undo", icon_only=True)
        self._redo = Button("Redo", self.redo, "quiet", "redo", icon_only=True)
        self._trial = Button(f"Send the first {TRIAL_ROWS} rows", lambda: self._upload(TRIAL_ROWS))
        self._content = boxed(column((self._stack, 1), self._summary, gap=GAP))
        self._waiting = EmptyState("search", "")
        self._again = Button("Check again", self._refresh)
        add(self.tools, self._undo, self._redo, self._tabs)
        add(self.body, (self._content, 1), (self._waiting, 1))
        add(self.footer, self._again, self._trial)
        self._pause = Pause(self, 0, lambda: self.start(self._compare(self.session.wizard)))

    def enter(self) -> None:
        self._review = None
        self._rows.reset()
        self._changes.reset()
        self._tabs.setCurrentIndex(0)
        self._tabs.setTabText(1, "Changes")
        self._content.hide()
        self._waiting.show()
        self.subtitle.setText("")
        self._summary.say("Comparing your rows with what is there now…")
        self._refresh()

    def leave(self) -> None:
        self._turn += 1
        self._pause.stop()
        super().leave()

    def proceed(self) -> None:
        self._upload(None)

    @property
    def can_undo(self) -> bool:
        return self._review is not None and self._review.can_undo and not self._starting

    @property
    def can_redo(self) -> bool:
        return self._review is not None and self._review.can_redo and not self._starting

    def undo(self) -> None:
        self._refresh(Wizard.undo)

    def redo(self) -> None:
        self._refresh(Wizard.redo)

    # Checking, then comparing

    def _change(self, change: Change) -> None:
        self._refresh(lambda wizard: wizard.change(change(wizard.answers)))

    def _refresh(self, act: Callable[[Wizard], None] = lambda _: None) -> None:
        self._turn += 1
        self._is_current = False
        self._pause.stop()
        self.banner.clear()
        self._again.hide()
        self._waiting.say("Checking every row", "Nothing is sent until you press Upload.")
        self._summary.setEnabled(False)
        self._draw_buttons()
        self.start(self._check(self.session.wizard, act))

    async def _check(self, wizard: Wizard, act: Callable[[Wizard], None]) -> None:
        earlier = self._review

        def check(watch: Watch) -> Review:
            act(wizard)
            return reviewing.after_check(wizard, watch, earlier)

        review = await self._draw_after(check, "Checking every row")
        if earlier is None:
            self._rows.focus()
            if review.earlier_reasons is not None and review.sheet is not self._explained:
                self._explained = review.sheet
                self.banner.say(_about_retry(review))
        elif _sources(earlier) != _sources(review):
            self.banner.say("That changed a match that was made on the Match page.", Tone.WARNING)
        if review.obstacle:
            self._summary.say(review.obstacle, "", Button("Go to Match", self.go_back))
        else:
            self._pause.start(_PAUSE_MS if earlier and len(review.sheet) > _LONG_FILE else 0)

    async def _compare(self, wizard: Wizard) -> None:
        review = await self._draw_after(lambda watch: reviewing.after_comparing(wizard, watch), "Comparing")
        assert review.comparison is not None
        assert review.outlook is not None
        offers = [] if review.comparison.complete else [Button("Compare every row", lambda: self._set_compare("all"))]
        if sweeps := any(changes.looks_wrong for changes in review.comparison.by_field):
            offers.append(Button("See the changes", lambda: self._tabs.setCurrentIndex(1)))
        counts, about = review.comparison.counts, "" if review.comparison.complete else "~"
        self._tabs.setTabText(1, f"Changes ({about}{counts.changed:,})")
        # A newer file changes many values as a matter of course, so that caution alone raises no alarm.
        self._summary.draw(review.outlook, *offers, warns=len(review.outlook.cautions) > sweeps)
        order_tabs(self)

    async def _draw_after(self, work: Callable[[Watch], Review], doing: str) -> Review:
        turn = self._turn
        try:
            review = await self.work(work, doing, key="review")
        except Cancelled, RowliftError:
            if turn == self._turn:
                self._draw_unfinished()
            raise
        if turn != self._turn:
            raise Cancelled
        self._review, self._is_current = review, review.comparison is not None
        self._waiting.hide()
        self._content.show()
        self.subtitle.setText(_totals(review))
        self._rows.draw(review)
        self._changes.draw(review)
        self._draw_buttons()
        order_tabs(self)
        return review

    def _draw_unfinished(self) -> None:
        wants_all = self._review is not None and self._review.answers.recipe.compare == "all"
        offers = [Button("Compare a sample", lambda: self._set_compare("auto"))] if wants_all else []
        self._waiting.say("The rows are not checked yet", "Check again, or go back.")
        self._summary.say("The comparison did not finish, so Upload has to wait.", "Nothing was sent.", *offers)
        self._again.show()

    def _set_compare(self, how: str) -> None:
        self._change(lambda now: now.with_recipe(compare=how))

    def _show_tab(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        order_tabs(self)

    def _draw_buttons(self) -> None:
        review = self._review
        ahead = review.outlook if review else None
        can_start = self._is_current and not self._starting
        if ahead:
            overwrites = ahead.rows_replaced is not None
            self.primary.setText("Overwrite…" if overwrites else "Upload" if ahead.rows_to_send else "Finish")
            self._trial.setVisible(not overwrites and ahead.rows_to_send > TRIAL_ROWS)
            can_start &= bool(ahead.rows_to_send) or not overwrites
        elif review is None:
            self.primary.setText("Upload")
            self._trial.hide()
        rejected = review.totals[RowState.REJECTED] if review and can_start else 0
        self.hint.setText(f"{counted(rejected, 'rejected row')} will not be sent." if rejected else "")
        self.primary.setEnabled(can_start)
        self._trial.setEnabled(can_start)
        self._content.setEnabled(not self._starting)
        self._tabs.setEnabled(review is not None)
        self._undo.setEnabled(self.can_undo)
        self._redo.setEnabled(self.can_redo)
        self.session.changed.emit()

    # Leaving with the rows

    def _upload(self, first: int | None) -> None:
        if self._rows.grid.is_editing:
            self._rows.grid.setFocus()  # which ends the edit, and may leave the comparison out of date
        if self._is_current and not self._starting:
            self._starting = True
            self._draw_buttons()
            self.start(self._launch(self.session.wizard, first))

    async def _launch(self, wizard: Wizard, first: int | None) -> None:
        assert self._review is not None
        ahead, accepts, turn = self._review.outlook, False, self._turn
        assert ahead is not None

        def freeze(watch: Watch) -> Run:
            run = launching.start(wizard, watch, rows_replaced=ahead.rows_replaced, accept_missing=accepts)
            if watch.cancelled.is_set():
                run.upload.give_up(wizard.context.clock.now(), "It was cancelled before anything was sent.")
                raise Cancelled
            return run

        try:
            if ahead.rows_replaced is not None:
                dialog = OverwriteDialog(self, ahead)
                if not await dialog.ask():
                    return
                accepts = dialog.accepts_missing
            run = await self.work(freeze, "Getting ready to upload")
        except Cancelled, RowliftError:
            if turn == self._turn:
                self._refresh()  # starting may have read the service again
            raise
        finally:
            self._starting = False
            self._draw_buttons()
        self._is_current = False
        self.session.launch(run, first)

    async def _save_problems(self) -> None:
        review, source = self._review, self.session.wizard.path
        assert review is not None
        name = f"{PurePath(review.sheet.name).stem} problems"
        if path := await self.session.files.save(self, "Save the problem rows", name):
            count = await self.work(
                lambda watch: reviewing.save_problems(path, review, source, watch), "Saving", lane=Lane.SIDE
            )
            self.banner.say(f"Saved {counted(count, 'row')} in {path.name}, each with its reason.", Tone.SUCCESS)


def _totals(review: Review) -> str:
    others = (RowState.REJECTED, RowState.MERGED, RowState.LEFT_OUT)
    parts = [f"{review.totals[state]:,} {state.label.lower()}" for state in others if review.totals[state]]
    rows = counted(len(review.sheet), "row")
    return f"{rows}: {listed([f'{review.ready:,} ready', *parts])}." if parts else f"{rows}, and nothing to fix."


def _sources(review: Review) -> list[tuple[str, tuple[str, ...], str | None]]:
    return [(match.field, match.rule.sources, match.rule.value) for match in review.answers.matches]


def _about_retry(review: Review) -> str:
    text = "These are only the rows that did not get through. Select one to see why."
    if left_out := review.totals[RowState.LEFT_OUT]:
        text += (
            f" Rows that may have arrived start as left out ({left_out:,}), since sending one again could add it twice."
            " Look for them in the service before you put them back."
        )
    return text
