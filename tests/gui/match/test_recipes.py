from rowlift_gui.session import Step
from tests.support.grids import LEADS, ROSTER, SIGNUPS, entries, fields, open_options, pick, recipe

ROWS = "Email,Name,Born,Town\nada@example.org,Dr Ada Lovelace,03/04/1990,ames\n"


def open_recipe(ui, text):
    ui.files.answers.append(ui.lab.file(text, "other.toml"))
    ui.click("Open recipe…")


def test_a_saved_recipe_gives_the_same_result_on_the_command_line(ui, tmp_path):
    file = ui.lab.file(ROWS)
    ui.start_at(Step.MATCH, file, LEADS)
    ui.click("Day first")
    open_options(ui, "Town")
    ui.choose("Letter case", "UPPER")
    ui.proceed()
    ui.click("Fixed value")
    pick(ui, "Lead Source")
    ui.type("Value", "Gala")
    ui.proceed()
    ui.files.answers.append(saved := tmp_path / "gala.toml")
    ui.click("Save recipe…")

    (printed,) = ui.lab.cli("preview", file, "--recipe", saved, service="marketo").objects
    assert printed == {
        "email": "ada@example.org",
        "firstName": "Ada",
        "lastName": "Lovelace",
        "dateOfBirth": "1990-04-03",
        "city": "AMES",
        "leadSource": "Gala",
    }
    assert sorted(sent.title for *_, sent in entries(ui, "Columns")) == sorted(printed.values())


def test_opening_a_recipe_takes_its_matches_and_says_what_did_not_fit(ui):
    ui.start_at(Step.MATCH, ROWS, LEADS)
    open_recipe(ui, recipe(LEADS, email="EMAIL", company="Town", title="Job"))
    assert list(ui.wizard.recipe.fields) == ["email", "company"]
    assert ("Town", "Company Name") in fields(ui)
    assert '"Job", which this file lacks' in ui.page.banner.text


def test_a_recipe_changes_the_destination_only_if_the_user_agrees(ui):
    ui.start_at(Step.MATCH, ROWS, LEADS)
    for answer, expected in (("Keep mine", None), ("Use the recipe's destination", "Spring expo")):
        open_recipe(ui, recipe(LEADS + '[target]\nlist = "Spring expo"\n', email="Email"))
        ui.click(answer)
        assert ui.wizard.recipe.target.list == expected
        assert ("Spring expo" in ui.page.subtitle.text()) == bool(expected)


def test_a_recipe_never_brings_an_overwrite(ui):
    ui.start_at(Step.MATCH, ROWS, SIGNUPS)
    open_recipe(ui, recipe(SIGNUPS + 'mode = "overwrite"\n', SubscriberKey="Email", EmailAddress="Email"))
    assert list(ui.wizard.recipe.fields) == ["SubscriberKey", "EmailAddress"]
    assert ui.wizard.destination.rows_replaced is None


def test_a_bad_recipe_loses_nothing(ui):
    ui.start_at(Step.MATCH, ROWS, LEADS)
    before = fields(ui)
    for text, complaint in ((ROSTER, "is for Action Builder"), ("= nonsense", "not valid TOML")):
        open_recipe(ui, text)
        assert complaint in ui.page.banner.text
        assert fields(ui) == before
