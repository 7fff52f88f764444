"""Action Builder's front door: the key, the rate limit and the routes."""

from dataclasses import dataclass, replace
from functools import partial

from rowlift_core.practice.action_builder import connections, people, shapes, tagging
from rowlift_core.practice.action_builder.organization import Organization
from rowlift_core.practice.action_builder.records import Campaign
from rowlift_core.practice.action_builder.visit import ROOT, Visit, error, hal
from rowlift_core.practice.faults import FaultKind
from rowlift_core.practice.wire import Refusal, Reply, Request, Route, Router


def _entry_point(visit: Visit) -> Reply:
    return hal(
        {
            "motd": "Welcome to the Practice Workers United OSDI API Entry Point!",
            "vendor_name": "Action Squared, Inc.",
            "product_name": "Action Builder",
            "osdi_version": "1.2.0",
            "namespace": "action_builder",
            "max_pagesize": visit.account.page_size,
            "_links": {"self": visit.href("/"), "action_builder:campaigns": visit.href("/campaigns")},
        }
    )


def _campaigns(visit: Visit) -> Reply:
    every = list(visit.account.campaigns.values())
    return visit.page("action_builder:campaigns", every, partial(shapes.campaign, visit))


def _campaign(visit: Visit, campaign: Campaign) -> Reply:
    return hal(shapes.campaign(visit, campaign))


def _entity_types(visit: Visit, campaign: Campaign, type_id: str | None = None) -> Reply:
    show = partial(shapes.entity_type, visit, campaign)
    return visit.one_or_page("action_builder:entity_types", campaign.entity_types, show, type_id)


def _connection_types(visit: Visit, campaign: Campaign, type_id: str | None = None) -> Reply:
    show = partial(shapes.connection_type, visit, campaign)
    return visit.one_or_page("action_builder:connection_types", campaign.connection_types, show, type_id)


_CAMPAIGN = ROOT + "/campaigns/{campaign}"
_PERSON = _CAMPAIGN + "/people/{person_id}"
_TAG = _CAMPAIGN + "/tags/{tag_id}"
_CONNECTION = _CAMPAIGN + "/connections/{connection_id}"
_ROUTES = Router(
    [
        Route("GET", ROOT, _entry_point),
        Route("GET", ROOT + "/campaigns", _campaigns),
        Route("GET", _CAMPAIGN, _campaign),
        Route("GET", _CAMPAIGN + "/entity_types", _entity_types),
        Route("GET", _CAMPAIGN + "/entity_types/{type_id}", _entity_types),
        Route("GET", _CAMPAIGN + "/connection_types", _connection_types),
        Route("GET", _CAMPAIGN + "/connection_types/{type_id}", _connection_types),
        Route("GET", _CAMPAIGN + "/people", people.listing),
        Route("POST", _CAMPAIGN + "/people", people.sign_up, write=True),
        Route("GET", _PERSON, people.one),
        Route("PUT", _PERSON, people.update, write=True),
        Route("DELETE", _PERSON, people.remove, write=True),
        Route("GET", _CAMPAIGN + "/tags", tagging.tags),
        Route("POST", _CAMPAIGN + "/tags", tagging.create_tag, write=True),
        Route("GET", _TAG, tagging.one_tag),
        Route("DELETE", _TAG, tagging.hide_tag, write=True),
        Route("GET", _TAG + "/taggings", tagging.taggings_of_tag),
        Route("DELETE", _TAG + "/taggings/{tagging_id}", tagging.delete_tagging, write=True),
        Route("GET", _PERSON + "/taggings", tagging.taggings_of_person),
        Route("GET", _PERSON + "/taggings/{tagging_id}", tagging.taggings_of_person),
        Route("GET", _CONNECTION + "/taggings", tagging.taggings_of_connection),
        Route("GET", _CONNECTION + "/taggings/{tagging_id}", tagging.taggings_of_connection),
        Route("GET", _PERSON + "/connections", connections.read),
        Route("POST", _PERSON + "/connections", connections.helper, write=True),
        Route("GET", _PERSON + "/connections/{connection_id}", connections.read),
        Route("PUT", _PERSON + "/connections/{connection_id}", connections.update, write=True),
    ]
)


@dataclass(frozen=True)
class ActionBuilderApi:
    account: Organization

    def is_write(self, request: Request) -> bool:
        return _ROUTES.writes(request.method, request.path.rstrip("/"))

    def answer(self, request: Request, arrived: float, at_once: int) -> Reply:
        account, path = self.account, request.path.rstrip("/")
        blocked = arrived < account.blocked_until - 1e-6
        if blocked or not account.window.admits(arrived, account.calls_per_window, account.window_seconds):
            if not blocked:
                account.blocked_until = arrived + account.penalty_seconds
            return replace(self._throttled(), over_limit=True)
        open_to_all = path == ROOT and not account.entry_point_checks_key
        if request.headers.get("OSDI-API-Token") != account.api_key and not open_to_all:
            reply = error(account, account.wrong_key_status, "API key invalid or not present")
            return replace(reply, headers=(("Location", "/login"),)) if reply.status == 302 else reply
        if (found := _ROUTES.find(request.method, path)) is None:
            return (
                error(account, 405, "Method not allowed") if _ROUTES.knows(path) else error(account, 404, "Not found")
            )
        route, given = found
        visit = Visit(account, request)
        try:
            named = {key: visit.campaign(str(value)) if key == "campaign" else value for key, value in given.items()}
            return route.handler(visit, **named)
        except Refusal as refusal:
            return refusal.reply

    def _throttled(self) -> Reply:
        wait = ("Retry-After", f"{self.account.penalty_seconds:.0f}")
        return replace(error(self.account, 429, "Too many requests"), headers=(wait,))

    def misbehave(self, kind: FaultKind, request: Request) -> Reply | None:
        match kind:
            case FaultKind.SERVER_ERROR:
                return error(self.account, 500, "Internal Server Error")
            case FaultKind.THROTTLE:
                return self._throttled()
            case FaultKind.BLOCKED:
                return replace(self._throttled(), headers=())
        return None
