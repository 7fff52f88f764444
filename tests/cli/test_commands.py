import tomllib

import pytest

from rowlift_core.cli import commands
from rowlift_core.reading.reader import read_file
from tests.support.sites import MarketingCloud, Marketo


@pytest.fixture
def leads(lab):
    site = Marketo(lab.server)
    site.seed(1)
    site.seed(2)
    bad = ["=1+1", "nobody", "Renée", "+44 20 7946 0000", "00417"]
    return site, lab.file(site.file(site.row(1), site.row(2, 1), site.row(3), site.row(3), bad))


def test_preview_prints_the_ready_rows_as_they_would_be_sent(lab, leads):
    site, file = leads
    printed = lab.cli("preview", file, recipe=site.recipe())
    assert printed.objects == [
        {"email": f"person{n}@example.org", "firstName": f"Ana{n}", "title": title}
        for n, title in ((1, "Nurse"), (2, "Porter"), (3, "Nurse"))
    ]
    assert "Row 6" in printed.err


def test_check_counts_and_writes_nothing(lab, leads):
    site, file = leads
    printed = lab.cli("check", file, "--json", "--report", lab.folder / "out.csv", recipe=site.recipe())
    assert (printed.status, printed.objects) == (1, [{"rows": 5, "ready": 3, "merged": 1, "rejected": 1}])
    assert lab.server.calls.writes() == []
    assert len(read_file(lab.folder / "out.csv")) == 1


def test_changes_holds_only_what_differs(lab, leads):
    site, file = leads
    update, create = lab.cli("changes", file, recipe=site.recipe()).objects
    assert update == {"row": 3, "action": "update", "fields": {"title": {"old": "Nurse", "new": "Porter"}}}
    assert (create["row"], create["action"], create["fields"]["firstName"]) == (
        4,
        "create",
        {"old": None, "new": "Ana3"},
    )


def test_suggest_prints_a_recipe_that_runs(lab):
    file = lab.file("E-mail,Vorname,Email Opt Out Date\nana@example.org,Ana,2026-05-04\n")
    printed = lab.cli("suggest", file, recipe='version = 1\nservice = "marketo"\n')
    assert tomllib.loads(printed.out)["fields"] == {"email": {"column": "E-mail"}, "firstName": {"column": "Vorname"}}
    assert lab.cli("upload", file, recipe=printed.out).status == 0


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_report_comes_back_unchanged_and_loads_with_the_same_recipe(lab, leads, suffix):
    site, file = leads
    report = lab.folder / f"report{suffix}"
    printed = lab.cli("upload", file, "--json", "--report", report, recipe=site.recipe())
    totals = {"rows": 5, "uploaded": 2, "unchanged": 1, "merged": 1, "rejected": 1, "not_sent": 0, "unknown": 0}
    assert (printed.status, printed.objects) == (1, [totals])
    assert read_file(report).cells.to_pylist() == read_file(file).cells.to_pylist()[-1:]

    corrected = site.recipe().replace('"Email" }', '"Email", map = { nobody = "renee@example.org" } }')
    assert lab.cli("upload", report, recipe=corrected).status == 0
    assert site.account.lead("renee@example.org")["title"] == "+44 20 7946 0000"


def test_resume_and_undo_consider_only_the_same_account(lab, leads):
    site, file = leads
    assert lab.cli("upload", file, "--first", 1, recipe=site.recipe()).status == 3
    for command in ("resume", "undo"):
        assert lab.cli(command, service="marketo", environ={"ROWLIFT_CLIENT_ID": "another"}).status == 2
    resumed = lab.cli("resume", "--json", service="marketo")
    assert (resumed.status, resumed.objects[-1]["uploaded"]) == (1, 2)

    assert lab.cli("undo", service="marketo").status == 0
    assert site.trait(2) == "Porter"
    assert lab.cli("undo", "--yes", service="marketo").status == 0
    assert site.trait(2) == "Nurse"
    assert lab.cli("resume", service="marketo").status == 2


def test_a_saved_account_is_used_by_name(lab, leads):
    site, file = leads
    lab.context.accounts.save(lab.account("marketo"))
    environ = {"ROWLIFT_URL": ""}
    assert lab.cli("check", file, "--account", "test ACCOUNT", recipe=site.recipe(), environ=environ).status == 1


