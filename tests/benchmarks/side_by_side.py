"""Rowlift beside its peers, and beside the services' limits."""

import json
import sys

from tests.benchmarks import inputs
from tests.benchmarks.harness import PEERS, SCRATCH, measure, median_of, services, show
from tests.benchmarks.inputs import LEADS, SIGNUPS, contacts

_PARSONS = ("uv", "run", "-q", "--no-project", "--with", "parsons", "python")


def action_builder():
    file, service = inputs.roster(300), "action-builder"

    def rate(practice):
        calls = practice.calls(service)
        assert "429" not in calls["statuses"], calls
        return (calls["writes"] - 1) / (calls["last_write"] - calls["first_write"]), calls["calls"]

    for latency in (0.1, 0.3, 0.6):
        with services("--latency", latency) as practice:
            ours = practice.cli(service, "upload", file, "--recipe", inputs.roster_recipe(tagged=False), expect=(0,))
            speed, calls = rate(practice)
            practice.reset()
            peer = practice.peer(service, "parsons_loop.py", file, python=_PARSONS)
            peer_speed, _ = rate(practice)
        show(
            f"Action Builder, 300 new people, {latency} s latency",
            f"{speed:.2f} writes a second, {calls} calls, no 429, {ours}",
            f"Parsons {peer_speed:.2f} a second, {peer}",
            f"{speed / peer_speed:.2f}x",
        )


def roster():
    service, recipe = "action-builder", inputs.roster_recipe(tagged=True)
    with services() as practice:
        practice.cli(service, "upload", inputs.roster(1000), "--recipe", recipe, expect=(0,))
        before = practice.calls(service)["calls"]
        ours = practice.cli(service, "upload", inputs.roster(1000, changed=1), "--recipe", recipe, expect=(0,))
        calls = practice.calls(service)["calls"] - before
    show(
        "Action Builder, 1,000 rows, 5% changed", f"{calls} calls, {ours}, {ours.totals}", f"first month {before} calls"
    )


def marketo():
    file, service = contacts(600_000, LEADS, bad=0), "marketo"
    with services("--latency", 0.3, "--marketo-rows-per-second", 5000) as practice:
        ours = practice.cli(service, "upload", file, "--recipe", inputs.leads_recipe(), expect=(0,))
        calls = practice.calls(service)
        assert practice.counts(service)["leads"] > 600_000
        practice.reset()
        peer = practice.peer(service, "marketo_client.py", file, json.dumps(LEADS))
        peer_calls = practice.calls(service)["calls"]
    sending = ours.ended - calls["first_write"]
    show(
        "Marketo, 600,000 leads",
        f"{ours}, {calls['calls']} calls",
        f"{sending:.1f} s from the first write ({60 / sending:.0%} of the floor's speed)",
        f"marketorestpython {peer}, {peer_calls} calls",
        f"{peer.seconds / ours.seconds:.2f}x",
    )


def marketing_cloud():
    file, service = contacts(1_000_000, SIGNUPS), "marketing-cloud"
    with services("--latency", 0.3) as practice:
        ours = practice.cli(service, "upload", file, "--recipe", inputs.signups_recipe())
        calls = practice.calls(service)["calls"]
        assert practice.counts(service)["concert-signups"] > ours.totals["uploaded"] > 980_000
        practice.reset()
        peer = practice.peer(service, "cloud_script.py", file, json.dumps(SIGNUPS))
        peer_calls = practice.calls(service)["calls"]
    show(
        "Marketing Cloud, 1,000,000 rows",
        f"{ours}, {calls} calls",
        f"script {peer}, {peer_calls} calls",
        f"{peer.seconds / ours.seconds:.1f}x, with {calls / peer_calls:.1%} of the calls",
    )


def check(rows=1_000_000, runs=5):
    file, rejects = contacts(rows, LEADS), SCRATCH / "rejects.csv"

    def ours():
        with services() as practice:  # afresh, so that no run waits on the limit that the one before spent
            return practice.cli("marketo", "check", file, "--recipe", inputs.leads_recipe(), "--report", rejects)

    mine, peer = median_of(runs, ours, lambda: measure([sys.executable, PEERS / "pandas_check.py", file, rejects]))
    assert mine.totals["rejected"] == int(peer.out)
    show(f"check, {rows:,} rows", mine, f"pandas script {peer}", f"{peer.seconds / mine.seconds:.2f}x")


def check_ten_million():
    check(10_000_000, runs=1)


def reading():
    def timed(imports, statement):
        script = f"import time, pathlib, pandas; {imports}; t = time.time(); {statement}; print(time.time() - t)"

        def run():
            measured = measure([sys.executable, "-c", script], expect=(0,))
            measured.seconds = float(measured.out)
            return measured

        return run

    for work, file, peer_call in (
        ("a 100,000-row workbook", contacts(100_000, LEADS, ".xlsx"), "pandas.read_excel({!r})"),
        ("a 1,000,000-row CSV", contacts(1_000_000, LEADS), "pandas.read_csv({!r}, dtype=str)"),
    ):
        ours = timed("from rowlift_core.reading.reader import read_file", f"read_file(pathlib.Path({str(file)!r}))")
        mine, peer = median_of(3, ours, timed("pass", peer_call.format(str(file))))
        show(f"Opening {work}", mine, f"pandas {peer}", f"{peer.seconds / mine.seconds:.1f}x")


BENCHMARKS = [action_builder, roster, marketo, marketing_cloud, check, check_ten_million, reading]
