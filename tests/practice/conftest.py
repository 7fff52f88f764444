from datetime import UTC, datetime, timedelta

import pytest
import requests

from rowlift_core.practice.server import PracticeServer


class HandClock:
    """Stands still until a test adds to `seconds`."""

    seconds = 0.0

    def monotonic(self):
        return self.seconds

    def now(self):
        return datetime(2027, 3, 1, 12, tzinfo=UTC) + timedelta(seconds=self.seconds)


class Client(requests.Session):
    """A session whose addresses are paths under `root`."""

    def __init__(self, root):
        super().__init__()
        self.root = root
        self.trust_env = False

    def request(self, method, url, **options):
        return super().request(method, self.root + url, **{"timeout": 10, **options})


@pytest.fixture
def clock():
    return HandClock()


@pytest.fixture
def server(clock):
    with PracticeServer(clock=clock) as server:
        yield server


@pytest.fixture
def http(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def marketo(server, http):
    """The account, with `http` signed in to it."""
    account = server.marketo
    given = {"client_id": account.client_id, "client_secret": account.client_secret}
    reply = http.post("/identity/oauth/token", data={"grant_type": "client_credentials", **given})
    http.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"
    return account


@pytest.fixture
def cloud_sign_in(server, http):
    def sign_in(**extra):
        account = server.marketing_cloud
        given = {"client_id": account.client_id, "client_secret": account.client_secret, **extra}
        reply = http.post("/v2/token", json={"grant_type": "client_credentials", **given})
        http.headers["Authorization"] = f"Bearer {reply.json().get('access_token')}"
        return reply

    return sign_in


@pytest.fixture
def cloud(server, cloud_sign_in):
    """The account, with `http` signed in to it."""
    cloud_sign_in()
    return server.marketing_cloud


@pytest.fixture
def builder(server, http):
    """The account with no rate limit, and `http` signed in and rooted at the sample campaign."""
    account = server.action_builder
    account.calls_per_window = None
    http.headers["OSDI-API-Token"] = account.api_key
    http.root += f"/api/rest/v1/campaigns/{account.campaign().id}"
    return account
