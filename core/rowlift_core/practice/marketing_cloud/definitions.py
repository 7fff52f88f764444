"""Finding, describing, creating and emptying data extensions."""

import uuid

from rowlift_core.practice.marketing_cloud.columns import TYPES, Column, server_stamp
from rowlift_core.practice.marketing_cloud.tables import DataExtension
from rowlift_core.practice.marketing_cloud.visit import Visit, are_rows, bad_request
from rowlift_core.practice.wire import Json, Reply, json_reply

_PAGE = 25
_UNUSED_FLAGS = ("isTemplateField", "isInheritable", "isOverridable", "isHidden", "isReadOnly", "mustOverride")


def _item(table: DataExtension) -> Json:
    sendable = {"sendableCustomObjectField": table.sendable_field, "sendableSubscriberField": "_SubscriberKey"}
    return {
        "id": table.id,
        "name": table.name,
        "key": table.key,
        "description": table.description,
        "isActive": True,
        "isSendable": table.sendable_field is not None,
        **(sendable if table.sendable_field else {}),
        "isTestable": False,
        "categoryId": table.folder.id,
        "rowCount": len(table.packed),
        "fieldCount": len(table.columns),
        "createdDate": server_stamp(table.created),
        "modifiedDate": server_stamp(table.created),
        "dataRetentionProperties": {"isRowBasedRetention": False},
    }


def _page(visit: Visit, tables: list[DataExtension]) -> Reply:
    page = visit.number("$page", 1)
    items = [_item(table) for table in tables[(page - 1) * _PAGE : page * _PAGE]]
    return json_reply({"count": len(tables), "page": page, "pageSize": _PAGE, "links": {}, "items": items})


def search(visit: Visit) -> Reply:
    if not (wanted := visit.option("$search").lower()):
        raise bad_request(10002, "$search is a required parameter")
    if wanted == "_" and visit.account.underscore_finds_all:
        wanted = ""
    now = visit.account.clock.monotonic()
    found = [
        table
        for table in visit.tables
        if table.searchable_from <= now
        and any(wanted in text.lower() for text in (table.name, table.key, table.description))
    ]
    return _page(visit, found)


def in_folder(visit: Visit, folder: int) -> Reply:
    return _page(visit, [table for table in visit.tables if table.folder.id == folder])


def _by_id(visit: Visit, table_id: str) -> DataExtension:
    try:
        return visit.table(str(uuid.UUID(table_id)))
    except ValueError:
        raise bad_request(10001, "The custom object ID must be a GUID") from None


def one(visit: Visit, table_id: str) -> Reply:
    return json_reply(_item(_by_id(visit, table_id)))


def change(visit: Visit, table_id: str) -> Reply:
    table, body = _by_id(visit, table_id), visit.object_body()
    table.name = str(body.get("name", table.name))
    table.description = str(body.get("description", table.description))
    return json_reply(_item(table))


def delete(visit: Visit, table_id: str) -> Reply:
    visit.account.tables.remove(_by_id(visit, table_id))
    return json_reply({})


def clear(visit: Visit, table_id: str) -> Reply:
    visit.job_table(_by_id(visit, table_id).id).clear()
    return json_reply({})


def fields(visit: Visit, table_id: str) -> Reply:
    table = _by_id(visit, table_id)
    items = [
        {
            "id": str(uuid.uuid5(uuid.UUID(table.id), column.name)),
            "name": column.name,
            "type": column.type,
            **({"length": column.limit} if column.limit else {}),
            **({"scale": column.scale} if column.type == "Decimal" else {}),
            **({"defaultValue": column.default} if column.default else {}),
            "ordinal": ordinal,
            "isPrimaryKey": column.key,
            "isNullable": column.nullable,
            **dict.fromkeys(_UNUSED_FLAGS, False),
            "description": "",
            "maskType": "None",
            "storageType": "Plain",
        }
        for ordinal, column in enumerate(table.columns)
    ]
    return json_reply({"id": table.id, "fields": items})


def _require(content: Json, **types: type) -> None:
    for name, expected in types.items():
        if content.get(name) in (None, ""):
            raise bad_request(10002, f"The {name} field is required.")
        if not isinstance(content[name], expected):
            raise bad_request(10001, f"The {name} field has the wrong type.")


def _column(visit: Visit, given: Json) -> Column:
    _require(given, name=str, type=str, ordinal=int, isPrimaryKey=bool, isNullable=bool)
    _require(given, **dict.fromkeys(_UNUSED_FLAGS, bool))
    name, kind, length, scale = given["name"], given["type"], given.get("length"), given.get("scale") or 0
    if kind not in TYPES:
        raise bad_request(10005, f"Field {name} has an unknown type.")
    if "maxLength" in given:
        raise bad_request(10004, "JSON Deserialization Exception: maxLength is not a known property")
    if given["isPrimaryKey"] and given["isNullable"]:
        raise bad_request(10005, f"Primary key field {name} cannot be nullable.")
    most = {"Text": 4000, "Decimal": 38}.get(kind)
    if most and length is not None and length not in range(1, most + 1):
        raise bad_request(10005, f"Field {name} must have a length from 1 to {most}.")
    if kind == "Decimal" and scale not in range((length or 18) + 1):
        raise bad_request(10005, f"The scale of field {name} cannot be more than its length.")
    default = str(given["defaultValue"]) if given.get("defaultValue") not in (None, "") else None
    column = Column(
        name, kind, length if most else None, scale, given["isPrimaryKey"], not given["isNullable"], default
    )
    if default and not column.defaults_to_now:
        try:
            column.read(default, visit.account)
        except ValueError as problem:
            raise bad_request(10005, f"The default value of field {name} {problem}") from None
    return column


def create(visit: Visit) -> Reply:
    account, body = visit.account, visit.object_body()
    _require(body, name=str, categoryId=int, fields=list)
    folder, key = account.folders.get(body["categoryId"]), str(body.get("key") or account.guid())
    if folder is None or folder.unit != visit.unit:
        raise bad_request(10005, "The categoryId is not a data extension folder.")
    if len(key) > 36:
        raise bad_request(10005, "The key cannot be longer than 36 characters.")
    if visit.find(f"key:{key}") or any(table.name.lower() == body["name"].lower() for table in visit.tables):
        raise bad_request(10005, "A data extension with this name or key already exists.")
    if not body["fields"] or not are_rows(body["fields"]):
        raise bad_request(10002, "The fields field is required.")
    placed = [(_column(visit, given), given["ordinal"]) for given in body["fields"]]
    columns = [column for column, _ in sorted(placed, key=lambda pair: pair[1])]
    if len({column.name.lower() for column in columns}) < len(columns):
        raise bad_request(10005, "Field names must be unique.")
    if body.get("isSendable"):
        _require(body, sendableCustomObjectField=str, sendableSubscriberField=str)
    table = account.add_data_extension(key, columns, body["name"], folder.id)
    table.description = str(body.get("description") or "")
    table.sendable_field = body["sendableCustomObjectField"] if body.get("isSendable") else None
    table.searchable_from = account.clock.monotonic() + account.search_delay_seconds
    return json_reply(_item(table), 201)
