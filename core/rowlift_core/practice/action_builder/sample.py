"""The sample organization. Everything here is invented."""

from typing import NamedTuple

CAMPAIGN = "Northside hospitals"
SECOND_CAMPAIGN = "Lakeshore schools"
ARCHIVED_CAMPAIGN = "Contract vote 2024"
UNIVERSAL_SECTION = "Membership"


class SampleField(NamedTuple):
    section: str
    name: str
    responses: tuple[str, ...]
    type: str = "standard"
    multiple: bool = False
    belongs_to: str = "Person"


FIELDS = (
    SampleField("Job", "Rota", ("Day shift", "Night shift", "Weekend shift")),
    SampleField("Job", "Department", ("Emergency", "Maternity", "Radiology", "Surgery")),
    SampleField("Job", "Pay", ("Hourly pay",), "number"),
    SampleField("Job", "Start date", ("Hired on",), "date"),
    SampleField("Organizing", "Issues", ("Pay", "Staffing", "Safety", "Scheduling"), multiple=True),
    SampleField("Organizing", "Notes", ("Conversation",), "notes", multiple=True),
    SampleField(UNIVERSAL_SECTION, "Status", ("Member", "Not yet a member")),
    SampleField("Site", "Kind", ("Hospital", "Clinic"), belongs_to="Worksite"),
    SampleField("Site link", "Role", ("Member", "Steward"), belongs_to="People + Worksites"),
)

WORKSITES = ("Alder General", "Birchwood Clinic", "Cedar Point Hospital")

PEOPLE = (
    ("Rosalind", "Achebe", "Day shift", "Alder General", "Steward"),
    ("Mateo", "Kowalczyk", "Night shift", "Alder General", "Member"),
    ("Thandiwe", "Bergstrom", "Day shift", "Birchwood Clinic", "Member"),
    ("Augustin", "Rahimi", "Weekend shift", "Cedar Point Hospital", "Member"),
    ("Philippa", "Nguyen", "Night shift", "Cedar Point Hospital", "Steward"),
    ("Leopold", "Santangelo", "Day shift", "Birchwood Clinic", "Member"),
)
