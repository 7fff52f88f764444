"""Which email domain a mistyped one was meant to be."""

import re
from collections.abc import Sequence

# Long enough that a name one letter away is a slip and not another firm. Those in the first list have no
# national domains.
_ONLY_COM = ("gmail", "icloud", "googlemail")
_ON_COM = frozenset({*_ONLY_COM, "yahoo", "hotmail", "outlook", "aol"})
_PROVIDERS = (
    *_ONLY_COM,
    "yahoo",
    "hotmail",
    "outlook",
    "comcast",
    "verizon",
    "sbcglobal",
    "bellsouth",
    "protonmail",
    "btinternet",
    "wanadoo",
)
# Real names one letter from a provider's. So is any other letter before "mail": ymail, email.
_LOOK_ALIKES = re.compile(r"[a-z]?mail|[a-z]?cloud|[kw]ahoo|outbook")
_ENDINGS = {
    "com": "con cmo ocm vom xom cpm cim comm coom ccom coml comn cok clm conm copm dom c0m",
    "net": "nte ner nett met ent",
    "org": "ogr orgg orh prg rog irg",
    "edu": "eud edi eduu",
}
_MISTYPED_ENDINGS = {typed: ending for ending, slips in _ENDINGS.items() for typed in slips.split()}
# Real countries' endings, which are a slip only after a large provider's name.
_NEARLY_COM = frozenset({"co", "cm", "om"})


def likely_domains(domains: Sequence[str]) -> dict[str, str | None]:
    """For each domain, in lower case, the likely one, or None where it looks right."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    if not domains:
        return {}
    parts = [domain.partition(".") for domain in domains]
    distances = cdist([name for name, _, _ in parts], _PROVIDERS, scorer=OSA.distance, score_cutoff=1)
    nearest, is_near = distances.argmin(axis=1).tolist(), (distances.min(axis=1) <= 1).tolist()
    verdicts: dict[str, str | None] = {}
    for domain, (name, dot, ending), index, near in zip(domains, parts, nearest, is_near, strict=True):
        middle, last_dot, last = ending.rpartition(".")
        ending = middle + last_dot + _MISTYPED_ENDINGS.get(last, last)
        if near and _is_provider(name, _PROVIDERS[index], ending):
            name = _PROVIDERS[index]
        if ending in _NEARLY_COM and name in _ON_COM:
            ending = "com"
        likely = name + dot + ending
        verdicts[domain] = None if likely == domain else likely
    return verdicts


def _is_provider(name: str, provider: str, ending: str) -> bool:
    if _LOOK_ALIKES.fullmatch(name):
        return False
    if provider in _ONLY_COM:
        return ending == "com" or ending in _NEARLY_COM
    return all(len(label) <= 3 for label in ending.split(".")) and ending not in {"org", "edu", "gov"}
