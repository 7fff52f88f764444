import pytest


@pytest.fixture
def account(lab):
    lab.server.keep_bodies = True
    yield lab.server.action_builder
    assert not any(call.over_limit for call in lab.server.calls)
