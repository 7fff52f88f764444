"""Keys under which two names compare equal."""

from rowlift_core.mapping.suggesting.vocabulary import Topic, squeezed, vocabulary

_JOINING_WORDS = frozenset({"the", "of", "your", "a", "de", "del", "du", "des", "der", "la", "le", "s"})
_UNITS = "%$€£"  # "Discount %" is not "Discount $"


def spelling(name: str) -> str:
    """Equal for names that differ only in case, accents, spaces or punctuation."""
    return squeezed(name) + "".join(_units(name)) or name


def gist(name: str) -> str:
    """Equal for names that differ only in order or synonyms: "Manager e-mail", "Email of manager"."""
    pieces = [
        term.topic if term.topic and term.topic is not Topic.DETAIL else term.text.removesuffix("s")
        for term in vocabulary().terms(name)
        if term.text not in _JOINING_WORDS
    ]
    # Numbers keep their order: "Week 1 day 2" is not "Week 2 day 1".
    pieces.sort(key=lambda piece: "" if piece.isdecimal() else piece)
    return " ".join(pieces + _units(name))


def _units(name: str) -> list[str]:
    return [sign for sign in _UNITS if sign in name]
