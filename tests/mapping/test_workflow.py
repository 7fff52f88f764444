import json

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe_file import parse_recipe, recipe_text
from tests.support.action_builder import SERVICE, bodies, sites, tag_names

ROTA = {"section": "Job", "field": "Rota", "name": "Night shift"}


def workflow(person=None, top=None, **fields):
    person = {"entity_type": "Person", "given_name": "first"} if person is None else person
    whole = {"campaign_id": "c-1", "org_id": "ours", "dataset_id": "d", "table_id": "t"}
    return json.dumps({**whole, "fields": {"person": person, **fields}, "metadata": {"jobName": "May"}, **(top or {})})


def columns(person):
    return {name: rule.column for name, rule in parse_recipe(workflow(person), "w.json").fields.items()}


def test_a_workflow_becomes_a_recipe_that_can_be_saved():
    pay = {"action_builder:section": "Job", "field": "Pay", "name": "Hourly pay", "action_builder:number_response": 0}
    link = {"person_id": "action_builder:p-1", "add_tags": [{**ROTA, "action_builder:create_tag": True}]}
    recipe = parse_recipe(workflow(add_tags=[ROTA, pay], add_connections=[link]), "w.json")
    assert (recipe.name, recipe.target.campaign, recipe.target.subdomain) == ("May", "c-1", "ours")
    assert [(tag.name, tag.value) for tag in recipe.tags] == [(None, "Night shift"), ("Hourly pay", "0")]
    [connection] = recipe.connections
    assert (connection.match, connection.value, connection.tags[0].create) == ("action_builder", "p-1", True)
    assert parse_recipe(recipe_text(recipe), "saved.toml") == recipe


def test_blank_parts_of_a_template_are_passed_over():
    person = {"identifiers": {"action_builder": "", "custom_id_1": "badge", "payroll": "no"}, "family_name": None}
    assert columns(person) == {"custom_id_1": "badge", "id:payroll": "no"}
    blank = {"section": "", "field": "", "name": ""}
    text = workflow(add_tags=[blank], add_connections=[{"person_id": "", "add_tags": [blank]}], remove_tags=[])
    recipe = parse_recipe(text, "w.json")
    assert (recipe.tags, recipe.connections) == ((), ())


def test_name_fills_the_first_name_of_people_only():
    assert columns({"entity_type": "Person", "name": "who"}) == {"given_name": "who"}
    assert columns({"entity_type": "Worksite", "name": "site", "given_name": ""}) == {"name": "site"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"campaign_id": "c",}', "not valid JSON"),
        ('{"a":' * 100_000, "not valid JSON"),
        ('{"campaign_id": "a", "campaign_id": "b"}', '"campaign_id" twice'),
        ("{}", 'no "campaign_id"'),
        (workflow({}), 'no "person"'),
        (workflow({"given_name": ["a", "b"]}), '"given_name" to be text'),
        (workflow({"identifiers": ["custom_id_1:badge"]}), '"identifiers" to be a JSON object'),
        (workflow(remove_tags=[ROTA]), '"remove_tags"'),
        (workflow(top={"add_tags": [ROTA]}), '"add_tags" in the workflow'),
        (workflow(add_tags=ROTA), "to be a list"),
        (workflow(add_tags=["Night shift"]), "each item"),
        (workflow(add_tags=[{**ROTA, "name": ""}]), 'no "name"'),
        (workflow(add_tags=[{**ROTA, "colour": "red"}]), '"colour"'),
        (workflow(add_tags=[{**ROTA, "number_response": 1, "note_response": "x"}]), "Keep one"),
        (workflow(add_connections=[{"add_tags": [ROTA]}]), 'no "person_id"'),
        (workflow(top={"org_id": 7}), "subdomain"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_carried_out_is_refused_by_name(text, words):
    with pytest.raises(RowliftError, match=words):
        parse_recipe(text, "w.json")


def upload(lab, rows, person, **fields):
    text = workflow(person, {"campaign_id": lab.server.action_builder.campaign().id}, **fields)
    return lab.cli("upload", lab.file(rows), "--recipe", lab.file(text, "workflow.json"), service=SERVICE)


def test_a_workflow_runs_from_the_command_line(lab):
    account = lab.server.action_builder
    person = {"identifiers": {"custom_id_1": "badge"}, "given_name": "first", "name": "known_as"}
    role = {"section": "Site link", "field": "Role", "name": "Steward"}
    link = {"person_id": account.entity("Alder General").id, "add_tags": [role]}
    note = {"section": "Organizing", "field": "Notes", "name": "Conversation", "note_response": "From the May file"}
    rows = "badge,first,known_as\nN1,Ines,Nessa\nN2,,Jo\n"
    for _ in range(2):
        assert upload(lab, rows, person, add_tags=[ROTA, note], add_connections=[link]).status == 0
    assert len(lab.server.calls.writes()) == 2
    for who in ("Ines", "Jo"):
        assert tag_names(account, who) == ["Conversation", "Night shift"]
        assert sites(account, who) == {"Alder General": ["Steward"]}


def test_a_key_that_names_no_field_stops_the_upload(lab):
    printed = upload(lab, "first,nick\nInes,Nessa\n", {"name": "first", "nickname": "nick"})
    assert (printed.status, lab.server.calls.writes()) == (2, [])
    assert '"nickname"' in printed.err


def test_a_fixed_connection_to_a_type_that_is_not_allowed_writes_nothing(lab):
    link = {"person_id": lab.server.action_builder.entity("Rosalind Achebe").id}
    printed = upload(lab, "first\nInes\n", {"name": "first"}, add_connections=[link])
    assert (printed.status, lab.server.calls.writes()) == (1, [])


def test_a_label_with_no_number_is_sent_as_the_workflow_would_send_it(lab):
    lab.server.keep_bodies = True
    label = {"section": "Job", "field": "Pay", "name": "Hourly pay"}
    assert upload(lab, "first\nInes\n", {"name": "first"}, add_tags=[label]).status == 0
    [body] = bodies(lab)
    assert body["add_tags"] == [{"action_builder:section": "Job", "action_builder:field": "Pay", "name": "Hourly pay"}]
