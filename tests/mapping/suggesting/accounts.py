"""Fields as each service describes them."""

from rowlift_core.mapping.fields import Field, Holds, Kind
from tests.mapping.suggesting.exports import CONTACT


def named(*names, **details):
    return [Field(name=name, label=name, **details) for name in names]


def tag(section, name, *allowed):
    return Field(
        name=f"tag/{section}/{name}",
        label=f"{section} › {name}",
        kind=Kind.CHOICE,
        allowed=allowed,
        holds=Holds.SEVERAL,
    )


# The near misses come first, so that no test passes by the order of the fields.
MARKETO = [
    Field(name="id", label="Id", kind=Kind.INTEGER),
    Field(name="billingStreet", label="Billing Address"),
    Field(name="billingCity", label="Billing City"),
    Field(name="mainPhone", label="Main Phone"),
    Field(name="site", label="Site"),
    Field(name="leadRole", label="Role"),
    Field(name="inferredCompany", label="Inferred Company"),
    Field(name="inferredCity", label="Inferred City"),
    Field(name="inferredStateRegion", label="Inferred State Region"),
    Field(name="emailInvalid", label="Email Invalid", kind=Kind.BOOLEAN),
    Field(name="doNotCall", label="Do Not Call", kind=Kind.BOOLEAN),
    Field(name="unsubscribedReason", label="Unsubscribed Reason"),
    Field(name="unsubscribed", label="Unsubscribed", kind=Kind.BOOLEAN, opt_out=True),
    Field(name="leadSource", label="Person Source"),
    Field(name="managerEmail", label="Manager Email", kind=Kind.EMAIL),
    Field(name="Shirt_Size__c", label="T-shirt size"),
    Field(name="renewalDate", label="Renewal Date", kind=Kind.DATE),
    Field(name="program/status", label="Program status", kind=Kind.CHOICE, allowed=("Invited", "Attended", "No Show")),
    *CONTACT.values(),
]

MARKETING_CLOUD = [
    *named("SubscriberKey", key=True, required=True),
    *named("EmailAddress", kind=Kind.EMAIL),
    *named("FNAME", "Last_Name", "Zip", "LoyaltyTier"),
    *named("Mobile", kind=Kind.PHONE),
]

ACTION_BUILDER = [
    Field(name="action_builder", label="Action Builder ID", key=True),
    Field(name="custom_id_1", label="Custom ID 1", key=True),
    Field(name="given_name", label="First name", required_if_new=True),
    Field(name="additional_name", label="Middle name"),
    Field(name="family_name", label="Last name"),
    Field(name="address_line_1", label="Address line 1"),
    Field(name="address_line_2", label="Address line 2"),
    Field(name="locality", label="City"),
    Field(name="region", label="State", kind=Kind.STATE),
    Field(name="postal_code", label="Postal code"),
    Field(name="work_phone", label="Work phone", kind=Kind.PHONE),
    Field(name="home_phone", label="Home phone", kind=Kind.PHONE),
    Field(name="mobile_phone", label="Mobile phone", kind=Kind.PHONE),
    Field(name="work_email", label="Work email", kind=Kind.EMAIL),
    Field(name="home_email", label="Home email", kind=Kind.EMAIL),
    Field(name="birthdate", label="Date of birth", kind=Kind.DATE),
    Field(name="language", label="Language", kind=Kind.LANGUAGE),
    tag("Job", "Rota", "Day shift", "Night shift"),
    tag("Job", "Ward", "Oncology", "Surgery"),
    tag("Union", "Signed card", "Yes", "No"),
    Field(name="connection/Worksite/name/1", label="Worksite (by name)"),
]
