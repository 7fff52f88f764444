import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from rowlift_core.practice.__main__ import main
from rowlift_core.practice.server import Fault, FaultKind

USAGE = "/rest/v1/stats/usage.json"
SPOILERS = [kind for kind in FaultKind if kind.can_strike_after]


def add_ines(http, **options):
    return http.post("/rest/v1/leads.json", json={"input": [{"email": "ines@example.org"}]}, **options)


def what_the_client_sees(http):
    try:
        reply = add_ines(http)
    except requests.ConnectionError as error:
        return "closed" if "RemoteDisconnected" in str(error) else "reset"
    try:
        return reply.json()["errors"][0]["code"]
    except requests.JSONDecodeError:
        return reply.status_code, reply.headers["Content-Type"]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("kind", "seen"),
    [
        (FaultKind.RESET, "reset"),
        (FaultKind.HANG, "closed"),
        (FaultKind.SERVER_ERROR, (500, "text/html")),
        (FaultKind.BAD_GATEWAY, (502, "text/html")),
        (FaultKind.HTML_PAGE, (200, "text/html")),
        (FaultKind.CUT_OFF, (200, "application/json")),
        (FaultKind.MARKETO_604, "604"),
        (FaultKind.MARKETO_611, "611"),
        (FaultKind.THROTTLE, "606"),
        (FaultKind.BLOCKED, "615"),
        (FaultKind.EXPIRED_TOKEN, "602"),
    ],
)
def test_a_fault_strikes_before_or_after_the_write(server, marketo, http, kind, seen, after):
    server.interfere = lambda call: Fault(kind, after, seconds=0.01)
    assert what_the_client_sees(http) == seen
    assert len(marketo.find_leads("ines@example.org")) == (after and kind in SPOILERS)
    assert not server.calls[-1].over_limit


def test_a_hang_outlasts_the_clients_patience(server, marketo, http):
    server.interfere = lambda call: Fault(FaultKind.HANG, seconds=60)
    with pytest.raises(requests.ReadTimeout):
        add_ines(http, timeout=0.05)


def test_the_after_hook_sees_the_write(server, marketo, http):
    held = []
    server.after = lambda call: held.append((call.write, len(marketo.find_leads("ines@example.org"))))
    add_ines(http)
    assert held == [(True, 1)]


def test_the_log_tells_reads_from_writes(server, marketo, http, clock):
    server.calls.clear()
    add_ines(http)
    clock.seconds += 20
    http.post("/rest/v1/leads.json", data={"_method": "GET", "filterType": "lastName", "filterValues": "x"})
    logged = [(call.service, call.time, call.status, call.code, call.write) for call in server.calls]
    assert logged == [("marketo", 0, 200, None, True), ("marketo", 20, 200, "1011", False)]
    assert (server.calls.busiest("marketo", 20), server.calls.busiest("marketo", 21)) == (1, 2)


def test_the_eleventh_call_at_once_is_refused(server, marketo, http):
    together = threading.Barrier(11, timeout=10)
    server.after = lambda call: together.wait()

    def call(_):
        with type(http)(server.url) as own:
            return own.get(USAGE, headers=http.headers).json().get("errors", [{}])[0].get("code")

    with ThreadPoolExecutor(11) as pool:
        assert [code for code in pool.map(call, range(11)) if code] == ["615"]
    assert server.peak_concurrency["marketo"] == 11


def test_reset_restores_data_and_switches(server, marketo, http):
    before = http.get("/practice/counts").json(), server.action_builder.campaign().id, marketo.client_secret
    add_ines(http)
    marketo.revoke()
    marketo.blank_clears = True
    server.marketing_cloud.clear_rows("concert-signups")
    server.action_builder.add_entity(given_name="Ines")
    server.reset()
    assert (http.get("/practice/counts").json(), server.action_builder.campaign().id, marketo.client_secret) == before
    assert not marketo.blank_clears
    assert not server.calls


def test_a_misspelt_switch_is_an_error(server):
    with pytest.raises(AttributeError, match="blank_clear"):
        server.marketo.blank_clear = True


def test_a_benchmarks_reset_keeps_its_settings(marketo, http):
    marketo.rows_per_second = 5000
    add_ines(http)
    assert http.get("/practice/calls").json()["marketo"]["writes"] == 1
    http.post("/practice/reset")
    assert (marketo.rows_per_second, marketo.find_leads("ines@example.org")) == (5000, [])


def test_a_stopped_server_comes_back_as_it_was(server, marketo, http):
    add_ines(http)
    server.stop()
    with pytest.raises(requests.ConnectionError):
        http.get(USAGE)
    server.start()
    assert add_ines(http).json()["result"][0]["status"] == "updated"


def test_half_a_request_does_nothing(server, marketo):
    server.calls.clear()
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as client:
        client.sendall(b"POST /rest/v1/leads.json HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
        client.shutdown(socket.SHUT_WR)
        assert client.recv(1) == b""
    assert not server.calls


def test_the_command_prints_how_to_sign_in(http):
    command = [sys.executable, "-m", "rowlift_core.practice", "--latency", "0.01"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            printed = json.loads(process.stdout.readline())
            http.root = printed["url"]
            reply = http.post("/v2/token", json={"grant_type": "client_credentials", **printed["marketing-cloud"]})
        finally:
            process.terminate()
    assert reply.json()["rest_instance_url"] == printed["url"] + "/"


def test_the_command_explains_a_port_in_use(server, capsys):
    assert main(["--port", server.url.rpartition(":")[2]]) == 2
    assert "Choose another" in capsys.readouterr().err
