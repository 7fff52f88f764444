from datetime import timedelta

from rowlift_core.services.marketing_cloud.destination import DataExtensionDestination
from rowlift_gui.session import Step
from tests.support.jobs import LEADS_RECIPE, hires, leads, save_account, stopped_upload, upload


def test_uploads_are_listed_searched_and_reopened(ui, lab):
    lab.upload(lab.file([*leads(1), {"Email": "broken"}], "spring.csv"), LEADS_RECIPE)
    lab.upload(lab.file(leads(3), "autumn.csv"), LEADS_RECIPE)
    ui.click("History")
    assert [line[0] for line in ui.cells("Uploads")] == ["autumn.csv", "spring.csv"]
    ui.type("Search uploads", "SPRING")
    assert "1 uploaded, 1 rejected" in ui.cells("Uploads")[0]
    ui.proceed()
    assert ui.cells("Rows and their results")[0][2] == "broken"


def test_deleting_rows_keeps_the_totals(ui, lab):
    upload(ui, leads(2), LEADS_RECIPE)
    ui.click("History")
    ui.click("Delete stored rows")
    ui.proceed()
    assert not lab.context.history.all()[0].has_rows
    assert not ui.find("Undo").isEnabled()
    ui.proceed()
    assert "no longer stored" in ui.text
    assert "Uploaded 2" in ui.text


def test_old_rows_expire_at_start_and_unreadable_uploads_are_named(ui, lab):
    old, newer = (lab.upload(leads(count), LEADS_RECIPE).upload for count in (1, 2))
    (newer.folder / "summary.json").write_text('{"version": 99}')
    lab.clock.advance(timedelta(days=31).total_seconds())
    ui.restart()
    assert not old.has_rows
    ui.click("History")
    assert "newer version" in ui.text
    assert len(ui.cells("Uploads")) == 1


def test_an_upload_continues_from_history(ui, lab):
    stopped_upload(ui)
    ui.click("History")
    ui.click("Continue")
    assert (ui.step, hires(lab)) == (Step.RESULTS, 8)


def test_a_job_that_never_started_can_be_deleted(ui, lab, monkeypatch):
    monkeypatch.setattr(DataExtensionDestination, "most_async_rows", 1)
    save_account(lab, "marketing-cloud")
    recipe = """
        service = "marketing-cloud"
        target.data_extension = "concert-signups"
        fields = { SubscriberKey = { column = "Key" }, EmailAddress = { column = "Email" } }
    """
    cloud = lab.server.marketing_cloud
    lab.server.after = lambda call: call.write and cloud.revoke()
    lab.upload([{"Key": f"K{n}", "Email": f"k{n}@example.org"} for n in range(4)], recipe)
    lab.server.after = None
    ui.click("History")
    ui.click("Job details")
    ui.type("Client secret", cloud.client_secret)
    ui.proceed()
    assert ["Status", "Not started"] in ui.cells("Job details")
    ui.click("Delete this job")
    ui.proceed()
    assert "no longer has this job" in str(ui.cells("Job details"))
    assert "Delete this job" not in ui.text
