"""The frame that every page fills in."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from rowlift_gui.session import Session, Step
from rowlift_gui.theme import GAP, MARGIN, TIGHT, WIDE, Tone
from rowlift_gui.widgets.activity import Activity
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.focus import controls
from rowlift_gui.widgets.layout import column, row
from rowlift_gui.widgets.text import Elided, Label


class Page(QWidget):
    """A page is made once, as `SomePage(session)`, when it is first shown. From top to bottom:

    - `title`, its one question, over `subtitle`; `tools` is a row for a few buttons on their right;
    - `banner`, where a RowliftError from `start` lands; the window clears it each time the page is entered;
    - `body`, the page's own column;
    - the footer: Back, `hint` (why the primary button is off; progress takes its place while there is any),
      `footer` for secondary buttons, and `primary`, which calls `proceed` (also on Ctrl+Enter).

    Slow work: `self.start(self._check())` from a slot, and in that coroutine
    `checked = await self.work(wizard.check, "Checking rows", key="check")`. See `Activity`.
    """

    def __init__(self, session: Session, title: str, primary: str = "", back: Step | None = None) -> None:
        super().__init__()
        self.session = session
        self.activity = Activity(session.runner)
        self.start, self.work, self.banner = self.activity.start, self.activity.work, self.activity.banner
        self.title, self.subtitle, self.hint = Elided(title, "title"), Elided(role="muted"), Elided(role="muted")
        self.practice_mark = Label("Practice mode: nothing here is real", "pill", Tone.WARNING)
        self.tools, self.body, self.footer = row(), column(gap=WIDE - 4), row()
        self.back_step = back
        self.back = Button("Back", self.go_back, icon="arrow-left")
        self.primary = Button(primary, self.proceed, "primary")

        words = column(row(self.title, self.practice_mark, None, gap=WIDE - 4), self.subtitle, gap=TIGHT)
        content = column(row((words, 1), self.tools), self.banner, (self.body, 1), gap=WIDE - 4)
        content.setContentsMargins(MARGIN, WIDE + 4, MARGIN, WIDE)
        buttons = row(self.back, (self.activity, 100), (self.hint, 1), self.footer, self.primary, gap=GAP + 4)
        buttons.setContentsMargins(MARGIN, GAP + 2, MARGIN, GAP + 2)
        self.footer_bar = QFrame()
        self.footer_bar.setObjectName("footer")
        self.footer_bar.setLayout(buttons)
        self.setLayout(column((content, 1), self.footer_bar, gap=0))
        self.back.setVisible(back is not None)
        self.primary.setVisible(bool(primary))
        self.practice_mark.hide()
        self.setAccessibleName(title)
        self.activity.busy_changed.connect(session.changed)
        self.activity.shown.connect(self.hint.setHidden)
        shortcut = QShortcut(QKeySequence("Ctrl+Return"), self)
        shortcut.setAutoRepeat(False)  # held down, it would run through Review and upload
        shortcut.activated.connect(self._press_primary)

    def enter(self) -> None:
        """The page has just been shown. Draw what the wizard now holds."""

    def leave(self) -> None:
        """Another page is about to be shown. By default, cancel whatever slow work this one began."""
        self.activity.cancel()

    def proceed(self) -> None:
        """The primary button was pressed."""

    def go_back(self) -> None:
        if self.back_step:
            self.session.go(self.back_step)

    @property
    def holds_back(self) -> bool:
        """Whether the later steps must wait for this page, because the wizard lacks what it shows."""
        return False

    @property
    def is_practice(self) -> bool:
        account = self.session.wizard.account
        return account is not None and account.practice

    # The Edit menu. A text box that has the focus keeps these shortcuts for itself.

    @property
    def can_undo(self) -> bool:
        return False

    @property
    def can_redo(self) -> bool:
        return False

    def undo(self) -> None:
        """Called only while `can_undo`."""

    def redo(self) -> None:
        """Called only while `can_redo`."""

    def focusNextPrevChild(self, forwards: bool) -> bool:
        # When the focused control is disabled or hidden, Qt would move on to the rail, where Enter leaves the page.
        focused = self.focusWidget()
        if self.isVisible() and focused and not (focused.isEnabled() and focused.isVisible()):
            self.setFocus()
            return True
        # A page is entered with the focus on itself, and Tab then starts at its top.
        usable = (one for one in controls(self) if one.isVisible() and one.isEnabled())
        if forwards and self.hasFocus() and (first := next(usable, None)):
            first.setFocus(Qt.FocusReason.TabFocusReason)
            return True
        return super().focusNextPrevChild(forwards)

    def _press_primary(self) -> None:
        if self.primary.isVisible():
            self.primary.click()
