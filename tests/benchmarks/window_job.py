"""One whole job through the real widgets, timing each action and the main thread's longest stall in it.

Run by `window.py`, as `python -m tests.benchmarks.window_job FILE`, with a Marketing Cloud account in the environment.
"""

import gc
import os
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import rowlift_gui  # noqa: F401 - before Qt is loaded

# isort: split
import qasync
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QTableView

from rowlift_core.accounts import Keychain, make_account
from rowlift_core.mapping.recipe import Service
from rowlift_core.wizard.context import Context
from rowlift_gui import app, theme
from rowlift_gui.session import Step
from tests.benchmarks.harness import SCRATCH
from tests.support import grids, window
from tests.support.keychain import MemoryBackend


class Stopwatch:
    def __init__(self):
        self.longest, self.beat = 0, time.monotonic()
        self.timer = QTimer(interval=2, timeout=self.tick)
        self.timer.start()

    def tick(self):
        now = time.monotonic()
        self.longest, self.beat = max(self.longest, now - self.beat), now

    def time(self, name, *actions):
        self.tick()
        self.longest, began = 0, time.monotonic()
        for action in actions:
            action()
        self.tick()
        print(f"{name} {time.monotonic() - began:.2f} s (stall {self.longest * 1000:.0f} ms)", flush=True)


def run(ui, file):
    timed = Stopwatch().time

    def click(name):
        return lambda: ui.click(name)

    def show_first_rows():
        ui.files.answers.append(file)
        ui.window.commands.choose_file()
        ui.until(lambda: any(view.isVisible() and view.model().rowCount() for view in ui.page.findChildren(QTableView)))

    def scroll():
        bar = ui.find("Rows").verticalScrollBar()
        for step in range(20):
            bar.setValue(bar.maximum() * step // 20)
            ui.pump()

    def edit(column, text):
        model = ui.find("Rows").model()
        before = model.marks.review
        model.setData(model.index(model.rowCount() // 2, model.names.index(column)), text)
        ui.until(lambda: model.marks.review is not before)

    def save_report():
        ui.files.answers.append(SCRATCH / "report.xlsx")
        ui.click("Save error report")

    def copy_history():
        folder = ui.session.upload.folder
        for number in range(3, 501):
            (copy := folder.with_name(f"{number:06}-copied")).mkdir()
            shutil.copy(folder / "summary.json", copy)

    timed("first rows", show_first_rows)
    timed("rest of the file", ui.settle)
    timed("destination", ui.proceed, click("Marketing Cloud"), lambda: ui.pick("Data extensions", "Concert sign"))
    timed("match", ui.proceed)
    if ui.wizard.missing():
        timed("pick a field", lambda: grids.match_column(ui, "Id", "SubscriberKey"))
    timed("review", ui.proceed)
    timed("scroll", lambda: grids.show(ui, "All rows"), scroll)
    for column, text in (("Last", "Okafor"), ("Id", "Z1")):
        timed(f"recheck an edit of {column}", lambda column=column, text=text: edit(column, text))
        timed("compare it", ui.settle)
    timed("search", lambda: ui.type("Search the rows", "person.77"), lambda: ui.type("Search the rows", ""))
    timed("fix a group", lambda: grids.show(ui, "Last"), click("Shorten"))
    timed("changes", lambda: grids.show_tab(ui, 1))
    timed("upload", ui.proceed, lambda: ui.until(lambda: ui.step is Step.RESULTS), ui.settle)
    timed("export", save_report)
    timed("preview undo", click("Undo"))
    copy_history()
    timed("history of 500", click("History"))


def main():
    qt = QApplication(["rowlift", *theme.QT_ARGUMENTS])
    theme.apply(qt, theme.LIGHT)
    sys.setswitchinterval(app.SWITCH_SECONDS)
    qasync.QEventLoop(qt, already_running=True)
    context = Context(keychain=Keychain(MemoryBackend()))
    url, secret, client = (os.environ[f"ROWLIFT_{name}"] for name in ("URL", "CLIENT_SECRET", "CLIENT_ID"))
    context.accounts.save(make_account("Benchmark", Service.MARKETING_CLOUD, url, secret, client))
    window.PATIENCE = 600
    ui = window.Driver(SimpleNamespace(context=context))
    gc.freeze()
    run(ui, Path(sys.argv[1]))
    ui.close()


if __name__ == "__main__":
    main()
