from rowlift_gui.session import Step
from tests.support.grids import (
    ROSTER,
    click_entry,
    entries,
    fields,
    line,
    match_column,
    open_options,
    pick,
    recipe,
    upload,
)

PERSON = recipe(ROSTER, given_name="First", family_name="Last")


def tags(ui, owner):
    return sorted((tag.field, tag.name) for tag in ui.lab.server.action_builder.tags(owner))


def test_tags_from_several_columns_a_list_and_a_fixed_value(ui):
    ui.start_at(Step.MATCH, "First,Last,A,B\nAda,Quill,pay; Parking,Safety\n", PERSON)
    match_column(ui, "A", "Issues")
    match_column(ui, "B", "Issues")
    open_options(ui, "A")
    ui.choose("Split a list at", "Semicolons")
    ui.proceed()
    ui.click("Values…")
    ui.click("Create the values")
    assert [sent.title for _, sent in entries(ui, "Values")] == ["Create it", "Pay"]
    ui.proceed()

    ui.click("Tag")
    assert all("›" in one.title for (one,) in entries(ui, "Choices"))
    pick(ui, "Rota")
    ui.choose("Fill it from", "A fixed value")
    ui.choose("Value", "Night shift")
    ui.proceed()
    ui.proceed()
    assert 'creates the response "Parking"' in ui.text
    upload(ui)
    assert tags(ui, "Ada Quill") == [
        ("Issues", "Parking"),
        ("Issues", "Pay"),
        ("Issues", "Safety"),
        ("Rota", "Night shift"),
    ]


def test_two_connections_of_one_type_each_with_its_own_tag(ui):
    service = ui.lab.server.action_builder
    ui.start_at(Step.MATCH, "First,Last,A,B,C\nAda,Quill,Alder General,Birchwood Clinic,Steward\n", PERSON)
    ui.click("Connection")
    pick(ui, "Worksite (by name)")
    ui.choose("Column", "A")
    ui.proceed()
    match_column(ui, "B", "Worksite 2 (by name)")
    match_column(ui, "C", "Worksite 2 Role")
    click_entry(ui, "Columns", "A")
    ui.click("Tag this connection…")
    pick(ui, "Role")
    ui.choose("Fill it from", "A fixed value")
    ui.choose("Value", "Member")
    ui.proceed()
    ui.proceed()
    upload(ui)
    ends = ("Alder General", "Birchwood Clinic")
    roles = {
        name: tags(ui, connection)
        for connection in service.connections("Ada Quill")
        for name in ends
        if connection in service.connections(name)
    }
    assert roles == {"Alder General": [("Role", "Member")], "Birchwood Clinic": [("Role", "Steward")]}


def test_a_fixed_connection_by_id(ui):
    service = ui.lab.server.action_builder
    ui.start_at(Step.MATCH, "First,Last\nAda,Quill\n", PERSON)
    ui.click("Connection")
    pick(ui, "Worksite Action Builder ID")
    ui.choose("Fill it from", "A fixed value")
    ui.type("Value", service.entity("Alder General").id)
    ui.proceed()
    ui.proceed()
    upload(ui)
    (connection,) = service.connections("Ada Quill")
    assert connection in service.connections("Alder General")


def test_a_connections_tags_follow_it_and_go_with_it(ui):
    toml = PERSON + (
        '[[connections]]\nentity_type = "Worksite"\ncolumn = "Site"\n'
        'tags = [{ section = "Site link", field = "Role", column = "Zork" }]'
    )
    ui.start_at(Step.MATCH, "First,Last,Site,Zork\nAda,Quill,W-1,Member\n", toml)
    match_column(ui, "Site", "Worksite (by Custom ID 1)")
    assert line(ui, "Zork")[1].title == "Worksite (by Custom ID 1) › Site link › Role"
    ui.click("Do not send")
    assert not ui.wizard.recipe.connections
    assert "Worksite" not in line(ui, "Zork")[1].title


def test_ids_and_places_are_only_offered_and_a_role_may_stay_on_the_record(ui):
    rows = "First,Last,Staff #,Room no,Work location,Role\nAda,Quill,S-1,4,Alder General,Member\nBo,Reed,S-2,4,,\n"
    ui.start_at(Step.MATCH, rows, ROSTER)
    assert fields(ui)[2:5] == [
        ("Staff #", "Custom ID 1?"),
        ("Room no", "Not sent"),
        ("Work location", "Worksite (by name)?"),
    ]
    assert not ui.wizard.recipe.connections
    click_entry(ui, "Columns", "Work location", 1, button=True)
    ui.click("The record")
    assert "about the connection" not in ui.text
    assert ([tag.field for tag in ui.wizard.recipe.tags], ui.wizard.recipe.connections[0].tags) == (["Role"], ())


def test_an_id_prefix_that_an_administrator_added_can_be_typed(ui):
    ui.start_at(Step.MATCH, "First,Last,Zork\nAda,Quill,77\n", PERSON)
    match_column(ui, "Zork", "payroll")
    assert fields(ui)[2] == ("Zork", "payroll")
    assert ui.wizard.recipe.fields["id:payroll"].column == "Zork"
