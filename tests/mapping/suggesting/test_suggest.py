import random

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowlift_core.columns import repeated
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.suggesting.suggest import suggest
from tests.mapping.suggesting.accounts import ACTION_BUILDER, MARKETING_CLOUD, MARKETO, named, tag
from tests.mapping.suggesting.exports import CELLS, SHARED_LAYOUTS, score, table


def rules(kinds, fields=MARKETO, **options):
    return {s.match.field: s.match.rule for s in suggest(table(kinds), fields, **options) if s.sure}


def filled(kinds, fields=MARKETO, **options):
    return {field: rule.column for field, rule in rules(kinds, fields, **options).items()}


def offered(kinds, fields=MARKETO, **options):
    return {s.match.field for s in suggest(table(kinds), fields, **options) if not s.sure}


def test_real_exports_are_matched():
    if not SHARED_LAYOUTS.exists():
        pytest.skip("the labelled export layouts are not beside this checkout")
    result = score(SHARED_LAYOUTS)
    assert result.found_share >= 0.95, result.missed
    assert result.wrong_share <= 0.01, result.wrong


@pytest.mark.parametrize(
    ("header", "kind", "field"),
    [
        ("E-Mail-Adresse (privat)", "email", "email"),
        ("CONTACTEMAILADDRESS", "email", "email"),
        ("Emial", "email", "email"),
        ("Login", "email", "email"),
        ("3. What's your work e-mail? We will send the slides there.", "email", "email"),
        ("Thanks! What is your first name?", "first_name", "firstName"),
        ("Full name: last name", "last_name", "lastName"),
        ("College or company", "company", "company"),
        ("Phone (with area code)", "phone", "phone"),
        ("Anschrift", "Hauptstr. 1#, 10115 Berlin", "address"),
        ("Frist name", "first_name", "firstName"),
        ("Name (Last)", "last_name", "lastName"),
        ("PRÉNOM DU CLIENT", "first_name", "firstName"),
        ("Guest surname", "last_name", "lastName"),
        ("Rechnungspostleitzahl", "postal_code", "postalCode"),
        ("Strasse geschaeftlich", "street", "address"),
        ("Núm. de celular", "mobile_phone", "mobilePhone"),
        ("Cell #", "mobile_phone", "mobilePhone"),
        ("Telephone", "phone", "phone"),
        ("Home", "phone", "phone"),
        ("Work number", "312555####", "phone"),
        ("Teléfono / Celular", "phone", "phone"),
        ("Teléfono móvil", "phone", "mobilePhone"),
        ("Mail address", "Alder Row|The Old Mill", "address"),
        ("Street or PO box", "street", "address"),
        ("Zip+4", "60###-####", "postalCode"),
        ("Industry type", "industry", "industry"),
        ("Fax phone no.", "fax", "fax"),
        ("Title", "title", "title"),
        ("Title", "salutation", "salutation"),
        ("Role", "title", "title"),
        ("Estado", "Jalisco|Sonora|Oaxaca", "state"),
        ("Region", "state", "state"),
        ("Address", "email", "email"),
        ("Town", "city", "city"),
        ("xx_city", "city", "city"),
        ("Who do you work for?", "company", "company"),
        ("Company web address", "website", "website"),
        ("D.O.B.", "date_of_birth", "dateOfBirth"),
        ("Email", "ines#@example.org|none given|ines at example", "email"),
        ("Zip", "empty", "postalCode"),
        ("Email Opt Out", "yes_no", "unsubscribed"),
        ("Do not email", "1|0", "unsubscribed"),
        ("Lead source", "word", "leadSource"),
        ("shirt size", "S|M|L", "Shirt_Size__c"),
        ("E-mail of manager", "email", "managerEmail"),
        ("Date of renewal", "date", "renewalDate"),
        ("Marketo ID", "integer", "id"),
        ("Attendance", "attended|No show", "program/status"),
    ],
)
def test_a_column_gets_its_field(header, kind, field):
    assert filled({header: kind}) == {field: header}


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("Manager Name", "full_name"),
        ("Robot name", "full_name"),
        ("Spouse first name", "first_name"),
        ("Florist's email", "email"),
        ("Emergency contact phone", "phone"),
        ("Florist phone", "phone"),
        ("Phone (assistant)", "phone"),
        ("Phone country code", "integer"),
        ("Email status", "word"),
        ("Email", "yes_no"),
        ("Mobile", "yes_no"),
        ("Last email", "date"),
        ("Second email", "email"),
        ("Employer city", "city"),
        ("City of birth", "city"),
        ("Birth day", "1#|#"),
        ("IP address", "10.20.30.1#"),
        ("Address 2", "street"),
        ("County", "Cook|Will|Kane"),
        ("State", "active|disabled"),
        ("Estado", "Pagado|En curso|Anulado"),
        ("Region", "EMEA|APAC|LATAM"),
        ("Title", "Moby Dick|Emma|Dubliners"),
        ("Invoice title", "title"),
        ("Office name", "full_name"),
        ("City (place of birth)", "city"),
        ("Town where you were born", "city"),
        ("Venue city/town", "city"),
        ("Venue/City", "city"),
        ("Zip+4", "####"),
        ("Member number", "###-###-####"),
        ("Location name", "company"),
        ("Name", "Asked for a call next week|Met at the big spring fair"),
        ("Salutation", "Dear Ines|Dear Omar|Hi Wei"),
        ("Company size", "1-10|11-50"),
        ("Employed", "company"),
        ("URL", "url"),
        ("Name", "1###"),
        ("Opt in", "yes_no"),
        ("Subscribed", "yes_no"),
        ("Email opt-in", "yes_no"),
        ("Not unsubscribed", "yes_no"),
        ("SMS opt out", "yes_no"),
        ("Mail opt out", "yes_no"),
        ("Unsubscribe date", "date"),
        ("id", "integer"),
        ("Record ID", "integer"),
        ("Status", "Paid|Refunded"),
        ("Renewal date", "word"),
        ("Sex", "M|M|M|F"),
    ],
)
def test_a_near_miss_is_not_applied(header, kind):
    assert filled({header: kind}) == {}


