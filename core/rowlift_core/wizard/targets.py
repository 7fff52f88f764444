"""Between what a person picks from a list and what a recipe stores."""

from collections.abc import Sequence

from rowlift_core.errors import RowliftError
from rowlift_core.services.connector import Choice, pick


def meant(wanted: str | None, choices: Sequence[Choice]) -> Choice | None:
    """The choice that a recipe's value means, if it means exactly one."""
    try:
        return pick(choices, wanted, "choice") if wanted else None
    except RowliftError:
        return None


def reference(choice: Choice, choices: Sequence[Choice]) -> str:
    """Its name, which people can read and other accounts may share; its ID where the name is not enough."""
    rivals = (one for one in choices if one != choice and one.name.casefold() == choice.name.casefold())
    return choice.name if next(rivals, None) is None and meant(choice.name, choices) == choice else choice.id
