"""When to ask again about an import: briskly at first, and at its predicted end once its pace is known."""

_SOONEST = 0.25
_FASTEST_PACE = 50_000  # rows a second; asking before this could have finished wastes a call
_SLOWEST_BLIND = 3
_SLOWEST_PREDICTED = 8  # the window's progress should still move
_SLOWEST = 30  # the vendor's advice is 5 to 30 seconds


def poll_wait(rows_left: int, age: float, pace: float | None) -> float:
    """`age` is the time since the file went. `pace` is in rows a second, where it can be relied on."""
    patience = min(age / 20, _SLOWEST)
    if pace and rows_left > 0:
        # Even a file that is still queued cannot end sooner than its own rows take.
        return max(_SOONEST, min(rows_left / pace, max(_SLOWEST_PREDICTED, patience)))
    return max(min(max(_SOONEST + rows_left / _FASTEST_PACE, age / 2), _SLOWEST_BLIND), patience)


def queued_wait(rows: int, age: float, pace: float | None) -> float:
    """A short file behind a long queue must not be asked about at its own short length."""
    return max(poll_wait(rows, age, pace), poll_wait(0, age, None))
