"""When Action Builder will not take a write."""

from rowlift_core.services.batches import Work
from rowlift_core.services.replies import Reply

_MOST_FAULTS = 3


def refusal(reply: Reply) -> str:
    if reply.message:
        return f'Action Builder said: "{reply.message.rstrip(".")}".'
    return "Action Builder gave no reason."


def keeps_failing(work: Work, retries: int) -> bool:
    """Some rows always draw a 500. Other losses are the network's, and no fault of the row."""
    return work.loss_status == 500 and work.losses >= min(_MOST_FAULTS, retries + 1)
