"""Describing, querying and syncing custom objects."""

from rowlift_core.practice.marketo.account import Marketo
from rowlift_core.practice.marketo.envelope import (
    inputs,
    json_body,
    listed,
    page,
    refuse,
    required,
    skipped,
    success,
    within_batch,
)
from rowlift_core.practice.marketo.fields import Record, folded
from rowlift_core.practice.marketo.leads import Skip, check_fields, described, read_record, shown
from rowlift_core.practice.marketo.records import CustomObject
from rowlift_core.practice.wire import Json, Reply, Request


def object_named(account: Marketo, name: str) -> CustomObject:
    if name not in account.custom_objects:
        raise refuse(1013, "Object not found")
    return account.custom_objects[name]


def lacks_person(account: Marketo, kind: CustomObject, values: Record) -> bool:
    if not (account.needs_linked_person and kind.link):
        return False
    own, theirs = kind.link
    return values.get(own) is not None and not account.people.find(theirs, values[own])


def _searchable(kind: CustomObject) -> list[list[str]]:
    return [list(kind.keys), ["marketoGUID"], *([[kind.link[0]]] if kind.link else [])]


def _summary(kind: CustomObject) -> Json:
    links = [kind.link] if kind.link else []
    return {
        "name": kind.name,
        "displayName": kind.label,
        "idField": "marketoGUID",
        "dedupeFields": kind.keys,
        "searchableFields": _searchable(kind),
        "relationships": [
            {"field": own, "type": "parent", "relatedTo": {"name": "Lead", "field": theirs}} for own, theirs in links
        ],
    }


def kinds(account: Marketo, request: Request) -> Reply:
    names = listed(request, "names")
    return success([_summary(each) for each in account.custom_objects.values() if not names or each.name in names])


def describe(account: Marketo, request: Request, name: str) -> Reply:
    kind = object_named(account, name)
    return success([_summary(kind) | {"fields": described(kind.fields, kind.keys)}])


def query(account: Marketo, request: Request, name: str) -> Reply:
    """One field is searched by `filterValues`; a compound key takes a JSON body with `input`."""
    kind = object_named(account, name)
    body = json_body(request) if request.mimetype == "application/json" and request.get_data() else {}
    key = str(body.get("filterType") or required(request, "filterType"))
    keys = {"dedupeFields": list(kind.keys), "idField": ["marketoGUID"]}.get(key, [key])
    if keys not in _searchable(kind):
        raise refuse(1011, f"Field '{key}' not supported")
    if "input" in body or len(keys) > 1:
        wanted = dict.fromkeys(tuple(folded(record.get(each)) for each in keys) for record in inputs(body))
    else:
        required(request, "filterValues")
        wanted = dict.fromkeys((folded(value),) for value in within_batch(listed(request, "filterValues")))
    if keys == list(kind.keys):
        rows = [kind.rows[each] for each in wanted if each in kind.rows]
    else:
        rows = [row for row in kind.rows.values() if (folded(row.get(keys[0])),) in wanted]
    asked = body.get("fields") or listed(request, "fields") or [*kind.keys, "createdAt", "updatedAt"]
    listing = [str(each) for each in asked] if isinstance(asked, list) else str(asked).split(",")
    names = ["marketoGUID", *check_fields(listing, kind.fields)]
    found, more = page(request, rows)
    return success([{"seq": seq, **shown(account, row, names)} for seq, row in enumerate(found)], **more)


def sync(account: Marketo, request: Request, name: str) -> Reply:
    kind, body = object_named(account, name), json_body(request)
    action = body.get("action") or "createOrUpdate"
    if action not in ("createOrUpdate", "createOnly", "updateOnly"):
        raise refuse(1003, f"Invalid action '{action}'")
    by_guid = body.get("dedupeBy") == "idField"
    if by_guid and action != "updateOnly":
        raise refuse(1003, "idField is allowed only when the action is updateOnly")
    guids = {row["marketoGUID"]: row for row in kind.rows.values()} if by_guid else {}
    seen: set[tuple[str, ...]] = set()
    results = []
    for seq, record in enumerate(inputs(body)):
        try:
            if by_guid:
                if (row := guids.get(str(record.pop("marketoGUID", "")))) is None:
                    raise Skip(1013, "Object not found")
                record |= {key: row[key] for key in kind.keys}
            results.append({"seq": seq, **_sync_one(account, kind, record, action, seen)})
        except Skip as skip:
            results.append({"seq": seq, **skipped(*skip.args)})
    return success(results)


def _sync_one(account: Marketo, kind: CustomObject, record: Json, action: str, seen: set[tuple[str, ...]]) -> Json:
    values = read_record(account, record, kind.fields)
    if (key := kind.key_of(values)) is None:
        raise Skip(1003, "Value for required dedupe field not specified")
    if key in seen:
        raise Skip(1036, "Duplicate object found in input")
    seen.add(key)
    exists = key in kind.rows
    if exists and action == "createOnly":
        raise Skip(1017, "Object already exists")
    if not exists and action == "updateOnly":
        raise Skip(1013, "Object not found")
    if lacks_person(account, kind, values):
        raise Skip(1004, "Lead not found")
    row = kind.write(values, account.now(), account.guid())
    return {"marketoGUID": row["marketoGUID"], "status": "updated" if exists else "created"}
