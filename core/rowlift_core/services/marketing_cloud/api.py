"""Signing in to Marketing Cloud, and its ways of saying no."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from rowlift_core.accounts import Account, origin
from rowlift_core.clock import Clock
from rowlift_core.errors import RowliftError
from rowlift_core.services.api import Api, Call, Token
from rowlift_core.services.failures import Busy, KeyRefused, Lost, Refused, TokenExpired
from rowlift_core.services.limiter import Limiter, Limits
from rowlift_core.services.replies import Reply

SOAP_PATH = "/Service.asmx"
_SIGN_IN_PATH = "/v2/token"
_THROTTLED = (b"rate limit", b"temporarily blocked", b"throttl", b"too many requests")


class Declined(Refused):
    """The service turned a write down, so it had no effect."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


class SoapTokenExpired(Refused):
    """SOAP carries the token in the body, so the call must be built again, not just repeated."""


class MarketingCloudApi(Api):
    limits = Limits(calls=400, seconds=10, at_once=8)  # inside the vendor's 2,500 a minute

    def __init__(self, account: Account, limiter: Limiter, clock: Clock) -> None:
        super().__init__(account, limiter, clock)
        self.scopes: tuple[str, ...] | None = None  # as the last sign-in listed them
        self._token = Token(clock, self._sign_in)
        self._rest = self._soap = account.url
        self._block_seconds = 0.0
        self._blocked_until = float("-inf")

    def credentials(self) -> Mapping[str, str]:
        return self._token.headers()

    def discard(self, credentials: Mapping[str, str]) -> None:
        self._token.discard(credentials)

    def address(self, call: Call) -> str:
        if not call.signed:
            return self.account.url + call.path
        return (self._soap if call.path == SOAP_PATH else self._rest) + call.path

    def trusts(self, url: str) -> bool:
        try:
            site = origin(url)
        except RowliftError:
            return False
        return site == self.account.url or (site.startswith("https://") and site.endswith(".marketingcloudapis.com"))

    def judge(self, call: Call, reply: Reply) -> None:
        soap_fault = reply.content.lower() if call.path == SOAP_PATH and b"faultstring" in reply.content else b""
        if reply.status == 429 or any(words in soap_fault for words in _THROTTLED):
            raise Busy("Marketing Cloud asked Rowlift to slow down.", self._seconds_to_wait(reply), everyone=True)
        if not call.signed:
            self._judge_sign_in(reply)
        elif call.path == SOAP_PATH:
            if reply.status == 401 or b"token expired" in soap_fault or b"login failed" in soap_fault:
                raise SoapTokenExpired("Marketing Cloud did not accept Rowlift's sign-in. Try again.")
        elif reply.status == 401:
            raise TokenExpired
        elif reply.status == 403:
            needed = "Read" if call.method == "GET" else "Write"
            raise Declined(
                f"Marketing Cloud does not allow this.{said(reply)} Ask an administrator to tick Data Extensions "
                f"{needed} (data_extensions_{needed.lower()}) in the installed package, and to give it access to "
                "this business unit.",
                reply,
            )
        elif call.method != "GET" and 400 <= reply.status < 500 and reply.status != 408:
            raise Declined(f"Marketing Cloud turned the request down.{said(reply)}", reply)

    def _sign_in(self) -> tuple[str, float]:
        account, unit = self.account, self.account.business_unit
        body: dict[str, Any] = {
            "grant_type": "client_credentials",
            "client_id": account.client_id,
            "client_secret": account.secret,
        }
        if unit:
            body["account_id"] = int(unit) if unit.isdecimal() and len(unit) < 19 else unit
        answer = self.read(Call("POST", _SIGN_IN_PATH, json=body, signed=False)).json
        token, rest, scope = (find(answer, key) for key in ("access_token", "rest_instance_url", "scope"))
        if not (token and isinstance(token, str) and token.isascii() and token.isprintable() and isinstance(rest, str)):
            raise Refused(self._wrong_address())
        self._rest = rest.rstrip("/")
        self._soap = str(find(answer, "soap_instance_url") or rest).rstrip("/")
        self.scopes = tuple(scope.split()) if isinstance(scope, str) else None
        return token, 0.9 * (whole_number(find(answer, "expires_in")) or 1080)

    def _judge_sign_in(self, reply: Reply) -> None:
        if not 400 <= reply.status < 500 or reply.status == 408:
            return
        if reply.status in (404, 405) or reply.json is None:
            raise Refused(self._wrong_address())
        unit = self.account.business_unit
        check = f"the client ID, the secret and the business unit ({unit})" if unit else "the client ID and secret"
        raise KeyRefused(
            f"Marketing Cloud refused the sign-in.{said(reply)} Check {check}. Secrets expire after 180 days: "
            "an administrator can make a new one in Setup > Installed Packages, and it works after 5 minutes."
        )

    def _wrong_address(self) -> str:
        return (
            f"{urlsplit(self.account.url).netloc} is not a Marketing Cloud sign-in address. Copy the Authentication "
            "Base URI from the installed package: it ends in .auth.marketingcloudapis.com."
        )

    def _seconds_to_wait(self, reply: Reply) -> float:
        if told := reply.retry_after or whole_number(find(reply.json, "retryAfter")):
            return told
        now = self.clock.monotonic()
        if now >= self._blocked_until:  # calls that were already on their way do not lengthen the wait
            is_same_block = now < self._blocked_until + 5
            self._block_seconds = min(self._block_seconds * 2, 60) if is_same_block else 5
            self._blocked_until = now + self._block_seconds
        return self._blocked_until - now


def find(node: object, key: str) -> Any:
    """The shallowest value under `key`, in any case: several replies are known only roughly."""
    level = [node]
    while level:
        objects = [one for one in level if isinstance(one, dict)]
        for one in objects:
            for name, value in one.items():
                if name.lower() == key.lower() and value is not None:
                    return value
        level = [
            *(value for one in objects for value in one.values()),
            *(item for one in level if isinstance(one, list) for item in one),
        ]
    return None


def whole_number(value: object) -> int | None:
    return int(str(value)) if str(value).isdecimal() else None


def objects_in(value: object) -> list[dict[str, Any]]:
    """The items of a list in a reply, which leaves the list out when it is empty."""
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise garbled()
    return value


def garbled() -> Lost:
    return Lost("Marketing Cloud sent an answer that Rowlift cannot read.")


def quoted(words: str) -> str:
    """The service's own words, as a sentence to follow one of ours."""
    return f" It said: {words.rstrip('.')}." if words else ""


def said(reply: Reply) -> str:
    return quoted(reply.message)


def segment(name: str) -> str:
    return quote(name, safe="")
