"""Drives the real window as a user would. Controls are found by the name that a screen reader says."""

import time

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLabel, QLineEdit, QWidget

from rowlift_gui import theme
from rowlift_gui.file_dialogs import FileDialogs
from rowlift_gui.session import Step
from rowlift_gui.window import MainWindow
from tests.support.lab import Ended

PATIENCE = 45


class AnsweredFiles(FileDialogs):
    """Gives the paths put in `answers`, then cancels."""

    def __init__(self):
        super().__init__()
        self.answers = []

    async def open(self, parent, title, kinds):
        return self.answers.pop(0) if self.answers else None

    async def save(self, parent, title, name, kinds=()):
        return self.answers.pop(0) if self.answers else None


class Driver:
    """Each action waits until the work that it set off has ended, unless `wait=False`."""

    def __init__(self, lab):
        self.lab, self.files, self.unexpected = lab, AnsweredFiles(), []
        self.expects_errors = False
        self._open()

    def _open(self):
        self.window = MainWindow(self.files)
        self.session = self.window.session
        self.window.failed.connect(lambda error: self.unexpected.append(error))
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        self.session.runner.spawn(self.window.load(lambda: self.lab.context))
        self.until(self.session.loaded.is_set)
        self.settle()

    def close(self):
        if self.session.running:
            self.session.running.engine.stop()
        self.session.runner.close()
        self.expects_errors, expected = True, self.expects_errors
        self.pump()
        errors = self.unexpected
        self.window.hide()
        self.window.deleteLater()
        self.pump()
        self.expects_errors = expected
        if errors and not expected:
            raise errors[0]

    def restart(self):
        """Close the window and open another, forgetting all that is not on disk."""
        self.close()
        self.lab.restart()
        self._open()

    # Where we are

    @property
    def page(self):
        return self.window.page

    @property
    def step(self):
        return self.window.step

    @property
    def wizard(self):
        return self.session.wizard

    @property
    def dialog(self):
        """The topmost open dialog, or None."""
        shown = [one for one in self.window.findChildren(QDialog) if one.isVisible()]
        return next((one for one in reversed(shown)), None)

    @property
    def text(self):
        """All the words now visible in the open dialog, or else on the page."""
        widgets = (self.dialog or self.page).findChildren(QWidget)
        words = [one.text() for one in widgets if isinstance(one, QLabel | QAbstractButton) and one.isVisible()]
        return "\n".join(words).replace("\u200b", "")

    @property
    def ended(self):
        """The latest upload's results, as `Lab.upload` gives them."""
        return Ended(self.session, None)

    def start_at(self, step, rows, recipe):
        """Skip the earlier pages: open `rows` (as for `Lab.file`) with a recipe's target and matches."""
        self.session.wizard = self.lab.wizard(rows, recipe)
        self.go(step)

    def go(self, step: Step):
        self.session.go(step)
        self.settle()

    # Waiting

    def pump(self):
        for _ in range(3):
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.unexpected and not self.expects_errors:
            raise self.unexpected.pop()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while self.pump() or not condition():
            assert time.monotonic() < deadline, f"Still waiting, with this on screen:\n{self.text}"
            time.sleep(0.003)

    def settle(self):
        """Wait for every worker, and for timers named "debounce"."""
        for _ in range(3):
            self.until(lambda: not self.session.runner.working and not self._typing())

    def _typing(self):
        return any(timer.isActive() for timer in self.window.findChildren(QTimer, "debounce"))

    # Acting

    def find(self, name, kind=QWidget):
        """The visible control of that name, or else the first whose name starts so."""
        scopes = [self.dialog] if self.dialog else [self.page, self.window]
        shown = [one for scope in scopes for one in scope.findChildren(kind) if one.isVisible()]
        found = [one for one in shown if name_of(one) == name] or [
            one for one in shown if name_of(one).startswith(name)
        ]
        assert found, f"No {name!r} among {sorted({name_of(one) for one in shown})}"
        return found[0]

    def click(self, name, wait=True):
        button = self.find(name, QAbstractButton) if isinstance(name, str) else name
        assert button.isEnabled(), f"{name!r} is disabled, with this on screen:\n{self.text}"
        button.click()
        self._after(wait)

    def proceed(self, wait=True):
        self.click((self.dialog or self.page).primary, wait)

    def type(self, name, text, wait=True):
        box = self.find(name, QLineEdit)
        box.setFocus()
        box.selectAll()
        box.insert(text)
        self._after(wait)

    def choose(self, name, option, wait=True):
        """Pick the first option of a drop-down list that starts with `option`."""
        box = self.find(name, QComboBox)
        index = box.findText(option, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0, f"No {option!r} among {[box.itemText(at) for at in range(box.count())]}"
        box.setCurrentIndex(index)
        box.activated.emit(index)
        self._after(wait)

    def pick(self, name, text):
        """Click the row of a table whose first cell starts with `text`."""
        view, firsts = self.find(name), [line[0] for line in self.cells(name)]
        row = next((at for at, first in enumerate(firsts) if first.startswith(text)), None)
        assert row is not None, f"No {text!r} among {firsts}"
        index = view.model().index(row, 0)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())
        self.settle()

    def open(self, rows, name=None):
        """Choose a file, given as for `Lab.file`."""
        self.files.answers.append(self.lab.file(rows, name))
        self.window.commands.choose_file()
        self.settle()

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier, wait=True):
        """Send a key to whatever has the focus."""
        top = self.dialog or self.window
        QTest.keyClick(top.focusWidget() or top, key, modifiers)
        self._after(wait)

    def tab_to(self, name):
        """Press Tab until the focus is on a control of the page or dialog whose name starts so."""
        top, scope, passed = self.dialog or self.window, self.dialog or self.page, []
        while not (
            (focused := top.focusWidget()) and scope.isAncestorOf(focused) and name_of(focused).startswith(name)
        ):
            assert passed.count(focused) < 2, f"Tab never reaches {name!r}, only {[name_of(one) for one in passed]}"
            passed.append(focused)
            self.press(Qt.Key.Key_Tab, wait=False)

    def write(self, text):
        """Type into whatever has the focus."""
        QTest.keyClicks((self.dialog or self.window).focusWidget(), text)
        self.settle()

    def _after(self, wait):
        self.settle() if wait else self.pump()

    # Looking

    def cells(self, name):
        """The text of a table or list, row by row."""
        model = self.find(name).model()
        columns = range(model.columnCount())
        return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]

    def shot(self, path, dark=False):
        app = QApplication.instance()
        if dark:
            theme.apply(app, theme.DARK)
        self.pump()
        (self.dialog or self.window).grab().save(str(path))
        if dark:
            theme.apply(app, theme.LIGHT)


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")
