"""The exit statuses that scripts rely on."""

from enum import IntEnum


class Exit(IntEnum):
    ALL_WELL = 0  # every row is uploaded, unchanged or merged
    SOME_FAILED = 1
    DID_NOT_START = 2  # and nothing was written
    STOPPED = 3  # and can be resumed
