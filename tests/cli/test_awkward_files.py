"""Files of the kinds that have broken other importers, through the command line."""

import csv
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "fixtures" / "awkward"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name, answer in ANSWERS.items() if "read" in answer])
def test_read(lab, name):
    printed = lab.cli("read", FOLDER / name)
    assert (printed.status, printed.objects) == (0, ANSWERS[name]["read"])


@pytest.mark.parametrize("name", [name for name, answer in ANSWERS.items() if "fields" in answer])
def test_upload(lab, name):
    answer, report, marketo = ANSWERS[name], lab.folder / "report.csv", lab.server.marketo
    seeded = len(marketo.leads())
    recipe = 'version = 1\nservice = "marketo"\n[fields]\n'
    recipe += "".join(f'{field} = {{ column = "{column}" }}\n' for field, column in answer["fields"].items())

    printed = lab.cli("upload", FOLDER / name, "--report", report, recipe=recipe)

    if "asks" in answer:
        assert (printed.status, lab.server.calls.writes()) == (2, [])
        assert answer["asks"] in printed.err
        assert "day_first" in printed.err or "hidden_rows" in printed.err
        return
    added = {lead["email"]: lead for lead in marketo.leads()[seeded:]}
    assert added.keys() == answer["stored"].keys()
    assert all(values.items() <= added[email].items() for email, values in answer["stored"].items())
    with report.open(encoding="utf-8-sig", newline="") as stream:
        assert [int(row["Rowlift row"]) for row in csv.DictReader(stream)] == answer["rejected_rows"]
    assert printed.status == bool(answer["rejected_rows"])
