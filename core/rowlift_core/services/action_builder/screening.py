"""Action Builder's rules about a whole row, which need no call."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import Column, joined, map_distinct, repeated, where
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.services.action_builder.addresses import ADDRESS_FIELDS, COUNTRIES, implied_country
from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.person_fields import (
    EMAIL_FIELDS,
    NAME_FIELDS,
    PHONE_FIELDS,
    SPARE_NAME,
    EntityType,
    prefix_of,
)
from rowlift_core.services.action_builder.records import OWN_ID

_NOTHING = pa.scalar(None, pa.string())


def id_columns(names: Sequence[str]) -> list[str]:
    return [name for name in names if name == OWN_ID or prefix_of(name)]


def record_keys(values: pa.Table, kind: EntityType) -> list[Column]:
    """Each ID; and for rows with none, a custom entity's name, or a person's name with an email or phone.

    Rows that have IDs are known by those alone, because a father and son may share a name and a phone."""
    names = values.column_names
    keys = [pc.utf8_lower(_bare_id(values, name)) for name in id_columns(names)]
    if kind.name_field not in names:
        return keys
    parts = [pc.fill_null(values[name], "") for name in (*NAME_FIELDS, SPARE_NAME) if name in names]
    name = pc.utf8_lower(pc.replace_substring(joined(*parts), " ", ""))
    is_named = _any_filled(values, [kind.name_field, SPARE_NAME])
    name = pc.if_else(pc.and_not(is_named, _any_filled(values, id_columns(names))), name, _NOTHING)
    if not kind.is_person:
        return [*keys, name]
    contacts = [pc.utf8_lower(values[one]) for one in EMAIL_FIELDS + PHONE_FIELDS if one in names]
    return [*keys, *(pc.binary_join_element_wise(name, one, ITEM_SEPARATOR) for one in contacts)]


def screen(values: pa.Table, catalogue: Catalogue) -> tuple[pa.Table, list[Problem]]:
    kind, names = catalogue.kind, values.column_names
    columns = {name: values[name] for name in names} | {name: _bare_id(values, name) for name in id_columns(names)}
    if SPARE_NAME in names and "given_name" in names:
        columns["given_name"] = pc.coalesce(values["given_name"], values[SPARE_NAME])
        columns[SPARE_NAME] = repeated(None, len(values))
    problems = [
        Problem(
            cause=Trouble.MISSING,
            title="No name or ID",
            message=f"The row has neither a {'first name' if kind.is_person else 'name'} nor an ID. Fill one in.",
            rows=where(pc.invert(_any_filled(pa.table(columns), [kind.name_field, *id_columns(names)]))),
            field=kind.name_field if kind.name_field in names else None,
        )
    ]

    addresses, address_problems = _screen_addresses(values)
    columns |= addresses
    problems += address_problems

    connections = catalogue.connection_columns(names)
    for name, column in catalogue.tag_columns(names).items():
        if column.connection:
            # Such a tag describes the connection, so a row without one has nothing to say.
            connected = _any_filled(values, [one for one, slot in connections.items() if slot == column.connection])
            columns[name] = pc.if_else(connected, values[name], _NOTHING)
    return pa.table(columns), [problem for problem in problems if len(problem.rows)]


def _screen_addresses(values: pa.Table) -> tuple[dict[str, Column], list[Problem]]:
    parts = {name: values[name] for name in ADDRESS_FIELDS if name in values.column_names}
    if not parts:
        return {}, []
    has_state, is_abroad = _any_filled(values, ["region"]), _any_filled(values, ["country"])
    if "country" in parts:
        is_abroad = pc.and_not(is_abroad, pc.is_in(values["country"], pa.array(COUNTRIES)))
        if "region" in parts:
            parts["country"] = pc.coalesce(values["country"], map_distinct(values["region"], implied_country))
    problems = [
        Problem(
            cause=Trouble.NOT_APPLIED,
            rejects=False,
            title="Address without a state",
            message="Action Builder takes no address without a state, so the address is left out. Add the state.",
            rows=where(pc.and_not(_any_filled(values, list(parts)), has_state)),
            field="region" if "region" in parts else next(iter(parts)),
        ),
        Problem(
            cause=Trouble.NOT_APPLIED,
            rejects=False,
            title="Address in another country",
            message="Action Builder takes states of the US and Canada only, so the address is left out.",
            rows=where(pc.and_(has_state, is_abroad)),
            field="country",
        ),
    ]
    fits = pc.and_not(has_state, is_abroad)
    return {name: pc.if_else(fits, column, _NOTHING) for name, column in parts.items()}, problems


def _bare_id(values: pa.Table, name: str) -> Column:
    """Without the prefix that Action Builder's own exports put before it."""
    return pc.replace_substring_regex(values[name], f"^{prefix_of(name) or OWN_ID}:", "")


def _any_filled(values: pa.Table, names: Sequence[str]) -> Column:
    filled = (pc.fill_null(pc.not_equal(values[name], ""), False) for name in names if name in values.column_names)
    return reduce(pc.or_, filled, pc.is_valid(repeated(None, len(values))))
