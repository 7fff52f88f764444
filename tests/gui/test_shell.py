"""Start-up, errors, tasks, and what every page owes to people who cannot see it or use a mouse."""

import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractSpinBox, QLabel, QWidget

from rowlift_gui.session import Step
from rowlift_gui.theme import DARK, LIGHT, Tone
from rowlift_gui.widgets.focus import controls
from tests.support.jobs import leads, stopped_upload
from tests.support.window import name_of


def contrast(one, other):
    def luminance(color):
        parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(color).getRgbF()[:3])
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("tokens", [LIGHT, DARK], ids=["light", "dark"])
def test_contrast_meets_wcag_aa(tokens):
    grounds = [tokens.window, tokens.surface, tokens.selection, *map(tokens.soft, Tone)]
    texts = [(ink, ground) for ink in (tokens.text, tokens.violet, *map(tokens.strong, Tone)) for ground in grounds]
    texts += [(tokens.on_accent, tokens.accent), (tokens.on_accent, tokens.accent_hover)]
    edges = [(edge, ground) for edge in (tokens.outline, tokens.accent) for ground in (tokens.window, tokens.surface)]
    assert [pair for pair in texts if contrast(*pair) < 4.5] == []
    assert [pair for pair in edges if contrast(*pair) < 3] == []


def test_every_control_has_a_name_and_every_page_fits(ui):
    seen = set()

    def inspect():
        top = ui.dialog or ui.window
        seen.add(ui.step)
        for widget in top.findChildren(QWidget):
            if isinstance(widget, QLabel):
                assert widget.textFormat() is Qt.TextFormat.PlainText
            elif widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisible():
                is_part = isinstance(widget.parent(), QAbstractSpinBox) or widget.focusProxy()
                assert is_part or name_of(widget), f"{widget} has no name on {ui.step}"
        assert any(one.isVisible() for one in controls(ui.dialog or ui.page))
        assert (ui.window.width(), ui.window.height()) == (1280, 720)
        assert ui.window.centralWidget().minimumSizeHint().width() <= 1280

    inspect()
    stopped_upload(ui)
    inspect()
    for name in (
        *("Continue the upload", "What was sent", "Close", "Undo", "History", "File", "Destination", "Advanced"),
        *("Match", "Review", "Destination", "Marketing Cloud", "Use the practice account", "New data extension"),
        *("Marketo", "Use the practice account", "New list", "Program", "Accounts", "Marketing Cloud", "Ask an"),
    ):
        ui.click(name)
        inspect()
    assert seen == set(Step)


def test_an_unexpected_error_keeps_the_work_and_offers_a_clean_file(ui, tmp_path):
    def fail(_):
        raise ValueError("person0@example.org")

    ui.expects_errors = True
    ui.open(leads(2))
    ui.page.start(ui.page.work(fail))
    ui.settle()
    ui.files.answers.append(path := tmp_path / "diagnosis.txt")
    ui.click("Save diagnostic file")
    assert "ValueError" in path.read_text()
    assert "person0" not in path.read_text() + ui.text
    ui.proceed()
    assert len(ui.cells("The file's rows")) == 2


def test_a_superseded_result_is_dropped_and_a_cancel_is_no_error(ui):
    release, drawn = threading.Event(), []

    async def draw(work):
        drawn.append(await ui.page.work(work, key="same"))

    ui.page.start(draw(lambda _: release.wait() and "stale"))
    ui.page.start(draw(lambda _: "fresh"))
    ui.pump()
    release.set()
    ui.settle()
    ui.page.start(draw(lambda watch: watch.cancelled.wait() and watch.check()))
    ui.until(ui.page.activity.isVisible)
    ui.click("Cancel")
    assert (drawn, ui.page.banner.text) == (["fresh"], "")


def test_the_window_remembers_its_size(ui):
    ui.window.setMinimumSize(0, 0)
    ui.window.resize(700, 650)
    ui.window.close()
    ui.restart()
    ui.window.setMinimumSize(0, 0)
    ui.window.restore_size()
    assert ui.window.height() == 650


def run_python(code, **environ):
    unset = ("DISPLAY", "WAYLAND_DISPLAY")
    env = {key: value for key, value in os.environ.items() if key not in unset} | environ
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("ending", ["self.close()", "app.QApplication.quit()"])
def test_the_window_paints_before_the_core_is_imported_and_closes_cleanly(ending):
    ran = run_python(f"""
import sys
from rowlift_gui import app, window

load = window.MainWindow.load

async def spy(self, make_context):
    print(self.painted.is_set(), [name for name in ("pyarrow", "numpy", "pydantic", "requests") if name in sys.modules])
    await load(self, make_context)
    print(self.session.loaded.is_set(), bool(app.QApplication.instance().styleSheet()))
    {ending}

window.MainWindow.load = spy
sys.exit(app.main())
""")
    assert (ran.returncode, ran.stdout.splitlines()) == (0, ["True []", "True True"]), ran.stderr
    assert "Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_with_no_display_it_says_so():
    ran = run_python("from rowlift_gui.app import main; main()", QT_QPA_PLATFORM="xcb")
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "rowlift-cli" in ran.stderr
