"""Recipes, rosters and faults for tests of the Action Builder connector."""

import json
import re
from itertools import count

from rowlift_core.practice.server import Fault

SERVICE = "action-builder"
COLUMNS = {
    "ID": "action_builder",
    "Badge": "custom_id_1",
    "Voter": "voterbase_id",
    "Name": "name",
    "First": "given_name",
    "Middle": "additional_name",
    "Last": "family_name",
    "Cell": "mobile_phone",
    "Landline": "home_phone",
    "Email": "home_email",
    "Work email": "work_email",
    "Street": "address_line_1",
    "Flat": "address_line_2",
    "City": "locality",
    "State": "region",
    "Zip": "postal_code",
    "Country": "country",
    "Pronouns": "pronouns",
    "Born": "birthdate",
    "Language": "language",
    "Assessment": "assessment",
}
TAGS = {
    "Shift": ("Job", "Rota"),
    "Department": ("Job", "Department"),
    "Pay": ("Job", "Pay"),
    "Hired": ("Job", "Start date"),
    "Issues": ("Organizing", "Issues"),
    "Note": ("Organizing", "Notes"),
    "Status": ("Membership", "Status"),
    "Kind": ("Site", "Kind"),
}


def recipe_for(rows, *, top="", entity_type="Person", more="", **keys):
    """Matches each column named above. `keys` adds TOML to a column's rule, as in `Site="create = true"`."""
    columns = list(dict.fromkeys(column for row in rows for column in row))

    def rule(column, *fixed):
        split = 'split = ";"' if column in ("Issues", "Site") else None
        return ", ".join(filter(None, (f'column = "{column}"', *fixed, split, keys.get(column))))

    tags = [f"{{ {rule(one, 'section = "{}", field = "{}"'.format(*TAGS[one]))} }}" for one in columns if one in TAGS]
    role = f"tags = [{{ {rule('Role', 'section = "Site link", field = "Role"')} }}]" if "Role" in columns else None
    connections = [f"{{ {rule('Site', 'entity_type = "Worksite"', role)} }}"] if "Site" in columns else []
    return "\n".join(
        [
            f'version = 1\nservice = "{SERVICE}"\n{top}',
            *([f"tags = [{', '.join(tags)}]"] if tags else []),
            *([f"connections = [{', '.join(connections)}]"] if connections else []),
            f'[target]\ncampaign = "Northside hospitals"\nentity_type = "{entity_type}"\n[fields]',
            *(f"{COLUMNS[one]} = {{ {rule(one)} }}" for one in columns if one in COLUMNS),
            more,
        ]
    )


def send(lab, rows, **options):
    return lab.upload(rows, recipe_for(rows, **options))


def wizard_for(lab, rows, **options):
    return lab.wizard(rows, recipe_for(rows, **options))


def tag_names(account, who):
    return sorted(tag.name for tag in account.tags(who))


def sites(account, who):
    """The active connections, as the other end's name and the connection's tags."""
    person = account.entity(who)
    active = [one for one in account.connections(person) if not one.inactive]
    return {one.other(person).name: tag_names(account, one) for one in active}


def add_crowd(account, size, shifts=(), departments=()):
    for number in range(size):
        person = account.add_entity(
            given_name=f"Given{number}",
            family_name=f"Family{number}",
            identifiers=[f"custom_id_1:C{number}"],
            emails=[f"c{number}@example.org"],
        )
        for field, responses in (("Rota", shifts), ("Department", departments)):
            if responses:
                account.tag(person, "Job", field, responses[number % len(responses)])


def bodies(lab):
    return [json.loads(call.body) for call in lab.server.calls.writes() if call.body]


def spoil_writes(lab, kind, *, after, numbers=(1,), path=""):
    """Spoil the writes with these numbers, among those whose method and path fit `path`."""
    seen = count(1)

    def interfere(call):
        if call.write and re.search(path, f"{call.method} {call.path}") and next(seen) in numbers:
            return Fault(kind, after)
        return None

    lab.server.interfere = interfere
