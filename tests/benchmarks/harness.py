"""Runs whole processes against practice services in another process, and measures them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

ROOT = Path(__file__).parents[2]
SCRATCH = Path(tempfile.gettempdir()) / "rowlift-benchmarks"
PEERS = Path(__file__).parent / "peers"
CLI = [sys.executable, "-m", "rowlift_core.cli"]


@dataclass
class Measured:
    seconds: float
    megabytes: float
    status: int
    ended: float  # on the monotonic clock, which the services share
    out: str

    @property
    def totals(self):
        return json.loads(self.out.splitlines()[-1])

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(command, environ=None, *, expect=(0, 1)):
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        began = time.monotonic()
        env = os.environ | {"no_proxy": "127.0.0.1"} | (environ or {})
        process = subprocess.Popen(list(map(str, command)), env=env, stdout=out, stderr=err, cwd=ROOT)
        _, code, usage = os.wait4(process.pid, 0)
        ended, process.returncode = time.monotonic(), os.waitstatus_to_exitcode(code)
        out.seek(max(out.tell() - 20_000, 0))
        err.seek(0)
        complaints = err.read().decode(errors="replace")
        if process.returncode not in expect or "Traceback" in complaints:
            raise RuntimeError(f"{command} exited {process.returncode}:\n{complaints[-3000:]}")
        return Measured(
            ended - began, usage.ru_maxrss / 1024, process.returncode, ended, out.read().decode(errors="replace")
        )


def median_of(count, *runs):
    """Take turns, so that a busy moment falls on all alike, and give each one's middle run."""
    rounds = [[run() for run in runs] for _ in range(count)]
    return [sorted(its, key=lambda one: one.seconds)[count // 2] for its in zip(*rounds, strict=True)]


class Services:
    def __init__(self, about, home):
        self.about, self.home, self.url = about, home, about["url"]

    def environment(self, service):
        secrets = {f"ROWLIFT_{name.upper()}": value for name, value in self.about[service].items()}
        return {"ROWLIFT_URL": self.url, "ROWLIFT_HOME": self.home, **secrets}

    def cli(self, service, *arguments, **options):
        return measure([*CLI, *arguments, "--json"], self.environment(service), **options)

    def peer(self, service, script, *arguments, python=(sys.executable,)):
        return measure([*python, PEERS / script, *arguments], self.environment(service), expect=(0,))

    def calls(self, service):
        return self._control("GET", "calls")[service]

    def counts(self, service):
        return self._control("GET", "counts")[service]

    def reset(self):
        self._control("POST", "reset")

    def _control(self, method, path):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, f"{self.url}/practice/{path}", timeout=120).json()


@contextmanager
def services(*options):
    command = [sys.executable, "-m", "rowlift_core.practice", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, tempfile.TemporaryDirectory() as home:
        try:
            yield Services(json.loads(process.stdout.readline()), home)
        finally:
            process.kill()


def show(work, *figures):
    print(f"{work}: {'; '.join(map(str, figures))}", flush=True)
