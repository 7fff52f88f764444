"""Labelled export layouts, cells to fill them with, and the scoring of a matcher on them."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.suggesting.suggest import suggest

SHARED_LAYOUTS = Path(__file__).parents[4] / "shared" / "inputs" / "headers.json"

# By the labels that layout files use.
CONTACT = {
    "email": Field(name="email", label="Email Address", kind=Kind.EMAIL, key=True),
    "salutation": Field(name="salutation", label="Salutation"),
    "first_name": Field(name="firstName", label="First Name"),
    "middle_name": Field(name="middleName", label="Middle Name"),
    "last_name": Field(name="lastName", label="Last Name"),
    "title": Field(name="title", label="Job Title"),
    "company": Field(name="company", label="Company Name"),
    "industry": Field(name="industry", label="Industry"),
    "website": Field(name="website", label="Website"),
    "phone": Field(name="phone", label="Phone Number"),
    "mobile_phone": Field(name="mobilePhone", label="Mobile Phone Number"),
    "fax": Field(name="fax", label="Fax Number"),
    "street": Field(name="address", label="Address"),
    "city": Field(name="city", label="City"),
    "state": Field(name="state", label="State"),
    "postal_code": Field(name="postalCode", label="Postal Code"),
    "country": Field(name="country", label="Country"),
    "date_of_birth": Field(name="dateOfBirth", label="Date of Birth", kind=Kind.DATE),
}

# Each "#" becomes a digit.
CELLS = {
    "email": "ines##@example.org|o.haddad#@example.com|wei###@mail.example.net",
    "salutation": "Mr.|Ms.|Mrs|Dr.",
    "first_name": "Ines|Omar|Wei|Mary Ann|José|Priya|Tom",
    "middle_name": "A|Lee|M.|Rose|J",
    "last_name": "Okafor|Haddad|Chen|O'Neill|García López|Müller",
    "full_name": "Ines Okafor|Omar Haddad|Wei Chen|Mary Ann O'Neill|José García",
    "title": "Nurse|Head of Sales|Data Analyst|Welder|Office Manager|Paralegal",
    "company": "Alder Foods|Northwind|Harbor Labs Inc.|Contoso|Brightline LLC",
    "industry": "Healthcare|Retail|Software|Education",
    "website": "https://www.example.org|example.com|www.example.net",
    "url": "https://example.org/p/#####",
    "phone": "(312) 555-01##|312-555-01##|+1 773 555 01##",
    "mobile_phone": "+1415555####|415.555.01##",
    "fax": "312-555-01##",
    "street": "1# Alder Row|4## Main St|2# Harbor Ave Apt #",
    "city": "Joliet|San Antonio|Dayton|Lyon|Köln",
    "state": "IL|TX|Ohio|CA|New York",
    "postal_code": "6####|0####",
    "country": "United States|US|Canada|Germany|France",
    "date_of_birth": "19##-04-1#|19##-11-2#",
    "date": "2026-05-1#|2026-03-2# 09:1#:00",
    "id": "1######|A#####",
    "integer": "#|1#|2##",
    "yes_no": "Yes|No",
    "word": "Alpha|General|Blue|Standard|North",
    "sentence": "Asked for a call next week|Met at the spring fair|Wants to hear more about it.",
    "empty": "",
}


def table(kinds, rows=30):
    """A file whose columns, by header, hold a kind of cell or the values that are listed between bars."""
    chance = random.Random(4)

    def cell(kind):
        pattern = chance.choice(CELLS.get(kind, kind).split("|"))
        return "".join(str(chance.randrange(10)) if sign == "#" else sign for sign in pattern)

    return pa.table(
        {header: pa.array([cell(kind) for _ in range(rows)], pa.string()) for header, kind in kinds.items()}
    )


def applied(cells, fields):
    return [(column, s.match.field) for s in suggest(cells, fields) if s.sure for column in s.match.rule.sources]


@dataclass
class Score:
    columns: int = 0
    with_field: int = 0
    missed: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)

    @property
    def found_share(self):
        return 1 - len(self.missed) / self.with_field

    @property
    def wrong_share(self):
        return len(self.wrong) / self.columns


def score(path, matcher=applied):
    """`matcher` gives the pairs of header and field name that it would apply."""
    total = Score()
    for layout in json.loads(path.read_text(encoding="utf-8")):
        columns = {}
        for column in layout["columns"]:
            header = column["header"]
            columns[f"{header} ({len(columns)})" if header in columns else header] = column
        pairs = matcher(table({header: each["kind"] for header, each in columns.items()}), list(CONTACT.values()))
        for header, column in columns.items():
            got = {name for source, name in pairs if source == header}
            right = {CONTACT[column["field"]].name} if column["field"] in CONTACT else set()
            total.columns += 1
            total.with_field += len(right)
            if right - got:
                total.missed.append(f"{layout['name']}: {header} is {column['field']}")
            if got - right and column["field"] != "any":
                total.wrong.append(f"{layout['name']}: {header} is not {', '.join(sorted(got - right))}")
    return total
