"""From opening a file to saving the report, through the real widgets."""

import csv

import openpyxl
import pytest
from PySide6.QtCore import Qt

from rowlift_gui.session import Step
from tests.support.jobs import LEADS_RECIPE, leads, upload
from tests.support.window import name_of


def add_account(ui, service, name):
    account = ui.lab.account(service)
    ui.click(account.service.label)
    ui.click("Add an account")
    ui.type("Address", account.url + "/pasted/path")
    if account.client_id:
        ui.type("Client ID", account.client_id)
    ui.type("Client secret" if account.client_id else "API key", account.secret)
    ui.type("Name", name)
    ui.proceed()
    assert ui.dialog is None, ui.text


def upload_and_report(ui, path):
    for step in (Step.MATCH, Step.REVIEW, Step.RESULTS):
        ui.proceed()
        assert ui.step is step, ui.text
    ui.files.answers.append(path)
    ui.click("Save error report")
    if path.suffix == ".xlsx":
        header, *lines = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, line, strict=True)) for line in lines]
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_marketo_list(ui, lab, tmp_path):
    ui.open("Email,First name,Postal code\nana@example.org,Ana,00417\nnot-an-email,Bo,\ncy@example.org,Cy,\n")
    assert ui.cells("The file's rows")[0] == ["ana@example.org", "Ana", "00417"]
    ui.proceed()
    add_account(ui, "marketo", "Head office")
    ui.click("Static list")
    assert not ui.page.primary.isEnabled()
    ui.type("Search lists", "news")
    assert [line[0] for line in ui.cells("Lists")] == ["Newsletter"]
    ui.pick("Lists", "Newsletter")
    ui.type("Job name", "Autumn fair")
    report = upload_and_report(ui, tmp_path / "errors.csv")

    assert [(line["Rowlift row"], line["First name"]) for line in report] == [("3", "Bo")]
    members = {lead["email"] for lead in lab.server.marketo.list_members("Newsletter")}
    assert {"ana@example.org", "cy@example.org"} <= members
    assert lab.server.marketo.lead("ana@example.org")["postalCode"] == "00417"
    assert ui.wizard.recipe.target.list == "Newsletter"
    assert lab.context.history.all()[0].summary.name == "Autumn fair"
    assert "2 of 3 rows are in Marketo" in ui.text


def test_marketing_cloud_data_extension(ui, lab, tmp_path):
    ui.open("SubscriberKey,EmailAddress,Tickets\n00901,a@example.org,2\n00902,b@example.org,many\n")
    ui.proceed()
    add_account(ui, "marketing-cloud", "Box office")
    ui.type("Search data extensions", "Concert sign")
    assert "key concert-signups" in ui.cells("Data extensions")[0][1]
    ui.pick("Data extensions", "Concert sign-ups")
    report = upload_and_report(ui, tmp_path / "errors.xlsx")

    assert [(line["SubscriberKey"], line["Rowlift result"]) for line in report] == [("00902", "rejected")]
    assert lab.server.marketing_cloud.row("concert-signups", "00901")
    assert not lab.server.marketing_cloud.row("concert-signups", "00902")
    assert ui.wizard.recipe.target.data_extension == "concert-signups"


def test_action_builder_campaign(ui, lab, tmp_path, monkeypatch):
    ui.open("First name,Last name,Home email\nIda,Brandt,ida@example.org\nJon,Okafor,jon@@example.org\n")
    ui.proceed()
    add_account(ui, "action-builder", "Local 12")
    ui.pick("Campaigns", "Northside")
    report = upload_and_report(ui, tmp_path / "errors.csv")

    assert [line["First name"] for line in report] == ["Jon"]
    assert len(lab.server.action_builder.people()) == 7
    assert len(lab.server.action_builder.find("Ida Brandt")) == 1

    opened = []
    monkeypatch.setattr("rowlift_gui.pages.results.QDesktopServices.openUrl", opened.append)
    ui.click("Uploaded")
    ui.click("Open the record")
    assert opened[0].toString().startswith(lab.server.url)
    ui.click("What was sent")
    log = ui.find("Log").toPlainText()
    assert "Brandt" in log
    assert lab.server.action_builder.api_key not in log


def test_a_sample_by_keyboard_alone(ui, lab):
    def activate(name):
        for _ in range(60):
            if name_of(ui.window.focusWidget()).startswith(name):
                return ui.press(Qt.Key.Key_Return)
            ui.press(Qt.Key.Key_Tab, wait=False)
        pytest.fail(f"Tab never reaches {name}")

    for name in ("Try Marketo", "Next", "Next", "Review", "Upload"):
        activate(name)
        assert "Practice mode" in ui.text
    assert ui.step is Step.RESULTS
    assert len(lab.server.marketo.list_members("Spring expo")) > 100


def test_the_roster_sample_uploads_without_a_warning(ui, lab):
    ui.click("Try Action Builder")
    for _ in range(4):
        ui.proceed()
    assert not ui.ended.record.results.warned.any()
    assert len(lab.server.action_builder.people()) > 6


def test_fix_and_retry_takes_only_the_failed_rows(ui, lab):
    upload(ui, [*leads(2), {"Email": "broken", "Job title": "Chef"}], LEADS_RECIPE)
    assert [line[0] for line in ui.cells("Rows and their results")] == ["Rejected"]
    ui.click("All")
    assert len(ui.cells("Rows and their results")) == 3
    ui.click("Fix and retry")
    # The account was never saved, so its secret is asked for.
    ui.type("Client secret", lab.server.marketo.client_secret)
    ui.proceed()
    assert ui.step is Step.REVIEW
    assert ui.wizard.sheet.row_numbers.tolist() == [4]
