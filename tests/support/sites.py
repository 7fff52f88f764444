"""The three services behind one face, for the tests that every connector must pass.

A person is known by a number. Each has a `trait`, a value that an upload can replace, and a `spare` one that
starts out empty.
"""


class Site:
    header = ("Key", "Email", "First", "Trait", "Spare")
    limit = None  # calls, seconds, at once

    def __init__(self, server):
        self.server = server

    def row(self, number, trait=0, spare=""):
        return [f"K{number:04}", f"person{number}@example.org", f"Ana{number}", self.traits[trait], spare]

    def file(self, *rows):
        return [self.header, *rows]

    def recipe(self, top="", target="", trait="", spare=""):
        return f'version = 1\nservice = "{self.service}"\n{top}\n[target]\n{target}\n' + self.body.format(
            trait=trait and f", {trait}", spare=spare and f", {spare}", tag=trait
        )

    def trait(self, number):
        (record,) = self.records(number)
        return record["trait"]

    def spare(self, number):
        (record,) = self.records(number)
        return record["spare"]

    def assert_within_limits(self):
        calls, seconds, at_once = self.limit
        log = self.server.calls
        assert not any(call.over_limit for call in log)
        assert log.busiest(self.service, seconds) <= calls
        assert log.peak_concurrency[self.service] <= at_once


class Marketo(Site):
    service = "marketo"
    limit = (50, 20, 5)
    traits = ("Nurse", "Porter", "Cook")
    body = """
[fields]
email = {{ column = "Email" }}
firstName = {{ column = "First" }}
title = {{ column = "Trait"{trait} }}
city = {{ column = "Spare"{spare} }}
"""

    @property
    def account(self):
        return self.server.marketo

    def seed(self, number, trait=0):
        self.account.add_lead(email=f"person{number}@example.org", firstName=f"Ana{number}", title=self.traits[trait])

    def edit(self, number, trait):
        self.account.edit_lead(f"person{number}@example.org", title=self.traits[trait])

    def records(self, number):
        leads = self.account.find_leads(f"person{number}@example.org")
        return [{"trait": lead.get("title"), "spare": lead.get("city")} for lead in leads]


class MarketingCloud(Site):
    service = "marketing-cloud"
    limit = (2500, 60, 100)
    traits = ("Okafor", "Lind", "Roy")
    body = """data_extension = "concert-signups"
[fields]
SubscriberKey = {{ column = "Key" }}
EmailAddress = {{ column = "Email" }}
FirstName = {{ column = "First" }}
LastName = {{ column = "Trait"{trait} }}
City = {{ column = "Spare"{spare} }}
"""

    @property
    def account(self):
        return self.server.marketing_cloud

    def seed(self, number, trait=0):
        names = ("SubscriberKey", "EmailAddress", "FirstName", "LastName")
        self.account.put_rows("concert-signups", [dict(zip(names, self.row(number, trait), strict=False))])

    def edit(self, number, trait):
        self.account.put_rows("concert-signups", [{"SubscriberKey": f"K{number:04}", "LastName": self.traits[trait]}])

    def records(self, number):
        rows = (row for row in self.account.rows("concert-signups") if row["SubscriberKey"] == f"K{number:04}")
        return [{"trait": row["LastName"], "spare": row["City"]} for row in rows]


class ActionBuilder(Site):
    service = "action-builder"
    limit = (4, 1, 4)
    traits = ("Day shift", "Night shift", "Weekend shift")
    body = """campaign = "Northside hospitals"
[fields]
custom_id_1 = {{ column = "Key" }}
home_email = {{ column = "Email" }}
given_name = {{ column = "First" }}
[[tags]]
section = "Job"
field = "Rota"
column = "Trait"
{tag}
[[tags]]
section = "Job"
field = "Department"
column = "Spare"
"""

    @property
    def account(self):
        return self.server.action_builder

    def seed(self, number, trait=0):
        key, email, first, *_ = self.row(number)
        self.account.add_entity(given_name=first, identifiers=[f"custom_id_1:{key}"], emails=[email])
        self.edit(number, trait)

    def edit(self, number, trait):
        self.account.tag(f"Ana{number}", "Job", "Rota", self.traits[trait])

    def records(self, number):
        def tagged(person, field):
            return "; ".join(tag.name for tag in self.account.tags(person) if tag.field == field) or None

        people = (one for one in self.account.people() if one.details.get("given_name") == f"Ana{number}")
        return [{"trait": tagged(one, "Rota"), "spare": tagged(one, "Department")} for one in people]


SITES = {kind.service: kind for kind in (Marketo, MarketingCloud, ActionBuilder)}
# Valid in the spare field of every service.
SPARE = "Surgery"
