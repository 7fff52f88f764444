"""Faults that a test can put in a call's way."""

from dataclasses import dataclass
from enum import StrEnum, auto


class FaultKind(StrEnum):
    RESET = auto()
    """The connection is reset."""
    HANG = auto()
    """Silence until the client gives up or `Fault.seconds` pass, then the connection closes."""
    SERVER_ERROR = auto()
    """HTTP 500."""
    BAD_GATEWAY = auto()
    """HTTP 502, as a page from a proxy."""
    HTML_PAGE = auto()
    """HTTP 200, as a page from a proxy."""
    CUT_OFF = auto()
    """HTTP 200 with half of the reply."""
    THROTTLE = auto()
    """Marketo's 606, or a 429 with `Retry-After`."""
    BLOCKED = auto()
    """The other kind of throttle: Marketo's 615, or a 429 with no `Retry-After`."""
    EXPIRED_TOKEN = auto()
    """Every token expires. Action Builder has none, and answers as usual."""
    MARKETO_604 = auto()
    """Request time-out. The other services answer as usual."""
    MARKETO_611 = auto()
    """System error. The other services answer as usual."""

    @property
    def can_strike_after(self) -> bool:
        return self not in {FaultKind.THROTTLE, FaultKind.BLOCKED, FaultKind.EXPIRED_TOKEN}


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    after: bool = False
    """The request takes effect and only its reply is spoilt. Throttles and expiry always strike before."""
    seconds: float = 0.05
    """How long a hang lasts, in real time."""
