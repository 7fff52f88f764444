"""The log of calls, by which tests count them and prove that no limit was passed."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from rowlift_core.practice.faults import Fault
from rowlift_core.practice.service import has_passed
from rowlift_core.practice.wire import Json


class Service(StrEnum):
    MARKETO = "marketo"
    MARKETING_CLOUD = "marketing-cloud"
    ACTION_BUILDER = "action-builder"


@dataclass(slots=True)
class Call:
    """One request. It is logged on arrival, and its outcome is filled in before the reply is sent."""

    service: Service
    method: str
    path: str
    query: str
    time: float
    """When it arrived, by the practice clock's `monotonic`."""
    write: bool
    size: int
    body: bytes | None = None
    """Kept only while `PracticeServer.keep_bodies` is on."""
    status: int | None = None
    """None until it is answered, and for good if the connection was dropped."""
    code: str | None = None
    """Marketo's error code."""
    over_limit: bool = False
    """The client really passed a limit on rate or concurrency; an injected throttle does not count."""
    fault: Fault | None = None


class CallLog(list[Call]):
    def __init__(self) -> None:
        super().__init__()
        self.peak_concurrency: Counter[str] = Counter()

    def clear(self) -> None:
        super().clear()
        self.peak_concurrency.clear()

    def to(self, service: str) -> list[Call]:
        return [call for call in self if call.service == service]

    def writes(self, service: str | None = None) -> list[Call]:
        return [call for call in self if call.write and service in (None, call.service)]

    def busiest(self, service: str, seconds: float) -> int:
        """The most calls that arrived in any window of this length."""
        times = sorted(call.time for call in self.to(service))
        most = first = 0
        for last, time in enumerate(times):
            while first < last and has_passed(times[first], seconds, time):
                first += 1
            most = max(most, last - first + 1)
        return most

    def summary(self, service: str) -> Json:
        calls, writes = self.to(service), self.writes(service)
        return {
            "calls": len(calls),
            "writes": len(writes),
            "over_limit": sum(call.over_limit for call in calls),
            "peak_concurrency": self.peak_concurrency[service],
            "statuses": Counter(str(call.status) for call in calls),
            "codes": Counter(call.code for call in calls if call.code),
            "first_call": calls[0].time if calls else None,
            "last_call": calls[-1].time if calls else None,
            "first_write": writes[0].time if writes else None,
            "last_write": writes[-1].time if writes else None,
        }
