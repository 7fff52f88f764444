"""A column of texts, as the values that one field takes."""

from collections.abc import Iterable

import pyarrow as pa

from rowlift_core.columns import Column, repeated
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds, Kind
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.batch import Batch
from rowlift_core.mapping.values.blocks import Block, blocks_of, read_blocks, rewritten
from rowlift_core.mapping.values.choices import Chooser, read_named
from rowlift_core.mapping.values.dates import read_dates, settle_order
from rowlift_core.mapping.values.emails import read_emails
from rowlift_core.mapping.values.limits import fit_characters, fit_length, fit_pattern, reject_lost_digits
from rowlift_core.mapping.values.numbers import fit_numbers, read_numbers, settle_mark
from rowlift_core.mapping.values.outcome import Converted, Hints, Question
from rowlift_core.mapping.values.phones import read_phones
from rowlift_core.mapping.values.places import country_code


def convert(texts: Column, field: Field, rule: Rule, hints: Hints) -> Converted:
    """Converting some of the rows again with the rule that this returns gives them the same values."""
    has_choices = bool(field.allowed) or field.kind is Kind.CHOICE
    choose = Chooser(field, create=rule.create) if has_choices else None
    # Checking text or an email costs less than finding its repeats.
    pool = has_choices or field.kind not in {Kind.TEXT, Kind.EMAIL}
    blocks = list(blocks_of(texts, _countries(field, hints, len(texts)), pool=pool))
    rule, question = _settle(blocks, field, rule, hints)

    def read(batch: Batch) -> None:
        reject_lost_digits(batch)
        _read_kind(batch, field, rule, hints)
        fit_characters(batch, field, rule)
        if choose is not None:
            batch.revise(batch.good, choose)
        fit_length(batch, field, rule)
        fit_pattern(batch, field)

    several, ignore_case = field.holds is Holds.SEVERAL, ignores_case(field)
    values, faults = read_blocks(blocks, read, several=several, ignore_case=ignore_case)
    return Converted(values, faults, rule, question)


def ignores_case(field: Field) -> bool:
    return field.key or field.kind is Kind.EMAIL


def _settle(blocks: Iterable[Block], field: Field, rule: Rule, hints: Hints) -> tuple[Rule, Question | None]:
    match field.kind:
        case Kind.DATE | Kind.DATETIME:
            return settle_order(blocks, field, rule)
        case Kind.INTEGER | Kind.DECIMAL if hints.numeric:
            return rule.changed(decimal=rule.decimal or "."), None
        case Kind.INTEGER | Kind.DECIMAL:
            return settle_mark(blocks, field, rule)
    return rule, None


def _read_kind(batch: Batch, field: Field, rule: Rule, hints: Hints) -> None:
    match field.kind:
        case Kind.TEXT | Kind.CHOICE:
            pass
        case Kind.EMAIL:
            read_emails(batch)
        case Kind.PHONE:
            read_phones(batch)
        case Kind.INTEGER | Kind.DECIMAL:
            # A recipe made for a text file with decimal commas must not misread a workbook's own numbers.
            read_numbers(batch, "." if hints.numeric else rule.decimal)
            fit_numbers(batch, field, rule)
        case Kind.DATE | Kind.DATETIME:
            read_dates(batch, field, rule)
        case _:
            read_named(batch, field.kind)


def _countries(field: Field, hints: Hints, length: int) -> Column | None:
    """Two letters for each row, for the kinds that depend on the country."""
    if field.kind not in {Kind.PHONE, Kind.STATE}:
        return None
    usual = "US"
    if field.kind is Kind.PHONE and hints.phone_country != usual:
        usual = country_code(hints.phone_country) or ""
        if not usual:
            raise RowliftError(
                f'"{hints.phone_country}" is not a country. Set the country for phones to a code such as US or GB.'
            )
    if hints.countries is None:
        return repeated(usual, length)
    return rewritten(
        hints.countries, lambda names: pa.array([country_code(name) or usual for name in names.to_pylist()])
    )