def test_an_unsure_match_is_offered_with_its_doubt():
    (suggestion,) = suggest(table({"id": "integer"}), MARKETO)
    assert (suggestion.match.field, suggestion.sure) == ("id", False)
    assert "another system" in suggestion.reason
    assert offered({"Renewl dat": "date"}) == {"renewalDate"}


def test_the_main_column_wins_wherever_it_stands():
    kinds = {"Email 2": "email", "Buyer email": "email", "Work email": "email", "Email": "email"}
    assert filled(kinds) == {"email": "Email"}
    assert filled({"Email": "empty", "Work email": "email"}) == {"email": "Work email"}
    assert filled({"Email": "empty", "Trustee": "email"}) == {"email": "Email"}


def test_an_address_is_not_made_from_two():
    kinds = {"Shipping city": "city", "Shipping zip": "postal_code", "Home street": "street", "Home city": "city"}
    assert filled(kinds) == {"address": "Home street", "city": "Home city"}
    assert offered(kinds) == {"postalCode"}
    assert filled({"Mailing address": "street", "City": "city", "Zip": "postal_code"})["address"] == "Mailing address"


def test_a_municipality_does_not_break_up_the_home_address():
    kinds = {"Municipality": "city", "Res street": "street", "Res city": "city", "Zip": "postal_code"}
    assert filled(kinds) == {"address": "Res street", "city": "Res city", "postalCode": "Zip"}


def test_a_region_is_the_state_between_the_city_and_the_postal_code():
    assert filled({"City": "city", "Region": "Kent|Fife", "Postcode": "postal_code"})["state"] == "Region"
    assert "state" not in filled({"City": "city", "Region": "EMEA|APAC", "Country": "country"})


@pytest.mark.parametrize("rival", ["Account Name", "Organization", "Employer"])
def test_a_custom_field_does_not_displace_the_standard_one(rival):
    assert filled({"Firma": "company"}, [*named(rival), *MARKETO]) == {"company": "Firma"}


def test_a_target_with_one_address_and_one_landline_takes_any():
    fields = named("MailingCity", "BusinessPhone", "MobilePhone")
    assert filled({"Home city": "city", "Phone": "phone"}, fields) == {
        "MailingCity": "Home city",
        "BusinessPhone": "Phone",
    }
    assert filled({"Home phone": "phone"}, fields) == {}


def test_a_vague_field_name_is_clear_beside_its_companions():
    kinds = {"Forename": "first_name", "Province": "state", "Website": "website"}
    assert filled(kinds, named("First", "Last", "Region", "Postcode", "URL", "Company")) == {
        "First": "Forename",
        "Region": "Province",
        "URL": "Website",
    }
    assert filled(kinds, named("First", "Region", "URL")) == {}


def test_a_billing_city_is_the_city_only_when_there_is_no_other():
    assert filled({"Billing city": "city"}) == {"billingCity": "Billing city", "city": "Billing city"}
    assert filled({"Billing city": "city", "City": "city"}) == {"billingCity": "Billing city", "city": "City"}


def test_a_field_like_the_main_one_takes_only_a_column_of_its_name():
    assert filled({"Phone": "phone", "Home phone": "phone"}) == {"phone": "Phone"}
    assert filled({"Main phone": "phone", "Tel": "phone"}) == {"mainPhone": "Main phone", "phone": "Tel"}
    assert filled({"Occupation": "title"}, named("JobTitle", "Occupation")) == {"Occupation": "Occupation"}


