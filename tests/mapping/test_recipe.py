from rowlift_core.mapping.recipe_file import load_recipe, parse_recipe, recipe_text, save_recipe
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.slots import ConnectionSlot, TagSlot, matches_of, slot_of, with_matches

ROSTER = """
version = 1
service = "action-builder"
name = "May roster"
[file]
header_row = 0
[target]
campaign = 7
[fields]
mobile_phone = [{ column = "Cell" }, { column = "Other", split = ";" }]
assessment = { value = 3 }
[[tags]]
section = "Job / pay"
field = "100%"
column = "Shift"
map = { N = "Night shift" }
[[connections]]
entity_type = "Worksite"
column = "Site"
tags = [{ section = "Site link", field = "Role", value = "Member" }]
[[connections]]
entity_type = "Worksite"
value = "Head office"
"""


def test_a_recipe_survives_saving(tmp_path):
    recipe = parse_recipe(ROSTER, "roster.toml")
    save_recipe(tmp_path / "saved.toml", recipe)
    assert load_recipe(tmp_path / "saved.toml") == recipe
    assert recipe_text(recipe).startswith("version = 1\n")


def test_tags_and_connections_are_matches_like_any_other():
    recipe = parse_recipe(ROSTER, "roster.toml")
    matches = matches_of(recipe)
    site = ConnectionSlot("Worksite")
    assert [slot_of(match.field) for match in matches[3:]] == [
        TagSlot("Job / pay", "100%"),
        site,
        TagSlot("Site link", "Role", connection=site),
        ConnectionSlot("Worksite", number=2),
    ]
    assert with_matches(with_matches(recipe, ()), matches) == recipe


def test_a_recipe_saved_by_notepad_opens(tmp_path):
    (tmp_path / "r.toml").write_text(ROSTER, encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(tmp_path / "r.toml") == parse_recipe(ROSTER, "r")


def test_adding_a_match_keeps_what_was_typed():
    typed = (
        ROSTER.replace("[target]", "# Ask Dee before changing this.\n[target]")
        .replace("assessment", "Assessment")
        .rstrip()
    )
    recipe = parse_recipe(ROSTER, "roster.toml")
    added = [Match("given_name", Rule(column="First")), Match("tag/Job/Rota", Rule(value="Day shift"))]
    recipe = with_matches(recipe, [*matches_of(recipe), *added])
    text = recipe_text(recipe, typed)
    assert parse_recipe(text, "roster.toml") == recipe
    assert "# Ask Dee" in text
