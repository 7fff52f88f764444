"""Postal addresses, whose parts travel together."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rowlift_core.mapping.values.spelling import unaccented

ADDRESS_FIELDS = ("address_line_1", "address_line_2", "locality", "region", "postal_code", "country")
COUNTRIES = ("US", "CA")

_PROVINCES = frozenset(["AB", "BC", "MB", "NB", "NL", "NS", "NT", "NU", "ON", "PE", "QC", "SK", "YT"])
_SHORT_WORDS = {
    "apartment": "apt",
    "avenue": "ave",
    "boulevard": "blvd",
    "court": "ct",
    "drive": "dr",
    "east": "e",
    "highway": "hwy",
    "lane": "ln",
    "north": "n",
    "place": "pl",
    "road": "rd",
    "saint": "st",
    "south": "s",
    "street": "st",
    "suite": "ste",
    "west": "w",
}


def implied_country(region: str) -> str:
    """A state that came without a country was read as one of the US or Canada."""
    return "CA" if region in _PROVINCES else "US"


@dataclass(frozen=True, slots=True)
class Address:
    street: str  # both lines, because Action Builder ignores a second one
    locality: str
    region: str
    postal_code: str
    country: str

    @classmethod
    def of_row(cls, row: Mapping[str, str | None]) -> Address:
        first, second, locality, region, postal_code, country = (row.get(name) or "" for name in ADDRESS_FIELDS)
        return cls(f"{first} {second}".strip(), locality, region, postal_code, country)

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.street, self.locality, f"{self.region} {self.postal_code}".strip())))

    def agreement(self, held: Address) -> tuple[bool, ...]:
        """For each part, whether `held` says all that this address does."""
        if self == held:
            return (True,) * 5
        code, held_code = _folded(self.postal_code), _folded(held.postal_code)
        return (
            not self.street or _folded(self.street) == _folded(held.street),
            not self.locality or _folded(self.locality) == _folded(held.locality),
            not self.region or _folded(self.region) == _folded(held.region),
            # A ZIP code with its four extra digits is the same place.
            not code
            or code == held_code
            or (sorted(map(len, (code, held_code))) == [5, 9] and code[:5] == held_code[:5]),
            not (self.country and held.country) or _folded(self.country) == _folded(held.country),
        )

    def is_among(self, held: Sequence[Address]) -> bool:
        return any(all(self.agreement(one)) for one in held)


def stored_address(
    row: Mapping[str, str | None], held: Sequence[Address], kept: Sequence[str]
) -> dict[str, str | None]:
    """The held address that best fits the row, by field, spelt as in the row wherever the two agree.

    `kept` are the parts that may fill only blanks. If one differs, it is another address, with no blanks to fill."""
    if not held or row.keys().isdisjoint(ADDRESS_FIELDS):
        return {}
    wanted = Address.of_row(row)
    best = max(held, key=lambda one: (sum(agreed := wanted.agreement(one)), agreed))
    street, *others = wanted.agreement(best)
    lines = (row.get("address_line_1"), row.get("address_line_2")) if street and wanted.street else (best.street, None)
    rest = (
        (agrees and row.get(name)) or part
        for name, part, agrees in zip(
            ADDRESS_FIELDS[2:], (best.locality, best.region, best.postal_code, best.country), others, strict=True
        )
    )
    stored = {name: part or None for name, part in zip(ADDRESS_FIELDS, (*lines, *rest), strict=True)}
    if any(row[name] and stored[name] not in (None, row[name]) for name in kept):
        return {name: (name in kept and stored[name]) or row.get(name) for name in ADDRESS_FIELDS}
    return stored


def _folded(part: str) -> str:
    return "".join(_SHORT_WORDS.get(word, word) for word in re.findall(r"[^\s.,#'’-]+", unaccented(part)))
