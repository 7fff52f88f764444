"""Marketing Cloud's front door: signing in, limits, scopes and routes."""

from dataclasses import dataclass, replace

from rowlift_core.practice.faults import FaultKind
from rowlift_core.practice.marketing_cloud import bulk, definitions, reading, soap, writing
from rowlift_core.practice.marketing_cloud.account import Grant, MarketingCloud
from rowlift_core.practice.marketing_cloud.switches import READ, WRITE
from rowlift_core.practice.marketing_cloud.visit import Visit, error, not_found
from rowlift_core.practice.wire import Refusal, Reply, Request, Route, Router, html_reply, json_reply

_SOAP = "/Service.asmx"
_OBJECTS = "/data/v1/customobjects"
_INGEST = "/data/v1/bulk/ingest"
_JOB = _INGEST + "/{job_id}"
_ROUTES = Router(
    [
        Route("GET", _OBJECTS, definitions.search, READ),
        Route("POST", _OBJECTS, definitions.create, WRITE, write=True),
        Route("GET", _OBJECTS + "/category/{folder:int}", definitions.in_folder, READ),
        Route("GET", _OBJECTS + "/{table_id}", definitions.one, READ),
        Route("PATCH", _OBJECTS + "/{table_id}", definitions.change, WRITE, write=True),
        Route("DELETE", _OBJECTS + "/{table_id}", definitions.delete, WRITE, write=True),
        Route("GET", _OBJECTS + "/{table_id}/fields", definitions.fields, READ),
        Route("POST", _OBJECTS + "/{table_id}/cleardata", definitions.clear, WRITE, write=True),
        Route("POST", "/data/v1/async/dataextensions/{reference}/rows", writing.queue_rows, WRITE, write=True),
        Route("PUT", "/data/v1/async/dataextensions/{reference}/rows", writing.queue_rows, WRITE, write=True),
        Route("GET", "/data/v1/async/{job_id}/status", writing.status, READ),
        Route("GET", "/data/v1/async/{job_id}/results", writing.results, READ),
        Route("POST", "/hub/v1/dataevents/{reference}/rowset", writing.rowset, WRITE, write=True),
        Route("POST", _INGEST, bulk.create, WRITE, write=True),
        Route("GET", _JOB, bulk.read, READ),
        Route("PATCH", _JOB, bulk.change, WRITE, write=True),
        Route("DELETE", _JOB, bulk.delete, WRITE, write=True),
        Route("PUT", _JOB + "/batches", bulk.stage, WRITE, write=True),
        Route("POST", _JOB + "/batches/complete", bulk.complete, WRITE, write=True),
        Route("GET", _JOB + "/summary", bulk.summary, READ),
        Route("GET", _JOB + "/validation/summary", bulk.validation_summary, READ),
        Route("GET", _JOB + "/validation/{spelling}", bulk.validation_results, READ),
        Route("GET", "/data/v1/customobjectdata/key/{key}/rowset", reading.by_key, READ),
        Route("GET", "/data/v1/customobjectdata/token/{token}/rowset", reading.by_token, READ),
        Route("GET", "/data/v1/customobjectdata/{reference}/rowset", reading.by_id, READ),
    ],
    ignore_case=True,
)


def _denied(status: int, name: str, description: str) -> Reply:
    return json_reply({"error": name, "error_description": description, "error_uri": ""}, status)


def _token(account: MarketingCloud, request: Request) -> Reply:
    given = request.parsed() if request.mimetype == "application/json" else request.form.to_dict()
    if not isinstance(given, dict) or given.get("grant_type") != "client_credentials":
        return _denied(400, "unsupported_grant_type", "Use client_credentials as the grant type.")
    right = (given.get("client_id"), given.get("client_secret")) == (account.client_id, account.client_secret)
    if not right or account.secret_expired:
        return _denied(401, "invalid_client", "Client authentication failed. Check the client ID and secret.")
    unit = str(given.get("account_id") or account.main_unit)
    if unit not in map(str, account.units):
        return _denied(401, "unauthorized_client", "The package is not enabled for this business unit.")
    scopes = account.scopes & set(str(given["scope"]).split()) if "scope" in given else account.scopes
    token = account.guid().replace("-", "")
    account.tokens[token] = Grant(int(unit), scopes, account.clock.monotonic() + account.token_seconds)
    return json_reply(
        {
            "access_token": token,
            "token_type": "Bearer",
            "expires_in": max(int(account.token_seconds * 0.9) - 1, 0),
            "scope": " ".join(sorted(scopes)),
            "soap_instance_url": request.host_url,
            "rest_instance_url": request.host_url,
        }
    )


def _throttled(request: Request) -> Reply:
    if request.path == _SOAP:
        return soap.fault("Rate limit exceeded")
    return replace(error(429, 50100, "Rate limit exceeded", retryAfter=5), headers=(("Retry-After", "5"),))


def _blocked(request: Request) -> Reply:
    message = "Your requests are temporarily blocked."
    return soap.fault(message) if request.path == _SOAP else error(429, 50200, message)


@dataclass(frozen=True)
class MarketingCloudApi:
    account: MarketingCloud

    def is_write(self, request: Request) -> bool:
        return _ROUTES.writes(request.method, request.path.rstrip("/"))

    def answer(self, request: Request, arrived: float, at_once: int) -> Reply:
        account = self.account
        if at_once > account.calls_at_once:
            return replace(_blocked(request), over_limit=True)
        if not account.window.admits(arrived, account.calls_per_window, account.window_seconds):
            return replace(_throttled(request), over_limit=True)
        if len(request.get_data()) >= account.max_body_bytes:
            return html_reply(413, "413 Request Entity Too Large")
        if (request.method, request.path) == ("POST", "/v2/token"):
            return _token(account, request)
        if (request.method, request.path) == ("POST", _SOAP):
            return soap.retrieve(account, request)
        try:
            return self._route(request)
        except Refusal as refusal:
            return refusal.reply

    def _route(self, request: Request) -> Reply:
        account = self.account
        grant = account.tokens.get(request.bearer)
        if grant is None or grant.expires <= account.clock.monotonic():
            return error(401, 0, "Not Authorized")
        found = _ROUTES.find(request.method, request.path.rstrip("/"))
        if found is None or (request.path.lower().startswith(_INGEST) and not account.has_bulk_ingest):
            raise not_found()
        route, parameters = found
        if route.needs not in grant.scopes & account.scopes:
            return error(403, 20002, "Insufficient privileges to complete this action.")
        return route.handler(Visit(account, request, grant.unit), **parameters)

    def misbehave(self, kind: FaultKind, request: Request) -> Reply | None:
        match kind:
            case FaultKind.SERVER_ERROR:
                return error(500, 0, "Internal Server Error")
            case FaultKind.THROTTLE:
                return _throttled(request)
            case FaultKind.BLOCKED:
                return _blocked(request)
            case FaultKind.EXPIRED_TOKEN:
                self.account.expire_tokens()
        return None
