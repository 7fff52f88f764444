import asyncio

import pytest
import qasync

from rowlift_gui import theme
from tests.support.window import Driver


@pytest.fixture(scope="session")
def qapp_args():
    return ["rowlift", *theme.QT_ARGUMENTS]


@pytest.fixture(scope="session")
def loop(qapp):
    """Advances whenever Qt's events are processed, so that tests stay ordinary functions."""
    theme.apply(qapp, theme.LIGHT)
    loop = qasync.QEventLoop(qapp, already_running=True)
    yield loop
    asyncio.events._set_running_loop(None)
    loop.stop()
    loop.close()


@pytest.fixture
def ui(lab, loop, qtbot, monkeypatch):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "yes")
    driver = Driver(lab)
    yield driver
    driver.close()
