"""Corrections to offer. Nothing here is ever applied without the user's word."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import text_chunks
from rowlift_core.columns import Column, Positions
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.mapping.values.choices import Spellings, boolean_of
from rowlift_core.mapping.values.domains import likely_domains
from rowlift_core.mapping.values.items import flattened, has_items
from rowlift_core.mapping.values.spelling import unaccented

# Words for one status, with the likeliest name for it first.
_SYNONYMS = (
    "attended|yes|present|checked in|showed|showed up|came|joined|participated|asistio|teilgenommen|anwesend",
    "no show|no|absent|did not attend|didn t attend|not attended|missed|ausente|abwesend|nicht erschienen",
    "registered|signed up|attending|going|rsvp|rsvped|confirmed|booked|enrolled|registrado|inscrito|inscrit|angemeldet",
    "invited|invitation sent|invite sent|invitado|invite|eingeladen",
    "waitlisted|wait list|waiting list|lista de espera|liste d attente|warteliste",
    "cancelled|canceled|withdrawn|cancelado|annule|storniert|abgesagt",
    "attended on demand|on demand|watched recording|watched replay",
    "unsubscribed|opted out|opt out",
)
_WORD = re.compile(r"\w+")
_PLURAL = re.compile(r"(?<=\w{3})s\b")
_NUMBER = re.compile(r"\d+")
_NEGATION = re.compile(r"\b(?:not?|non|never|nicht|kein|sin|sans|pas|\w+n t)\b|\b(?:un|in|dis|non)(?=\w{4})")
_CLOSE_ENOUGH = 75


@dataclass(frozen=True, eq=False)
class Slip:
    typed: str  # a domain, in lower case
    likely: str
    rows: Positions


def closest_allowed(value: str, allowed: Sequence[str]) -> str | None:
    """The one allowed value that `value` most likely means."""
    from rapidfuzz import fuzz, process

    if found := Spellings(allowed).find(value):
        return found
    text, options = _plain(value), {option: _plain(option) for option in allowed}
    if answer := boolean_of(value):
        if same := next((option for option in allowed if boolean_of(option) == answer), None):
            return same
        text = "yes" if answer == "true" else "no"
    by_letters = {plain.replace(" ", ""): option for option, plain in options.items() if plain}
    letters = text.replace(" ", "")
    if letters in by_letters:
        return by_letters[letters]
    for group in (words.replace(" ", "").split("|") for words in _SYNONYMS):
        if letters in group and (synonym := next(filter(by_letters.__contains__, group), None)):
            return by_letters[synonym]

    # "Not attended" and "Level 2" look like "Attended" and "Level 3", and mean something else.
    candidates = {option: plain for option, plain in options.items() if _gist(plain) == _gist(text)}
    for scorer, cutoff in ((fuzz.token_sort_ratio, _CLOSE_ENOUGH), (fuzz.token_set_ratio, 100)):
        best = (
            process.extract(text, candidates, scorer=scorer, processor=_singular, score_cutoff=cutoff, limit=2)
            if text
            else []
        )
        if best:
            return best[0][2] if len(best) == 1 or best[0][1] > best[1][1] else None
    return None


def email_slips(emails: Column) -> tuple[Slip, ...]:
    """Domains that look mistyped, the commonest first."""
    found: defaultdict[tuple[str, str], list[Positions]] = defaultdict(list)
    verdicts: dict[str, str | None] = {}
    start = 0
    for chunk in text_chunks(emails):
        addresses, rows = chunk, np.arange(len(chunk))
        if has_items(chunk):
            addresses, rows = flattened(pc.split_pattern(chunk, ITEM_SEPARATOR))
        halves = pc.split_pattern(addresses, "@", max_splits=1, reverse=True)
        ends = halves.offsets.to_numpy()
        has_domain = np.diff(ends) == 2
        encoded = pc.dictionary_encode(halves.values.take(pa.array(ends[1:][has_domain] - 1)))
        domains = pc.utf8_lower(encoded.dictionary).to_pylist()
        verdicts |= likely_domains([domain for domain in domains if domain not in verdicts])
        indices, rows = encoded.indices.to_numpy(), rows[has_domain] + start
        slipped = np.array([verdicts[domain] is not None for domain in domains], np.bool_)[indices]
        order = np.argsort(indices[slipped], kind="stable")
        indices, rows = indices[slipped][order], rows[slipped][order]
        firsts = np.flatnonzero(np.diff(indices, prepend=-1))
        for index, group in zip(indices[firsts], np.split(rows, firsts[1:]), strict=False):
            found[domains[index], verdicts[domains[index]] or ""].append(group)
        start += len(chunk)
    slips = (Slip(typed, likely, np.unique(np.concatenate(rows))) for (typed, likely), rows in found.items())
    return tuple(sorted(slips, key=lambda slip: (-len(slip.rows), slip.typed)))


def _plain(text: str) -> str:
    return " ".join(_WORD.findall(unaccented(text).replace("_", " ")))


def _singular(text: str) -> str:
    return _PLURAL.sub("", text)


def _gist(text: str) -> tuple[bool, list[str]]:
    return bool(_NEGATION.search(text)), _NUMBER.findall(text)
