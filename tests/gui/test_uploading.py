"""Pausing, stopping, and each way in which a run can end."""

import pytest

from rowlift_core.accounts import make_account
from rowlift_core.mapping.recipe import Service
from rowlift_core.upload.summary import Standing
from rowlift_gui.pages.results import is_own_page
from rowlift_gui.session import Step
from tests.support.jobs import (
    LEADS_RECIPE,
    ROSTER_RECIPE,
    held_upload,
    hires,
    leads,
    roster,
    save_account,
    stopped_upload,
    upload,
)


def test_pause_answers_while_a_call_is_under_way(ui, lab):
    gate = held_upload(ui)
    ui.click("Pause", wait=False)
    assert ui.page.title.text() == "Paused"
    assert not ui.find("Review").isEnabled()
    gate.open()
    ui.click("Resume")
    assert (ui.step, hires(lab)) == (Step.RESULTS, 8)


def test_a_stopped_upload_continues_from_home_after_a_restart(ui, lab):
    stopped_upload(ui)
    assert ui.page.title.text() == "The upload is stopped"
    assert 0 < hires(lab) < 8
    ui.restart()
    assert "has not finished" in ui.text
    ui.click("Continue")
    assert (ui.step, hires(lab), ui.ended.totals) == (Step.RESULTS, 8, {"uploaded": 8})


def test_giving_up_sends_nothing_more(ui, lab):
    stopped_upload(ui)
    sent = hires(lab)
    ui.click("Home")
    ui.click("Give up")
    ui.proceed()
    assert "has not finished" not in ui.text
    assert (lab.context.history.all()[0].summary.standing, hires(lab)) == (Standing.GIVEN_UP, sent)


def test_closing_asks_first_and_waits_for_the_call_in_flight(ui, lab):
    gate = held_upload(ui)
    ui.window.close()
    ui.until(lambda: ui.dialog)
    ui.click("Keep uploading", wait=False)
    assert ui.window.isVisible()
    ui.window.close()
    ui.until(lambda: ui.dialog)
    ui.click("Stop and close", wait=False)
    ui.until(lambda: ui.session.running.engine.progress().stopping)
    assert not ui.window.closed.is_set()
    gate.open()
    ui.until(ui.window.closed.is_set)
    assert ui.ended.totals == {"uploaded": hires(lab), "not_sent": 8 - hires(lab)}


def test_a_trial_shows_its_rows_then_sends_the_rest(ui, lab):
    save_account(lab, "marketo")
    ui.start_at(Step.REVIEW, leads(9), LEADS_RECIPE)
    ui.click("Send the first")
    shown = ui.cells("Rows as they come back")
    assert [(line[0], line[2]) for line in shown] == [("Uploaded", f"person{n}@example.org") for n in range(5)]
    assert not lab.server.marketo.find_leads("person5@example.org")
    ui.click("Send the rest")
    assert ui.ended.totals == {"uploaded": 9}
    assert len(lab.server.marketo.find_leads("person8@example.org")) == 1


def test_a_refused_key_is_replaced_and_saved(ui, lab):
    save_account(lab, "action-builder")
    ui.start_at(Step.REVIEW, roster(3), ROSTER_RECIPE)
    new_key = lab.server.action_builder.revoke()
    ui.proceed()
    ui.click("Enter a new key")
    ui.type("API key", "still-wrong")
    ui.proceed()
    assert ui.dialog.banner.text
    ui.type("API key", new_key)
    ui.proceed()
    assert (ui.step, hires(lab)) == (Step.RESULTS, 3)
    assert list(lab.keychain.secrets.values()) == [new_key]


def test_a_spent_quota_says_when_it_resets(ui, lab):
    save_account(lab, "marketo")
    ui.start_at(Step.REVIEW, leads(2), LEADS_RECIPE)
    lab.server.marketo.spend_quota()
    ui.proceed()
    assert ui.page.title.text() == "Today's calls are used up"
    assert "On this computer's clock" in ui.text
    lab.clock.advance(86_400)
    ui.click("Try again now")
    assert ui.ended.totals == {"uploaded": 2}


def test_other_trouble_says_what_to_do_and_can_be_tried_again(ui, lab):
    save_account(lab, "marketo")
    ui.start_at(Step.REVIEW, leads(2), LEADS_RECIPE)
    marketo = lab.server.marketo
    permissions = marketo.permissions
    marketo.deny("Read-Write Lead")
    ui.proceed()
    assert ui.page.title.text() == "The upload ran into trouble"
    assert "Ask an administrator" in ui.text
    assert not marketo.find_leads("person0@example.org")
    marketo.permissions = permissions
    ui.click("Try again")
    assert (ui.step, ui.ended.totals, len(marketo.leads())) == (Step.RESULTS, {"uploaded": 2}, 12 + 2)


def test_a_run_of_refusals_asks_whether_to_go_on(ui, lab):
    save_account(lab, "action-builder")
    ui.start_at(Step.REVIEW, roster(12), ROSTER_RECIPE + "[advanced]\npause_after_refusals = 2")
    service = lab.server.action_builder
    prefixes, service.prefixes, service.bad_identifier_refused = service.prefixes, frozenset(), True
    ui.proceed()
    assert ui.page.title.text() == "The service keeps refusing rows"
    refused = ui.cells("Rows as they come back")
    assert {line[0] for line in refused} == {"Rejected"}
    service.prefixes = prefixes
    ui.click("Go on")
    assert 0 < hires(lab) <= 12 - len(refused)
    assert ui.ended.totals == {"uploaded": hires(lab), "rejected": 12 - hires(lab)}


def test_undo_is_previewed_and_keeps_a_later_edit(ui, lab, tmp_path):
    save_account(lab, "marketo")
    marketo = lab.server.marketo
    for lead in leads(2):
        marketo.add_lead(email=lead["Email"], title="Nurse")
    upload(ui, leads(2), LEADS_RECIPE)
    marketo.edit_lead("person1@example.org", title="Surgeon")
    ui.click("Undo")
    assert ui.cells("Values to put back") == [["2", "Job Title", "Buyer", "Nurse"]]
    assert marketo.lead("person0@example.org")["title"] == "Buyer"
    ui.files.answers.append(path := tmp_path / "undo.csv")
    ui.click("Export this list")
    assert "Nurse" in path.read_text(encoding="utf-8")
    ui.proceed()
    assert "1 record put back" in ui.text
    assert [marketo.lead(lead["Email"])["title"] for lead in leads(2)] == ["Nurse", "Surgeon"]


@pytest.mark.parametrize(
    ("url", "is_followed"),
    [
        ("https://ours.example.org/entity/view/8", True),
        ("http://ours.example.org/entity/view/8", False),
        ("https://theirs.example.org/entity/view/8", False),
        ("file:///entity/view/8", False),
        ("ours.example.org/entity", False),
    ],
)
def test_links_lead_only_to_the_account(url, is_followed):
    assert is_own_page(url, make_account("", Service.ACTION_BUILDER, "ours.example.org", "key")) is is_followed