def test_an_overwrite_needs_the_number_of_rows_and_every_row(lab):
    site = MarketingCloud(lab.server)
    held, recipe = site.account.row_count("concert-signups"), site.recipe(target='mode = "overwrite"')
    file, report = lab.file(site.file(site.row(1), ["K2", "nobody", "", "", ""])), lab.folder / "report.csv"
    for flags, hint in [
        ((), f"--replace-rows {held}"),
        (("--replace-rows", held + 1), f"--replace-rows {held}"),
        (("--replace-rows", held), "--accept-missing"),
    ]:
        printed = lab.cli("upload", file, *flags, recipe=recipe)
        assert (printed.status, lab.server.calls.writes()) == (2, [])
        assert hint in printed.err
        assert f"removes {held} stored rows" in printed.err
    lab.cli("upload", file, "--replace-rows", held, "--accept-missing", "--report", report, recipe=recipe)
    assert site.account.row_count("concert-signups") == 1

    corrected = lab.file(report.read_text(encoding="utf-8-sig").replace("nobody", "bo@example.org"))
    assert lab.cli("upload", corrected, recipe=recipe).status == 0
    assert site.account.row_count("concert-signups") == 2


def test_an_overwrite_that_could_not_start_is_forgotten(lab):
    site = MarketingCloud(lab.server)
    site.seed(1)
    file, held = lab.file(site.file(site.row(1, 1))), site.account.row_count("concert-signups")
    assert lab.cli("upload", file, recipe=site.recipe()).status == 0
    site.account.has_bulk_ingest = False
    assert lab.cli("upload", file, "--replace-rows", held, recipe=site.recipe(target='mode = "overwrite"')).status == 2

    assert "no unfinished upload" in lab.cli("resume", service=site.service).err
    undone = lab.cli("undo", "--yes", service=site.service)
    assert (undone.status, site.trait(1)) == (0, site.traits[0])
    assert "cannot reverse emails" in undone.err


BAD_STARTS = {
    "missing file": ({"file": None}, "nowhere.csv"),
    "empty file": ({"file": ""}, "empty"),
    "wrong secret": ({"environ": {"ROWLIFT_CLIENT_SECRET": "not-the-secret"}}, "secret"),
    "no account": ({"environ": {"ROWLIFT_URL": ""}}, "ROWLIFT_URL"),
    "plain http": ({"environ": {"ROWLIFT_URL": "http://example.invalid"}}, "https://"),
    "unknown list": ({"swap": ("[target]", '[target]\nlist = "Sprung expo"')}, "Spring expo"),
    "unknown key": ({"swap": ("[target]", '[target]\nlits = "x"')}, "target.lits"),
    "secret in recipe": ({"swap": ("[target]", 'client_secret = "not-the-secret"\n[target]')}, "client_secret"),
    "another service's key": ({"swap": ("[target]", '[target]\ncampaign = "x"')}, "campaign"),
    "broken TOML": ({"swap": ("[target]", "[target")}, "TOML"),
    "newer recipe": ({"swap": ("version = 1", "version = 2")}, "newer version"),
    "absent column": ({"swap": ('"First"', '"Given"')}, '"Given"'),
    "unknown field": ({"swap": ("firstName", "firstNam")}, "firstName"),
    "bare column": ({"swap": ('{ column = "First" }', '"First"')}, "column ="),
    "misspelt rule": ({"swap": ('{ column = "First" }', '{ colum = "First" }')}, "fields.firstName.colum"),
    "required unmatched": ({"swap": ('email = { column = "Email" }', "")}, "email"),
    "report of another kind": ({"report": "report.pdf"}, ".xlsx"),
    "report in no folder": ({"report": "nowhere/report.csv"}, "folder"),
    "report over the file": ({"report": "file-1.csv"}, "never changes"),
}


@pytest.mark.parametrize(("case", "named"), BAD_STARTS.values(), ids=BAD_STARTS)
def test_bad_input_gets_a_sentence_and_nothing_is_written(lab, leads, case, named):
    site, file = leads
    if "file" in case:
        file = lab.folder / "nowhere.csv" if case["file"] is None else lab.file(case["file"])
    recipe = site.recipe().replace(*case.get("swap", ("", "")))
    report = ("--report", lab.folder / case["report"]) if "report" in case else ()
    printed = lab.cli("upload", file, *report, recipe=recipe, environ=case.get("environ"))
    assert (printed.status, printed.out, lab.server.calls.writes()) == (2, "", [])
    assert named in printed.err
    assert "fault of its own" not in printed.err
    assert "not-the-secret" not in printed.err


def test_an_unexpected_error_shows_no_personal_data(lab, leads, monkeypatch):
    def fail(*_):
        raise ValueError("person1@example.org")

    monkeypatch.setattr(commands, "outlook", fail)
    printed = lab.cli("check", leads[1], recipe=leads[0].recipe())
    assert printed.status == 2
    assert "ValueError" in printed.err
    assert "person1" not in printed.err
    assert str(lab.folder) not in printed.err


def test_the_demo_uploads_every_sample(lab):
    printed = lab.cli("demo", "--json")
    assert printed.status == 0
    assert [bool(totals["uploaded"] and totals["rejected"]) for totals in printed.objects] == [True] * 3
