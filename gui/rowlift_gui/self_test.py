"""Proves an installed copy. With ROWLIFT_SELF_TEST=FILE, the window uploads a sample workbook to a practice
account by pressing its own buttons, writes what happened to FILE as JSON, and closes."""

import asyncio
import json
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QLabel

from rowlift_gui.session import Step, TrySample
from rowlift_gui.window import MainWindow

_PATIENCE_SECONDS = 60
_SERVICE = "marketing-cloud"


async def prove(window: MainWindow, report: Path) -> None:
    session, errors = window.session, list[BaseException]()
    facts: dict[str, object] = {"platform": QApplication.platformName()}
    window.failed.connect(lambda error: errors.append(error))
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await window.painted.wait()
            facts["painted"] = time.time()
            await session.loaded.wait()
            facts["loaded"] = time.time()
            await _upload_sample(window)
            assert session.upload is not None
            facts["totals"] = session.upload.summary.model_dump(mode="json")["totals"]
            facts["keychain"] = await session.runner.run(lambda _: session.context.accounts.keychain.is_available())
    except Exception as error:
        errors.append(error)
    facts["errors"] = ["".join(traceback.format_exception(error)) for error in errors]
    labels: Iterable[QLabel] = window.findChildren(QLabel)
    facts["on_screen"] = [label.text() for label in labels if label.isVisible()]
    window.grab().save(str(report.with_suffix(".png")))
    report.write_text(json.dumps(facts), encoding="utf-8")
    window.closed.set()


async def _upload_sample(window: MainWindow) -> None:
    def is_ready() -> bool:
        button = window.page.primary
        return button.isVisible() and button.isEnabled() and not window.session.runner.working

    await window.commands.open(TrySample(_SERVICE))
    while True:
        await _until(lambda: window.step is Step.RESULTS or (is_ready() and not window.session.running))
        if window.step is Step.RESULTS:
            return
        if not window.page.is_practice:
            raise RuntimeError("The self-test presses buttons in practice mode only.")
        window.page.primary.click()


async def _until(condition: Callable[[], bool]) -> None:
    """It must hold twice running, since a page is idle for a moment between two pieces of work."""
    held = 0
    while held < 2:
        await asyncio.sleep(0.1)
        held = held + 1 if condition() else 0
