"""Every feature of the command line, small and large, on awkward inputs. Latency is off."""

import csv
import shutil
from pathlib import Path

from tests.benchmarks import inputs
from tests.benchmarks.harness import SCRATCH, services, show
from tests.benchmarks.inputs import LEADS, SIGNUPS, contacts

_CLOUD = "marketing-cloud"
_SHAPES = {
    "plain": {},
    "200 columns": {"extra": 188},
    "long notes": {"notes": 2000},
    "half the rows bad": {"bad": 0.5},
    "half of them duplicates": {"repeats": 0.5},
    "non-Latin text": {"foreign": True},
}


def shapes():
    """Every phone is distinct in all of these, and must be put in the service's form."""
    for name, shape in _SHAPES.items():
        figures = []
        for rows in (100, 20_000, 200_000):
            with services() as practice:
                file, report = contacts(rows, SIGNUPS, **shape), SCRATCH / "report.csv"
                figures.append(
                    practice.cli(_CLOUD, "check", file, "--recipe", inputs.signups_recipe(), "--report", report)
                )
        show(f"check, {name}, at 100, 20,000 and 200,000 rows", *figures)


def formats():
    with services() as practice:
        for suffix in (".csv", ".csv.gz", ".txt", ".jsonl", ".parquet", ".xlsx", ".xls"):
            files = (contacts(rows, SIGNUPS, suffix) for rows in (100, 20_000, 200_000))
            figures = (practice.cli(_CLOUD, "check", file, "--recipe", inputs.signups_recipe()) for file in files)
            show(f"check, {suffix}, at 100, 20,000 and 200,000 rows", *figures)


def features():
    figures = {}
    for rows in (100, 20_000, 200_000):
        first, second = contacts(rows, SIGNUPS, bad=0.2), contacts(rows, SIGNUPS, bad=0.2, version=1)
        recipe = ("--recipe", inputs.signups_recipe())
        commands = {
            "read": ("read", first),
            "suggest": (
                "suggest",
                first,
                "--recipe",
                inputs.text_file("bare.toml", recipe[1].read_text().split("[fields]")[0]),
            ),
            "preview": ("preview", first, *recipe),
            "upload, the first 5 rows": ("upload", first, *recipe, "--first", 5),
            "resume, with an .xlsx report of a fifth": ("resume", "--report", SCRATCH / "report.xlsx"),
            "changes": ("changes", second, *recipe),
            "upload of changes": ("upload", second, *recipe),
            "undo, preview": ("undo",),
            "undo": ("undo", "--yes"),
        }
        with services() as practice:
            for name, command in commands.items():
                figures.setdefault(name, []).append(practice.cli(_CLOUD, *command, expect=(0, 1, 3)))
    for name, its in figures.items():
        show(f"{name}, at 100, 20,000 and 200,000 rows", *its)


def history():
    with services() as practice:
        upload = ("upload", contacts(100, SIGNUPS), "--recipe", inputs.signups_recipe())
        practice.cli(_CLOUD, *upload)
        alone = practice.cli(_CLOUD, *upload)
        first = min(Path(practice.home, "uploads").iterdir())
        for number in range(3, 501):
            shutil.copytree(first, first.with_name(f"{number:06}-copied"))
        show("upload of 100 unchanged rows, after 1 and after 500 uploads", alone, practice.cli(_CLOUD, *upload))


def large_uploads():
    report = SCRATCH / "report.csv"
    for service, file, recipe, rows in (
        ("marketo", contacts(100_000, LEADS), inputs.leads_recipe(), 100_000),
        (_CLOUD, contacts(100_000, SIGNUPS), inputs.signups_recipe(), 100_000),
        (_CLOUD, contacts(2_000_000, SIGNUPS), inputs.signups_recipe(), 2_000_000),
    ):
        with services() as practice:
            ours = practice.cli(service, "upload", file, "--recipe", recipe, "--report", report)
            calls = practice.calls(service)["calls"]
        assert [int(row["Rowlift row"]) for row in _rows(report)] == _spoilt_rows(file)
        assert ours.totals["uploaded"] + ours.totals["rejected"] == rows
        show(f"upload to {service}, {rows:,} rows, every bad row under its own number", ours, f"{calls} calls")


def _rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        yield from csv.DictReader(stream)


def _spoilt_rows(path):
    faults = {"no address", "many", "13/45/1990", "x" * 300}
    return [number for number, row in enumerate(_rows(path), 2) if not faults.isdisjoint(row.values())]


BENCHMARKS = [large_uploads, shapes, formats, features, history]
