import random

import phonenumbers
import pytest
from email_validator import EmailNotValidError, validate_email

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.values.outcome import Cause


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, text) for text in ("Ana.Roy+x@Example.ORG", "o'brien@mail.test", "renée@bücher.de", "a@xn--p1ai.com")),
        *(
            (text, "a@b.org")
            for text in ("MAILTO:a@b.org", '"Roy, Ana" <a@b.org>', "A@b.org <a@b.org>", "<mailto:a@b.org>")
        ),
        *((text, Cause.INVALID) for text in ("ana", "a@b", "a@b.c", "a@@b.org", "a b@c.org", "a..b@c.org", "a@b.org.")),
        *((text, Cause.INVALID) for text in ("a@-b.org", "a@b,org", "mailto:", "a@" + "b" * 64 + ".org", "a@1.2.3.44")),
        *((text, Cause.SEVERAL) for text in ("a@b.org; c@d.org", "a@b.org, Cy <c@d.org>", "A <a@b.org>, C <c@d.org>")),
    ],
)
def test_emails(converting, text, value):
    assert converting(Kind.EMAIL, [text]).cells == [value]


def test_emails_agree_with_the_library(converting):
    def verdict(text):
        try:
            validate_email(text, check_deliverability=False)
        except EmailNotValidError:
            return Cause.INVALID
        return text

    chance = random.Random(5)

    def word():
        return "".join(chance.choices("abcXYZ019" * 4 + "..--_+'é/ (", k=chance.choice([1, 2, 4, 6, 8, 70])))

    texts = [f"{word()}@{word()}.org".strip() for _ in range(3000)]
    expected = [verdict(text) for text in texts]
    assert 500 < expected.count(Cause.INVALID) < 2500
    assert converting(Kind.EMAIL, texts).cells == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, "13125550101") for text in ("312-555-0101", "(312) 555 0101", "1.312.555.0101", "3125550101.0")),
        *((text, "13125550101") for text in ("tel:+13125550101", "'+1 312‑555‑0101", "13125550101")),
        *((text, "447700900123") for text in ("+44 7700 900123", "+44 (0)7700 900123", "(+44) 7700900123")),
        *((text, "447700900123") for text in ("011 44 7700 900123", "0044 7700 900123", "447700900123")),
        *((text, Cause.INVALID) for text in ("555-0101", "312-555-01011", "312555010112", "000-000-0000", "n/a")),
        *((text, Cause.INVALID) for text in ("07700 900123", "+999 123456789", "+44", "312-555-0101 / 312-555-0102")),
    ],
)
def test_phones(converting, text, value):
    assert converting(Kind.PHONE, [text]).cells == [value]


@pytest.mark.parametrize("text", ["312-555-0101 x12", "+49 30 123456, ext. 7", "3125550101#4", "312-555-0101 (ext 4)"])
def test_an_extension_is_neither_dropped_nor_glued_on(converting, text):
    (fault,) = converting(Kind.PHONE, [text]).converted.faults
    assert "extension" in fault.message


def test_a_phone_takes_its_rows_country_and_then_the_usual_one(converting):
    texts = ["020 7946 0958", "020 7946 0958", "312-555-0101", "+1 312 555 0101"]
    result = converting(Kind.PHONE, texts, countries=["UK", "", "United States", "France"], phone_country="de")
    assert result.cells == ["442079460958", "492079460958", "13125550101", "13125550101"]
    with pytest.raises(RowliftError, match="not a country"):
        converting(Kind.PHONE, texts, phone_country="ZZ")


def test_phones_agree_with_the_library_in_every_country(converting):
    def verdict(text, country):
        try:
            number = phonenumbers.parse(text, country)
        except phonenumbers.NumberParseException:
            return Cause.INVALID
        possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        return (
            phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)[1:] if possible else Cause.INVALID
        )

    chance = random.Random(11)
    cases = []
    for country in sorted(phonenumbers.SUPPORTED_REGIONS - {"AC", "TA"}):  # those have no ISO code
        for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
            if not (example := phonenumbers.example_number_for_type(country, kind)):
                continue
            for form in (phonenumbers.PhoneNumberFormat.NATIONAL, phonenumbers.PhoneNumberFormat.INTERNATIONAL):
                text = phonenumbers.format_number(example, form)
                cases += [(text, country), (text[:-2] + str(chance.randrange(10, 100)), country)]
                if example.country_code != 1:
                    cases += [(text[:-1], country), (text + "7", country), (text.replace("+", ""), country)]
    texts, countries = zip(*cases, strict=True)
    cells = converting(Kind.PHONE, texts, countries=countries).cells
    assert [(*case, cell) for case, cell in zip(cases, cells, strict=True) if cell != verdict(*case)] == []


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (
            Kind.BOOLEAN,
            {"true": ["Yes", "TRUE", "y", "1", "x", "Sí", "oui", "WAHR"], "false": ["N", "0", "Nein", "faux"]},
        ),
        (Kind.BOOLEAN, {Cause.INVALID: ["maybe", "2", "n/a", "-"]}),
        (Kind.COUNTRY, {"US": ["U.S.A.", "usa", "United States of America", "États-Unis"], "GB": ["UK", "Scotland"]}),
        (Kind.COUNTRY, {"NA": ["NA", "Namibia"], "DE": ["Deutschland", "DEU"], "JP": ["日本"], "KR": ["South Korea"]}),
        (
            Kind.COUNTRY,
            {
                "LC": ["St. Lucia"],
                "TT": ["Trinidad & Tobago"],
                Cause.INVALID: ["N/A", "n.a.", "None", "Europe", "Male"],
            },
        ),
        (Kind.STATE, {"IL": ["illinois", "Ill.", "US-IL"], "QC": ["Québec"], "DC": ["D.C."], Cause.INVALID: ["ZZ"]}),
        (Kind.LANGUAGE, {"es": ["Spanish", "español", "ES", "spa", "es-MX"], "de": ["Deutsch"], Cause.INVALID: ["NA"]}),
        (Kind.LOCALE, {"en-US": ["en_us", "English (United States)"], "fr": ["French"], Cause.INVALID: ["en-ZZ"]}),
    ],
)
def test_named_values(converting, kind, values):
    for value, texts in values.items():
        assert converting(kind, texts).cells == [value] * len(texts)


def test_a_state_may_be_of_its_rows_country(converting):
    texts = ["New South Wales", "New South Wales", "Bayern", "Ontario"]
    cells = converting(Kind.STATE, texts, countries=["Australia", "", "DE", ""]).cells
    assert cells == ["NSW", Cause.INVALID, "BY", "ON"]
