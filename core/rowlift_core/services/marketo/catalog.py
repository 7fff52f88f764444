"""What an account holds that can be picked: lists, folders, partitions, programs and custom objects."""

from contextlib import suppress

from rowlift_core.errors import RowliftError
from rowlift_core.services.connector import Choice, pick
from rowlift_core.services.marketo.api import Declined, Item, MarketoApi, understood
from rowlift_core.words import loose

# Folders and programs are numbered separately, and either can hold a list.
_PROGRAM_PREFIX = "program-"
_HOLDS_NO_LISTS = ("email", "landing page", "snippet", "image", "file", "form", "zone", "smart list", "report")
_DEEPEST_FOLDER = 20


def lists(api: MarketoApi, **only: str) -> list[Choice]:
    with understood():
        return [
            Choice(str(one["id"]), str(one["name"]), _joined(one.get("programName"), one.get("workspaceName")))
            for one in api.pages("/rest/v1/lists.json", **only)
        ]


def find_list(api: MarketoApi, wanted: str) -> Choice:
    if wanted.isdecimal():
        with suppress(Declined):
            if exact := [one for one in lists(api, id=wanted) if one.id == wanted]:
                return exact[0]
    return list_named(api, wanted) or pick(lists(api), wanted, "list")


def list_named(api: MarketoApi, name: str) -> Choice | None:
    # An account may have thousands of lists, so ask by name first. Marketo's search cannot take a comma.
    for only in ({},) if "," in name else ({"name": name}, {}):
        if found := [one for one in lists(api, **only) if loose(one.name) == loose(name)]:
            return pick(found, name, "list")
    return None


def folders(api: MarketoApi) -> list[Choice]:
    """Where a new list can go, the most fitting first."""
    usable = [one for one in api.assets("folders.json", maxDepth=_DEEPEST_FOLDER) if not one.get("isArchive")]
    with understood():
        fitting = [one for one in usable if _can_hold_lists(one)] or usable
        fitting.sort(key=lambda one: (one["name"] != "Group Lists", one.get("folderType") != "List", _is_program(one)))
        return [
            Choice(f"{_PROGRAM_PREFIX if _is_program(one) else ''}{one['id']}", one["name"], one.get("path") or "")
            for one in fitting
        ]


def find_folder(api: MarketoApi, wanted: str | None) -> Choice:
    known = folders(api)
    if wanted:
        return next((one for one in known if one.detail == wanted), None) or pick(known, wanted, "folder")
    if not known:
        raise RowliftError("The API user can see no folder to put a new list in. Create the list in Marketo instead.")
    return known[0]


def folder_reference(folder: Choice) -> Item:
    number = folder.id.removeprefix(_PROGRAM_PREFIX)
    return {"id": int(number), "type": "Folder" if number == folder.id else "Program"}


def partitions(api: MarketoApi) -> list[Choice]:
    with understood():
        return [
            Choice(str(one["id"]), str(one["name"]), one.get("description") or "")
            for one in api.get("/rest/v1/leads/partitions.json")
        ]


def programs(api: MarketoApi, wanted: str = "") -> dict[Choice, str]:
    """Each program, with its channel; only the one, if `wanted` is an ID."""
    found = []
    if wanted.isdecimal():
        with suppress(Declined):
            found = api.get(f"/rest/asset/v1/program/{int(wanted)}.json")
    with understood():
        return {
            Choice(
                str(one["id"]),
                str(one["name"]),
                _joined(one.get("channel"), (one.get("folder") or {}).get("folderName")),
            ): one.get("channel") or ""
            for one in found or api.assets("programs.json")
        }


def program_steps(api: MarketoApi, wanted: str) -> tuple[Choice, dict[str, int]]:
    """A program, and the step of each status that a person can be given there, in order."""
    known = programs(api, wanted)
    program = pick(list(known), wanted, "program")
    with understood():
        steps = {
            str(status["name"]): int(status["step"])
            for channel in api.assets("channels.json")
            if channel["name"] == known[program]
            for status in channel.get("progressionStatuses") or ()
        }
    # Step 0 is "Not in Program", which would take people out.
    if not (usable := {name: steps[name] for name in sorted(steps, key=steps.__getitem__) if steps[name] > 0}):
        raise RowliftError(f'The program "{program.name}" has no statuses, so nobody can join it. Choose another.')
    return program, usable


def custom_objects(api: MarketoApi) -> list[Choice]:
    with understood():
        return [
            Choice(str(one["name"]), str(one.get("displayName") or one["name"]), one.get("description") or "")
            for one in api.get("/rest/v1/customobjects.json")
        ]


def _can_hold_lists(folder: Item) -> bool:
    return _is_program(folder) or not str(folder.get("folderType")).lower().startswith(_HOLDS_NO_LISTS)


def _is_program(folder: Item) -> bool:
    return str((folder.get("folderId") or {}).get("type")).lower() == "program"


def _joined(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))
