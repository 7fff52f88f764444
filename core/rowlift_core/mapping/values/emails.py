"""Email addresses, checked for their spelling alone: no domain is ever looked up."""

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.buffers import matching, sizes_of
from rowlift_core.mapping.values.batch import Batch, Problem, is_not
from rowlift_core.mapping.values.outcome import Cause

_NOT_AN_EMAIL = is_not("an email address")
_SEVERAL = Problem(Cause.SEVERAL, "holds more than one email address. Keep one of them.")

_WORD = r"[A-Za-z0-9_+'&=%#$!*/?^`{|}~-]+"
_PLAIN = rf"^{_WORD}(?:\.{_WORD})*@(?:[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*\.)+[A-Za-z]{{2,}}$"
_SURELY_SHORT = 64  # so no part of it can be past its own limit
_CONCEIVABLE = r"^[^@\s.,;]+(?:\.[^@\s.,;]+)*@(?:[^@\s.,;]+\.)+[^@\s.,;]{2,}$"
_TWO = r"@[^@\s,;]+\.[^@]*[\s,;/|][^@]*@[^@\s,;]+\."
_NAMED = r"^(?P<name>[^<>]*)<\s*(?P<address>[^<>\s]+)\s*>$"


def read_emails(batch: Batch) -> None:
    odd = batch.good & ~matching(batch.values, _PLAIN)
    if (wrapped := matching(batch.values, "(?i)^mailto:|>$", odd)).any():
        batch.change(wrapped, _unwrapped)
        odd &= ~matching(batch.values, _PLAIN, wrapped)
    batch.reject(matching(batch.values, _TWO, odd), _SEVERAL)
    batch.reject(odd & ~matching(batch.values, _CONCEIVABLE, odd), _NOT_AN_EMAIL)
    batch.revise(odd | (sizes_of(batch.values) > _SURELY_SHORT), _from_library)


def _unwrapped(texts: pa.Array) -> pa.Array:
    parts = pc.extract_regex(texts, _NAMED)
    name, address = pc.struct_field(parts, "name"), pc.struct_field(parts, "address")
    # A name with an @ in it is a second address, unless it only repeats the first.
    repeats = pc.equal(pc.utf8_lower(pc.utf8_trim(name, " '\"")), pc.utf8_lower(address))
    is_name = pc.fill_null(pc.or_(pc.invert(pc.match_substring(name, "@")), repeats), False)
    return pc.replace_substring_regex(pc.if_else(is_name, address, texts), r"(?i)^mailto:\s*", "")


def _from_library(text: str) -> str | Problem:
    from email_validator import EmailNotValidError, validate_email

    try:
        validate_email(text, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return _NOT_AN_EMAIL
    return text
