"""Static lists, folders, programs and channels, and who belongs to them."""

import re

from rowlift_core.practice.marketo.account import Marketo
from rowlift_core.practice.marketo.envelope import (
    assets,
    inputs,
    json_body,
    listed,
    number,
    page,
    refuse,
    required,
    skipped,
    success,
    within_batch,
)
from rowlift_core.practice.marketo.leads import check_fields, described, lead_page, shown
from rowlift_core.practice.marketo.records import Channel, Folder, Program, StaticList
from rowlift_core.practice.wire import Json, Reply, Request

_SET_UP = {"createdAt": "2026-05-04T09:12:44Z+0000", "updatedAt": "2026-05-04T09:12:44Z+0000"}


def _chosen(request: Request, items: list[Json], asset_id: int | None) -> Reply:
    """The assets that a call by ID, a call by name or a call to browse asks for."""
    if asset_id is not None:
        items = [item for item in items if item["id"] == asset_id]
    elif request.path.endswith("/byName.json"):
        name = required(request, "name").lower()
        items = [item for item in items if item["name"].lower() == name and "," not in name]
    return assets(request, items)


def _parent(account: Marketo, text: str) -> Folder | Program:
    # Clients write this JSON loosely, some with no quotes at all.
    found = re.search(r"id\W+([0-9]+)", text)
    if not found:
        raise refuse(609, "Invalid JSON")
    parents = account.programs if "program" in text.lower() else account.folders
    if int(found[1]) not in parents:
        raise refuse(710, "Parent folder not found")
    return parents[int(found[1])]


def static_list(account: Marketo, list_id: int) -> StaticList:
    if list_id not in account.lists:
        raise refuse(1013, "Object not found")
    return account.lists[list_id]


def _list_item(each: StaticList) -> Json:
    program = {"programName": each.parent.name} if isinstance(each.parent, Program) else {}
    times = {"createdAt": each.created, "updatedAt": each.created}
    return {"id": each.id, "name": each.name, **program, "workspaceName": "Default", **times}


def lists(account: Marketo, request: Request) -> Reply:
    items = [_list_item(each) for each in account.lists.values()]
    for key in ("id", "name", "programName", "workspaceName"):
        if wanted := {value.lower() for value in listed(request, key)}:
            items = [item for item in items if str(item.get(key, "")).lower() in wanted]
    found, more = page(request, items)
    return success(found, **more)


def one_list(account: Marketo, request: Request, list_id: int) -> Reply:
    return success([_list_item(static_list(account, list_id))])


def list_members(account: Marketo, request: Request, list_id: int) -> Reply:
    return lead_page(account, request, sorted(static_list(account, list_id).members))


def _lead_ids(request: Request) -> list[int]:
    given = listed(request, "id") or [str(record.get("id")) for record in inputs(json_body(request))]
    return within_batch([number(each) for each in given])


def add_members(account: Marketo, request: Request, list_id: int) -> Reply:
    ids = _lead_ids(request)
    static_list(account, list_id).members.update(each for each in ids if each in account.people)
    return success([_membership(account, each, "added") for each in ids])


def remove_members(account: Marketo, request: Request, list_id: int) -> Reply:
    members, ids = static_list(account, list_id).members, _lead_ids(request)
    members.difference_update(ids)
    return success([_membership(account, each, "removed") for each in ids])


def is_member(account: Marketo, request: Request, list_id: int) -> Reply:
    members, ids = static_list(account, list_id).members, _lead_ids(request)
    return success([_membership(account, n, "memberof" if n in members else "notmemberof") for n in ids])


def _membership(account: Marketo, lead_id: int, status: str) -> Json:
    outcome = {"status": status} if lead_id in account.people else skipped(1004, "Lead not found")
    return {"id": lead_id, **outcome}


def _list_asset(each: StaticList) -> Json:
    return {
        "id": each.id,
        "name": each.name,
        "folder": {"id": each.parent.id, "type": type(each.parent).__name__},
        "createdAt": f"{each.created}+0000",
        "updatedAt": f"{each.created}+0000",
        "computedUrl": f"https://marketo.example.org/#ST{each.id}A1",
    }


def list_assets(account: Marketo, request: Request, asset_id: int | None = None) -> Reply:
    parent = _parent(account, folder) if (folder := request.values.get("folder")) else None
    found = [each for each in account.lists.values() if parent is None or each.parent is parent]
    return _chosen(request, [_list_asset(each) for each in found], asset_id)


def create_list(account: Marketo, request: Request) -> Reply:
    if request.mimetype == "application/json" and not request.args:
        raise refuse(612, "Invalid Content Type")
    name, parent = required(request, "name"), _parent(account, required(request, "folder"))
    if isinstance(parent, Folder) and parent.type == "Zone":
        raise refuse(711, "Incompatible folder type")
    if any(each.name.lower() == name.lower() for each in account.lists.values()):
        raise refuse(709, "Static List with the same name already exists")
    made = StaticList(next(account.ids), name, parent, account.now())
    account.lists[made.id] = made
    return assets(request, [_list_asset(made)])


