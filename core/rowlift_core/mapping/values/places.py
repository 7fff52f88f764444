"""Countries, states, languages and locales, from their names and codes."""

import gettext
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from rowlift_core.mapping.values.spelling import unaccented

_LANGUAGES_READ = ("es", "fr", "de")  # besides English

# Usual names that the ISO lists lack, separated by "|".
_COUNTRY_NAMES = {
    "AE": "UAE|Emirates",
    "BA": "Bosnia",
    "BN": "Brunei",
    "CD": "DRC|DR Congo|Democratic Republic of the Congo|Congo-Kinshasa",
    "CG": "Congo-Brazzaville",
    "CH": "Schweiz|Suisse|Svizzera",
    "CI": "Ivory Coast",
    "CN": "PRC|Mainland China",
    "CV": "Cape Verde",
    "DE": "GER",
    "EE": "Eesti",
    "FI": "Suomi",
    "FK": "Falkland Islands",
    "FM": "Micronesia",
    "GB": "UK|GB|Great Britain|Britain|England|Scotland|Wales|Northern Ireland|Großbritannien|Inglaterra"
    "|Angleterre|Grande-Bretagne|Gran Bretaña",
    "HK": "Hong Kong SAR",
    "IE": "Republic of Ireland|Eire",
    "KR": "Korea|Republic of Korea|Korea, South",
    "MK": "Macedonia",
    "MM": "Burma",
    "MO": "Macau",
    "NL": "Holland",
    "NZ": "NZ|Aotearoa",
    "PS": "Palestine|Palestinian Territories",
    "RU": "Russia|Россия|Russland|Russie|Rusia",
    "SZ": "Swaziland",
    "TL": "East Timor",
    "TR": "Turkey",
    "US": "US|USA|America|US of A|EE. UU.|EUA|Estados Unidos de América|États-Unis d'Amérique",
    "VA": "Vatican|Vatican City|Holy See",
    "VI": "US Virgin Islands",
    "XK": "Kosovo|XK",
}
_STATE_NAMES = {
    "US": {
        "AA": "Armed Forces Americas",
        "AE": "Armed Forces Europe",
        "AP": "Armed Forces Pacific",
        "AK": "Alas",
        "AL": "Ala",
        "AR": "Ark",
        "AZ": "Ariz",
        "CA": "Calif|Cal",
        "CO": "Colo",
        "CT": "Conn",
        "DC": "Washington DC|Wash DC",
        "DE": "Del",
        "FL": "Fla",
        "IL": "Ill",
        "IN": "Ind",
        "KS": "Kan|Kans",
        "MA": "Mass",
        "MI": "Mich",
        "MN": "Minn",
        "MS": "Miss",
        "MT": "Mont",
        "NC": "N Carolina|N Car",
        "ND": "N Dakota|N Dak",
        "NE": "Neb|Nebr",
        "NM": "N Mexico|N Mex",
        "NV": "Nev",
        "NY": "New York State",
        "OK": "Okla",
        "OR": "Ore|Oreg",
        "PA": "Penn|Penna",
        "SC": "S Carolina|S Car",
        "SD": "S Dakota|S Dak",
        "TN": "Tenn",
        "TX": "Tex",
        "VI": "Virgin Islands|US Virgin Islands|USVI",
        "WA": "Wash|Washington State",
        "WI": "Wis|Wisc",
        "WV": "W Virginia|W Va",
        "WY": "Wyo",
    },
    "CA": {
        "AB": "Alta",
        "MB": "Man",
        "NL": "Newfoundland|Nfld|NF",
        "NT": "NWT",
        "ON": "Ont",
        "PE": "PEI",
        "QC": "Que|PQ",
        "SK": "Sask",
        "YT": "Yukon Territory",
    },
}
_LANGUAGE_NAMES = {
    "bn": "Bangla",
    "el": "Greek",
    "es": "Castellano|SP",
    "fa": "Farsi",
    "ht": "Haitian Creole|Kreyòl|Kreyòl Ayisyen",
    "pa": "Punjabi",
    "ps": "Pashto",
    "tl": "Filipino|fil",
    "zh": "Mandarin|Cantonese|Mandarin Chinese|Simplified Chinese|Traditional Chinese|中文",
}

_SHORT_WORDS = {"the": "", "&": "and", "st": "saint"}
_WORD = re.compile(r"&|[^\s.,()'’&_\-–]+")
_ASIDE = re.compile(r"\s*[(\[].*")
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_ ]([a-z]{2}|\d{3}))?(?:\.utf-?8)?", re.IGNORECASE)
_NAMED_LOCALE = re.compile(r"(.+?)\s*(?:\((.+)\)|[-–,]\s*(.+))")
_LONGEST_NAME = 80


def country_code(text: str) -> str | None:
    """`Germany`, `Deutschland`, `DEU` and `de` all give `DE`."""
    if len(text) > _LONGEST_NAME:
        return None
    # Codes are matched with their punctuation, so that "n.a." is not Namibia.
    if code := _country_codes().get(text.strip().upper()):
        return code
    key = _key(text)
    if code := _english_countries().get(key):
        return code
    return _translated_countries().get(key) if len(key) > 3 or not key.isascii() else None


