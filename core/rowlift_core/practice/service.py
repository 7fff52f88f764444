"""What the three imitations have in common: time, a lock, and the face they show the server."""

import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from random import Random
from typing import Concatenate, Protocol

from rowlift_core.practice.faults import FaultKind
from rowlift_core.practice.wire import Reply, Request


class PracticeClock(Protocol):
    def monotonic(self) -> float: ...

    def now(self) -> datetime:
        """The date and time in UTC."""


class SystemClock:
    def monotonic(self) -> float:
        return time.monotonic()

    def now(self) -> datetime:
        return datetime.now(UTC)


class Window:
    """The calls made lately, for a limit of so many in so many seconds."""

    def __init__(self) -> None:
        self._times: deque[float] = deque()

    def admits(self, now: float, calls: int | None, seconds: float) -> bool:
        while self._times and has_passed(self._times[0], seconds, now):
            self._times.popleft()
        if calls is not None and len(self._times) >= calls:
            return False
        self._times.append(now)
        return True


def has_passed(since: float, seconds: float, now: float) -> bool:
    # The microsecond forgives rounding in a clock that adds up floats.
    return now - since >= seconds - 1e-6


class Account(ABC):
    """One account's data. Nothing runs in the background: `settle` does whatever has fallen due."""

    _built = False

    def __init__(self, clock: PracticeClock) -> None:
        self.clock = clock
        self.lock = threading.RLock()
        self.reset()
        self._built = True

    def __setattr__(self, name: str, value: object) -> None:
        # A misspelt switch would otherwise leave a test proving nothing.
        if self._built and not hasattr(self, name):
            raise AttributeError(f"{type(self).__name__} has no switch called {name}")
        super().__setattr__(name, value)

    def reset(self, *, keep_switches: bool = False) -> None:
        """Go back to the sample account."""
        with self.lock:
            if not keep_switches:
                # A switch is an attribute whose default stands on the class.
                for name in [name for name in vars(self) if hasattr(type(self), name) and name != "_built"]:
                    delattr(self, name)
            self._random = Random(type(self).__name__)
            self.window = Window()
            self.seed()

    @abstractmethod
    def seed(self) -> None: ...

    @abstractmethod
    def settle(self) -> None: ...

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """How many records of each kind are held."""

    def guid(self) -> str:
        """A new ID. The series is the same after every reset."""
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def date_at(self, moment: float) -> datetime:
        """The date and time of a reading of the monotonic clock."""
        return self.clock.now() + timedelta(seconds=moment - self.clock.monotonic())


def settled[A: Account, **P, R](method: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
    """Run a method under the account's lock, after the work that is due."""

    @wraps(method)
    def run(account: A, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with account.lock:
            account.settle()
            return method(account, *args, **kwargs)

    return run


class Api(Protocol):
    """An account as HTTP sees it. `answer` and `misbehave` are called under the account's lock."""

    @property
    def account(self) -> Account: ...

    def is_write(self, request: Request) -> bool: ...

    def answer(self, request: Request, arrived: float, at_once: int) -> Reply: ...

    def misbehave(self, kind: FaultKind, request: Request) -> Reply | None:
        """Play a fault in this service's own way. With None, the call is answered as usual."""
