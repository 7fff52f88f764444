"""The one way in which Rowlift calls a service: paced, retried where that is safe, and never redirected."""

import ssl
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar
from urllib.parse import urlsplit

import orjson
import requests
import truststore
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from rowlift_core import __version__
from rowlift_core.accounts import Account, is_loopback, origin
from rowlift_core.clock import Clock
from rowlift_core.services.failures import Busy, KeyRefused, Lost, Refused, TokenExpired
from rowlift_core.services.limiter import Limiter, Limits
from rowlift_core.services.patience import Exchange, Patience
from rowlift_core.services.replies import Reply, scrub
from rowlift_core.watch import Watch

_CONNECT_SECONDS = 10
# Servers close quiet connections, and a write sent down a closed one would look lost.
_IDLE_SECONDS = 4
_LOGGED_BYTES = 4000


@dataclass(frozen=True)
class Call:
    method: str
    path: str  # from the host on, already quoted; or a whole address on a trusted host
    params: Mapping[str, Any] | None = None
    json: Any = None
    data: bytes | Mapping[str, str] | None = None  # a ready body, or a form
    files: Mapping[str, tuple[str, bytes, str]] | None = None
    headers: Mapping[str, str] | None = None
    signed: bool = True  # False for the call that signs in
    expects_json: bool = True  # a successful reply that is not JSON then counts as lost
    persists: bool = True  # False for a read that is not worth repeating after a fault


class _Unreachable(Exception):
    """No connection was made, so nothing was sent."""


class Api(ABC):
    """Each connector subclasses this with its service's sign-in and its ways of saying no."""

    limits: ClassVar[Limits]
    reply_seconds: ClassVar[float] = 120

    def __init__(self, account: Account, limiter: Limiter, clock: Clock) -> None:
        self.account = account
        self.limiter = limiter
        self.clock = clock
        self._label = account.service.label
        self._patience: ContextVar[Patience | None] = ContextVar("patience", default=None)
        self._pool = HTTPAdapter(pool_maxsize=self.limits.at_once)
        self._last_reply: float | None = None

    @abstractmethod
    def credentials(self) -> Mapping[str, str]:
        """The headers that sign a call. May sign in, with an unsigned `read`."""

    @abstractmethod
    def judge(self, call: Call, reply: Reply) -> None:
        """Raise one of `failures` if the reply is one that no caller should see.

        What passes is still lost if it is a 5xx, a redirect or unexpectedly not JSON. Other replies, 4xx
        included, are returned."""

    def discard(self, credentials: Mapping[str, str]) -> None:  # noqa: B027 - a plain API key has nothing to drop
        """Forget a token that the service has called expired."""

    def address(self, call: Call) -> str:
        """The whole address of a call. Runs after `credentials`."""
        return call.path if "://" in call.path else self.account.url + call.path

    def trusts(self, url: str) -> bool:
        return origin(url) == self.account.url

    def read(self, call: Call) -> Reply:
        """Make a call that changes nothing, repeating it as needed."""
        for attempt in count(1):
            try:
                return self._deliver(call, writes=False)
            except Lost as loss:
                if attempt > self.patience.retries or not call.persists:
                    raise
                self.patience.wait(self.patience.backoff(attempt), f"{loss} Trying again.")
        raise AssertionError

    def write(self, call: Call) -> Reply:
        """Make a call that changes something. It is repeated only when it certainly had no effect."""
        return self._deliver(call, writes=True)

    @property
    def patience(self) -> Patience:
        return self._patience.get() or Patience(self.clock)

    @contextmanager
    def using(self, patience: Patience) -> Iterator[None]:
        """Calls made by this thread inside the block wait, report and cancel through `patience`."""
        token = self._patience.set(patience)
        try:
            yield
        finally:
            self._patience.reset(token)

    def watched(self, watch: Watch | None) -> AbstractContextManager[None]:
        """The same, for someone who is waiting at the screen."""
        return self.using(Patience(self.clock, watch))

    def in_parallel[T, R](self, work: Callable[[T], R], items: Sequence[T], doing: str = "") -> list[R]:
        """Overlap reads up to the account's limit, reporting progress as `doing`."""
        context, results = copy_context(), []
        pool = ThreadPoolExecutor(self.limits.at_once, thread_name_prefix="read")
        try:
            for result in pool.map(lambda item: context.copy().run(work, item), items):
                results.append(result)
                if doing:
                    self.patience.watch.report(doing, len(results) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def close(self) -> None:
        self._pool.close()

    def _deliver(self, call: Call, *, writes: bool) -> Reply:
        patience, waits, sign_ins = self.patience, 0, 0
        while True:
            credentials = self.credentials() if call.signed else {}
            try:
                return self._attempt(call, credentials, patience, writes=writes)
            except TokenExpired:
                sign_ins += 1
                if sign_ins > 4:
                    raise KeyRefused(
                        f"{self._label} keeps refusing Rowlift's sign-in. Check the account's client ID and secret."
                    ) from None
                self.discard(credentials)
                patience.wait(sign_ins - 1)
            except Busy as busy:
                waits += 1
                seconds = patience.backoff(waits) if busy.seconds is None else max(busy.seconds, patience.least_wait)
                if busy.everyone:
                    self.limiter.hold(seconds, str(busy))
                patience.wait(seconds, str(busy))
            except _Unreachable:
                host = urlsplit(self.address(call)).netloc
                if self._last_reply is None and not patience.always_waits_for_network:
                    raise Refused(
                        f"Rowlift could not reach {host}. Check the account's address and your network connection."
                    ) from None
                waits += 1
                patience.wait(min(patience.backoff(waits), 10), f"Cannot reach {host}. Waiting for the network.")

    def _attempt(self, call: Call, credentials: Mapping[str, str], patience: Patience, *, writes: bool) -> Reply:
        url = self.address(call)
        if not self.trusts(url):
            host = urlsplit(url).netloc.rpartition("@")[2]
            raise Refused(
                f"{self._label} pointed Rowlift to another host, {host}, which it will not send "
                "your key to. Check the account's address."
            )
        request = self._prepare(call, url, credentials)
        secrets = (self.account.secret, *(value.removeprefix("Bearer ") for value in credentials.values()))
        reply, may_have_landed = None, False
        try:
            with self.limiter.call(patience, patience.write_begins if writes else None):
                may_have_landed = True
                reply = self._send(request, secrets)
            self.judge(call, reply)
            self._distrust_oddities(call, reply)
        except Busy, TokenExpired, Refused, _Unreachable:
            may_have_landed = False
            raise
        finally:
            if writes and may_have_landed:
                patience.wrote(_exchange(request, reply, secrets))
            elif writes:
                patience.write_had_no_effect()
        return reply

    def _prepare(self, call: Call, url: str, credentials: Mapping[str, str]) -> requests.PreparedRequest:
        headers = {"User-Agent": f"Rowlift/{__version__}", "Accept-Encoding": "gzip"}
        if call.json is not None:
            headers["Content-Type"] = "application/json"
        return requests.Request(
            call.method,
            url,
            headers={**headers, **credentials, **(call.headers or {})},
            params=call.params,
            data=call.data if call.json is None else orjson.dumps(call.json),
            files=call.files,
        ).prepare()

    def _send(self, request: requests.PreparedRequest, secrets: tuple[str, ...]) -> Reply:
        url = str(request.url)
        host = urlsplit(url).hostname or ""
        if self._last_reply is not None and self.clock.monotonic() - self._last_reply > _IDLE_SECONDS:
            self._pool.close()
        # The adapter, unlike a session, never follows a redirect or adds credentials from .netrc.
        settings: Mapping[str, Any] = {} if is_loopback(host) else _system_settings(url)
        try:
            with self._pool.send(request, timeout=(_CONNECT_SECONDS, self.reply_seconds), **settings) as response:
                reply = Reply(response.status_code, response.headers, response.content, secrets)
        except requests.RequestException as error:
            raise self._diagnose(error, host) from None
        self._last_reply = self.clock.monotonic()
        return reply

    def _diagnose(self, error: requests.RequestException, host: str) -> Exception:
        reason = getattr(error.args[0], "reason", None) if error.args else None
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in getattr(reason, "args", ())):
            return Refused(
                f"This computer does not trust the certificate of {host}, so nothing was sent. Check the address. "
                "On an office network, ask IT to add its certificate to this computer."
            )
        if isinstance(reason, ConnectTimeoutError | ProxyError):  # includes refused connections and unknown names
            return _Unreachable()
        what = "did not answer in time" if isinstance(error, requests.Timeout) else "dropped the connection"
        return Lost(f"{self._label} {what}.")

    def _distrust_oddities(self, call: Call, reply: Reply) -> None:
        if reply.status >= 500 or reply.status == 408:
            said = f": {reply.message}" if reply.message else ""
            raise Lost(f"{self._label} had a fault of its own{said.rstrip('.')}.", reply.status)
        if 300 <= reply.status < 400:
            raise Lost(f"{self._label} sent Rowlift to another address, which it will not follow. Check the address.")
        if reply.ok and call.expects_json and not isinstance(reply.json, dict | list):
            raise Lost(f"The answer was cut short, or came from something other than {self._label}.")


