"""When Action Builder will not take a write."""

from rowlift_core.services.batches import Work
from rowlift_core.services.replies import Reply

_MOST_FAULTS = 4


def refusal(reply: Reply) -> str:
    if reply.message:
        return f'Action Builder said: "{reply.message.rstrip(".")}".'
    return "Action Builder gave no reason."


def count_faults(work: Work, before: int) -> int:
    """Some writes always draw a 500. Other losses are the network's, and no fault of the row."""
    return before + 1 if work.loss_status == 500 else 0


def keeps_failing(faults: int, retries: int) -> bool:
    return faults >= min(_MOST_FAULTS, retries + 1)
