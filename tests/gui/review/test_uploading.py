import csv

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from rowlift_core.comparing import comparer
from rowlift_core.practice.faults import FaultKind
from rowlift_core.wizard import launching
from rowlift_gui.session import Step
from tests.support.action_builder import spoil_writes
from tests.support.grids import (
    LEADS,
    ROSTER,
    SIGNUPS,
    click_entry,
    edit,
    entries,
    numbers,
    recipe,
    show_tab,
    standing,
    upload,
)

JOBS = recipe(LEADS, email="Email", title="Job", department="Team")
ROWS = (
    "Email,Job,Team\nnew@example.org,Chef,\ndeclan.varga@example.org,Pilot,Air\nhollis.abernathy@example.org,Owner,\n"
)
OVERWRITE = recipe(SIGNUPS + 'mode = "overwrite"\n', SubscriberKey="Key", EmailAddress="Email")


def many(count):
    return [{"Email": f"p{n}@example.org", "Job": "Chef", "Team": "", "Key": n} for n in range(count)]


def test_the_changes_are_counted_listed_and_exported(ui, tmp_path):
    ui.start_at(Step.REVIEW, ROWS, JOBS)
    assert "Upload will add 1 new record and change 1 record" in ui.text
    assert "You can undo this" in ui.text
    assert "smart campaigns" in ui.text
    show_tab(ui, 1)
    assert "1\nnew\n1\nchanged\n1\nunchanged\n0\nambiguous" in ui.text
    assert [(one.title, one.detail) for (one,) in entries(ui, "Changes by field")[1:]] == [
        ("Job Title", "1 replaced"),
        ("Department", "1 filled in"),
    ]
    assert [row[3:] for row in ui.cells("Changes")] == [
        ["Job Title", "Facilities Lead", "Pilot"],
        ["Department", "(blank)", "Air"],
    ]
    ui.files.answers.append(saved := tmp_path / "changes.csv")
    ui.click("Export…")
    assert [one["Will be"] for one in csv.DictReader(saved.read_text("utf-8-sig").splitlines())] == ["Pilot", "Air"]

    click_entry(ui, "Changes by field", "Job Title")
    assert len(ui.cells("Changes")) == 1
    ui.choose("A stored value", "Keep it")
    assert [row[3] for row in ui.cells("Changes")] == ["Department"]
    ui.click("List new records too")
    assert [row[2] for row in ui.cells("Changes")] == ["New", "New", "Change"]


def test_the_changes_are_never_exported_over_the_file(ui):
    ui.start_at(Step.REVIEW, file := ui.lab.file(ROWS), JOBS)
    show_tab(ui, 1)
    ui.files.answers.append(file)
    ui.click("Export…")
    assert "never changes it" in ui.page.banner.text
    assert file.read_text() == ROWS


def test_only_creating_or_only_updating(ui):
    ui.start_at(Step.REVIEW, ROWS, JOBS)
    show_tab(ui, 1)
    ui.choose("Records", "Only update")
    assert "Upload will change 1 record" in ui.text
    ui.choose("Records", "Only add")
    assert upload(ui).results == {2: "uploaded", 3: "rejected", 4: "unchanged"}


def test_a_likely_wrong_match_is_called_out(ui):
    rows = [{"Email": one["email"], "Job": one["city"], "Team": ""} for one in ui.lab.server.marketo.leads()]
    ui.start_at(Step.REVIEW, rows, JOBS)
    assert "Job Title would change on nearly every record" in ui.text


def test_counts_from_a_sample_are_estimates_until_every_row_is_compared(ui, monkeypatch):
    monkeypatch.setattr(comparer, "AFFORDABLE_SECONDS", 0)
    ui.start_at(Step.REVIEW, many(1600), JOBS)
    show_tab(ui, 1)
    assert "~1,600\nnew" in ui.text
    assert "Estimates" in ui.text
    assert "Comparing every row takes about 6 calls" in ui.text
    ui.click("Compare every row")
    assert "Estimates" not in ui.text
    assert "cannot be undone" not in ui.text


def test_the_first_rows_can_be_sent_alone_unless_that_is_all_of_them(ui):
    ui.start_at(Step.REVIEW, many(5), JOBS)
    assert "Send the first" not in ui.text
    ui.start_at(Step.REVIEW, many(8), JOBS)
    assert upload(ui, "Send the first 5 rows").totals == {"uploaded": 5, "not_sent": 3}