class Token:
    """A short-lived access token that many threads share and only one renews."""

    def __init__(self, clock: Clock, sign_in: Callable[[], tuple[str, float]]) -> None:
        """`sign_in` gives a token and the seconds for which to use it."""
        self._clock = clock
        self._sign_in = sign_in
        self._lock = threading.Lock()
        self._headers: Mapping[str, str] = {}
        self._expires = 0.0

    def headers(self) -> Mapping[str, str]:
        with self._lock:
            if not self._headers or self._clock.monotonic() >= self._expires:
                token, seconds = self._sign_in()
                self._headers = {"Authorization": f"Bearer {token}"}
                self._expires = self._clock.monotonic() + seconds
            return self._headers

    def discard(self, headers: Mapping[str, str]) -> None:
        with self._lock:
            if headers is self._headers:
                self._headers = {}


def _exchange(request: requests.PreparedRequest, reply: Reply | None, secrets: tuple[str, ...]) -> Exchange:
    def shown(body: object) -> str:
        content = body.encode() if isinstance(body, str) else body if isinstance(body, bytes) else b""
        if len(content) > _LOGGED_BYTES:
            return f"({len(content):,} bytes)"
        return scrub(content.decode(errors="replace"), secrets)

    return Exchange(
        request=f"{request.method} {urlsplit(str(request.url)).path}",
        sent=shown(request.body),
        status=reply.status if reply else None,
        received=shown(reply.content) if reply else "(no answer)",
    )


def _system_settings(url: str) -> Mapping[str, Any]:
    """The proxy that this computer uses for an address. Its certificates are trusted from here on, too."""
    truststore.inject_into_ssl()
    with requests.Session() as session:
        return session.merge_environment_settings(url, {}, None, None, None)