def test_the_word_for_the_files_people_is_learnt_from_its_headers():
    kinds = {"Rower first name": "first_name", "Rower last name": "last_name", "Rower city": "city"}
    others = {"Boat name": "word", "Cox city": "city", "Lane": "integer"}
    assert filled(kinds | others) == {
        "firstName": "Rower first name",
        "lastName": "Rower last name",
        "city": "Rower city",
    }
    assert filled({"First name": "first_name", "Rower name": "full_name", "Rower email": "email"}) == {
        "firstName": "First name"
    }


def test_a_bare_name_is_the_part_that_is_missing():
    assert filled({"Nom": "last_name", "Prénom": "first_name"})["lastName"] == "Nom"
    assert filled({"Nombre": "Juan Carlos|Ana María", "Apellidos": "last_name"})["firstName"] == "Nombre"
    assert filled({"Nom": "Test#", "Prénom": "Test#"})["lastName"] == "Nom"


def test_a_full_name_is_split_only_for_parts_that_have_no_column():
    first, last = Rule(column="Name", part="first"), Rule(column="Name", part="last")
    assert rules({"Name": "full_name"}) == {"firstName": first, "lastName": last}
    assert rules({"Name": "full_name", "First name": "first_name"}) == {
        "firstName": Rule(column="First name"),
        "lastName": last,
    }
    assert filled({"Name": "full_name", "First": "first_name", "Last": "last_name"}) == {
        "firstName": "First",
        "lastName": "Last",
    }
    assert filled({"Name": "Harbor Labs Inc.|Brightline LLC"}) == {"company": "Name"}


@pytest.mark.parametrize(
    "header", ["Attendee", "Name (first, last)", "Full name (first, middle, last)", "Nom et prénom"]
)
def test_full_names_under_other_headers(header):
    assert {rule.part for rule in rules({header: "full_name"}).values()} == {"first", "last"}


def test_a_full_name_stays_whole_where_there_is_a_field_for_it():
    assert rules({"Name": "full_name"}, named("FirstName", "LastName", "FullName")) == {"FullName": Rule(column="Name")}


def test_parts_are_joined_for_a_field_that_takes_the_whole():
    assert rules({"Surname": "last_name", "Forename": "first_name"}, named("FullName")) == {
        "FullName": Rule(columns=("Forename", "Surname"))
    }
    assert rules({"Straße": "Hauptstraße|Am Markt", "Hausnummer": "integer"}) == {
        "address": Rule(columns=("Straße", "Hausnummer"))
    }


def test_a_file_without_headers_is_judged_by_its_values():
    kinds = {"Column A": "full_name", "Column B": "email", "Column C": "phone", "Column D": "id", "Column E": "state"}
    assert filled(kinds) == {"email": "Column B", "phone": "Column C"}
    assert offered(kinds) == {"firstName", "lastName", "state"}


def test_marketing_cloud_fields_are_known_by_any_name():
    kinds = {"Customer no": "id", "Correo": "email", "Given name": "first_name", "Surname": "last_name"}
    kinds |= {"Postcode": "postal_code", "Phone": "phone", "loyalty tier": "word"}
    assert filled(kinds, MARKETING_CLOUD) == {
        "EmailAddress": "Correo",
        "FNAME": "Given name",
        "Last_Name": "Surname",
        "Zip": "Postcode",
        "Mobile": "Phone",
        "LoyaltyTier": "loyalty tier",
    }
    assert offered(kinds, MARKETING_CLOUD) == {"SubscriberKey"}
    assert filled({"Contact key": "id"}, MARKETING_CLOUD) == {"SubscriberKey": "Contact key"}


def test_a_title_field_beside_a_job_title_field_is_for_salutations():
    assert filled({"Title": "title", "Prefix": "salutation"}, named("Title", "JobTitle")) == {
        "JobTitle": "Title",
        "Title": "Prefix",
    }


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ({"Email": "email", "Phone": "phone"}, {"home_email": "Email", "mobile_phone": "Phone"}),
        ({"Phone": "phone", "Cell": "phone"}, {"home_phone": "Phone", "mobile_phone": "Cell"}),
        (
            {"Office tel": "phone", "Company email": "email"},
            {"work_phone": "Office tel", "work_email": "Company email"},
        ),
        ({"Addr1": "street", "Apt": "integer"}, {"address_line_1": "Addr1", "address_line_2": "Apt"}),
        ({"Email": "email", "Email address": "email"}, {"home_email": "Email"}),
        ({"ID": "id", "Employee ID": "id"}, {}),
        ({"custom_id_1": "id"}, {"custom_id_1": "custom_id_1"}),
        ({"Shift": "night shift|Day shift"}, {"tag/Job/Rota": "Shift"}),
        ({"Units": "Oncology; Surgery|Surgery"}, {"tag/Job/Ward": "Units"}),
        ({"Signed card": "Y|N", "Voted": "yes_no"}, {"tag/Union/Signed card": "Signed card"}),
        ({"Worksite": "company"}, {"connection/Worksite/name/1": "Worksite"}),
        ({"Preferred language": "English|Spanish"}, {"language": "Preferred language"}),
    ],
)
def test_action_builder(kinds, expected):
    assert filled(kinds, ACTION_BUILDER) == expected


