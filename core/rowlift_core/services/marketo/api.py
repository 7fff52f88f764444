"""Marketo's sign-in, its envelope, and the errors that it sends inside HTTP 200."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from typing import Any
from urllib.parse import urlencode

from rowlift_core.accounts import Account
from rowlift_core.clock import Clock
from rowlift_core.services.api import Api, Call, Token
from rowlift_core.services.failures import Busy, KeyRefused, Lost, QuotaSpent, Refused, TokenExpired
from rowlift_core.services.limiter import Limiter, Limits
from rowlift_core.services.replies import Reply
from rowlift_core.words import duration

type Item = Mapping[str, Any]

PER_CALL = 300  # records, filter values or IDs
TOO_LARGE = "413"
NOT_FOUND = "404"
_ASSETS_PER_PAGE = 200
_LONGEST_QUERY = 7000  # an address may be 8 KB
_QUOTA_RESET_HOUR = 6  # UTC: midnight in US Central standard time, so never early


class Declined(Refused):
    """Marketo read the call and said no. `code` is its own, or the HTTP status."""

    def __init__(self, message: str, code: str, said: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.said = said


class _Unavailable(Refused):
    """Not carried out, and likely to pass."""


@contextmanager
def understood() -> Iterator[None]:
    """Read a reply inside this block: one of an impossible shape counts as lost."""
    try:
        yield
    except LookupError, TypeError, ValueError, AttributeError:
        raise Lost("Marketo's answer made no sense.") from None


class MarketoApi(Api):
    # Half of the account's limits, which its other integrations share.
    limits = Limits(calls=50, seconds=20, at_once=5)

    def __init__(self, account: Account, limiter: Limiter, clock: Clock) -> None:
        super().__init__(account, limiter, clock)
        self.user = ""
        self._token = Token(clock, self._sign_in)

    def credentials(self) -> Mapping[str, str]:
        return self._token.headers()

    def discard(self, credentials: Mapping[str, str]) -> None:
        self._token.discard(credentials)

    def read(self, call: Call) -> Reply:
        return self._when_available(super().read, call)

    def write(self, call: Call) -> Reply:
        return self._when_available(super().write, call)

    def get(self, path: str, **params: object) -> list[Item]:
        return results(self.read(Call("GET", path, params)))

    def pages(self, path: str, **params: object) -> list[Item]:
        """Every page of a query to the lead database."""
        return self.paged(lambda token: _query(path, params | token))

    def paged(self, call_for: Callable[[dict[str, str]], Call]) -> list[Item]:
        return [item for page in self.each_page(call_for) for item in page]

    def each_page(self, call_for: Callable[[dict[str, str]], Call]) -> Iterator[list[Item]]:
        """`call_for` is given the parameters that name the page."""
        token: dict[str, str] = {}
        while page := results(reply := self.read(call_for(token))):
            yield page
            following = reply.json.get("nextPageToken")
            if not following or following in token.values():
                return
            token = {"nextPageToken": following}

    def assets(self, path: str, **params: object) -> list[Item]:
        """Every page of a list of assets."""
        found: list[Item] = []
        while True:
            page = self.get(f"/rest/asset/v1/{path}", maxReturn=_ASSETS_PER_PAGE, offset=len(found), **params)
            found += page
            if len(page) < _ASSETS_PER_PAGE:
                return found

    def judge(self, call: Call, reply: Reply) -> None:
        body = reply.json if isinstance(reply.json, dict) else {}
        if reply.status == 429:
            raise Busy("Marketo asked Rowlift to slow down.", reply.retry_after, everyone=True)
        if body.get("success") is False:
            with understood():
                code = str(body["errors"][0]["code"])
            raise self._failure(call, code, reply.message)
        if 400 <= reply.status < 500 and reply.status != 408:
            raise self._http_failure(call, reply)
        if reply.ok and reply.content.lstrip().startswith(b"<"):
            raise Lost("The answer was a web page, not Marketo's. Check the address and your network connection.")
        if reply.ok and call.signed and call.expects_json and reply.json is not None and not _is_success(body):
            raise Lost("Marketo's answer made no sense.")

    def _failure(self, call: Call, code: str, said: str) -> Exception:
        match code:
            case "600" | "601" | "602":
                return TokenExpired()
            case "603":
                return Declined(
                    f'Marketo denied access. Ask an administrator to tick "{_permission(call)}" under Access API in '
                    "the API user's role. If it is ticked, the account's IP restrictions may shut this computer out.",
                    code,
                )
            case "606":
                return Busy("The Marketo account is at its limit of calls. Waiting for room.", 20, everyone=True)
            case "615":
                return Busy("The Marketo account is answering too many calls at once. Waiting for a turn.")
            case "1016":
                return Busy("Marketo's import queue is full. Waiting for a place.")
            case "1019":
                return Busy("Another import into this list is still running. Waiting for it to finish.")
            case "607":
                return _quota_spent(self.clock.now())
            case "608" | "614":
                return _Unavailable(f"Marketo is not available just now ({said}). Try again later.")
            case "500" | "502" | "604" | "611" | "713":
                return Lost(f"Marketo had a fault of its own: {said.rstrip('.')}.", 500)
        return Declined(
            f"Marketo refused: {said.rstrip('.')} (its code {code}). Put that right in Marketo, or choose the "
            "destination and its fields again.",
            code,
            said,
        )

    def _http_failure(self, call: Call, reply: Reply) -> Exception:
        if not call.signed and reply.status in (400, 401):
            return KeyRefused(
                "Marketo did not accept the client ID and secret. Copy them again from Admin > LaunchPoint > "
                "View Details."
            )
        if reply.status == 401:
            return TokenExpired()
        if reply.status == 413:
            return Declined("Marketo refused so much at once. Send fewer columns.", TOO_LARGE, "the row is too large")
        return Declined(
            f"{self.account.url} did not answer as Marketo does (status {reply.status}). Check the address against "
            "Admin > Web Services > REST API.",
            str(reply.status),
        )

    def _when_available(self, send: Callable[[Call], Reply], call: Call) -> Reply:
        for attempt in count(1):
            try:
                return send(call)
            except _Unavailable:
                if attempt > self.patience.retries:
                    raise
                self.patience.wait(self.patience.backoff(attempt), "Marketo is not available just now. Trying again.")
        raise AssertionError

    def _sign_in(self) -> tuple[str, float]:
        form = {
            "grant_type": "client_credentials",
            "client_id": self.account.client_id,
            "client_secret": self.account.secret,
        }
        for _ in range(3):
            reply = self.read(Call("POST", "/identity/oauth/token", data=form, signed=False))
            with understood():
                token, seconds = str(reply.json["access_token"]), float(reply.json["expires_in"])
                self.user = str(reply.json.get("scope") or "")
            if seconds >= 1:
                break
            # Marketo hands out the same token until it has quite run out.
            self.patience.wait(1)
        return token, seconds


def results(reply: Reply) -> list[Item]:
    """The items of a successful reply. An asset search with no hits leaves the key out."""
    items: list[Item] = reply.json.get("result") or []
    return items


def _is_success(body: Item) -> bool:
    items = body.get("result") or []
    return body.get("success") is True and isinstance(items, list) and all(isinstance(one, dict) for one in items)


def _query(path: str, params: Mapping[str, object]) -> Call:
    call = Call("GET", path, params)
    if len(urlencode(params)) <= _LONGEST_QUERY:
        return call
    return replace(call, method="POST", params={"_method": "GET"}, data={key: str(params[key]) for key in params})


def _permission(call: Call) -> str:
    reads = call.method == "GET" or "_method" in (call.params or {})
    if "/customobjects" in call.path:
        return "Read-Write Custom Object"
    if "/asset/" in call.path:
        return "Read-Only Assets" if reads else "Read-Write Assets"
    return "Read-Only Lead" if reads and not call.path.startswith("/bulk/") else "Read-Write Lead"


def _quota_spent(now: datetime) -> QuotaSpent:
    resets = now.replace(hour=_QUOTA_RESET_HOUR, minute=0, second=0, microsecond=0)
    if resets <= now:
        resets += timedelta(days=1)
    return QuotaSpent(
        f"The Marketo account has used all of today's calls. Its daily quota resets at midnight US Central time "
        f"({resets:%H:%M} UTC), in {duration((resets - now).total_seconds())}. Continue after that.",
        resets,
    )