def _folder_item(folder: Folder) -> Json:
    return {
        "id": folder.id,
        "name": folder.name,
        "path": folder.path,
        "folderType": folder.type,
        "folderId": {"id": folder.id, "type": "FOLDER"},
        "parent": {"id": folder.parent, "type": "FOLDER"} if folder.parent else None,
        "isArchive": folder.archived,
        "isSystem": folder.type == "Zone",
        "workspace": "Default",
        **_SET_UP,
    }


def browse_folders(account: Marketo, request: Request) -> Reply:
    every = account.folders.values()
    level = [folder for folder in every if folder.parent is None]
    if text := request.values.get("root"):
        root = _parent(account, text)
        level = [root] if isinstance(root, Folder) else []
    found = list(level)
    for _ in range(min(number(request.values.get("maxDepth", 2)), len(every))):
        level = [folder for folder in every if any(folder.parent == parent.id for parent in level)]
        found += level
    return assets(request, [_folder_item(folder) for folder in found])


def folders(account: Marketo, request: Request, asset_id: int | None = None) -> Reply:
    return _chosen(request, [_folder_item(folder) for folder in account.folders.values()], asset_id)


def programs(account: Marketo, request: Request, asset_id: int | None = None) -> Reply:
    items = [
        {
            "id": each.id,
            "name": each.name,
            "type": "Default",
            "channel": each.channel.name,
            "status": "",
            "workspace": "Default",
            "folder": {"type": "Folder", "value": each.folder.id, "folderName": each.folder.name},
            **_SET_UP,
        }
        for each in account.programs.values()
    ]
    return _chosen(request, items, asset_id)


def _succeeded(channel: Channel, step: int) -> bool:
    return step == max(channel.steps.values())


def channels(account: Marketo, request: Request) -> Reply:
    items = [
        {
            "id": each.id,
            "name": each.name,
            "applicableProgramType": "program",
            "progressionStatuses": [
                {"name": name, "step": step, "description": None, "hidden": False} | {"success": _succeeded(each, step)}
                for name, step in each.steps.items()
            ],
            **_SET_UP,
        }
        for each in account.channels.values()
    ]
    return _chosen(request, items, None)


def program_of(account: Marketo, program_id: int) -> Program:
    if program_id not in account.programs:
        raise refuse(1013, "Object not found")
    return account.programs[program_id]


def status_in(program: Program, status: object) -> str:
    if str(status) not in program.channel.steps:
        raise refuse(1025, "Program status not found")
    return str(status)


def describe_members(account: Marketo, request: Request) -> Reply:
    searchable = [["leadId"], ["reachedSuccess"], ["statusName"]]
    fields = described(account.member_fields)
    return success([{"name": "API Program Membership", "searchableFields": searchable, "fields": fields}])


def change_status(account: Marketo, request: Request, program_id: int) -> Reply:
    program, body = program_of(account, program_id), json_body(request)
    status = status_in(program, body.get("statusName"))
    results = []
    for seq, lead_id in enumerate([number(record.get("leadId")) for record in inputs(body)]):
        if lead_id not in account.people:
            result = skipped(1004, "Lead not found")
        elif program.step_of(lead_id) >= program.channel.steps[status] > 0:
            result = skipped(1037, "Lead skipped because it is already in or past this status")
        else:
            result = {"status": "updated" if lead_id in program.members else "created", "leadId": lead_id}
            program.set_status(lead_id, status, account.now())
        results.append({"seq": seq, **result})
    return success(results)


def program_members(account: Marketo, request: Request, program_id: int) -> Reply:
    program, key = program_of(account, program_id), required(request, "filterType")
    required(request, "filterValues")
    values = within_batch(listed(request, "filterValues"))
    if key == "leadId":
        ids = sorted(set(map(number, values)) & program.members.keys())
    elif key == "statusName":
        ids = [lead_id for lead_id, member in program.members.items() if member[key] in values]
    elif key == "reachedSuccess":
        ids = [n for n in program.members if str(_succeeded(program.channel, program.step_of(n))).lower() in values]
    else:
        raise refuse(1011, f"Field '{key}' not supported")
    default = ["leadId", "reachedSuccess", "programId", "membershipDate"]
    names = ["leadId", *check_fields(listed(request, "fields") or default, account.member_fields)]
    found, more = page(request, ids, account.lookup_page_size)
    results = []
    for seq, lead_id in enumerate(found):
        reached = _succeeded(program.channel, program.step_of(lead_id))
        member = program.members[lead_id] | {"leadId": lead_id, "programId": program.id, "reachedSuccess": reached}
        results.append({"seq": seq, **shown(account, member, names)})
    return success(results, moreResult=bool(more), **more)