def test_an_overwrite_needs_the_number_typed_and_missing_rows_accepted(ui):
    cloud = ui.lab.server.marketing_cloud
    ui.start_at(Step.REVIEW, [*many(6), {"Key": "bad", "Email": "nope"}], OVERWRITE)
    assert "Send the first" not in ui.text
    ui.proceed()
    ui.click("Cancel")
    assert cloud.row_count("concert-signups") == 8

    ui.proceed()
    ui.type("To confirm", "8")
    assert not ui.dialog.primary.isEnabled()
    ui.click("Overwrite without that row")
    ui.type("To confirm", "6")
    ui.press(Qt.Key.Key_Return)
    assert not ui.dialog.primary.isEnabled()
    ui.type("To confirm", "8")
    upload(ui)
    assert cloud.row_count("concert-signups") == 6


def test_an_overwrite_with_nothing_cannot_start(ui):
    ui.start_at(Step.REVIEW, "Key,Email\n1,nope\n", OVERWRITE)
    assert not ui.page.primary.isEnabled()


def test_coming_back_after_an_upload_finds_nothing_to_send_and_can_still_finish(ui):
    ui.start_at(Step.REVIEW, ROWS, JOBS)
    upload(ui)
    ui.go(Step.REVIEW)
    assert "nothing to send" in ui.text
    assert "This file already went to" in ui.text
    assert upload(ui, "Finish").totals == {"unchanged": 3}


def test_records_that_changed_during_a_long_review_are_shown_again_first(ui):
    ui.start_at(Step.REVIEW, ROWS, JOBS)
    ui.lab.server.marketo.edit_lead("hollis.abernathy@example.org", title="Retired")
    ui.lab.clock.advance(3600)
    ui.proceed()
    assert "Review them again" in ui.page.banner.text
    assert "change 2 records" in ui.text
    assert not ui.lab.server.marketo.find_leads("new@example.org")


def test_a_refused_comparison_is_told_in_place_and_can_be_tried_again(ui):
    ui.start_at(Step.MATCH, ROWS, JOBS)
    marketo = ui.lab.server.marketo
    allowed = set(marketo.permissions)
    marketo.deny(*allowed)
    ui.proceed()
    assert ui.page.banner.text
    assert not ui.page.primary.isEnabled()
    assert numbers(ui) == [2, 3, 4]
    marketo.permissions = allowed
    ui.click("Check again")
    assert ui.page.primary.isEnabled()


def test_an_open_question_sends_the_user_back_to_match(ui):
    ui.start_at(Step.REVIEW, "Email,Born\na@example.org,03/04/1990\n", recipe(LEADS, email="Email", dateOfBirth="Born"))
    assert not ui.page.primary.isEnabled()
    ui.click("Go to Match")
    assert ui.step is Step.MATCH


def test_fix_and_retry_has_only_the_failed_rows(ui):
    ended = ui.lab.upload(ROWS + "nope,Cook,\n", JOBS)
    ui.session.wizard = launching.retry(ui.lab.context, ended.upload, ui.lab.account("marketo"))
    ui.go(Step.REVIEW)
    assert "only the rows that did not get through" in ui.page.banner.text
    assert numbers(ui) == [5]
    edit(ui, 5, "Email", "cook@example.org")
    assert "Last time: Email" in standing(ui, 5)
    assert upload(ui).results == {5: "uploaded"}


def test_a_row_that_may_have_arrived_starts_as_left_out_and_that_is_explained(ui):
    server = ui.lab.server
    spoil_writes(ui.lab, FaultKind.RESET, after=True)
    server.after = lambda call: call.write and server.action_builder.add_entity(given_name="Ines")
    ended = ui.lab.upload("First\nInes\n", recipe(ROSTER, given_name="First"))
    assert ended.totals == {"unknown": 1}
    ui.session.wizard = launching.retry(ui.lab.context, ended.upload, ui.lab.account("action-builder"))
    ui.go(Step.REVIEW)
    assert "could add it twice" in ui.page.banner.text
    assert standing(ui, 2).startswith("Row 2: left out")
    assert not ui.find("Undo").isEnabled()


def test_the_second_half_of_a_double_click_on_review_does_not_upload(ui):
    ui.start_at(Step.MATCH, ROWS, JOBS)
    ui.proceed()
    button, left = ui.page.primary, Qt.MouseButton.LeftButton
    point = QPointF(button.rect().center())
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        QApplication.sendEvent(button, QMouseEvent(kind, point, point, left, left, Qt.KeyboardModifier.NoModifier))
    ui.settle()
    assert ui.step is Step.REVIEW
    assert not ui.lab.context.history.all()
