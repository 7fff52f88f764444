"""Seeded, invented contact files, kept between runs.

They are made in another process: a child's peak memory starts from its parent's, which must stay small.
"""

import json
import sys

from tests.benchmarks.harness import SCRATCH, measure

LEADS = {
    "email": "Email",
    "firstName": "First",
    "lastName": "Last",
    "company": "Company",
    "title": "Title",
    "phone": "Phone",
    "city": "City",
    "postalCode": "Zip",
    "leadScore": "Score",
    "annualRevenue": "Amount",
    "dateOfBirth": "Born",
    "wantsDemo": "Opted in",
}
SIGNUPS = {
    "SubscriberKey": "Id",
    "EmailAddress": "Email",
    "FirstName": "First",
    "LastName": "Last",
    "Phone": "Phone",
    "City": "City",
    "Tickets": "Score",
    "AmountPaid": "Amount",
    "SignupDate": "Born",
    "OptedIn": "Opted in",
    "Source": "Title",
    "Notes": "Company",
}


def contacts(rows, fields, suffix=".csv", **shape):
    """A file with a column for each of `fields`. `shape` is passed to `making.table`."""
    name = "-".join(
        map(str, ["contacts", rows, next(iter(fields)), *(f"{key}{value}" for key, value in shape.items())])
    )
    path = SCRATCH / f"{name}{suffix}"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        order = json.dumps({"rows": rows, "columns": list(fields.values()), **shape})
        measure([sys.executable, "-m", "tests.benchmarks.making", path, order], expect=(0,))
    return path


def text_file(name, text):
    SCRATCH.mkdir(exist_ok=True)
    (SCRATCH / name).write_text(text, encoding="utf-8")
    return SCRATCH / name


def recipe(service, fields, target="", top="", more=""):
    lines = "".join(f'{field} = {{ column = "{column}" }}\n' for field, column in fields.items())
    return text_file(
        f"{service}.toml", f'version = 1\nservice = "{service}"\n{top}\n[target]\n{target}\n[fields]\n{lines}{more}'
    )


def leads_recipe(**options):
    return recipe("marketo", LEADS, **options)


def signups_recipe(target="", **options):
    return recipe("marketing-cloud", SIGNUPS, f'data_extension = "concert-signups"\n{target}', **options)


def roster(people, changed=0):
    """People with two tag columns, of whom every twentieth has another shift when `changed`."""
    shifts, departments = (
        ["Day shift", "Night shift", "Weekend shift"],
        ["Emergency", "Maternity", "Radiology", "Surgery"],
    )
    lines = (
        f"B{n:05},Ana{n},Roy,ana{n}@example.org,312-{200 + n // 100}-01{n % 100:02},"
        f"{shifts[(n + changed * (n % 20 == 0)) % 3]},{departments[n % 4]}\n"
        for n in range(people)
    )
    return text_file(
        f"roster-{people}-{changed}.csv", "Badge,First,Last,Email,Cell,Shift,Department\n" + "".join(lines)
    )


def roster_recipe(*, tagged):
    fields = {
        "custom_id_1": "Badge",
        "given_name": "First",
        "family_name": "Last",
        "home_email": "Email",
        "mobile_phone": "Cell",
    }
    tags = "".join(
        f'[[tags]]\nsection = "Job"\nfield = "{field}"\ncolumn = "{column}"\n'
        for field, column in (("Rota", "Shift"), ("Department", "Department"))
    )
    return recipe("action-builder", fields, 'campaign = "Northside hospitals"', more=tags * tagged)
