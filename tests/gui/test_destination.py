from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from rowlift_core.accounts import Keychain
from rowlift_gui.session import Step
from tests.support.jobs import LEADS_RECIPE, leads, save_account


def at_destination(ui, service, rows=None):
    save_account(ui.lab, service)
    ui.open(rows or leads(2))
    ui.proceed()


def finish(ui):
    for step in (Step.MATCH, Step.REVIEW, Step.RESULTS):
        ui.proceed()
        assert ui.step is step, ui.text


def test_enter_straight_after_typing_picks_what_was_typed(ui, lab):
    ui.open("Email\nana@example.org\n")
    ui.proceed()
    ui.click("Use the practice account")
    ui.click("Static list")
    ui.type("Search lists", "news", wait=False)
    ui.press(Qt.Key.Key_Return)
    for _ in range(3):
        ui.proceed()
    assert "ana@example.org" in {lead["email"] for lead in lab.server.marketo.list_members("Newsletter")}


def test_a_new_list_in_a_chosen_partition(ui, lab):
    lab.server.marketo.add_partition("EMEA")
    at_destination(ui, "marketo")
    ui.click("New list")
    ui.type("Name of the new list", "Harvest fair")
    assert "Choose the partition" in ui.text
    ui.choose("Partition", "EMEA")
    ui.click("Advanced")
    ui.choose("Send files as", "TSV")
    finish(ui)
    assert len(lab.server.marketo.list_members("Harvest fair")) == 2
    assert (ui.wizard.recipe.target.partition, ui.wizard.recipe.advanced.format) == ("EMEA", "tsv")


def test_a_program_with_one_status(ui, lab):
    at_destination(ui, "marketo")
    ui.click("Program")
    ui.pick("Programs", "Spring expo 2027")
    ui.choose("Status", "Registered")
    finish(ui)
    assert len(lab.server.marketo.program_members("Spring expo 2027")) == 4
    assert ui.wizard.recipe.target.status == "Registered"


def test_lists_that_share_a_name_are_stored_by_id(ui, lab):
    second = lab.server.marketo.add_list("Newsletter", program="Spring expo 2027")
    at_destination(ui, "marketo")
    ui.click("Static list")
    ui.type("Search lists", "newsletter spring")
    ui.pick("Lists", "Newsletter")
    ui.proceed()
    assert ui.wizard.recipe.target.list == str(second)


def test_a_data_extension_is_made_from_the_columns(ui, lab):
    at_destination(ui, "marketing-cloud", "Guest ID,Paid,Secret\n007,1.50,x\n008,2.25,y\n")
    ui.click("New data extension")
    ui.type("Name", "Spring guests")
    model = ui.find("New fields").model()
    model.setData(model.index(1, 1), "Amount")
    model.setData(model.index(2, 0), Qt.CheckState.Unchecked.value, Qt.ItemDataRole.CheckStateRole)
    finish(ui)
    assert [one.name for one in ui.wizard.recipe.target.new_fields] == ["Guest ID", "Amount"]
    assert ui.wizard.recipe.fields["Amount"].column == "Paid"
    assert lab.server.marketing_cloud.row_count("Spring guests") == 2


def test_a_new_name_that_is_taken_is_pointed_out(ui):
    at_destination(ui, "marketing-cloud")
    ui.click("New data extension")
    ui.type("Name", "Door scans")
    ui.proceed()
    assert ui.step is Step.DESTINATION
    assert "That name is in use" in ui.text


def test_looking_at_another_service_loses_no_match(ui):
    at_destination(ui, "marketo")
    ui.proceed()
    matches = ui.wizard.answers.matches
    ui.click("Back")
    ui.click("Action Builder")
    ui.click("Use the practice account")
    assert not ui.find("Review").isEnabled()
    ui.click("Marketo")
    ui.proceed()
    assert ui.step is Step.MATCH
    assert matches
    assert ui.wizard.answers.matches == matches


def test_a_file_that_already_went_there_is_pointed_out(ui, lab):
    lab.upload(leads(2), LEADS_RECIPE)
    at_destination(ui, "marketo")
    ui.proceed()
    assert "already went to" in ui.text
    ui.proceed()
    assert ui.step is Step.MATCH


def test_with_several_accounts_none_is_guessed(ui, lab):
    lab.context.accounts.save(replace(lab.account("marketo"), name="Sandbox"))
    at_destination(ui, "marketo")
    assert not lab.server.calls
    ui.choose("Account", "Sandbox")
    ui.proceed()
    assert ui.wizard.account.name == "Sandbox"


def test_with_no_keychain_the_secret_is_asked_for_again(ui, lab):
    save_account(lab, "marketo")
    lab.context.accounts.keychain = Keychain()
    ui.open(leads(1))
    ui.proceed()
    assert "has no keychain" in ui.text
    ui.click("Sign in")
    ui.type("Client secret", secret := lab.server.marketo.client_secret)
    ui.proceed()
    finish(ui)
    assert not any(secret.encode() in path.read_bytes() for path in lab.context.home.rglob("*") if path.is_file())


def test_managing_accounts(ui, lab):
    save_account(lab, "marketo")
    ui.click("Accounts")
    ui.click("Test")
    assert "Signed in to Marketo" in ui.text
    ui.click("Edit")
    ui.click("Ask an administrator")
    ui.proceed()
    assert "Read-Write Lead" in QGuiApplication.clipboard().text()
    QGuiApplication.clipboard().clear()
    ui.click("Close")
    ui.type("Name", "Renamed")
    ui.proceed()
    assert ui.cells("Saved accounts")[0][0] == "Renamed"
    assert list(lab.keychain.secrets.values()) == [lab.server.marketo.client_secret]
    ui.click("Remove")
    ui.proceed()
    assert (lab.context.accounts.all(), lab.keychain.secrets) == ([], {})


def test_a_wrong_secret_is_not_saved_unasked(ui, lab):
    account = lab.account("action-builder")
    ui.click("Accounts")
    ui.click("Action Builder")
    ui.type("Address", account.url)
    ui.type("API key", "wrong")
    ui.proceed()
    assert ui.dialog.banner.text
    assert lab.context.accounts.all() == []
    ui.click("Save anyway")
    assert len(lab.context.accounts.all()) == 1


def test_renaming_the_job_keeps_what_was_done_on_match(ui):
    at_destination(ui, "marketo")
    ui.proceed()
    destination = ui.wizard.destination
    ui.click("Back")
    ui.type("Job name", "Second thoughts")
    ui.proceed()
    assert (ui.wizard.destination, ui.wizard.recipe.name) == (destination, "Second thoughts")


def test_coming_back_with_a_revoked_secret_asks_for_the_new_one(ui, lab):
    at_destination(ui, "marketo")
    ui.proceed()
    new_secret = lab.server.marketo.revoke()
    ui.click("Back")
    ui.click("Sign in")
    ui.type("Client secret", new_secret)
    ui.proceed()
    finish(ui)
    assert ui.ended.totals == {"uploaded": 2}
