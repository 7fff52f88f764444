"""Describing, looking up and syncing leads."""

from collections.abc import Mapping, Sequence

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
from rowlift_core.practice.marketo.fields import EMAIL, Field, Record, as_text, folded
from rowlift_core.practice.wire import Json, Reply, Request

_DEFAULT_FIELDS = ("id", "email", "firstName", "lastName", "createdAt", "updatedAt")
_ACTIONS = ("createOrUpdate", "createOnly", "updateOnly", "createDuplicate")


class Skip(Exception):
    """Skips one record of a call, with a code and a message."""


def describe(account: Marketo, request: Request) -> Reply:
    result = []
    for number, field in enumerate(account.people.fields.values(), 1):
        item = {"id": number, **field.described()}
        name = item.pop("name")
        item["rest"] = {"name": name, "readOnly": field.read_only}
        item["soap"] = {"name": field.name[0].upper() + field.name[1:], "readOnly": field.read_only}
        result.append(item)
    # A field that only the SOAP API can reach has no REST name.
    soap = {"name": "MarketoSocialReach", "readOnly": True}
    return success([*result, {"id": 900, "displayName": "Social Reach", "dataType": "integer", "soap": soap}])


def describe2(account: Marketo, request: Request) -> Reply:
    people = account.people
    searchable = [[name] for name in people.fields if people.searchable(name)]
    return success([{"name": "API Lead", "searchableFields": searchable, "fields": described(people.fields)}])


def described(fields: Mapping[str, Field], keys: Sequence[str] = ()) -> list[Json]:
    return [
        field.described() | {"updateable": not field.read_only and name not in keys, "crmManaged": False}
        for name, field in fields.items()
    ]


def schema(account: Marketo, request: Request) -> Reply:
    fields, more = page(request, list(account.people.fields.values()))
    flags = {"description": None, "isHidden": False, "isHtmlEncodingInEmail": True, "isSensitive": False}
    result = [field.described() | flags | {"isCustom": field.custom} for field in fields]
    return success(result, moreResult=bool(more), **more)


def partitions(account: Marketo, request: Request) -> Reply:
    return success([{"id": n, "name": name, "description": ""} for name, n in account.partitions.items()])


def partition_id(account: Marketo, name: object) -> int:
    if name and str(name) not in account.partitions:
        raise refuse(1008, f"Access denied to partition '{name}'")
    return account.partitions[str(name)] if name else 1


def check_key(account: Marketo, name: str) -> None:
    if account.people.searchable(name):
        return
    if name in account.people.fields:
        raise refuse(1011, f"Field '{name}' not supported")
    raise refuse(1006, f"Lookup field '{name}' not found")


def check_fields(names: Sequence[str], fields: Mapping[str, Field]) -> Sequence[str]:
    for name in names:
        if name not in fields:
            raise refuse(1006, f"Field '{name}' not found")
    return names


def shown(account: Marketo, record: Record, names: Sequence[str]) -> Json:
    return {name: record.get(name) for name in names if name in record or not account.lookup_omits_empty}


def lead_page(account: Marketo, request: Request, ids: Sequence[int]) -> Reply:
    names = ["id", *check_fields(listed(request, "fields") or _DEFAULT_FIELDS, account.people.fields)]
    ids, more = page(request, ids, account.lookup_page_size)
    return success([shown(account, account.people[lead_id], names) for lead_id in ids], **more)


def look_up(account: Marketo, request: Request) -> Reply:
    key = required(request, "filterType")
    required(request, "filterValues")
    values = within_batch(listed(request, "filterValues"))
    if key == "leadPartitionId":
        ids = {each for each in account.people if str(account.people[each][key]) in values}
    else:
        check_key(account, key)
        ids = {each for value in values for each in account.people.find(key, value)}
    if len(ids) > 1000:
        raise refuse(1003, "Too many results match the filter")
    return lead_page(account, request, sorted(ids))


def by_id(account: Marketo, request: Request, lead_id: int) -> Reply:
    return lead_page(account, request, account.people.find("id", lead_id))


def sync(account: Marketo, request: Request) -> Reply:
    body = json_body(request)
    action, key = body.get("action") or "createOrUpdate", str(body.get("lookupField") or "email")
    if action not in _ACTIONS:
        raise refuse(1003, f"Invalid action '{action}'")
    check_key(account, key)
    partition = partition_id(account, body.get("partitionName"))
    seen: set[str] = set()
    results = []
    for record in inputs(body):
        try:
            results.append(_sync_one(account, record, action, key, partition, seen))
        except Skip as skip:
            results.append(skipped(*skip.args))
    return success(results)


def _sync_one(account: Marketo, record: Json, action: str, key: str, partition: int, seen: set[str]) -> Json:
    if "id" in record and action != "updateOnly":
        raise Skip(1003, "Field 'id' is allowed only when the action is updateOnly")
    values = read_record(account, {k: v for k, v in record.items() if k != "id"}, account.people.fields)
    wanted = record.get("id") if key == "id" else values.get(key)
    if wanted is None:
        raise Skip(1003, f"Value for lookup field '{key}' not found")
    if account.sync_refuses_bad_email and values.get("email") and not EMAIL.fullmatch(str(values["email"])):
        raise Skip(1003, "Invalid email address")
    if account.sync_refuses_company and "company" in values:
        raise Skip(1021, "Company update not allowed")
    if folded(wanted) in seen and action != "createDuplicate":
        raise Skip(1036, "Duplicate object found in input")
    seen.add(folded(wanted))
    found = () if action == "createDuplicate" else account.people.find(key, wanted)
    if not found:
        if action == "updateOnly":
            raise Skip(1004, "Lead not found")
        return {"id": account.people.create(values, account.now(), partition), "status": "created"}
    if action == "createOnly":
        raise Skip(1005, "Lead already exists")
    if len(found) > 1:
        raise Skip(1007, "Multiple lead match lookup criteria")
    values.pop(key, None)
    account.people.update(found[0], values, account.now())
    return {"id": found[0], "status": "updated"}


def read_record(account: Marketo, record: Json, fields: Mapping[str, Field]) -> Record:
    """A JSON record as it is stored. Here null and "" erase a value, and "NULL" is only text."""
    values: Record = {}
    for name, value in record.items():
        if (field := fields.get(name)) is None:
            raise Skip(1006, f"Field '{name}' not found")
        if field.read_only:
            raise Skip(1003, f"Field '{name}' is read-only")
        try:
            stored = None if value is None or value == "" else field.read(as_text(value), account)
        except ValueError:
            raise Skip(1001, f"Invalid value '{value}'. Required of type '{field.type}'") from None
        values[name] = None if stored == "" else stored
    return values