def test_a_record_that_is_no_person_takes_any_name():
    fields = named("Name", required_if_new=True)
    assert filled({"name": "Harbor Hospital|Alder Clinic"}, fields) == {"Name": "name"}
    assert offered({"Clinic name": "Harbor Hospital|Alder Clinic"}, fields) == {"Name"}


def test_values_that_two_tags_allow_are_offered_for_both():
    fields = [tag("Job", "Now", "Day", "Night"), tag("Job", "Wanted", "Day", "Night")]
    assert filled({"Shift": "Day|Night"}, fields) == {}
    assert offered({"Shift": "Day|Night"}, fields) == {"tag/Job/Now", "tag/Job/Wanted"}


def test_hidden_fields_and_matches_already_made_are_left_alone():
    assert suggest(table({"Email": "email"}), named("Email", hidden=True)) == []
    kinds = {"Email": "email", "City": "city", "Town": "city", "Zip": "postal_code"}
    taken = [Match("email", Rule(value="a@example.org")), Match("leadSource", Rule(column="City"))]
    assert filled(kinds, taken=taken) == {"city": "Town", "postalCode": "Zip"}


def test_earlier_choices_come_first():
    remembered = {
        "alt": [Match("email", Rule(column="alt", case="lower"))],
        "City": [],
        "Zip": [Match("deleted", Rule(column="Zip"))],
    }
    kinds = {"Email": "email", "ALT": "email", "City": "city", "Zip": "postal_code"}
    assert rules(kinds, remembered=remembered) == {
        "email": Rule(column="ALT", case="lower"),
        "postalCode": Rule(column="Zip"),
    }


def test_earlier_answers_and_permissions_are_asked_for_again():
    earlier = Rule(column="Born", day_first=True, write="clear", skip_invalid=True)
    assert rules({"Born": "date_of_birth"}, remembered={"Born": [Match("dateOfBirth", earlier)]}) == {
        "dateOfBirth": Rule(column="Born")
    }


def test_an_earlier_choice_gives_way_to_different_values():
    remembered = {"Title": [Match("title", Rule(column="Title"))]}
    assert filled({"Title": "salutation"}, remembered=remembered) == {"salutation": "Title"}


def test_the_few_values_of_a_long_column_are_found():
    column = pa.chunked_array([*repeated("", 700_000).chunks, ["Mrs", "Mr"], *repeated("", 300_000).chunks])
    assert [s.match.field for s in suggest(pa.table({"Title": column}), MARKETO)] == ["salutation"]


def test_a_file_with_no_rows_is_matched_by_its_headers():
    assert [s.match.field for s in suggest(table({"Surname": "last_name"}, rows=0), MARKETO)] == ["lastName"]


def test_names_in_other_scripts_match_themselves_only():
    assert filled({"姓名": "word", "Город": "city", "%": "integer"}, named("住所", "姓名", "город", "$")) == {
        "姓名": "姓名",
        "город": "Город",
    }


def test_the_order_of_the_fields_does_not_matter():
    kinds = {"Tel": "phone", "Mail": "email", "Org": "company", "URL": "website", "Role": "title", "Town": "city"}
    shuffled = random.Random(1).sample(MARKETO, len(MARKETO))
    assert filled(kinds, shuffled) == filled(kinds) == filled(kinds, MARKETO[::-1])


_PIECES = ["name", "first", "Email", "2", "home", "address", "company", "city", "(", ")", "?", "ß", "/", "²", "id"]
_HEADERS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=4).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.dictionaries(_HEADERS, st.sampled_from(list(CELLS)) | st.text(max_size=9), max_size=6),
    st.lists(_HEADERS, max_size=4),
)
def test_any_file_gets_at_most_one_match_applied_to_each_field(kinds, names):
    fields = [*ACTION_BUILDER, *(Field(name=name, label=name, kind=Kind.TEXT) for name in set(names))]
    found = suggest(table(kinds, rows=4), fields)
    applied = [each.match.field for each in found if each.sure]
    assert len(applied) == len(set(applied))
    for each in found:
        assert each.reason.endswith(".")
        assert set(each.match.rule.sources) <= set(kinds)
        assert each.sure or each.match.field not in applied
