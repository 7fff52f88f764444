"""What can go wrong in a call, sorted by what to do next."""

from datetime import datetime

from rowlift_core.errors import RowliftError


class Busy(Exception):
    """Certainly not carried out, and worth repeating after a wait. The text says why we wait."""

    def __init__(self, why: str, seconds: float | None = None, *, everyone: bool = False) -> None:
        super().__init__(why)
        self.seconds = seconds  # None backs off
        self.everyone = everyone  # the account's other calls must wait too


class TokenExpired(Exception):
    """Certainly not carried out: sign in again and repeat it."""


class Lost(RowliftError):
    """No trustworthy answer came. A read may be repeated; a write may or may not have happened."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # set when the service did answer, with an error of its own


class Refused(RowliftError):
    """Certainly not carried out, and repeating it will not help until someone acts."""


class KeyRefused(Refused):
    """The secret or API key is wrong, expired or revoked."""


class QuotaSpent(Refused):
    def __init__(self, message: str, resets: datetime) -> None:
        super().__init__(message)
        self.resets = resets
