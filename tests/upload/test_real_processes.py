"""Real `rowlift-cli` processes on the real clock: killed, interrupted, and run side by side."""

import json
import os
import signal
import subprocess
import sys

import pytest

from rowlift_core.practice.server import PracticeServer
from tests.support.lab import Lab
from tests.support.sites import SITES, ActionBuilder


@pytest.fixture
def lab(tmp_path):
    with PracticeServer() as server:
        server.marketo.pickup_seconds = server.marketing_cloud.pickup_seconds = 0.2
        yield Lab(tmp_path, server)


def launch(lab, site, *arguments):
    command = [sys.executable, "-m", "rowlift_core.cli", *map(str, arguments), "--json"]
    environ = os.environ | lab.environment(site.service)
    return subprocess.Popen(command, env=environ, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def upload(lab, site, numbers):
    rows = lab.file(site.file(*map(site.row, numbers)))
    return launch(lab, site, "upload", rows, "--recipe", lab.file(site.recipe(), "recipe.toml"))


def ending(process):
    out, _ = process.communicate(timeout=120)
    return process.returncode, out and json.loads(out.splitlines()[-1])


@pytest.mark.parametrize("service", SITES)
def test_a_process_killed_with_a_write_in_flight_resumes_without_a_duplicate(lab, service):
    site = SITES[service](lab.server)
    process = upload(lab, site, range(4))
    lab.server.after = lambda call: call.write and (process.kill(), process.wait())
    assert ending(process)[0] != 0
    lab.server.after = None

    status, totals = ending(launch(lab, site, "resume"))

    assert (status, totals["uploaded"]) == (0, 4)
    assert [site.trait(number) for number in range(4)] == [site.traits[0]] * 4
    assert not any(call.over_limit for call in lab.server.calls)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_exits_3_with_every_row_accounted_for(lab):
    site = ActionBuilder(lab.server)
    process = upload(lab, site, range(30))
    lab.server.after = lambda call: (
        call.write and len(lab.server.calls.writes()) == 2 and process.send_signal(signal.SIGINT)
    )
    status, totals = ending(process)
    assert status == 3
    assert totals["uploaded"] == sum(len(site.records(number)) for number in range(30))
    assert totals["uploaded"] + totals["not_sent"] == 30


def test_two_copies_together_keep_within_the_limit(lab):
    site = ActionBuilder(lab.server)
    processes = [upload(lab, site, range(start, start + 4)) for start in (0, 100)]
    assert [ending(process)[0] for process in processes] == [0, 0]
    assert not any(call.over_limit for call in lab.server.calls)
