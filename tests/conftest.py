import os

import pytest

from rowlift_core.practice.server import PracticeServer
from tests.support.clock import FakeClock
from tests.support.lab import Lab
from tests.support.sites import SITES

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    """No test, nor any process that it starts, touches the developer's data."""
    monkeypatch.setenv("ROWLIFT_HOME", str(tmp_path / "home"))


@pytest.fixture
def lab(tmp_path):
    with PracticeServer(clock=FakeClock()) as server:
        lab = Lab(tmp_path, server)
        yield lab
        lab.context.close()


@pytest.fixture(params=SITES)
def site(request, lab):
    """Runs a test once for each service."""
    return SITES[request.param](lab.server)
