"""What a header or a field's name says, before any value is looked at."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rowlift_core.mapping.suggesting.vocabulary import (
    LONGEST_TEXT,
    Qualifier,
    Setting,
    Term,
    Topic,
    vocabulary,
    words,
)

ADDRESS_PARTS = (Topic.CITY, Topic.POSTAL_CODE, Topic.STREET, Topic.STATE, Topic.COUNTRY, Topic.STREET_2)
NAMES = (Topic.FIRST_NAME, Topic.MIDDLE_NAME, Topic.LAST_NAME, Topic.FULL_NAME, Topic.NAME)
_FIRMS = {Topic.COMPANY, Topic.EMPLOYER}
_ASPECTS = {Topic.NUMBER, Topic.CODE, Topic.DATE, Topic.LINK, Topic.IDENTIFIER, Topic.DETAIL}
_PLACE = {Topic.ADDRESS, Topic.NAME, Topic.COMPANY}
_DIALLED = {Topic.PHONE, Topic.NUMBER, Topic.ADDRESS, Topic.COMPANY}

# The other topics that a header may name and still mean this one: "Company Address: Country Code".
_TAKES_IN: dict[Topic, set[Topic]] = {
    Topic.EMAIL: {Topic.ADDRESS, Topic.COMPANY},
    Topic.PHONE: _DIALLED,
    Topic.MOBILE: _DIALLED,
    Topic.FAX: _DIALLED,
    Topic.FIRST_NAME: {Topic.NAME, Topic.FULL_NAME, Topic.ADDRESS},
    Topic.MIDDLE_NAME: {Topic.NAME, Topic.FULL_NAME},
    Topic.LAST_NAME: {Topic.NAME, Topic.FULL_NAME, Topic.ADDRESS},
    Topic.FULL_NAME: {Topic.NAME},
    Topic.SALUTATION: {Topic.IDENTIFIER, Topic.NAME, Topic.FULL_NAME},
    Topic.JOB_TITLE: {Topic.NAME, Topic.OCCUPATION, *_FIRMS},
    Topic.COMPANY: {Topic.NAME, Topic.ADDRESS, Topic.EMPLOYER},
    Topic.EMPLOYER: {Topic.NAME},
    Topic.DEPARTMENT: {Topic.NAME, Topic.COMPANY},
    Topic.INDUSTRY: {Topic.NAME, *_FIRMS},
    Topic.WEBSITE: {Topic.ADDRESS, Topic.LINK, *_FIRMS},
    Topic.ADDRESS: {Topic.COMPANY},
    Topic.STREET: _PLACE,
    Topic.STREET_2: {Topic.ADDRESS, Topic.STREET, Topic.NUMBER},
    Topic.HOUSE_NUMBER: {Topic.ADDRESS},
    Topic.CITY: _PLACE,
    Topic.STATE: {*_PLACE, Topic.CODE},
    Topic.POSTAL_CODE: {Topic.ADDRESS, Topic.COMPANY, Topic.CODE, Topic.NUMBER},
    Topic.COUNTRY: {*_PLACE, Topic.CODE, Topic.IDENTIFIER},
    Topic.BIRTHDATE: {Topic.DATE},
    Topic.LANGUAGE: {Topic.CODE, Topic.NAME},
    Topic.UNSUBSCRIBED: {Topic.EMAIL},
}
# Topics that are another in all but a shade.
_SAME_AS = {
    Topic.MOBILE: Topic.PHONE,
    Topic.EMPLOYER: Topic.COMPANY,
    Topic.OCCUPATION: Topic.JOB_TITLE,
    Topic.ADDRESS: Topic.STREET,
}
# Elsewhere these words name a thing, not one of the person's addresses: "Invoice title", "Office name".
_AT_WORK = (Setting.WORK, Setting.COMPANY)
_ONLY_SETTINGS: dict[Topic, tuple[Setting, ...]] = {
    Topic.NAME: (Setting.BILLING, Setting.SHIPPING),
    Topic.JOB_TITLE: _AT_WORK,
    Topic.INDUSTRY: _AT_WORK,
    Topic.DEPARTMENT: _AT_WORK,
    Topic.WEBSITE: (Setting.HOME, *_AT_WORK),
    Topic.LEAD_SOURCE: (),
    Topic.UNSUBSCRIBED: (),
}
_PROVEN_BESIDE = {(Topic.STREET, Topic.ADDRESS), *((each, Topic.NAME) for each in NAMES)}
# Hints that no value can prove, and the topics whose presence in the file or the target is proof enough.
COMPANIONS = {
    Topic.FIRST_NAME: {Topic.LAST_NAME, Topic.NAME},
    Topic.MIDDLE_NAME: {Topic.FIRST_NAME, Topic.LAST_NAME},
    Topic.LAST_NAME: {Topic.FIRST_NAME, Topic.NAME},
    Topic.INDUSTRY: {Topic.COMPANY},
    Topic.STREET_2: {Topic.STREET},
}
_ASIDE = re.compile(
    r"^\w+(?: \w+)?[.!,] (?=.*\?$)"  # a greeting before a question
    r"|\([^()]*\)|\[[^\[\]]*\]|\{\{.*?\}\}"
    r"|(?<=[?\n]).+|(?<=\w{4})(?:[.:,]| [-–]) .+"
    r"|(?<=\w{4}) (?:\w\w? ){0,2}(?:where|that|que|donde|où|dont) .+",
    re.DOTALL,
)
_SHORT_ASIDE = 4  # terms
_ALTERNATIVE = re.compile(r"/| (?:or|o|ou|oder) ")
_ANY_PHONE = re.compile(rf"(?i)\b(phone|t[eé]l[\w.]*) ?({_ALTERNATIVE.pattern}) ?(m[oó][bv]il|cel|handy|portab)\w*")
_OWNER = re.compile(r"\b(\w+)['’]s\b")
_BY_POST = ("mail", "postal")  # beside another topic, they say which address it is part of
_WHOLE_ADDRESS = frozenset({"full", "formatted", "complete", "completa"})


@dataclass(frozen=True, kw_only=True)
class Meaning:
    topic: Topic
    setting: Setting = Setting.PLAIN
    ordinal: int = 1  # 2 for "Email 2" and "Other email"
    is_hint: bool = False  # needs the values to bear it out
    others: frozenset[str] = frozenset()  # words for someone or something else: "Manager name"
    unknown: frozenset[str] = frozenset()  # words that may or may not change the meaning
    distance: int = 0  # from the plainest way to say it

    @property
    def is_clear(self) -> bool:
        return not (self.others or self.unknown)


def meanings(header: str) -> list[Meaning]:
    """Each thing that a header can mean, with hints first."""
    header = _ANY_PHONE.sub(r"\1", header[:LONGEST_TEXT].replace("TYPE=", " "))  # a vCard's "TEL;TYPE=CELL"
    terms = vocabulary().terms(header)
    found = _read(terms)
    owners = {"".join(words(owner)) for owner in _OWNER.findall(header)}
    found = [replace(each, others=each.others | (each.unknown & owners)) for each in found]
    if any(meaning.is_clear for meaning in found):
        return found
    return _without_asides(header, terms) or _as_alternatives(header) or found


def _without_asides(header: str, terms: Sequence[Term]) -> list[Meaning]:
    """A long aside instructs whoever fills in the form. A short one may say whose or which it is."""
    if (short := _ASIDE.sub(" ", header)) == header:
        return []
    kept = vocabulary().terms(short)
    aside = [term for term in terms if term not in kept]
    topics = {term.topic for term in aside if term.topic}
    is_short = len(aside) <= _SHORT_ASIDE
    found = []
    for meaning in _read(kept):
        # The values tell "Phone (with area code)" from "Phone (area code)", but not one city from another.
        is_checked = meaning.topic in (Topic.EMAIL, Topic.PHONE, Topic.FAX, Topic.BIRTHDATE) and len(aside) > 1
        is_changed = Topic.BIRTHDATE in topics or (is_short and (topics or meaning.topic is Topic.NAME))
        if is_checked or not is_changed:
            others = _others(terms if is_short else kept)
            found.append(replace(meaning, distance=meaning.distance + 2 + 10 * is_short, others=others))
    return found


def _as_alternatives(header: str) -> list[Meaning]:
    """Read "School or company" as a company, which "School company" is not."""
    choices = [vocabulary().terms(choice) for choice in _ALTERNATIVE.split(header)]
    named = [choice for choice in choices if {term.topic for term in choice} - {None, Topic.NAME, Topic.DETAIL}]
    if len(choices) == 1 or len(named) != 1:
        return []
    # A slash also says whose it is: "Venue/City".
    allowed = _FIRMS if any(map(_others, choices)) else (*_FIRMS, *ADDRESS_PARTS, Topic.JOB_TITLE, Topic.WEBSITE)
    return [each for each in _read(named[0]) if each.is_clear and each.topic in allowed]


def meaning_as(topic: Topic, header: str) -> Meaning | None:
    """The meaning of a header that names no topic, such as "Home", given what its values are."""
    terms = vocabulary().terms(header)
    if any(term.topic not in (None, Topic.NUMBER) for term in terms):
        return None
    return _qualified(topic, terms, (), is_hint=True)


def name_among(topics: Collection[Topic]) -> Topic:
    """What a bare "Name", "Nom" or "Nombre" is, beside these other topics."""
    if (Topic.FIRST_NAME in topics) == (Topic.LAST_NAME in topics):
        return Topic.FULL_NAME
    return Topic.LAST_NAME if Topic.FIRST_NAME in topics else Topic.FIRST_NAME


def _read(terms: Sequence[Term]) -> list[Meaning]:
    stated = dict.fromkeys(term.topic for term in terms if term.topic and term.topic not in _ASPECTS)
    hinted = dict.fromkeys(hint for term in terms for hint in term.hints if hint not in stated)
    # "Company address" is an address, while "Address: Company" is a company.
    if Topic.ADDRESS in stated and Topic.COMPANY in stated and not _is_company_line(terms):
        del stated[Topic.COMPANY]
    elif Topic.COMPANY in stated:
        stated.pop(Topic.ADDRESS, None)
    # "Full name (first, middle, last)" names several parts, and is none of them.
    if len(hinted.keys() & NAMES) > 1 and stated.keys() & NAMES:
        hinted = {topic: None for topic in hinted if topic not in NAMES}
    found = []
    for topic in (*hinted, *stated):
        naming = [term for term in terms if topic is term.topic or topic in term.hints]
        rest = [term for term in terms if term not in naming]
        if all(_goes_with(term, topic) for term in rest):
            # "Name (First)" needs no more proof than "First name", nor "Mail address" than "Street".
            is_named = any((topic, term.topic) in _PROVEN_BESIDE for term in rest)
            found.append(_qualified(topic, terms, naming, is_hint=topic in hinted and not is_named))
    return found


def _is_company_line(terms: Sequence[Term]) -> bool:
    topics = [term.topic for term in terms]
    between = terms[topics.index(Topic.ADDRESS) : topics.index(Topic.COMPANY)]
    return bool(between) and not any(term.qualifier is Qualifier.FILLER for term in between)


def _goes_with(term: Term, topic: Topic) -> bool:
    if term.topic is None:
        return True
    if term.text in _BY_POST:
        return topic in (*ADDRESS_PARTS, Topic.HOUSE_NUMBER)
    return term.topic in _TAKES_IN.get(topic, ())


def _qualified(topic: Topic, terms: Sequence[Term], naming: Sequence[Term], *, is_hint: bool) -> Meaning:
    rest = [term for term in terms if term not in naming]
    qualifiers = [term.qualifier for term in rest]
    settings = [term.setting for term in rest if term.setting]
    if topic in ADDRESS_PARTS and any(
        term.text == "mail" or (term in rest and term.text in _BY_POST) for term in terms
    ):
        settings.append(Setting.MAILING)
    if any(term.topic is Topic.COMPANY for term in rest):
        settings.insert(0, Setting.WORK if topic is Topic.EMAIL else Setting.COMPANY)
    if topic in (Topic.JOB_TITLE, Topic.INDUSTRY, Topic.DEPARTMENT, Topic.WEBSITE, *_FIRMS):
        settings = [setting for setting in settings if setting not in _AT_WORK]
    distance = qualifiers.count(Qualifier.PRIMARY) + 3 * qualifiers.count(Qualifier.ROLE)
    distance += all(term.qualifier is Qualifier.LESSER for term in naming)
    if topic is Topic.MOBILE:
        distance += len(settings)
        settings = [Setting.MOBILE]
    if topic is Topic.OCCUPATION or any(term.text in _WHOLE_ADDRESS for term in rest):
        distance += 3
    if topic in (Topic.ADDRESS, Topic.EMPLOYER) or any(term.topic is Topic.CODE for term in rest):
        distance += 1

    if topic in ADDRESS_PARTS and topic is not Topic.STREET:
        distance += any(term.topic is Topic.ADDRESS for term in rest)

    ordinal, line = _numbering(topic, terms)
    if Qualifier.SECONDARY in qualifiers:
        ordinal = max(ordinal, 2)
    if line == 2:
        topic = Topic.STREET_2
    return Meaning(
        topic=_SAME_AS.get(topic, topic),
        setting=settings[0] if settings else Setting.PLAIN,
        ordinal=line if line > 2 else ordinal,
        is_hint=is_hint,
        others=_others(rest),
        unknown=frozenset(term.text for term in rest if _is_unexplained(term, topic)),
        distance=distance + 2 * is_hint,
    )


def _others(terms: Sequence[Term]) -> frozenset[str]:
    return frozenset(term.text for term in terms if term.qualifier in (Qualifier.OTHER, Qualifier.GUEST))


def _is_unexplained(term: Term, topic: Topic) -> bool:
    if term.topic or term.qualifier or term.text.isdecimal():
        return False
    if term.setting:
        return term.setting not in _ONLY_SETTINGS.get(topic, Setting)
    if topic in (Topic.NAME, Topic.FULL_NAME) and not set(term.hints).isdisjoint(NAMES):
        return False
    return not any(_SAME_AS.get(hint, hint) is _SAME_AS.get(topic, topic) for hint in term.hints)


def _numbering(topic: Topic, terms: Sequence[Term]) -> tuple[int, int]:
    """Which of several it is, and which line: "Address 2: Street 1" is line 1 of the second address."""
    ordinal, line = 1, 0
    is_street = topic in (Topic.STREET, Topic.ADDRESS)
    for index, term in enumerate(terms):
        # A number at the start, or after "Q", counts the questions of a form.
        if not (index and len(term.text) == 1 and term.text.isdecimal()):
            continue
        if terms[index - 1].text in ("q", "question") or terms[index - 1].text.isdecimal():
            continue
        number = max(1, int(term.text))
        if is_street and not any(later.topic is Topic.STREET for later in terms[index:]):
            line = line or number
        else:
            ordinal = max(ordinal, number)
    return ordinal, line
