"""One loopback server that plays all three services."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from rowlift_core.practice.action_builder.account import ActionBuilder
from rowlift_core.practice.action_builder.api import ActionBuilderApi
from rowlift_core.practice.calls import Call, CallLog, Service
from rowlift_core.practice.faults import Fault, FaultKind
from rowlift_core.practice.listener import HOST, Drop, Listener
from rowlift_core.practice.marketing_cloud.account import MarketingCloud
from rowlift_core.practice.marketing_cloud.api import MarketingCloudApi
from rowlift_core.practice.marketo.account import Marketo
from rowlift_core.practice.marketo.api import MarketoApi
from rowlift_core.practice.service import Api, PracticeClock, SystemClock
from rowlift_core.practice.wire import Reply, Request, html_reply, json_reply

__all__ = ["Call", "CallLog", "Fault", "FaultKind", "PracticeClock", "PracticeServer", "Service"]

_PATHS = {
    Service.MARKETO: ("/identity/", "/rest/", "/bulk/"),
    Service.MARKETING_CLOUD: ("/v2/", "/data/", "/hub/", "/Service.asmx"),
    Service.ACTION_BUILDER: ("/api/",),
}


class PracticeServer:
    def __init__(self, latency: float = 0.0, clock: PracticeClock | None = None, port: int = 0) -> None:
        self.latency = latency
        """Real seconds that each call takes: half on its way in, half on its way out."""
        self.clock = clock or SystemClock()
        self.marketo = Marketo(self.clock)
        self.marketing_cloud = MarketingCloud(self.clock)
        self.action_builder = ActionBuilder(self.clock)
        self.calls = CallLog()
        self.keep_bodies = False
        self.interfere: Callable[[Call], Fault | None] | None = None
        """Asked before each call is handled."""
        self.after: Callable[[Call], object] | None = None
        """Told once a call has been handled, before its reply is sent."""
        self._apis: dict[Service, Api] = {
            Service.MARKETO: MarketoApi(self.marketo),
            Service.MARKETING_CLOUD: MarketingCloudApi(self.marketing_cloud),
            Service.ACTION_BUILDER: ActionBuilderApi(self.action_builder),
        }
        self._port = port
        self._listener: Listener | None = None
        self._in_flight: Counter[Service] = Counter()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        """Start listening. After a stop, it comes back at the same address with the same data."""
        if self._listener is None:
            self._listener = Listener(self._port, self._respond)
            self._port = self._listener.port
        return self

    def stop(self) -> None:
        if self._listener is not None:
            self._listener.stop()
            self._listener = None

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self._port}"

    @property
    def peak_concurrency(self) -> Counter[str]:
        return self.calls.peak_concurrency

    def reset(self, *, keep_switches: bool = False) -> None:
        """Go back to the sample accounts, with an empty log and no hooks."""
        self.interfere = self.after = None
        for api in self._apis.values():
            api.account.reset(keep_switches=keep_switches)
        self.calls.clear()

    def _respond(self, request: Request) -> Reply | Drop:
        service = next((name for name, roots in _PATHS.items() if request.path.startswith(roots)), None)
        if service is None:
            return self._control(request)
        api, body = self._apis[service], request.get_data()
        write, query = api.is_write(request), request.query_string.decode("latin-1")
        with self._lock:
            call = Call(service, request.method, request.path, query, self.clock.monotonic(), write, len(body))
            call.body = body if self.keep_bodies else None
            self.calls.append(call)
            self._in_flight[service] += 1
            at_once = self._in_flight[service]
            self.peak_concurrency[service] = max(self.peak_concurrency[service], at_once)
        try:
            self._travel()
            outcome = self._handle(api, request, call, at_once)
            call.status = outcome.status if isinstance(outcome, Reply) else None
            call.code = outcome.code if isinstance(outcome, Reply) else None
            self._travel()
            return outcome
        finally:
            with self._lock:
                self._in_flight[service] -= 1

    def _travel(self) -> None:
        if self.latency:
            time.sleep(self.latency / 2)

    def _handle(self, api: Api, request: Request, call: Call, at_once: int) -> Reply | Drop:
        fault = call.fault = interfere(call) if (interfere := self.interfere) else None
        strikes_after = fault is not None and fault.after and fault.kind.can_strike_after
        if fault and not strikes_after and (spoilt := _strike(api, request, fault, _NEVER_HANDLED)):
            return spoilt
        with api.account.lock:
            api.account.settle()
            reply = api.answer(request, call.time, at_once)
        call.status, call.code, call.over_limit = reply.status, reply.code, reply.over_limit
        if after := self.after:
            after(call)
        return (_strike(api, request, fault, reply) if fault and strikes_after else None) or reply

    def _control(self, request: Request) -> Reply:
        """For benchmarks in another process. These calls are not logged, delayed or limited."""
        match request.method, request.path:
            case "GET", "/practice/counts":
                return json_reply({name.value: api.account.counts() for name, api in self._apis.items()})
            case "GET", "/practice/calls":
                return json_reply({name.value: self.calls.summary(name) for name in Service})
            case "POST", "/practice/reset":
                self.reset(keep_switches=True)
                return json_reply({"reset": True})
        return html_reply(404, "404 Not Found")


_NEVER_HANDLED = json_reply({"requestId": "0000#00000000000"})


def _strike(api: Api, request: Request, fault: Fault, reply: Reply) -> Reply | Drop | None:
    match fault.kind:
        case FaultKind.RESET:
            return Drop()
        case FaultKind.HANG:
            return Drop(silence=fault.seconds)
        case FaultKind.BAD_GATEWAY:
            return html_reply(502, "502 Bad Gateway")
        case FaultKind.HTML_PAGE:
            return html_reply(200, "Sign in to use this network")
        case FaultKind.CUT_OFF:
            return replace(reply, body=reply.body[: len(reply.body) // 2])
    with api.account.lock:
        return api.misbehave(fault.kind, request)
