"""What the Results page says, and where it leads."""

import pytest

from rowlift_gui.session import Step
from tests.support.jobs import LEADS_RECIPE, ROSTER_RECIPE, leads, roster, upload


@pytest.mark.parametrize("sample", ["Marketo", "Action Builder"])
def test_a_sample_is_marked_as_practice_and_uploads_without_a_warning(ui, lab, sample):
    before = len(lab.server.marketo.list_members("Spring expo")) + len(lab.server.action_builder.people())
    ui.click(f"Try {sample}")
    for _ in range(4):
        ui.proceed()
        assert "Practice mode" in ui.text
    assert not ui.ended.record.results.warned.any()
    assert len(lab.server.marketo.list_members("Spring expo")) + len(lab.server.action_builder.people()) > before + 10


def test_a_row_leads_to_its_record_and_to_what_was_sent(ui, lab, monkeypatch):
    opened = []
    monkeypatch.setattr("rowlift_gui.pages.results.QDesktopServices.openUrl", opened.append)
    role = '[[tags]]\nsection = "Site link"\nfield = "Role"\nvalue = "Member"'
    upload(ui, roster(2), ROSTER_RECIPE + role)
    assert ui.page.title.text() == "All 2 rows are in Action Builder, 2 with a warning"
    ui.click("Open the record")
    assert opened[0].toString().startswith(lab.server.url)
    ui.click("What was sent")
    log = ui.find("Log").toPlainText()
    assert "Newhire" in log
    assert lab.server.action_builder.api_key not in log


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
