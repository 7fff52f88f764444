"""Reads an Action Builder reverse-ETL workflow's JSON as a recipe."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import ConnectionRule, Recipe, Service, TagRule, Target
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.slots import ANY_ENTITY_TYPE
from rowlift_core.words import listed

type _Object = dict[str, Any]

_NAMESPACE = "action_builder:"
_BUILT_IN_IDS = {"action_builder", "dwid", "voterbase_id", "custom_id", *(f"custom_id_{n}" for n in range(1, 5))}
_RENAMED = {"preferred_language": "language", "latest_assessment": "assessment"}
_TAG_VALUES = ("number_response", "date_response", "note_response")


def recipe_from_workflow(text: str) -> Recipe:
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise RowliftError(f"The workflow is not valid JSON: {error}. Correct it and try again.") from None
    workflow = _object(document, "the workflow")
    # The other plain values say where the workflow's rows came from, and write nothing.
    nested = [key for key, value in workflow.items() if isinstance(value, dict | list)]
    _refuse_others(nested, ("fields", "metadata"), "the workflow")
    fields = _object(workflow.get("fields", {}), '"fields"')
    _refuse_others(fields, ("person", "add_tags", "add_connections"), '"fields"')
    person = _object(fields.get("person", {}), '"person"')
    for key, holder in (("campaign_id", workflow), ("person", fields)):
        if key not in holder:
            raise RowliftError(f'The workflow has no "{key}". Add it, or check that this is a workflow file.')
    entity_type = _text(person, "entity_type") if "entity_type" in person else None
    return Recipe(
        service=Service.ACTION_BUILDER,
        name=_object(workflow.get("metadata", {}), '"metadata"').get("jobName"),
        target=Target(
            campaign=_text(workflow, "campaign_id"), entity_type=entity_type, subdomain=workflow.get("org_id")
        ),
        fields={name: Rule(column=column) for name, column in _columns(person, entity_type).items()},
        tags=_tags(fields),
        connections=tuple(map(_connection, _objects(fields, "add_connections"))),
    )


def _columns(person: _Object, entity_type: str | None) -> dict[str, str]:
    """By field. A key that names no field is kept, to be refused with the list of those that the campaign has."""
    ids = _object(person.get("identifiers", {}), '"identifiers"')
    columns = _without_repeats(
        [(key if key in _BUILT_IN_IDS else f"id:{key}", _text(ids, key)) for key in ids]
        + [(_RENAMED.get(key, key), _text(person, key)) for key in person if key not in ("entity_type", "identifiers")]
    )
    if "name" in columns and columns.get("given_name") == columns["name"]:
        del columns["given_name"]
    if "name" in columns and "given_name" in columns:
        columns["given_name_if_blank"] = columns.pop("name")
    elif "name" in columns and (entity_type or "").casefold() in ("person", "people"):
        columns["given_name"] = columns.pop("name")
    return columns


def _tags(holder: _Object) -> tuple[TagRule, ...]:
    return tuple(map(_tag, _objects(holder, "add_tags")))


def _tag(tag: _Object) -> TagRule:
    _refuse_others(tag, ("section", "field", "name", "create_tag", *_TAG_VALUES), '"add_tags"')
    section, field, name = (_text(tag, key, 'A tag in "add_tags"') for key in ("section", "field", "name"))
    match [key for key in _TAG_VALUES if key in tag]:
        case []:
            return TagRule(section=section, field=field, value=name, create=tag.get("create_tag", False))
        case [key]:
            return TagRule(section=section, field=field, name=name, value=_text(tag, key))
        case keys:
            raise RowliftError(f'The workflow\'s tag "{name}" has {listed(keys)}. Keep one of them.')


def _connection(connection: _Object) -> ConnectionRule:
    _refuse_others(connection, ("person_id", "add_tags"), '"add_connections"')
    return ConnectionRule(
        entity_type=ANY_ENTITY_TYPE,
        match="action_builder",
        value=_text(connection, "person_id", 'A connection in "add_connections"').removeprefix(_NAMESPACE),
        tags=_tags(connection),
    )


def _without_repeats(pairs: Sequence[tuple[str, Any]]) -> _Object:
    found: _Object = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise RowliftError(f'The workflow gives "{key}" twice in one place. Keep the one that you mean.')
    return found


def _object(value: object, what: str) -> _Object:
    """Without the keys that a template's user left blank."""
    if not isinstance(value, dict):
        raise RowliftError(f"Rowlift expected {what} to be a JSON object, in curly brackets. Correct the workflow.")
    return _without_repeats([(key.removeprefix(_NAMESPACE), one) for key, one in value.items() if not _is_blank(one)])


def _objects(holder: _Object, key: str) -> list[_Object]:
    items = holder.get(key, [])
    if not isinstance(items, list):
        raise RowliftError(f'Rowlift expected "{key}" to be a list, in square brackets. Correct the workflow.')
    return [_object(item, f'each item of "{key}"') for item in items if not _is_blank(item)]


def _text(holder: Mapping[str, Any], key: str, owner: str = "The workflow") -> str:
    if key not in holder:
        raise RowliftError(f'{owner} has no "{key}". Add it to the workflow.')
    if isinstance(holder[key], bool | dict | list):
        raise RowliftError(f'Rowlift expected "{key}" to be text, in quotes. Correct the workflow.')
    return str(holder[key]).strip()


def _is_blank(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or (isinstance(value, str) and not value.strip())


def _refuse_others(keys: Collection[str], known: Collection[str], where: str) -> None:
    if others := [f'"{key}"' for key in keys if key not in known]:
        raise RowliftError(
            f"Rowlift cannot carry out {listed(others)} in {where}. Check its spelling and its place, or take it out."
        )
