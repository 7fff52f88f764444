"""The sample account's fields and people. Everything here is invented."""

from types import MappingProxyType

from rowlift_core.practice.marketo.fields import Field, Record

_TIMES = (
    Field("createdAt", "Created At", "datetime", read_only=True),
    Field("updatedAt", "Updated At", "datetime", read_only=True),
)
OBJECT_SYSTEM_FIELDS = (*_TIMES, Field("marketoGUID", "Marketo GUID", length=36, read_only=True))

_LEAD_FIELDS = (
    Field("id", "Id", "integer", read_only=True),
    Field("email", "Email Address", "email"),
    Field("salutation", "Salutation"),
    Field("firstName", "First Name"),
    Field("middleName", "Middle Name"),
    Field("lastName", "Last Name"),
    Field("title", "Job Title"),
    Field("department", "Department"),
    Field("company", "Company Name"),
    Field("phone", "Phone Number", "phone"),
    Field("mobilePhone", "Mobile Phone Number", "phone"),
    Field("fax", "Fax Number", "phone"),
    Field("website", "Website", "url"),
    Field("address", "Address", "text"),
    Field("city", "City"),
    Field("state", "State"),
    Field("postalCode", "Postal Code"),
    Field("country", "Country"),
    Field("industry", "Industry"),
    Field("annualRevenue", "Annual Revenue", "currency"),
    Field("numberOfEmployees", "Num Employees", "integer"),
    Field("dateOfBirth", "Date of Birth", "date"),
    Field("leadSource", "Lead Source"),
    Field("leadStatus", "Lead Status"),
    Field("leadScore", "Lead Score", "integer"),
    Field("unsubscribed", "Unsubscribed", "boolean"),
    Field("unsubscribedReason", "Unsubscribed Reason", "text"),
    Field("doNotCall", "Do Not Call", "boolean"),
    Field("doNotCallReason", "Do Not Call Reason", "text"),
    Field("leadPartitionId", "Person Partition", "reference", read_only=True),
    *_TIMES,
    Field("customerNumber", "Customer Number", length=20, custom=True),
    Field("badgeNumber", "Badge Number", "integer", custom=True),
    Field("billingEmail", "Billing Email", "email", custom=True),
    Field("assistantPhone", "Assistant Phone", "phone", custom=True),
    Field("portfolioUrl", "Portfolio URL", "url", custom=True),
    Field("boothNotes", "Booth Notes", "text", custom=True),
    Field("engagementScore", "Engagement Score", "score", custom=True),
    Field("discountRate", "Discount Rate", "percent", custom=True),
    Field("satisfaction", "Satisfaction", "float", custom=True),
    Field("lifetimeValue", "Lifetime Value", "currency", custom=True),
    Field("wantsDemo", "Wants Demo", "boolean", custom=True),
    Field("renewalDate", "Renewal Date", "date", custom=True),
    Field("lastVisitAt", "Last Visit At", "datetime", custom=True),
    Field("originalCampaign", "Original Campaign", custom=True, blocks_updates=True),
    Field("greetingLine", "Greeting Line", "formula", read_only=True, custom=True),
)
LEAD_FIELDS = MappingProxyType({field.name: field for field in _LEAD_FIELDS})

MEMBER_FIELDS = (
    Field("leadId", "Lead Id", "integer", read_only=True),
    Field("programId", "Program Id", "integer", read_only=True),
    Field("statusName", "Status", read_only=True),
    Field("reachedSuccess", "Success", "boolean", read_only=True),
    Field("membershipDate", "Member Date", "datetime", read_only=True),
    Field("registrationCode", "Registration Code", length=100),
    Field("mealChoice", "Meal Choice", custom=True),
)

TICKET_FIELDS = (
    Field("eventCode", "Event Code"),
    Field("ticketNo", "Ticket No"),
    Field("holderEmail", "Holder Email", "email"),
    Field("seat", "Seat", length=10),
    Field("price", "Price", "currency"),
    Field("purchasedOn", "Purchased On", "date"),
    Field("checkedIn", "Checked In", "boolean"),
)

STATUSES = MappingProxyType({"Not in Program": 0, "Invited": 10, "Registered": 20, "No Show": 30, "Attended": 40})

_PEOPLE = (
    ("Marisol", "Achterberg", "Operations Manager", "Bluefern Logistics", "Joliet", "IL", 35),
    ("Tobias", "Nakagawa", "Buyer", "Harrow & Finch", "Madison", "WI", 12),
    ("Priyanka", "Oyelaran", "Marketing Coordinator", "Quillstone Press", "Dayton", "OH", 48),
    ("Declan", "Varga", "Facilities Lead", "Tamarack Clinics", "Duluth", "MN", 5),
    ("Yusuf", "Lindqvist", "Analyst", "Copperleaf Energy", "Peoria", "IL", 22),
    ("Noor", "Castellano", "Office Manager", "Wrenfield Schools", "Lansing", "MI", 17),
    ("Hollis", "Abernathy", "Owner", "Abernathy Cycles", "Ames", "IA", 60),
    ("Ingrid", "Mbeki", "Purchasing Director", "Saltmarsh Foods", "Toledo", "OH", 41),
    ("Caspian", "Delacroix", "Engineer", "Northlight Optics", "Gary", "IN", 9),
    ("Wanda", "Thistlewood", "Events Planner", "Larkspur Hotels", "Racine", "WI", 28),
    ("Emeka", "Sorensen", "Account Manager", "Bluefern Logistics", "Joliet", "IL", 14),
    ("Lucinda", "Przybylski", "Controller", "Harrow & Finch", "Madison", "WI", 33),
)


def people() -> list[Record]:
    return [
        {
            "email": f"{first}.{last}@example.org".lower(),
            "firstName": first,
            "lastName": last,
            "title": title,
            "company": company,
            "phone": f"312-555-01{number:02}",
            "city": city,
            "state": state,
            "country": "United States",
            "leadSource": "Website",
            "leadScore": score,
            "unsubscribed": first == "Declan",
            "customerNumber": f"{number + 400:05}",
        }
        for number, (first, last, title, company, city, state, score) in enumerate(_PEOPLE, 1)
    ]
