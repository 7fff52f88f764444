"""The sample account's data extensions. Everything here is invented."""

from rowlift_core.practice.marketing_cloud.columns import Column
from rowlift_core.practice.wire import Json

MAIN_UNIT = 510004321
SECOND_UNIT = 510004322

SIGNUP_COLUMNS = (
    Column("SubscriberKey", length=50, key=True),
    Column("EmailAddress", "EmailAddress", required=True),
    Column("FirstName", length=50),
    Column("LastName", length=50),
    Column("Phone", "Phone"),
    Column("City", length=40),
    Column("Tickets", "Number"),
    Column("AmountPaid", "Decimal", length=8, scale=2),
    Column("SignupDate", "Date"),
    Column("OptedIn", "Boolean"),
    Column("Locale", "Locale"),
    Column("Source", length=30, default="Import"),
    Column("Notes"),
)
SEAT_COLUMNS = (
    Column("ConcertCode", length=20, key=True),
    Column("Seat", length=10, key=True),
    Column("SubscriberKey", length=50),
    Column("Price", "Decimal", length=6, scale=2),
)
SCAN_COLUMNS = (
    Column("SubscriberKey", length=50),
    Column("Door", length=20),
    Column("ScannedAt", "Date", default="now"),
)
DONOR_COLUMNS = (
    Column("DonorId", length=50, key=True),
    Column("Email", "EmailAddress"),
    Column("Town", length=40),
    Column("Gift", "Decimal", length=10, scale=2),
)

SEATS: tuple[Json, ...] = (
    {"ConcertCode": "SPRING", "Seat": "A1", "SubscriberKey": "00101", "Price": "49.75"},
    {"ConcertCode": "SPRING", "Seat": "A2", "SubscriberKey": "00101", "Price": "49.75"},
)
SCANS: tuple[Json, ...] = ({"SubscriberKey": "00101", "Door": "North", "ScannedAt": "2026-05-04T18:30:00"},)
DONORS: tuple[Json, ...] = ({"DonorId": "D-1", "Email": "odile.ferreira@example.org", "Town": "Ames", "Gift": "250"},)

_SUBSCRIBERS = (
    ("Anneliese", "Okonkwo", "Evanston", 2),
    ("Bartholomew", "Quintero", "Oak Park", 1),
    ("Celeste", "Haraldsen", "Skokie", 4),
    ("Dmitri", "Fontaine", "Berwyn", 2),
    ("Esperanza", "Whitlock", "Cicero", 3),
    ("Farid", "Brannigan", "Wilmette", 1),
    ("Gwendolyn", "Takahara", "Elmhurst", 2),
    ("Horatio", "Vasquez", "Niles", 2),
)


def signups() -> list[Json]:
    return [
        {
            "SubscriberKey": f"{100 + number:05}",
            "EmailAddress": f"{first}.{last}@example.org".lower(),
            "FirstName": first,
            "LastName": last,
            "Phone": f"184755501{number:02}",
            "City": city,
            "Tickets": tickets,
            "AmountPaid": 49.75 * tickets,
            "SignupDate": f"2026-05-{number + 12}",
            "OptedIn": True,
            "Locale": "en-US",
            "Source": "Box office",
        }
        for number, (first, last, city, tickets) in enumerate(_SUBSCRIBERS, 1)
    ]