def state_code(text: str, country: str | None = None) -> str | None:
    """`Illinois`, `Ill.` and `US-IL` give `IL`. `country`, a two-letter code, comes before the US and Canada."""
    if len(text) > _LONGEST_NAME:
        return None
    key = _key(text)
    for place in (country, "US", "CA"):
        if place and (code := _states(place).get(key)):
            return code
    return None


def language_code(text: str) -> str | None:
    """`Spanish`, `Español`, `spa` and `es-MX` give `es`."""
    return _language_and_region(text)[0]


def locale_code(text: str) -> str | None:
    """`en_us` and `English (United States)` give `en-US`; a language alone gives its code."""
    language, region = _language_and_region(text)
    if not language or not region:
        return language
    country = country_code(region)
    return country and f"{language}-{country}"


def _language_and_region(text: str) -> tuple[str | None, str | None]:
    if len(text) > _LONGEST_NAME:
        return None, None
    if language := _languages().get(_key(text)):
        return language, None
    if parts := _LOCALE.fullmatch(text) or _NAMED_LOCALE.fullmatch(text):
        return _languages().get(_key(parts[1])), next(filter(None, parts.groups()[1:]), None)
    return None, None


def _key(name: str) -> str:
    return "".join(_SHORT_WORDS.get(word, word) for word in _WORD.findall(unaccented(name)))


def _listed(names: Mapping[str, str]) -> dict[str, str]:
    return {_key(name): code for code, usual in names.items() for name in usual.split("|")}


def _agreed(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Codes by name, without the names that two codes could fairly claim."""
    claims: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (name, code), count in Counter(names).items():
        claims[_key(name)][code] += count
    leaders = {key: (*codes.most_common(1)[0], codes.total()) for key, codes in claims.items() if key}
    return {key: code for key, (code, count, total) in leaders.items() if count >= 0.75 * total}


def _catalogue(standard: str, language: str) -> gettext.NullTranslations:
    import pycountry

    return gettext.translation(standard, pycountry.LOCALES_DIR, [language], fallback=True)


@cache
def _country_codes() -> Mapping[str, str]:
    import pycountry

    return {code: each.alpha_2 for each in pycountry.countries for code in (each.alpha_2, each.alpha_3)}


def _country_names() -> Iterator[tuple[str, str]]:
    import pycountry

    for country in pycountry.countries:
        fields = dict(country)
        for kind in ("name", "common_name", "official_name"):
            if kind in fields:
                yield fields[kind], country.alpha_2


@cache
def _english_countries() -> Mapping[str, str]:
    return _agreed(_country_names()) | _listed(_COUNTRY_NAMES)


@cache
def _translated_countries() -> Mapping[str, str]:
    import pycountry

    names = list(_country_names())
    translations = [
        (folder.name, catalogue.gettext(name), code)
        for folder in Path(pycountry.LOCALES_DIR).iterdir()
        for catalogue in [_catalogue("iso3166-1", folder.name)]
        for name, code in names
    ]
    # A short name that one language alone uses is often another's ordinary word: "Male" for Malta.
    users = Counter(name for _, name in {(language, name) for language, name, _ in translations})
    return _agreed(
        (name, code)
        for language, name, code in translations
        if users[name] > 1 or len(name) > 5 or not name.isascii() or language in _LANGUAGES_READ
    )


@cache
def _states(country: str) -> Mapping[str, str]:
    import pycountry

    states = [state for state in pycountry.subdivisions if state.country_code == country]
    names = {state.code.partition("-")[2]: state.name for state in states}
    catalogues = [_catalogue("iso3166-2", language) for language in ("en", *_LANGUAGES_READ)]
    usual = _STATE_NAMES.get(country, {})
    # A province wins over the region that shares its name, since addresses give the smaller one.
    inner = {state.code.partition("-")[2] for state in states if state.parent_code}
    return (
        _agreed((each.gettext(name), code) for each in catalogues for code, name in names.items())
        | _agreed((_ASIDE.sub("", name), code) for code, name in names.items())
        | _agreed((_ASIDE.sub("", names[code]), code) for code in inner)
        | _listed(usual)
        | {_key(prefix + code): code for code in (*names, *usual) for prefix in ("", country)}
    )


@cache
def _languages() -> Mapping[str, str]:
    import pycountry

    languages = [fields for fields in map(dict, pycountry.languages) if "alpha_2" in fields]
    catalogues = {code: _catalogue("iso639-3", code) for code in (each["alpha_2"] for each in languages)}
    translated = _agreed(
        (_ASIDE.sub("", catalogues[reader].gettext(each["name"])), each["alpha_2"])
        for each in languages
        for reader in (each["alpha_2"], *_LANGUAGES_READ)
    )
    english = {
        _key(_ASIDE.sub("", each[kind])): each["alpha_2"]
        for kind in ("name", "bibliographic", "alpha_3", "alpha_2")
        for each in languages
        if kind in each
    }
    names = translated | english | _listed(_LANGUAGE_NAMES)
    return {key: code for key, code in names.items() if key != "na"}  # "not available", far sooner than Nauru
