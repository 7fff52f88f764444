"""Marketo's front door: signing in, limits, permissions and routes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from rowlift_core.practice.faults import FaultKind
from rowlift_core.practice.marketo import assets, bulk, leads, objects
from rowlift_core.practice.marketo.account import Marketo
from rowlift_core.practice.marketo.envelope import failure, success
from rowlift_core.practice.marketo.jobs import Kind
from rowlift_core.practice.marketo.switches import (
    CUSTOM_OBJECTS,
    CUSTOM_SCHEMA,
    READ_ASSETS,
    READ_LEAD,
    SCHEMA,
    WRITE_ASSETS,
    WRITE_LEAD,
)
from rowlift_core.practice.wire import Refusal, Reply, Request, Route, Router, html_reply, json_reply

_USER = "uploader@example.org"
_INCLUDED_IN = {READ_LEAD: WRITE_LEAD, READ_ASSETS: WRITE_ASSETS}


def _token(account: Marketo, request: Request) -> Reply:
    given = request.values
    if given.get("grant_type") != "client_credentials":
        return json_reply({"error": "unsupported_grant_type", "error_description": "Bad grant type"}, 400)
    if given.get("client_id") != account.client_id:
        return json_reply({"error": "unauthorized", "error_description": "No client with requested id"}, 401)
    if given.get("client_secret") != account.client_secret:
        return json_reply({"error": "invalid_client", "error_description": "Bad client credentials"}, 401)
    now = account.clock.monotonic()
    token = next(reversed(account.tokens), None)
    if token is None or account.tokens[token] <= now:
        token = f"{account.guid()}:ab"
        account.tokens[token] = now + account.token_seconds
    left = int(min(account.tokens[token] - now, account.token_seconds - 1))
    return json_reply({"access_token": token, "token_type": "bearer", "expires_in": left, "scope": _USER})


def _usage(account: Marketo, request: Request) -> Reply:
    users = [{"userId": _USER, "count": account.calls_today}]
    return success([{"date": account.quota_day, "total": account.calls_today, "users": users}])


def _batch_routes(kind: Kind, root: str, status: str, needs: str) -> Iterator[Route]:
    yield Route("GET", root + status, partial(bulk.status, kind=kind), needs)
    for which in ("failures", "warnings"):
        yield Route("GET", f"{root}/{which}.json", partial(bulk.report, kind=kind, which=which), needs)


_LIST = "/rest/v1/lists/{list_id:int}"
_MEMBERS = "/rest/v1/programs/{program_id:int}/members"
_ASSET = "/rest/asset/v1"
_ROUTES = Router(
    [
        Route("GET", "/rest/v1/leads.json", leads.look_up, READ_LEAD),
        Route("POST", "/rest/v1/leads.json", leads.sync, WRITE_LEAD, write=True),
        Route("GET", "/rest/v1/lead/{lead_id:int}.json", leads.by_id, READ_LEAD),
        Route("GET", "/rest/v1/leads/describe.json", leads.describe, READ_LEAD),
        Route("GET", "/rest/v1/leads/describe2.json", leads.describe2, READ_LEAD),
        Route("GET", "/rest/v1/leads/schema/fields.json", leads.schema, SCHEMA),
        Route("GET", "/rest/v1/leads/partitions.json", leads.partitions, READ_LEAD),
        Route("GET", "/rest/v1/stats/usage.json", _usage),
        Route("POST", "/bulk/v1/leads.json", bulk.import_leads, WRITE_LEAD, write=True),
        *_batch_routes("leads", "/bulk/v1/leads/batch/{batch_id:int}", ".json", WRITE_LEAD),
        Route("GET", "/rest/v1/lists.json", assets.lists, READ_LEAD),
        Route("GET", f"{_LIST}.json", assets.one_list, READ_LEAD),
        Route("GET", f"{_LIST}/leads.json", assets.list_members, READ_LEAD),
        Route("POST", f"{_LIST}/leads.json", assets.add_members, WRITE_LEAD, write=True),
        Route("DELETE", f"{_LIST}/leads.json", assets.remove_members, WRITE_LEAD, write=True),
        Route("GET", f"{_LIST}/leads/ismember.json", assets.is_member, READ_LEAD),
        Route("POST", f"{_ASSET}/staticLists.json", assets.create_list, WRITE_ASSETS, write=True),
        Route("GET", f"{_ASSET}/staticLists.json", assets.list_assets, READ_ASSETS),
        Route("GET", f"{_ASSET}/staticList/byName.json", assets.list_assets, READ_ASSETS),
        Route("GET", f"{_ASSET}/staticList/{{asset_id:int}}.json", assets.list_assets, READ_ASSETS),
        Route("GET", f"{_ASSET}/folders.json", assets.browse_folders, READ_ASSETS),
        Route("GET", f"{_ASSET}/folder/byName.json", assets.folders, READ_ASSETS),
        Route("GET", f"{_ASSET}/folder/{{asset_id:int}}.json", assets.folders, READ_ASSETS),
        Route("GET", f"{_ASSET}/programs.json", assets.programs, READ_ASSETS),
        Route("GET", f"{_ASSET}/program/byName.json", assets.programs, READ_ASSETS),
        Route("GET", f"{_ASSET}/program/{{asset_id:int}}.json", assets.programs, READ_ASSETS),
        Route("GET", f"{_ASSET}/channels.json", assets.channels, READ_ASSETS),
        Route("GET", f"{_ASSET}/channel/byName.json", assets.channels, READ_ASSETS),
        Route("GET", "/rest/v1/programs/members/describe.json", assets.describe_members, READ_LEAD),
        Route("GET", f"{_MEMBERS}.json", assets.program_members, READ_LEAD),
        Route("POST", f"{_MEMBERS}/status.json", assets.change_status, WRITE_LEAD, write=True),
        Route(
            "POST",
            "/bulk/v1/program/{program_id:int}/members/import.json",
            bulk.import_members,
            WRITE_LEAD,
            write=True,
        ),
        *_batch_routes("members", "/bulk/v1/program/members/import/{batch_id:int}", "/status.json", WRITE_LEAD),
        Route("GET", "/rest/v1/customobjects.json", objects.kinds, CUSTOM_OBJECTS),
        Route("GET", "/rest/v1/customobjects/{name}/describe.json", objects.describe, CUSTOM_OBJECTS),
        Route("GET", "/rest/v1/customobjects/{name}.json", objects.query, CUSTOM_OBJECTS),
        Route("POST", "/rest/v1/customobjects/{name}.json", objects.sync, CUSTOM_OBJECTS, write=True),
        Route("POST", "/bulk/v1/customobjects/{name}/import.json", bulk.import_objects, CUSTOM_OBJECTS, write=True),
        *_batch_routes(
            "objects", "/bulk/v1/customobjects/{name}/import/{batch_id:int}", "/status.json", CUSTOM_OBJECTS
        ),
    ]
)


def _method(request: Request) -> str:
    if request.method != "POST" or request.path.startswith("/bulk/"):
        return request.method
    return request.values.get("_method", "POST").upper()


@dataclass(frozen=True)
class MarketoApi:
    account: Marketo

    def is_write(self, request: Request) -> bool:
        return _ROUTES.writes(_method(request), request.path)

    def answer(self, request: Request, arrived: float, at_once: int) -> Reply:
        account = self.account
        if len(request.environ["RAW_URI"]) > 8192:
            return html_reply(414, "414 Request-URI Too Large")
        if len(request.get_data()) > 1_048_576 and request.mimetype != "multipart/form-data":
            return html_reply(413, "413 Request Entity Too Large")
        if request.path == "/identity/oauth/token":
            return _token(account, request)
        if not request.bearer:
            return failure(600, "Empty access token")
        if request.bearer not in account.tokens:
            return failure(601, "Access token invalid")
        if account.tokens[request.bearer] <= account.clock.monotonic():
            return failure(602, "Access token expired")
        if at_once > account.calls_at_once:
            return replace(self._too_many_at_once(), over_limit=True)
        if not account.window.admits(arrived, account.calls_per_window, account.window_seconds):
            return replace(self._too_fast(), over_limit=True)
        if account.calls_today >= account.daily_quota:
            return failure(607, "Daily quota reached")
        return self._route(request)

    def _route(self, request: Request) -> Reply:
        found = _ROUTES.find(_method(request), request.path)
        if found is None and _ROUTES.knows(request.path):
            return failure(605, "HTTP Method not supported")
        self.account.calls_today += 1
        if found is None:
            return failure(610, "Requested resource not found")
        route, parameters = found
        if route.needs and not self._may(route.needs):
            return failure(603, "Access denied")
        try:
            return route.handler(self.account, request, **parameters)
        except Refusal as refusal:
            return refusal.reply

    def _may(self, permission: str) -> bool:
        held = self.account.permissions
        if permission == SCHEMA:
            return {SCHEMA, CUSTOM_SCHEMA} <= held
        return permission in held or _INCLUDED_IN.get(permission) in held

    def _too_fast(self) -> Reply:
        calls, seconds = self.account.calls_per_window, self.account.window_seconds
        return failure(606, f"Max rate limit '{calls}' exceeded with in '{seconds:g}' secs")

    def _too_many_at_once(self) -> Reply:
        return failure(615, f"Concurrent access limit '{self.account.calls_at_once}' reached")

    def misbehave(self, kind: FaultKind, request: Request) -> Reply | None:
        match kind:
            case FaultKind.SERVER_ERROR:
                return html_reply(500, "500 Internal Server Error")
            case FaultKind.THROTTLE:
                return self._too_fast()
            case FaultKind.BLOCKED:
                return self._too_many_at_once()
            case FaultKind.MARKETO_604:
                return failure(604, "Request time-out")
            case FaultKind.MARKETO_611:
                return failure(611, "System error")
            case FaultKind.EXPIRED_TOKEN:
                self.account.expire_tokens()
        return None
