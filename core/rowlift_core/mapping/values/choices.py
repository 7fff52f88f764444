"""Values that come from a list: yes and no, places, languages, and a field's allowed values."""

from collections.abc import Callable, Iterable

from rowlift_core.columns import joined
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.values.batch import Batch, Problem, is_not
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.mapping.values.places import country_code, language_code, locale_code, state_code
from rowlift_core.mapping.values.spelling import unaccented
from rowlift_core.words import listed, loose

_YES = "true t yes y 1 1.0 on checked x ✓ ✔ ☑ ✅ si s verdadero oui o vrai ja j wahr"
_NO = "false f no n 0 0.0 off unchecked ✗ ✘ ☐ ❌ falso non faux nein falsch"
_BOOLEANS = dict.fromkeys(_YES.split(), "true") | dict.fromkeys(_NO.split(), "false")
_MOST_LISTED = 6


def boolean_of(text: str) -> str | None:
    """`true` or `false`, from English, Spanish, French or German."""
    return _BOOLEANS.get(unaccented(text).strip(" .!\ufe0f"))


_NAMED: dict[Kind, tuple[Callable[[str], str | None], Problem]] = {
    Kind.BOOLEAN: (boolean_of, Problem(Cause.INVALID, "is neither yes nor no. Write one of them, or empty the cell.")),
    Kind.COUNTRY: (country_code, is_not("a country's name or code, such as Canada or CA")),
    Kind.LANGUAGE: (language_code, is_not("a language's name or code, such as Spanish or es")),
    Kind.LOCALE: (locale_code, is_not("a language and country, such as en-US")),
    # The text follows two letters for its row's country.
    Kind.STATE: (lambda text: state_code(text[2:], text[:2]), is_not("a state or province, such as Illinois or IL")),
}


def read_named(batch: Batch, kind: Kind) -> None:
    code_of, problem = _NAMED[kind]
    if kind is Kind.STATE:
        batch.values = joined(batch.countries, batch.values)
    batch.revise(batch.good, lambda text: code_of(text) or problem)


class Spellings:
    """Finds a text among some names, forgiving case and spacing unless that would fit two of them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = dict.fromkeys(names)
        self._loose: dict[str, str | None] = {}
        for name in self._exact:
            self._loose[loose(name)] = None if loose(name) in self._loose else name

    def find(self, text: str) -> str | None:
        return text if text in self._exact else self._loose.get(loose(text))

    def is_new(self, text: str) -> bool:
        return loose(text) not in self._loose


class Chooser:
    """Spells one column's values as the field does. A value to be created keeps its first spelling."""

    def __init__(self, field: Field, *, create: bool) -> None:
        self._allowed = Spellings(field.allowed)
        self._created: dict[str, str] | None = {} if create and field.can_create else None
        advice = (
            f"Use {listed(field.allowed, 'or')}" if 0 < len(field.allowed) <= _MOST_LISTED else "Choose one that is"
        )
        advice += ", or have it created." if field.can_create else "."
        self._problem = Problem(Cause.NOT_ALLOWED, f"is not one of this field's values. {advice}")

    def __call__(self, text: str) -> str | Problem:
        if self._created is not None and self._allowed.is_new(text):
            return self._created.setdefault(loose(text), text)
        return self._allowed.find(text) or self._problem
