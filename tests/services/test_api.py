"""The shared HTTP layer, against small loopback servers that misbehave in ways the practice services do not."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rowlift_core.accounts import make_account
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Service
from rowlift_core.services.api import Call

KEY = "very-secret-key"


@contextmanager
def serving(status, body=b"", **headers):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_CONNECT = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def connect(lab, url, service=Service.ACTION_BUILDER):
    return lab.context.connect(make_account("", service, url, KEY, "id"))


@pytest.mark.parametrize("service", Service)
def test_a_redirect_is_never_followed(lab, service):
    with serving(200, b"{}") as (elsewhere, arrivals), serving(307, Location=elsewhere) as (url, _):
        with pytest.raises(RowliftError):
            connect(lab, url, service).test()
        assert arrivals == []


def test_a_link_to_another_host_is_refused(lab):
    with serving(200, b"{}") as (elsewhere, arrivals):
        with pytest.raises(RowliftError, match="another host"):
            connect(lab, lab.server.url).api.read(Call("GET", f"{elsewhere}/people"))
        assert arrivals == []


@pytest.mark.parametrize("service", Service)
@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_secret_that_the_service_echoes_is_hidden(lab, service, status):
    body = f'{{"error": "bad", "error_description": "bad key {KEY}", "message": "bad key {KEY}"}}'.encode()
    with serving(status, body) as (url, _), pytest.raises(RowliftError) as failure:
        connect(lab, url, service).test()
    assert KEY not in str(failure.value)


def test_loopback_never_goes_through_a_proxy(lab, monkeypatch):
    with serving(502) as (proxy, arrivals):
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy)
        monkeypatch.setenv("no_proxy", "")
        assert lab.context.connect(lab.account("marketo")).test()
        assert arrivals == []


def test_the_offices_proxy_is_used_and_never_sees_the_key(lab, monkeypatch):
    with serving(403) as (proxy, arrivals):
        monkeypatch.setenv("https_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        with pytest.raises(RowliftError, match="could not reach"):
            connect(lab, "https://union.example.invalid").test()
    assert [headers["Host"] for headers in arrivals] == ["union.example.invalid:443"]
    assert KEY not in str(arrivals[0])


def test_nothing_but_the_engine_may_write(lab):
    with pytest.raises(RuntimeError):
        lab.context.connect(lab.account("action-builder")).api.write(Call("POST", "/api/rest/v1/campaigns", json={}))
    assert lab.server.calls == []
